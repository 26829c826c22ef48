// Sets up the producers' part of a bus, and rations the reserve.
#include "producers.h"

_Static_assert(offsetof(Producers, types) == 0, "types_of relies on it");

const char weft_this_copy[] = "the bus belongs to another copy of Weft in this process; link one "
                              "shared library everywhere, or "
                              "let the host export its own";

static bool create_lanes(Lanes *lanes, const weft_allocator *allocator, uint32_t slab_count) {
    lanes->copy = weft_this_copy;
    // A lane is useless without a slab.
    lanes->count = (uint32_t)smaller_of(slab_count, MAX_LANES);
    lanes->ordinary_count = (uint32_t)smaller_of(slab_count, MAX_ORDINARY_LANES);
    lanes->at = allocate_zeroed(allocator, lanes->count * sizeof(Lane), CACHE_LINE);
    if (!lanes->at) return false;
    for (uint32_t i = 0; i < lanes->count; i++) lanes->at[i].number = (uint16_t)i;
    return true;
}

bool weft_producers_create(Producers *producers, const weft_bus_desc *desc, OwnCalls own) {
    const weft_allocator *allocator = &desc->allocator;
    uint32_t slabs = (uint32_t)(desc->memory_bytes / SLAB_BYTES);
    uint32_t reserve = (uint32_t)(round_up(desc->reserve_bytes, SLAB_BYTES) / SLAB_BYTES);
    producers->own = own;
    producers->outside_cap = desc->outside_bytes;
    producers->guard.logger = desc->logger;
    producers->guard.advice = "both belong to the bus thread, so a job should publish an event and "
                              "let its handler make the call";
    producers->ownerships = weft_allocate(allocator, TYPE_IDS, CACHE_LINE);
    producers->shapes = allocate_zeroed(allocator, TYPE_IDS * sizeof(uint32_t), CACHE_LINE);
    producers->faults.dropped = weft_allocate(allocator, TYPE_IDS * sizeof(uint64_t), CACHE_LINE);
    return producers->ownerships && producers->shapes && producers->faults.dropped &&
           weft_types_create(&producers->types, allocator) &&
           weft_slabs_create(&producers->slabs, allocator, slabs, reserve) &&
           create_lanes(&producers->lanes, allocator, slabs);
}

void weft_producers_destroy(Producers *producers, const weft_allocator *allocator) {
    weft_free(allocator, producers->lanes.at, producers->lanes.count * sizeof(Lane));
    weft_slabs_destroy(&producers->slabs, allocator);
    weft_types_destroy(&producers->types, allocator);
    weft_free(allocator, (void *)producers->faults.dropped, TYPE_IDS * sizeof(uint64_t));
    weft_free(allocator, (void *)producers->ownerships, TYPE_IDS);
    weft_free(allocator, producers->shapes, TYPE_IDS * sizeof(uint32_t));
}

void weft_producers_admit(Producers *producers, Type *type) {
    const weft_type *desc = &type->desc;
    uint32_t shape = (uint32_t)desc->size << 16;
    if (type->shape) {
        shape = type->shape; // It keeps its bin from when it was last registered.
    } else if (desc->batched && desc->size) {
        // Relaxed: a producer needs only a count that covers the types it may publish.
        uint32_t bin = add_relaxed(&producers->packed_count, 1);
        shape |= WEFT_SHAPE_BATCHED_ + bin * (uint32_t)sizeof(weft_bin_);
    } else {
        shape =
            extra_of(type) || desc->owning_ ? 0 : shape | (uint32_t)larger_of(desc->alignment, 8);
    }
    atomic_init(&producers->faults.dropped[desc->id_], 0);
    atomic_init(&producers->ownerships[desc->id_], desc->owning_ ? OWNED_BY_NOBODY : NOT_OWNED);
    producers->shapes[desc->id_] = type->shape = shape;
}

void weft_producers_dismiss(Producers *producers, const Type *type) {
    producers->shapes[type->desc.id_] = 0;
}

void weft_producers_set_ownership(Producers *producers, const Type *type, Ownership ownership) {
    ((Type *)type)->owning = true;
    if (producers->shapes[type->desc.id_]) producers->shapes[type->desc.id_] = 0;
    store_relaxed(&producers->ownerships[type->desc.id_], (uint8_t)ownership); // See ownership_of.
}

// The rations are relaxed throughout: one that is a little off does no harm.

void weft_producers_renew_ration(Producers *producers, size_t outside_bytes,
                                 size_t borrowed_bytes) {
    if (outside_bytes) add_relaxed(&producers->outside_used, 0 - outside_bytes);
    store_relaxed(&producers->starved_forks, 0);
    store_relaxed(&producers->reserve_refuses_delays,
                  borrowed_bytes >= slabs_reserve_bytes(&producers->slabs));
}

bool weft_producers_grant_fork(Producers *producers) {
    size_t ration = slabs_reserve_bytes(&producers->slabs) / 4 / sizeof(Piece);
    return load_relaxed(&producers->starved_forks) < ration &&
           add_relaxed(&producers->starved_forks, 1) < ration;
}

bool weft_producers_charge_outside(Producers *producers, size_t bytes) {
    size_t used = load_relaxed(&producers->outside_used);
    while (bytes <= producers->outside_cap - used)
        if (cas_relaxed(&producers->outside_used, &used, used + bytes)) return true;
    store_relaxed(&producers->outside_refused, true);
    return false;
}

void weft_producers_report(Producers *producers, Counts *counts) {
    // A writer holds a slab until it ends, so forgetting to end them spends any budget.
    const char *advice =
        counts->reporter.frame->unjoined > producers->slabs.count / 2
            ? "the memory budget is spent; most of it is held by writers that were never ended"
            : "the memory budget is spent; raise memory_bytes, or dispatch more often";
    if (load_relaxed(&producers->outside_refused) &&
        swap_relaxed(&producers->outside_refused, false))
        advice = "outside events have reached outside_bytes, or else the memory budget is spent";
    weft_faults_report(&producers->faults, &producers->types, counts, advice);
}
