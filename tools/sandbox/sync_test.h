// --rollback: after each frame, goes back some frames and simulates them again with the same input.
// Whatever the game forgets to save then shows as a world that differs.
#pragma once

#include "game.h"
#include "options.h"

/// A frame as it began, and the outside events that it then had.
typedef struct Past {
    Buffer bus, world, inputs;
} Past;

/// Starts as zeros.
typedef struct SyncTest {
    Game *game;
    uint64_t frames, first_frame;
    Past ring[MAX_ROLLBACK];
} SyncTest;

// These return false after a diagnostic.

bool sync_test_start(SyncTest *test, Game *game, uint64_t frames);

/// Before each step, also one that is made again.
bool sync_test_remember(SyncTest *test);

/// Goes back. The caller steps for as long as the bus is resimulating.
bool sync_test_rewind(SyncTest *test);
void sync_test_stop(SyncTest *test);
