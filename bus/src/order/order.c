// Makes a wave in two steps: all that can fail, and then all that changes anything.
#include "order.h"

#include "census.h"
#include "strike.h"

void weft_order_init(Order *order, Producers *producers, Counts *counts,
                     const weft_allocator *allocator) {
    *order = (Order){.types = &producers->types,
                     .counts = counts,
                     .merge.ties.types = &producers->types,
                     .merge.inbox = {.lanes = &producers->lanes,
                                     .slabs = &producers->slabs,
                                     .allocator = allocator},
                     .timers = {.types = &producers->types,
                                .shelf = {.slabs = &producers->slabs, .allocator = allocator}}};
    order->spare_timers = order->timers;
}

bool weft_order_plan(Order *order, const Clock *clock) {
    Merge *merge = &order->merge;
    Wave *wave = &order->wave;
    wave->needs = (Needs){0};
    if (!weft_merge_plan(merge, wave)) return false;
    if (merge->flags & (HOLDS_BATCHED | HOLDS_DELAYS | HOLDS_KEEP_LAST))
        wave->needs = weft_census(&merge->inbox, order->types);
    if (clock->wave == 0 && timers_any(&order->timers) &&
        !weft_timers_plan(&order->timers, clock, wave, merge->item_count))
        return false;
    return (!(merge->flags & HOLDS_DELAYS) || weft_timers_reserve(&order->timers, &wave->needs)) &&
           weft_tallies_reserve(&order->tallies, merge->inbox.allocator, wave->needs.tallies);
}

void weft_order_fill(Order *order, const Clock *clock) {
    Merge *merge = &order->merge;
    Wave *wave = &order->wave;
    bool first = clock->wave == 0, opens = first && !order->only_outside;
    bool timers = opens && timers_any(&order->timers);
    if (merge->planned == 0 && !timers) return;
    if (opens) weft_merge_walk(merge, ROOT_LATE, wave);
    if (opens) weft_merge_walk(merge, ROOT_CARRIED, wave);
    if (timers) weft_timers_walk(&order->timers, clock, wave, order->counts);
    weft_merge_walk(merge, ROOT_OWN, wave);
    if (first && !order->without_outside) weft_merge_walk(merge, ROOT_OUTSIDE, wave);
}

void weft_order_discard(Order *order, const Type *only) {
    const Inbox *inbox = &order->merge.inbox;
    for (size_t i = 0; i < inbox->pending.count; i++) {
        if (merge_has_walked(&order->merge, i)) continue;
        Records records = pending_records(inbox, &inbox->pending.at[i]);
        strike_out_type(order->types, only, records.begin, records.end, order->counts);
    }
    weft_timers_discard(&order->timers, only, order->counts);
}

void weft_order_trim(Order *order) {
    const weft_allocator *allocator = order->merge.inbox.allocator;
    order->wave.stretches.count = 0;
    array_trim(allocator, &order->wave.stretches);
    array_trim(allocator, &order->tallies);
    weft_merge_trim(&order->merge);
    weft_timers_trim(&order->timers);
    weft_timers_trim(&order->spare_timers);
}

void weft_order_destroy(Order *order) {
    const weft_allocator *allocator = order->merge.inbox.allocator;
    array_free(allocator, &order->wave.stretches);
    array_free(allocator, &order->tallies);
    weft_merge_destroy(&order->merge);
    weft_timers_destroy(&order->timers);
    weft_timers_destroy(&order->spare_timers);
}
