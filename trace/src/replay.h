// A replay walks each recorded frame with two cursors: one feeds in what arrived from outside
// (feed.c), and one checks what is delivered (check.c). replay.c moves them from frame to frame.
//
// A frame is loaded as soon as the one before has ended, since a game may send and dispatch before
// it calls weft_replay_next. All of it belongs to the bus thread.
#pragma once

#include "life.h"
#include "reader.h"

#define REPLAY_CALL "weft_replay"

/// How far a replay has come. A saved state holds this, so that a rewind takes the replay back too.
typedef struct Progress {
    uint64_t position;     // Of the frame.
    uint64_t fed, checked; // Entries that each cursor has passed.
    uint64_t recorded;     // The recorded frame's dispatches that have been made,
    uint64_t ahead;        // of which so many before the game asked for them.
    uint64_t begun;        // Whether weft_replay_next has been called for the frame.
} Progress;

struct weft_replay {
    Life life;
    weft_result result;
    Step step;   // What loading the frame gave.
    Frame frame; // At its start.
    uint32_t dispatches;
    Frame feeding, checking;
    Progress progress;

    // Before weft_replay_next, a difference may be no more than setting up that was not recorded.
    // It is kept here, and reported if the frame differs after all.
    char doubt[1000];

    weft_handler *watcher;
    void *watcher_user;
    bool seeking;
    long process; // That opened the file.
    void *checkpoint;
    size_t checkpoint_bytes;
    unsigned char note[sizeof(Progress)];
    Reader reader;
};

static inline bool replay_runs(const weft_replay *replay) {
    return replay->step == STEP_FRAME && replay->result == WEFT_OK;
}

/// In feed.c. Its `user` is the replay.
extern const weft_feeder_ weft_replay_feeder;

// In check.c.

/// weft_frame_next_ for the events of the simulation.
bool weft_replay_next_simulated(const weft_replay *replay, Frame *frame, Entry *entry);

/// Compares an event with the next recorded one. With NULL, checks that there is none.
void weft_replay_check(weft_replay *replay, const weft_observation *seen);

/// Whether the live type has the recorded size and fields, and perhaps more fields. If not, that
/// ends the replay, unless the type is cosmetic.
bool weft_replay_has_same_layout(weft_replay *replay, const weft_type *recorded,
                                 const weft_type *live);
