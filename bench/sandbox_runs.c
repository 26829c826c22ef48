#include "sandbox_runs.h"

#include "match.h"

Game *bench_game_create(weft_bus *bus, weft_jobs *jobs, uint32_t crowd) {
    return game_create(bus, jobs, 1, crowd, 1);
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

weft_rollback *bench_match_start(Game *game) {
    return match_start(game, (weft_rollback_desc){.max_guesses = 9});
}

// The pad stays as it is but for how hard the trigger is pulled, which the game does not read.
bool bench_match_play(weft_rollback *match, size_t frames, uint64_t lag, bool guesses_wrong) {
    while (frames--) {
        uint64_t frame = weft_rollback_progress(match).frame;
        Pad pad = {{1, 0}, .fires = (int8_t)(1 + (guesses_wrong && frame % 2))};
        if (frame >= lag) weft_rollback_input(match, 0, frame - lag, &pad);
        if (weft_rollback_advance(match) != WEFT_OK) return false;
    }
    return true;
}

void bench_game_idle(Game *game, size_t frames) {
    while (frames--) {
        game_work(game, &(Pad){{1, 0}, .fires = 1});
        weft_end_frame(game->bus, STEP_SECONDS);
    }
}
