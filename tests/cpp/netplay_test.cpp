#include "rig.h"

#include <weft/rollback.hpp>

struct Stick {
    int push;
    bool jumps;
};
WEFT_EVENT(Stick);

struct Race {
    int places[2] = {};

    void step(const Stick *sticks) {
        for (int i = 0; i < 2; i++) places[i] += sticks[i].push;
    }
};

TEST(cpp_match, steps_an_object_and_mends_a_guess) {
    Race race;
    weft_rollback_desc desc{};
    desc.players = 2;
    desc.dt = 1.0 / 60;
    desc.world = &race;
    desc.world_bytes = sizeof race;
    weft::Rollback<Stick> match(bus, desc, race);
    CHECK_OK(match.result());
    CHECK_OK(match.input(0, 0, {1, false}));
    CHECK_OK(match.advance());
    CHECK_OK(match.input(1, 0, {5, true}));
    CHECK_OK(match.advance());
    CHECK(race.places[0] == 2 && race.places[1] == 10);
    CHECK_EQ(match.progress().confirmed, 1);
}
