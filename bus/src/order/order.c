// Makes a wave in two steps: all that can fail, and then all that changes anything.
#include "order.h"

#include "needs.h"

void weft_order_init(Order *order, Producers *producers, Counts *counts, Simulation *now,
                     const weft_allocator *allocator) {
    *order = (Order){.types = &producers->types,
                     .counts = counts,
                     .now = now,
                     .merge.ties.types = &producers->types,
                     .merge.inbox = {.lanes = &producers->lanes,
                                     .slabs = &producers->slabs,
                                     .allocator = allocator},
                     .timers = {.types = &producers->types,
                                .store = {.slabs = &producers->slabs, .allocator = allocator}},
                     .dues = {.timers = &order->timers, .counts = counts},
                     .round = 1};
}

bool weft_order_admit(Order *order, const Type *type) {
    return array_extend(order->merge.inbox.allocator, &order->discarded, type->desc.id_ + 1);
}

static bool admits_timers(const Order *order, Admission admission) {
    return admission.kinds & WEFT_ADMIT_EARLIER_ && timers_any(&order->timers);
}

bool weft_order_plan(Order *order, Admission admission, uint32_t number) {
    Merge *merge = &order->merge;
    Wave *wave = &order->wave;
    wave->needs = (Needs){0};
    wave->number = number;
    if (!weft_merge_plan(merge, admission, wave)) return false;
    if (merge->flags & (HOLDS_BATCHED | HOLDS_DELAYS | HOLDS_KEEP_LAST))
        wave->needs = weft_needs_count(&merge->inbox, order->types);
    if (admits_timers(order, admission) &&
        !weft_dues_plan(&order->dues, order->now, wave, merge->item_count))
        return false;
    return (!(merge->flags & HOLDS_DELAYS || wave->needs.tags) ||
            weft_timers_reserve(&order->timers, &wave->needs)) &&
           weft_tallies_reserve(&order->tallies, merge->inbox.allocator, wave->needs.tallies);
}

void weft_order_fill(Order *order, Admission admission) {
    order->round++;
    weft_merge_walk(&order->merge, ROOT_LATE, &order->wave);
    weft_merge_walk(&order->merge, ROOT_CARRIED, &order->wave);
    if (admits_timers(order, admission)) weft_dues_walk(&order->dues, order->now, &order->wave);
    weft_merge_walk(&order->merge, ROOT_OWN, &order->wave);
    weft_merge_walk(&order->merge, ROOT_OUTSIDE, &order->wave);
}

static void apply_cancels(Order *order, const Gate *gate) {
    FOR_STRETCHES (stretch, &order->wave) {
        if (!(stretch->flags & HOLDS_DELAYS)) continue;
        FOR_RECORDS_IN (record, stretch)
            if (record->type_ == RECORD_CANCEL)
                weft_dues_cancel(&order->dues, (Cancel *)event_bytes(record), gate, stretch->flags,
                                 0);
    }
}

void weft_order_thin(Order *order, const Gate *gate) {
    if (order->dues.any_tagged) apply_cancels(order, gate);
    if (order->wave.needs.tallies)
        weft_coalesce(&order->tallies, &order->wave, order->types, order->counts);
}

void weft_order_release(Order *order) {
    order->round++;
    order->wave.stretches.count = order->wave.number = 0;
    weft_dues_release(&order->dues);
    weft_merge_release(&order->merge);
}

void weft_order_trim(Order *order) {
    const weft_allocator *allocator = order->merge.inbox.allocator;
    assert(order->wave.stretches.count == 0);
    array_trim(allocator, &order->wave.stretches);
    array_trim(allocator, &order->tallies);
    weft_merge_trim(&order->merge);
    weft_timers_trim(&order->timers);
    weft_dues_trim(&order->dues);
}

void weft_order_destroy(Order *order) {
    const weft_allocator *allocator = order->merge.inbox.allocator;
    array_free(allocator, &order->wave.stretches);
    array_free(allocator, &order->tallies);
    array_free(allocator, &order->discarded);
    weft_merge_destroy(&order->merge);
    weft_timers_destroy(&order->timers);
    weft_dues_destroy(&order->dues);
}
