// The sandbox's game, behind an interface that C++ can include.
#pragma once

#include <weft/jobs.h>
#include <weft/rollback.h>

WEFT_BEGIN_C
struct Game *bench_game_create(weft_bus *bus, weft_jobs *jobs, uint32_t crowd);
void bench_game_destroy(struct Game *game);

/// Lets the autopilot play, and returns how many events that delivered.
uint64_t bench_game_play(struct Game *game, size_t frames);

// In these the player stands and fires. In the match, that input comes `lag` frames late.
void bench_game_idle(struct Game *game, size_t frames);
weft_rollback *bench_match_start(struct Game *game);
bool bench_match_play(weft_rollback *match, size_t frames, uint64_t lag, bool guesses_wrong);
WEFT_END_C
