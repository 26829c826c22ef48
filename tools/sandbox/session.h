// One run of the program: a game, and whatever records, replays or tests it. Each function that
// returns a bool returns false after saying what went wrong.
#pragma once

#include "link.h"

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
    bool is_match; // The match then has the recorder and the replay.
    weft_rollback *match;
    Link *link;
    uint64_t given; // How many frames have this machine's input.
    bool failed;
} Session;

bool session_open(Session *session);

/// Seeks, and starts the recording. It comes last, since it replaces any file of that name.
bool session_begin(Session *session);

/// Plays one frame. Returns false if there is none left.
bool session_step(Session *session);
bool session_close(Session *session);

// In session_match.c. The last prints how the match went, and returns false after a desync.
bool session_begin_match(Session *session);
bool session_step_match(Session *session);
bool session_report_match(Session *session);
