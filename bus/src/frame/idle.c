// Sleeping until an outside event comes. The protocol is in produce/lane.h.
#include "idle.h"

#include "../../include/weft/idle.h"
#include "../base/os.h"
#include "call.h"

// How long to sleep while a producer, who may not have seen the waker, is about to commit.
enum { NAP_NS = 200000 };

static uint64_t arm(weft_bus *bus, const weft_waker *waker) {
    bus->slept |= waker != NULL;
    weft_writer_flush(writer_of(bus));
    if (bus->order.merge.inbox.pending.count) return 0;
    Traffic traffic = weft_lanes_arm(&bus->producers.lanes, waker);
    return traffic == TRAFFIC_ARRIVED ? 0 : traffic == TRAFFIC_COMING ? NAP_NS : WEFT_FOREVER;
}

uint64_t weft_bus_arm_waker(weft_bus *bus, const weft_waker *waker) {
    Call call = begin_call(bus, "weft_bus_arm_waker");
    weft_result result = check_not_in_handler(call);
    if (!result && waker && !waker->wake)
        result = FAIL(call, WEFT_INVALID, NULL, "the waker's function is NULL");
    uint64_t safe_ns = result ? 0 : arm(bus, waker);
    end_call(call, result);
    return safe_ns;
}

static void ring(void *bell) {
    add_relaxed((_Atomic(uint32_t) *)bell, 1);
    weft_os_wake(bell);
}

static bool wait_for_events(weft_bus *bus, uint64_t timeout_ns) {
    // Only once, since a producer may still be about to call it from the last time.
    if (!bus->waker.wake) bus->waker = (weft_waker){ring, (void *)&bus->bell};
    uint64_t safe_ns;
    for (uint64_t start = weft_os_now_ns(), waited = 0;; waited = weft_os_now_ns() - start) {
        // Relaxed: if a ring has been counted already, the look below finds its lease or its
        // commit.
        uint32_t rings = load_relaxed(&bus->bell);
        safe_ns = arm(bus, &bus->waker);
        if (safe_ns == 0 || waited >= timeout_ns) break;
        weft_os_wait(&bus->bell, rings,
                     safe_ns < timeout_ns - waited ? safe_ns : timeout_ns - waited);
    }
    lanes_disarm(&bus->producers.lanes);
    return safe_ns == 0;
}

bool weft_bus_wait(weft_bus *bus, uint64_t timeout_ns) {
    Call call = begin_call(bus, "weft_bus_wait");
    bool any = !check_not_in_handler(call) && wait_for_events(bus, timeout_ns);
    end_call(call, WEFT_OK);
    return any;
}

uint64_t weft_bus_next_delay_ns(weft_bus *bus) {
    Call call = begin_call(bus, "weft_bus_next_delay_ns");
    double seconds = 0;
    bool none =
        !check_not_in_handler(call) && !weft_timers_next(&bus->order.timers, &bus->now, &seconds);
    end_call(call, WEFT_OK);
    if (none) return WEFT_FOREVER;
    // Rounded up, so that sleeping this long is enough.
    return seconds == 0 ? 0 : seconds < 1e10 ? (uint64_t)(seconds * 1e9) + 1 : WEFT_FOREVER - 1;
}

void weft_bus_note_sleep_(weft_bus *bus) {
    if (!bus->now.woke) bus->now.woke = bus->now.timer_serial + 1;
}

// A frame that is simulated again sleeps as it did the first time. A replay sleeps as its recording
// did, and a match never, since its machines would differ.
void weft_idle_wake_up(weft_bus *bus, bool last) {
    const Simulation *now = &bus->now;
    uint64_t *waking = &bus->wakings[now->step % (ROLLBACK_STEPS + 1)];
    uint64_t this_one = now->frame << 32 | (now->dispatch + 1); // A restore counts them anew.
    if (!is_resimulating(now, &bus->horizon)) {
        if (!now->woke) *waking = bus->slept ? this_one : 0;
        bus->slept = false;
    }
    if (*waking && !bus->gate.feeder && (last || *waking == this_one)) weft_bus_note_sleep_(bus);
}

void weft_idle_pass_time(weft_bus *bus) {
    Simulation *now = &bus->now;
    now->time = time_after(now->time, now->dt);
    if (now->woke <= now->timer_serial)
        weft_timers_postpone(&bus->order.timers, now->woke - 1, now->dt);
}
