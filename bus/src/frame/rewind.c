// The two ways back to a saved state. A restore is a step forward that happens to look like the
// past. A rewind undoes the steps since, and remembers only how far they had come.
#include "../../include/weft/current.h"
#include "../../include/weft/state.h"
#include "../deliver/readers.h"
#include "../deliver/watch.h"
#include "../order/waiting.h"
#include "../produce/writer.h"
#include "again.h"
#include "load.h"

enum { MOST_HOOK_ROUNDS = 256 };

// What the hooks of abandoned payloads publish is abandoned too. Hooks that answer each
// other for ever are refused in the end.
static void abandon_waiting_events(weft_bus *bus) {
    weft_writer *writer = writer_of(bus);
    for (uint32_t round = 1;; round++) {
        weft_writer_flush(writer);
        writer_set_ended(writer, false);
        weft_waiting_abandon(&bus->order);
        if (!drain_is_due(bus)) return;
        writer_set_ended(writer, round > MOST_HOOK_ROUNDS);
        weft_bus_drain(bus);
    }
}

// Replaces all that waits, or changes nothing. Where the simulation stands is left to the caller.
static weft_result replace_events(Call call, const void *buffer, size_t size, Preamble *preamble) {
    weft_bus *bus = call.bus;
    weft_result result = weft_state_read(call, buffer, size, preamble);
    if (result == WEFT_OK) {
        abandon_waiting_events(bus);
        weft_producers_report(&bus->producers, &bus->counts);
        weft_watch_leave_frame(&bus->dispatcher);
        weft_loaded_commit(&bus->loaded);
        weft_lanes_rest(&bus->producers.lanes, &bus->producers.slabs);
    }
    weft_readers_end_load(&bus->dispatcher, result == WEFT_OK);
    weft_loaded_clear(&bus->loaded);
    return result;
}

weft_result weft_bus_restore(weft_bus *bus, const void *buffer, size_t size) {
    Call call = begin_call(bus, "weft_bus_restore");
    Preamble saved;
    weft_result result = replace_events(call, buffer, size, &saved);
    if (result != WEFT_OK) return end_call(call, result);
    Simulation *now = &bus->now;
    *now = (Simulation){.frame = saved.now.frame,
                        .step = now->step,
                        .time = saved.now.time,
                        .dt = saved.now.dt,
                        .has_acted = now->dispatch || now->has_acted,
                        .timer_serial = saved.now.timer_serial,
                        .woke = now->woke ? saved.now.timer_serial + 1 : 0,
                        .last_ids = {saved.now.last_ids[0], saved.now.last_ids[1]},
                        .report = now->report};
    FOR_WITNESSES (&bus->dispatcher, restored)
        observer->witness_->restored(&saved.past, observer->user);
    return end_call(call, WEFT_OK);
}

weft_result weft_bus_rewind(weft_bus *bus, const void *buffer, size_t size) {
    Call call = begin_call(bus, "weft_bus_rewind");
    Preamble saved;
    weft_result result = replace_events(call, buffer, size, &saved);
    if (result != WEFT_OK) return end_call(call, result);
    uint64_t reached = step_reached(&bus->now, &bus->horizon);
    saved.now.report.result = bus->now.report.result; // A failure is never hidden.
    bus->slept |= bus->now.woke && !is_resimulating(&bus->now, &bus->horizon);
    bus->now = saved.now;
    weft_again_begin(call, reached);
    weft_writer *before = weft_writer_use(writer_of(bus));
    weft_watch_rewind(&bus->dispatcher, &saved.past);
    weft_writer_use(before);
    return end_call(call, WEFT_OK);
}

uint64_t weft_bus_place_(const weft_bus *bus) {
    return scatter(bus->now.step) + bus->now.indexes[0];
}
