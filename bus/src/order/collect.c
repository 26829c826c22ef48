// Scans the lanes that are awake. The protocol is in produce/lane.h.
#include "collect.h"

static uint32_t awake_words(const Lanes *lanes) {
    return (lanes->count + 63) / 64;
}

static bool collect_lane(Inbox *inbox, Lane *lane, uint32_t epoch) {
    // Pairs with the commit in produce/lane.c.
    uint64_t committed = load_seq_cst(&lane->state) >> LANE_COUNT_SHIFT, nth = lane->collected;
    if (nth == committed) return true;
    assert(nth < committed);
    size_t most = inbox->pending.count + (size_t)(committed - nth);
    if (!array_reserve(inbox->allocator, &inbox->pending, most)) return false;

    Pending *out = inbox->pending.at + inbox->pending.count;
    Slab *slab = lane->read_slab;
    Piece *piece = lane->read_piece;
    for (; nth != committed; nth++, piece--) {
        // Relaxed: if this piece lies in the next slab, the store preceded its commit.
        if (load_relaxed(&slab->closed_at) == nth) {
            Slab *next = slab->next;
            slab_unpin(inbox->slabs, slab);
            slab = next;
            piece = first_piece(slab);
        }
        if (piece->stamp == epoch) break;
        slab->pins++;
        *out++ = (Pending){piece, piece_id(lane, nth)};
    }
    inbox->pending.count = (size_t)(out - inbox->pending.at);
    lane->read_slab = slab;
    lane->read_piece = piece;
    lane->collected = nth;
    return true;
}

bool weft_inbox_collect(Inbox *inbox) {
    Lanes *lanes = inbox->lanes;
    uint32_t epoch = add_seq_cst(&lanes->epoch, 1) + 1;
    for (uint32_t word = 0; word < awake_words(lanes); word++)
        for (uint64_t bits = load_seq_cst(&lanes->awake[word]); bits; bits &= bits - 1)
            if (!collect_lane(inbox, &lanes->at[word * 64 + lowest_bit(bits)], epoch)) return false;
    return true;
}

// Returns the state in which it found the lane.
static uint64_t rest_lane(Lanes *lanes, SlabPool *slabs, Lane *lane) {
    uint64_t drained = lane->collected << LANE_COUNT_SHIFT, state = drained;
    // Pairs with the store that freed the lane: its last lessee is done with the fields below.
    if (!cas_acquire(&lane->state, &state, drained | LANE_LEASED)) return state;
    Slab *slab = lane->slab;
    lane->slab = NULL;
    // Clears the bit. Relaxed: the lease orders it before the next lessee sets it.
    add_relaxed(&lanes->awake[lane->number / 64], 0 - (UINT64_C(1) << lane->number % 64));
    // Pairs with the acquire in try_lease.
    store_release(&lane->state, drained);
    slab_unpin(slabs, slab);
    return drained;
}

// Both loops below read `awake` relaxed: a lane that they miss is found by the next dispatch.

uint32_t weft_lanes_rest(Lanes *lanes, SlabPool *slabs) {
    uint32_t unjoined = 0;
    for (uint32_t word = 0; word < awake_words(lanes); word++)
        for (uint64_t bits = load_relaxed(&lanes->awake[word]); bits; bits &= bits - 1)
            if (rest_lane(lanes, slabs, &lanes->at[word * 64 + lowest_bit(bits)]) & LANE_IN_FRAME)
                unjoined++;
    return unjoined;
}

uint32_t weft_lanes_unjoined(Lanes *lanes) {
    uint32_t unjoined = 0;
    for (uint32_t word = 0; word < awake_words(lanes); word++)
        for (uint64_t bits = load_relaxed(&lanes->awake[word]); bits; bits &= bits - 1)
            if (load_relaxed(&lanes->at[word * 64 + lowest_bit(bits)].state) & LANE_IN_FRAME)
                unjoined++;
    return unjoined;
}
