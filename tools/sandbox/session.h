// One run of the program: a game, and whatever records, replays or tests it. Each function that
// returns a bool returns false after saying what went wrong.
#pragma once

#include "sync_test.h"

#include <weft/trace.h>

/// Starts as zeros.
typedef struct Session {
    Options options;
    weft_bus *bus;
    weft_jobs *jobs;
    Game *game;
    weft_recorder *recorder;
    weft_replay *replay;
    Buffer checkpoint;
    SyncTest sync_test;
    bool failed;
} Session;

bool session_open(Session *session);

/// Seeks, and starts the recording. It comes last, since it replaces any file of that name.
bool session_begin(Session *session);

/// Plays one frame. Returns false if there is none left.
bool session_step(Session *session);
bool session_close(Session *session);
