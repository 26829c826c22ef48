// The game: balls that bump into each other, and a click that blasts them apart.
#pragma once

#include "events.hpp"
#include "physics.hpp"

#include <weft/input.h>

class Game {
  public:
    Physics physics{400};
    unsigned contacts = 0, blasts = 0;

    explicit Game(weft_bus *bus)
        : bumping_(weft::subscribe<Contact, &Game::bump>(bus, this)),
          blasting_(weft::subscribe<Blast, &Game::blast>(bus, this)),
          clicking_(weft::subscribe<weft_mouse_pressed>(bus, [](const weft_mouse_pressed &click) {
              weft::emit(Blast{{click.x, click.y}});
          })) {}

    // The two balls make a contact's key, so its place in the order depends on no thread.
    void step(weft_writer *frame) {
        contacts = 0;
        physics.step([fork = weft_writer_fork(frame)](uint32_t a, uint32_t b, glm::vec2 push) {
            weft::publish_at(fork, uint64_t{a} << 32 | b, Contact{a, b, push});
        });
    }

  private:
    void bump(const Contact &contact) {
        Physics::Ball &a = physics.balls[contact.a], &b = physics.balls[contact.b];
        glm::vec2 exchange = 0.1F * (a.velocity - b.velocity) + 0.3F * contact.push;
        a = {a.at - 0.5F * contact.push, a.velocity - exchange};
        b = {b.at + 0.5F * contact.push, b.velocity + exchange};
        contacts++;
    }

    void blast(const Blast &blast) {
        for (Physics::Ball &ball : physics.balls) {
            glm::vec2 away = ball.at - blast.at;
            ball.velocity += away * (1200 / (glm::dot(away, away) + 2000));
        }
        char text[80];
        weft::text(blast, text, sizeof text);
        weft::emit(Notice{std::to_string(++blasts) + ": " + text});
    }

    weft::Subscription bumping_, blasting_, clicking_;
};
