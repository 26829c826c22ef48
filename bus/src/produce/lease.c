// Finds a producer a lane with room when its usual one will not do.
#include "lease.h"

#include "span.h"

void weft_lane_enter_slab(Lanes *lanes, Lane *lane, Slab *slab) {
    assert(!lane->open_bins);
    lane_end_mark_list(lane);
    if (lane->slab) {
        lane->slab->next = slab;
        // Relaxed: it matters only for pieces that a later commit makes visible.
        store_relaxed(&lane->slab->closed_at, lane->written);
    } else {
        lane->read_slab = slab;
        lane->read_piece = first_piece(slab);
        // The bit is clear, so this sets it. Like the state's change, it must precede the stamp.
        add_seq_cst(&lanes->awake[lane->number / 64], UINT64_C(1) << lane->number % 64);
    }
    lane->slab = slab;
    lane->cursor = slab_at(slab, SLAB_HEADER_BYTES);
    lane->piece = first_piece(slab);
    lane->bin_count = 0;
    lane->span_credit = SPAN_MOST_CREDIT;
}

NOINLINE void weft_lanes_wake(Lanes *lanes) {
    // Pairs with the store in weft_lanes_arm, which may be a later one than the caller saw.
    const weft_waker *waker = swap_acquire(&lanes->waker, NULL);
    if (waker) waker->wake(waker->user);
}

// Once the pool is empty, looks for a free lane with room left in its slab.
static Lane *search_for_room(Lanes *lanes, uint32_t count, uint64_t lease, size_t bytes,
                             bool critical) {
    for (uint32_t i = 0; i < count; i++) {
        // Relaxed: a lane that is missed or tried in vain does no harm.
        if (!(load_relaxed(&lanes->awake[i / 64]) >> i % 64)) {
            i |= 63;
        } else if (try_lease(&lanes->at[i], lease)) {
            if (lane_can_open(&lanes->at[i], bytes, critical)) return &lanes->at[i];
            lane_free(&lanes->at[i]);
        }
    }
    return NULL;
}

// A thread gets the lane it had last if that is free, so lanes are per thread in practice.
// Otherwise it gets the lowest free one, so that few are ever in use.
static Lane *lease_any(Lanes *lanes, uint32_t count, uint64_t lease) {
    _Atomic(uint32_t) *hint = weft_os_thread_hint();
    uint32_t last = load_relaxed(hint); // Any value will do.
    if (last < count && try_lease(&lanes->at[last], lease)) return &lanes->at[last];
    for (uint32_t i = 0; i < count; i++) {
        if (!try_lease(&lanes->at[i], lease)) continue;
        store_relaxed(hint, i);
        return &lanes->at[i];
    }
    return NULL;
}

NOINLINE Lane *weft_lease_lane(Producers *producers, uint64_t lease, size_t bytes, bool critical) {
    Lanes *lanes = &producers->lanes;
    uint32_t count = critical ? lanes->count : lanes->ordinary_count;
    Lane *lane = lease_any(lanes, count, lease);
    if (!lane || lane_can_open(lane, bytes, critical)) return lane;
    Slab *slab = weft_slab_take(&producers->slabs, critical);
    if (slab) {
        weft_lane_enter_slab(lanes, lane, slab);
        return lane;
    }
    lane_free(lane);
    return search_for_room(lanes, count, lease, bytes, critical);
}
