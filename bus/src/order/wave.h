// A wave: what order/ hands to deliver/. It is stretches of records in serial order, each with its
// origin and cause, and tells nothing of the lanes, blocks and forks that they came from.
//
// All of it belongs to the bus thread.
#pragma once

#include "../../seams/witness.h"
#include "../types/record.h"
#include "../types/simulation.h"

/// Records that lie side by side in one slab, and are delivered one after another.
typedef struct weft_stretch_ {
    unsigned char *begin;
    _Alignas(8) uint64_t cause; // So that it is as large everywhere; see merge.c.
    uint32_t bytes;
    uint16_t flags; // See types/record.h.
    uint8_t origin; // A weft_origin.
} Stretch;

/// The most that a wave can take of each kind of bookkeeping. All of it is reserved before anything
/// is delivered, so a wave either runs whole or leaves every event waiting.
typedef struct Needs {
    size_t gathered;  // Records of batched types,
    size_t spans;     // and the most of one type.
    size_t timers[2]; // By time, and by frame,
    size_t tags;      // and how many, new or due, have a tag.
    size_t tallies;   // Distinct keys of `keep_last` types.
} Needs;

typedef struct Wave {
    ARRAY(Stretch) stretches;
    Needs needs;
    uint32_t number; // In its dispatch.
} Wave;

/// The records of a wave from one of them on. With no stretch, there are none.
typedef struct WaveRest {
    const Stretch *stretch;
    unsigned char *record;
} WaveRest;

static inline unsigned char *stretch_end(const Stretch *stretch) {
    return stretch->begin + stretch->bytes;
}

/// Room must have been reserved.
static inline void wave_append(Wave *wave, Stretch stretch) {
    assert(stretch.bytes > 0 && stretch.bytes % 8 == 0);
    assert(wave->stretches.count < wave->stretches.room.capacity);
    wave->stretches.at[wave->stretches.count++] = stretch;
}

#define FOR_STRETCHES(stretch, wave)                    \
    for (const Stretch *stretch = (wave)->stretches.at; \
         (size_t)((stretch) - (wave)->stretches.at) != (wave)->stretches.count; (stretch)++)

#define FOR_RECORDS_IN(record, stretch) FOR_RECORDS (record, (stretch)->begin, stretch_end(stretch))
