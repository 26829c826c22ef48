// Leasing a lane, and stamping and committing what was written to it. The protocol is in lane.h.
#pragma once

#include "../base/os.h"
#include "producers.h"

static inline uint64_t lease_for(const weft_fork *fork) {
    return LANE_LEASED | (fork->flags_ & FROM_OUTSIDE ? 0 : LANE_IN_FRAME);
}

static inline bool try_lease(Lane *lane, uint64_t lease) {
    uint64_t state = load_relaxed(&lane->state); // Only a guess for the swap.
    // Pairs with lane_free: the last lessee's fields are visible. It also precedes a mark's stamp.
    return !(state & LANE_LEASED) && cas_seq_cst(&lane->state, &state, state | lease);
}

/// Commits all that the lane holds, and ends the lease.
static inline void lane_free(Lane *lane) {
    // Pairs with the scan in order/collect.c, and with try_lease.
    store_release(&lane->state, lane->written << LANE_COUNT_SHIFT);
}

/// Calls the waker, unless another producer has.
void weft_lanes_wake(Lanes *lanes);

/// lane_free for what the bus thread may be sleeping for. Only if it is, the bus is touched after
/// the commit.
static inline void lane_free_and_wake(Lanes *lanes, Lane *lane) {
    bool armed = load_seq_cst(&lanes->waker); // Pairs with the store in weft_lanes_arm.
    lane_free(lane);
    if (!WEFT_LIKELY_(!armed)) weft_lanes_wake(lanes);
}

/// Whether there is room for a piece and `bytes` more.
static inline bool lane_can_open(const Lane *lane, size_t bytes, bool critical) {
    return lane->slab && (unsigned char *)lane->piece - lane->cursor >= (ptrdiff_t)bytes &&
           (critical || !lane->slab->reserve);
}

/// The thread's usual lane if it is free and has ordinary room, or else NULL.
static inline Lane *lease_usual_lane(Lanes *lanes, uint64_t lease, size_t bytes) {
    uint32_t last = load_relaxed(weft_os_thread_hint()); // Any value will do.
    if (last >= lanes->ordinary_count || !lanes_are_ours(lanes) ||
        !try_lease(&lanes->at[last], lease))
        return NULL;
    if (WEFT_LIKELY_(lane_can_open(&lanes->at[last], bytes, false))) return &lanes->at[last];
    lane_free(&lanes->at[last]);
    return NULL;
}

/// Any lane with room, or NULL if the budget is spent. Lock-free.
Lane *weft_lease_lane(Producers *producers, uint64_t lease, size_t bytes, bool critical);

static inline void lane_end_mark_list(Lane *lane) {
    // Relaxed: it matters only for what a later commit makes visible.
    if (lane->mark_list) store_relaxed(&lane->mark_list->closed_at, lane->written);
    lane->mark_list = NULL;
}

/// Moves a lane, which may be at rest, on to a new slab.
void weft_lane_enter_slab(Lanes *lanes, Lane *lane, Slab *slab);

static inline uint32_t read_stamp(Lanes *lanes) {
    return load_seq_cst(&lanes->epoch); // Pairs with the bump in order/collect.c.
}

/// Outside blocks need a ticket, and those that may be late. Only a wave since the fork was made
/// can have delivered its place.
static inline bool needs_ticket(const weft_fork *fork, uint32_t stamp) {
    return fork->id_ != FORK_BUS && (fork->id_ < LANE_IDS || stamp != fork->epoch_);
}

static inline uint64_t take_ticket(Lanes *lanes) {
    return add_relaxed(&lanes->tickets, 1); // One counter's order agrees with happens-before.
}
