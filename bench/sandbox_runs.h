// The sandbox's game, behind an interface that C++ can include.
#pragma once

#include <weft/jobs.h>

WEFT_BEGIN_C
struct Game *bench_game_create(weft_bus *bus, weft_jobs *jobs, uint32_t crowd);
void bench_game_destroy(struct Game *game);

/// Lets the autopilot play, and returns how many events that delivered.
uint64_t bench_game_play(struct Game *game, size_t frames);
WEFT_END_C
