// What the parts of the engine say to each other. One line makes each type an event.
#pragma once

#include <glm/vec2.hpp>
#include <string>
#include <weft/weft.hpp>

WEFT_DESCRIBE(glm::vec2, x, y);

/// Two balls overlap. `push` is how far the second must move, and the first the other way.
struct Contact {
    uint32_t a, b;
    glm::vec2 push;
};
WEFT_EVENT(Contact, .fields(WEFT_FIELDS(Contact, a, b, push)));

struct Blast {
    glm::vec2 at;
};
WEFT_EVENT(Blast, .fields(WEFT_FIELDS(Blast, at)));

/// A line for the interface's log.
struct Notice {
    std::string text;
};
WEFT_EVENT(Notice);
