// The bus: one part for each layer. Only frame/ sees it whole, and it holds the public calls that
// take a bus and belong to the bus thread. It calls the other layers, and writes none of their
// fields.
#pragma once

#include "../deliver/dispatcher.h"
#include "../order/loaded.h"
#include "../types/ledger.h"

struct weft_bus {
    Producers producers;

    // The rest is the bus thread's.
    _Alignas(CACHE_LINE) Simulation now;
    uint32_t max_waves;
    uint32_t frames_since_trim;
    Horizon horizon;
    Ledger posts; // The types of the simulation that came from outside.
    Gate gate;
    weft_waker waker;       // What weft_bus_wait arms,
    _Atomic(uint32_t) bell; // and how often a producer has called it.
    bool slept;             // Since the last dispatch.
    // By step, for when it is simulated again: which dispatch followed a sleep, or zero.
    uint64_t wakings[ROLLBACK_STEPS + 1];
    uint32_t lost_emits; // The process's count, when this bus last looked.
    weft_thread_hooks thread_hooks;
    weft_tether_ tethers; // The head of their ring.
    Meter bookkeeping;    // Its source is the user's allocator.
    Counts counts;
    Order order;
    Loaded loaded;
    Dispatcher dispatcher; // Last, since most of it is never touched.
};

static inline Reporter *reporter_of(weft_bus *bus) {
    return &bus->counts.reporter;
}

static inline weft_writer *writer_of(weft_bus *bus) {
    return &bus->dispatcher.loop.writer;
}
