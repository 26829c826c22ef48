// The bus thread's side of the lanes: it moves committed pieces into its inbox, where they wait
// until a wave has delivered them. The protocol is in produce/lane.h.
#pragma once

#include "../produce/lane.h"

/// A piece that has been collected. It pins its slab.
typedef struct Pending {
    Piece *piece;
    uint64_t id;
} Pending;

/// Belongs to the bus thread.
typedef struct Inbox {
    Lanes *lanes;
    SlabPool *slabs;
    const weft_allocator *allocator;
    ARRAY(Pending) pending;
} Inbox;

/// Where a piece's records begin. They take piece_bytes.
static inline unsigned char *piece_records(const Inbox *inbox, const Piece *piece) {
    return slab_at(slab_of(inbox->slabs, piece), piece->begin);
}

static inline uint32_t piece_bytes(const Piece *piece) {
    assert(piece->begin <= piece->end);
    return (uint32_t)(piece->end - piece->begin);
}

#define FOR_RECORDS_OF(record, inbox, piece)          \
    FOR_RECORDS (record, piece_records(inbox, piece), \
                 piece_records(inbox, piece) + piece_bytes(piece))

/// Bumps the epoch and collects every block that is visible. If the inbox cannot grow, returns
/// false and leaves the rest in the lanes.
bool weft_inbox_collect(Inbox *inbox);

/// Takes the last slab from each lane that is idle and drained. Returns as weft_lanes_unjoined.
uint32_t weft_lanes_rest(Lanes *lanes, SlabPool *slabs);

/// How many writers on the frame's forks have unflushed events.
uint32_t weft_lanes_unjoined(Lanes *lanes);
