#include "sandbox_runs.h"

#include "game.h"

Game *bench_game_create(weft_bus *bus, weft_jobs *jobs, uint32_t crowd) {
    return game_create(bus, jobs, 1, crowd);
}

void bench_game_destroy(Game *game) {
    game_destroy(game);
}

uint64_t bench_game_play(Game *game, size_t frames) {
    uint64_t events = 0;
    while (frames--) {
        autopilot_play(game);
        events += game_step(game).delivered;
    }
    return events;
}
