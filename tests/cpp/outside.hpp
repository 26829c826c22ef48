// Types that are made events from outside, for the tests and for a plugin that they load.
#pragma once

#include <string>
#include <weft/weft.hpp>

namespace library {
struct Vector {
    float x, y;
};

template <class Value, int slot>
struct Changed {
    uint32_t entity;
    Value value;
};

struct Door {
    struct Opened {
        uint32_t by;
    };
};
} // namespace library

struct Say {
    std::string line;
};

WEFT_DESCRIBE(library::Vector, x, y);
WEFT_EVENT(::library::Door::Opened);
WEFT_EVENT(Say);
// clang-format off
WEFT_EVENT((library::Changed< unsigned  int, 1 >));
// clang-format on
WEFT_EVENT((library::Changed<library::Vector, 2>),
           .fields(WEFT_FIELDS((library::Changed<library::Vector, 2>), entity, value))
               .key(WEFT_KEY((library::Changed<library::Vector, 2>), entity, "entity")));

using Moved = library::Changed<library::Vector, 2>;
