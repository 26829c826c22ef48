// A match. All of it belongs to the bus thread.
//
// Each frame starts by sending the hash of the world and then each player's input as events. So a
// recording holds all that a replay needs, and shows where two worlds part.
#pragma once

#include "../../bus/src/base/array.h"
#include "../../bus/src/base/stream.h"
#include "../include/weft/rollback.h"

#include "../../bus/seams/witness.h"
#include "../../scene/seams/hash.h"
#include "../../trace/seams/peek.h"
#include <inttypes.h>
#include <weft/trace.h>

#define ADVANCE_CALL "weft_rollback_advance"
#define NO_FRAME UINT64_MAX

enum { MOST_EARLY = 256, MOST_LATE = 512, TURNS = 1024, MOST_BACK = 128 };

typedef ARRAY(unsigned char) Bytes;

/// What the machines have said of one frame.
typedef struct Turn {
    uint64_t frame;
    uint64_t given;     // A bit for each player whose input is here.
    uint64_t hash;      // Of its last run.
    uint64_t claims[2]; // Other machines' hashes. Of two that differ, one must be wrong.
    uint32_t claim_count;
} Turn;

/// Whether a player takes part, which changes at one frame.
typedef struct Seat {
    uint64_t change;
    bool before, after;
    uint64_t heard; // The frame after the newest input.
} Seat;

typedef struct Hashes {
    uint64_t all, world;
} Hashes;

enum { PART_BUS, PART_WORLD, PART_SCENES, PARTS = PART_SCENES + WEFT_MAX_MATCH_SCENES };

/// The game as a frame began.
typedef struct Snapshot {
    Hashes hashes;
    Bytes parts[PARTS];
} Snapshot;

/// What one run of a frame did, for the sync test.
typedef struct Trail {
    Bytes events, world;
} Trail;

/// A frame that the match may go back to.
typedef struct Past {
    Snapshot snapshot;     // Only if it was needed.
    unsigned char *inputs; // Of its last run.
    Trail trail;
} Past;

struct weft_rollback {
    weft_tether_ tether; // So that it ends with the bus at the latest.
    weft_bus *bus;
    const weft_allocator *allocator;
    weft_rollback_desc desc;
    const weft_type *input, *world; // The bus's copies of the types that it sends.
    size_t inputs_bytes;            // Of all players.
    weft_recorder *recorder;
    weft_replay *replay;

    uint64_t first, confirmed, frame, reached; // Ascending, except in a sync test.
    uint64_t rollbacks, frames_again, desync;
    weft_result ended; // Why it cannot go on.
    bool running, announced;
    bool confirming; // The frame under way has all its input.
    bool placed;     // Whether a replay has found its start.
    Hashes hashes;
    uint64_t events, delays; // The digests of the frame under way.

    Seat seats[WEFT_MAX_PLAYERS];
    Turn turns[TURNS];
    Past past[MOST_BACK + 2];
    size_t past_count;
    unsigned char *given, *scratch; // The inputs of each turn, and room for one more.
    Bytes packed;                   // Room for a saved world, or a checkpoint.
    Trail trail;                    // Of the frame under way.
    bool trail_is_cut;
};

static inline Past *past_of(weft_rollback *match, uint64_t frame) {
    return &match->past[frame % match->past_count];
}

static inline Turn *turn_of(weft_rollback *match, uint64_t frame) {
    Turn *turn = &match->turns[frame % TURNS];
    if (turn->frame != frame) *turn = (Turn){.frame = frame};
    return turn;
}

static inline unsigned char *given_for(const weft_rollback *match, uint64_t frame) {
    return match->given + frame % TURNS * match->inputs_bytes;
}

static inline bool takes_part(const Seat *seat, uint64_t frame) {
    return frame < seat->change ? seat->before : seat->after;
}

static inline weft_result fail_memory(const weft_rollback *match, const char *call) {
    return weft_bus_warn_(match->bus, WEFT_NO_MEMORY, call, "the allocator failed");
}

// In advance.c.

/// Sends the hash of the world, once in a frame.
void weft_match_announce_world(weft_rollback *match);

// In exchange.c.

/// Ends the match if another machine has claimed another hash for this confirmed frame.
void weft_match_check_claims(weft_rollback *match, const Turn *turn, const char *call);

// In snapshot.c.

weft_result weft_match_save_world(weft_rollback *match, Bytes *bytes, const char *call);
weft_result weft_match_hash_world(weft_rollback *match);
weft_result weft_match_take_snapshot(weft_rollback *match, const char *call);
weft_result weft_match_go_back(weft_rollback *match, uint64_t frame);

/// Puts the snapshot of the frame that is about to run into the recording.
weft_result weft_match_checkpoint(weft_rollback *match);

/// Loads a checkpoint, or what weft_rollback_snapshot wrote.
weft_result weft_match_unpack(weft_rollback *match, const void *bytes, size_t size,
                              const char *call);

// In sync_test.c.

void weft_match_note_event(const weft_observation *seen, void *user);

/// After a frame has run: keeps its trail. If it has run `again`, first compares it.
weft_result weft_match_check_trail(weft_rollback *match, bool again);
