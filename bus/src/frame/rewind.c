// The two ways back to a saved state. A restore is a step forward that happens to look like the
// past. A rewind undoes the steps since, and remembers only how far they had come.
#include "../../include/weft/current.h"
#include "../../include/weft/state.h"
#include "../deliver/outlet.h"
#include "../deliver/reader.h"
#include "../deliver/watch.h"
#include "bus.h"
#include "state.h"

static void enter_place(weft_bus *bus, StatePlace place) {
    bus->clock.step = place.step;
    bus->clock.dispatch = (uint32_t)place.dispatch;
    bus->last_id = place.last_id;
    for (int i = 0; i < 2; i++) bus->dispatcher.watch.indexes[i] = (uint32_t)place.indexes[i];
}

static weft_result restore_bus(weft_bus *bus, const void *buffer, size_t size, const char *call) {
    Preamble preamble;
    weft_result result = weft_state_load(bus, buffer, size, &preamble, call);
    if (result != WEFT_OK) return result;
    enter_place(bus, (StatePlace){.step = bus->clock.step, .last_id = bus->last_id});
    FOR_WITNESSES (&bus->dispatcher, restored) observer->witness_->restored(observer->user);
    subscriptions_sweep(&bus->dispatcher);
    return WEFT_OK;
}

weft_result weft_bus_restore(weft_bus *bus, const void *buffer, size_t size) {
    const char *call = "weft_bus_restore";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = restore_bus(bus, buffer, size, call));
    return result;
}

static weft_result rewind_bus(weft_bus *bus, const void *buffer, size_t size, const char *call) {
    Dispatcher *dispatcher = &bus->dispatcher;
    Preamble preamble;
    weft_result result = weft_state_load(bus, buffer, size, &preamble, call);
    if (result != WEFT_OK) return result;
    if (bus->clock.step > bus->first_new_step) bus->first_new_step = bus->clock.step;
    if (preamble.version == 1) preamble.place.last_id = bus->last_id; // It does not say.
    enter_place(bus, preamble.place);
    preamble.counts.result = reporter_of(bus)->frame.result; // A failure is never hidden.
    reporter_of(bus)->frame = preamble.counts;
    weft_readers_empty_unnamed(dispatcher);
    for (weft_outlet *outlet = dispatcher->outlets.first; outlet; outlet = outlet->next)
        weft_heard_rewind(&outlet->heard, bus->clock.step);

    weft_writer *before = weft_writer_use(&dispatcher->loop.writer);
    weft_watch_rewind(dispatcher, &preamble.past);
    subscriptions_sweep(dispatcher);
    weft_writer_use(before);
    return WEFT_OK;
}

weft_result weft_bus_rewind(weft_bus *bus, const void *buffer, size_t size) {
    const char *call = "weft_bus_rewind";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = rewind_bus(bus, buffer, size, call));
    return result;
}

bool weft_bus_is_resimulating(const weft_bus *bus) {
    return bus->clock.step < bus->first_new_step;
}

static void forget_future(weft_bus *bus) {
    bus->first_new_step = 0;
    for (weft_outlet *outlet = bus->dispatcher.outlets.first; outlet; outlet = outlet->next)
        weft_heard_forget(&outlet->heard, bus->clock.step);
}

void weft_bus_end_resimulation(weft_bus *bus) {
    ON_BUS_THREAD(bus, "weft_bus_end_resimulation", forget_future(bus));
}

void weft_bus_hold_outside(weft_bus *bus, bool hold) {
    ON_BUS_THREAD(bus, "weft_bus_hold_outside", bus->holds_outside = hold);
}

uint64_t weft_bus_place_(const weft_bus *bus) {
    return scatter(bus->clock.step) + bus->dispatcher.watch.indexes[0];
}
