// The one walk over the events that wait. Discarding, releasing, saving and loading all use it. It
// belongs to the bus thread.
#pragma once

#include "order.h"

/// A record that waits.
typedef struct Waiting {
    weft_event *record;
    Events events; // Those at stake.
    const Stretch *source;
    const Queued *queued; // Set if it is the event of a timer in a queue.
} Waiting;

/// It may collect and discard.
typedef void Visit(const Waiting *waiting, void *user);

/// Where to look, in this order.
typedef struct Reach {
    WaveRest wave;
    bool timers;
    bool blocks;          // All that is visible and in no wave,
    size_t first_pending; // but not so many that were collected first.
    const bool *until;    // If it is set, it may stop once that is true.
    bool sorted;          // In the order of a first wave. No wave may be under way.
} Reach;

/// It needs no memory, except to sort. If there is none for that, it visits the blocks in any
/// order, some perhaps twice, and returns false.
bool weft_waiting_visit(Order *order, Reach reach, Visit *visit, void *user);

/// Discards what waits of a type, or with NULL of all types.
void weft_waiting_discard(Order *order, const Type *only, bool spares_posts, WaveRest rest);

/// Has `release` visit the blocks in serial order, if any of their records is RECORD_UNRELEASED.
/// Returns whether it did.
bool weft_waiting_release(Order *order, Visit *release, void *user);

/// Skips every record in a block that is not from outside, and counts none.
void weft_waiting_abandon(Order *order);

static inline WaveRest whole_wave(const Wave *wave) {
    const Stretch *first = wave->stretches.at;
    return wave->stretches.count ? (WaveRest){first, first->begin} : (WaveRest){0};
}
