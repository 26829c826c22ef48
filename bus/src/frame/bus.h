// The bus: one part for each layer. Only frame/ sees it whole, and it holds the public calls that
// take a bus and belong to the bus thread.
#pragma once

#include "../deliver/dispatcher.h"
#include "../order/order.h"

struct weft_bus {
    Producers producers;

    // The rest is the bus thread's.
    _Alignas(CACHE_LINE) Clock clock;
    uint32_t max_waves;
    uint32_t frames_since_trim;
    uint64_t last_id;
    uint64_t first_new_step; // The steps before it have been run before, if a rewind led to them.
    bool holds_outside;      // While they are run again.
    weft_waker ringer;       // What weft_bus_wait arms,
    _Atomic(uint32_t) bell;  // and how often a producer has called it.
    weft_tether_ tethers;    // The head of their ring.
    Meter bookkeeping;       // Its source is the user's allocator.
    Counts counts;
    Order order;
    Dispatcher dispatcher; // Last, since most of it is never touched.
};

static inline Reporter *reporter_of(weft_bus *bus) {
    return &bus->counts.reporter;
}

/// Refuses a call that has come through another copy of the library.
static inline weft_result check_copy(weft_bus *bus, const char *call, const char *type) {
    const Lanes *lanes = &bus->producers.lanes;
    return lanes_are_ours(lanes)
               ? WEFT_OK
               : weft_fail(reporter_of(bus), WEFT_CONFLICT, call, type, "%s", lanes->copy);
}

/// Runs the statement that is the work of a public call, under the guard of debug builds.
#define ON_BUS_THREAD(bus, call, ...)                                      \
    do {                                                                   \
        bool outermost_ = weft_guard_enter(&(bus)->producers.guard, call); \
        __VA_ARGS__;                                                       \
        weft_guard_leave(&(bus)->producers.guard, outermost_);             \
    } while (0)

/// Installs the routes of the records that are no events. In records.c.
void weft_bus_route_records(weft_bus *bus);

/// Plans what is pending for a save or a restore, and refuses if forked work could still add to it.
/// In save.c.
weft_result weft_bus_settle(weft_bus *bus, const char *call);

/// weft_bus_discard, which leaves releasing to its caller. In discard.c.
weft_result weft_bus_strike(weft_bus *bus, const weft_type *type, const char *call);

/// The function of the bus's own waker. In idle.c.
void weft_bus_ring(void *bell);

/// Takes the outside events of a first wave past the gates, and shows them to the witnesses. In
/// inlet.c.
void weft_bus_admit(weft_bus *bus);

/// Logs the producers' failures, and adds them to the report. In dispatch.c.
void weft_bus_report_faults(weft_bus *bus);
