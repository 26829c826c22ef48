// All that producers can reach of a bus. It is the bus's first member, so a fork leads to it.
#pragma once

#include "../base/guard.h"
#include "fault.h"
#include "lane.h"

/// Whether a type's payloads own memory, and whether a release hook is there to take it back.
typedef enum Ownership { NOT_OWNED, OWNED_BY_HOOK, OWNED_BY_NOBODY } Ownership;

/// What the bus's own writer calls, and so on the bus thread.
typedef struct OwnCalls {
    void (*cancel)(weft_bus *bus, uint64_t tag); // Hears of one at once.
    uint64_t (*cause)(weft_bus *bus);            // See blame.h.
} OwnCalls;

/// Producers read it, and write only the atomics in it.
typedef struct Producers {
    Types types;
    uint32_t *shapes;               // By id: what the inline path checks; see weft_reserve_.
    _Atomic(uint8_t) *ownerships;   // By id. Only those of registered types are ever touched.
    _Atomic(uint32_t) packed_count; // Batched types that have a payload.
    size_t outside_cap;             // Or zero.
    OwnCalls own;
    SlabPool slabs;
    Lanes lanes;
    Faults faults;

    // The reserve is for critical events. What else may use it is rationed, dispatch by dispatch.
    _Alignas(CACHE_LINE) _Atomic(uint32_t) starved_forks;
    _Atomic(bool) reserve_refuses_delays;
    _Atomic(size_t) outside_used; // Of the cap: what was accepted, until a dispatch has taken it.
    _Atomic(bool) outside_refused;
    Guard guard;
    uint64_t marked_piece, marked_cause; // The bus thread's: its writer's last RECORD_CAUSE.
} Producers;

static inline Producers *producers_of(weft_bus *bus) {
    return (Producers *)bus;
}

static inline Ownership ownership_of(const Producers *producers, const Type *type) {
    // Relaxed: a program orders its producers after the change by its own means.
    return load_relaxed(&producers->ownerships[type->desc.id_]);
}

/// Whether a payload of this size needs nothing but an 8-byte header.
static inline bool is_plain_shape(uint32_t shape, size_t size) {
    return size <= WEFT_MAX_PAYLOAD_BYTES && shape == (size << 16 | 8);
}

/// `producers` starts zeroed. After a failure it must still be destroyed.
bool weft_producers_create(Producers *producers, const weft_bus_desc *desc, OwnCalls own);
void weft_producers_destroy(Producers *producers, const weft_allocator *allocator);

/// Lets producers publish a type. Jobs may be publishing others.
void weft_producers_admit(Producers *producers, Type *type);
void weft_producers_dismiss(Producers *producers, const Type *type);

/// From now on the type takes the slow path, which looks at this.
void weft_producers_set_ownership(Producers *producers, const Type *type, Ownership ownership);

/// Starts the next dispatch's ration. The last one took `outside_bytes` of what counts against the
/// cap, and `borrowed_bytes` of delays that came through the reserve are still waiting.
void weft_producers_renew_ration(Producers *producers, size_t outside_bytes, size_t borrowed_bytes);

/// Logs their failures, and adds them to the report.
void weft_producers_report(Producers *producers, Counts *counts);

/// Whether a fork that found no ordinary memory may keep its place in the reserve. Wait-free.
bool weft_producers_grant_fork(Producers *producers);

/// Whether the cap on outside events has room for so many bytes more. Lock-free.
bool weft_producers_charge_outside(Producers *producers, size_t bytes);
