// Sleeping until an outside event comes. The protocol is in produce/lane.h.
#include "../../include/weft/idle.h"

#include "../base/os.h"
#include "bus.h"

// How long to sleep while a producer, who may not have seen the waker, is about to commit.
enum { NAP_NS = 200000 };

static uint64_t arm(weft_bus *bus, const weft_waker *waker) {
    weft_writer_flush(&bus->dispatcher.loop.writer);
    if (bus->order.merge.inbox.pending.count) return 0;
    Traffic traffic = weft_lanes_arm(&bus->producers.lanes, waker);
    return traffic == TRAFFIC_ARRIVED ? 0 : traffic == TRAFFIC_COMING ? NAP_NS : WEFT_FOREVER;
}

static uint64_t arm_checked(weft_bus *bus, const weft_waker *waker, const char *call) {
    if (bus->dispatcher.depth)
        weft_dispatcher_fail_busy(&bus->dispatcher, call);
    else if (waker && !waker->wake)
        weft_fail(reporter_of(bus), WEFT_INVALID, call, NULL, "the waker's function is NULL");
    else
        return arm(bus, waker);
    return 0;
}

uint64_t weft_bus_arm_waker(weft_bus *bus, const weft_waker *waker) {
    const char *call = "weft_bus_arm_waker";
    uint64_t safe_ns;
    ON_BUS_THREAD(bus, call, safe_ns = arm_checked(bus, waker, call));
    return safe_ns;
}

void weft_bus_ring(void *bell) {
    add_relaxed((_Atomic(uint32_t) *)bell, 1);
    weft_os_wake(bell);
}

static bool wait_for_events(weft_bus *bus, uint64_t timeout_ns, const char *call) {
    if (bus->dispatcher.depth) {
        weft_dispatcher_fail_busy(&bus->dispatcher, call);
        return false;
    }
    uint64_t safe_ns;
    for (uint64_t start = weft_os_now_ns(), waited = 0;; waited = weft_os_now_ns() - start) {
        // Relaxed: if a ring has been counted already, the look below finds its lease or its
        // commit.
        uint32_t rings = load_relaxed(&bus->bell);
        safe_ns = arm(bus, &bus->ringer);
        if (safe_ns == 0 || waited >= timeout_ns) break;
        weft_os_wait(&bus->bell, rings,
                     safe_ns < timeout_ns - waited ? safe_ns : timeout_ns - waited);
    }
    lanes_disarm(&bus->producers.lanes);
    return safe_ns == 0;
}

bool weft_bus_wait(weft_bus *bus, uint64_t timeout_ns) {
    const char *call = "weft_bus_wait";
    bool any;
    ON_BUS_THREAD(bus, call, any = wait_for_events(bus, timeout_ns, call));
    return any;
}

static uint64_t until_next_delay(weft_bus *bus, const char *call) {
    if (bus->dispatcher.depth) {
        weft_dispatcher_fail_busy(&bus->dispatcher, call);
        return 0;
    }
    double seconds;
    if (!weft_timers_next(&bus->order.timers, &bus->clock, &seconds)) return WEFT_FOREVER;
    // Rounded up, so that sleeping this long is enough.
    return seconds == 0 ? 0 : seconds < 1e10 ? (uint64_t)(seconds * 1e9) + 1 : WEFT_FOREVER - 1;
}

uint64_t weft_bus_next_delay_ns(weft_bus *bus) {
    const char *call = "weft_bus_next_delay_ns";
    uint64_t ns;
    ON_BUS_THREAD(bus, call, ns = until_next_delay(bus, call));
    return ns;
}
