// The routes of records that are no events. They join the loop to the layers that it cannot see.
#include "../deliver/batch.h"
#include "../deliver/watch.h"
#include "bus.h"

static weft_verdict skip_record(const weft_event *record, weft_writer *writer, void *dispatcher) {
    (void)record, (void)writer;
    return pass_record(dispatcher);
}

static weft_verdict start_delay(const weft_event *record, weft_writer *writer, void *user) {
    (void)writer;
    weft_bus *bus = user;
    const Stretch *source = bus->dispatcher.loop.delivery.source;
    Timer *published = (Timer *)event_bytes(record);
    published->cause = source->cause;
    const Timer *timer = weft_timers_start(&bus->order.timers, published, &bus->clock);
    if (source->flags & FROM_OUTSIDE)
        (timer->repeats ? weft_watch_outside_repeat : weft_watch_outside_delay)(
            &bus->dispatcher, timer->when, timer_event(timer));
    return pass_record(&bus->dispatcher);
}

static weft_verdict cancel_delays(const weft_event *record, weft_writer *writer, void *user) {
    (void)writer;
    weft_bus *bus = user;
    unsigned flags = bus->dispatcher.loop.delivery.source->flags;
    uint64_t tag = *(const uint64_t *)event_bytes(record);
    if (weft_timers_cancel(&bus->order.timers, tag, &bus->order.gate, flags) &&
        flags & FROM_OUTSIDE)
        weft_watch_outside_delay(&bus->dispatcher, (weft_when){.tag = tag}, NULL);
    return pass_record(&bus->dispatcher);
}

void weft_bus_route_records(weft_bus *bus) {
    Dispatcher *dispatcher = &bus->dispatcher;
    set_route(dispatcher, RECORD_SKIP, (Route){skip_record, dispatcher});
    set_route(dispatcher, RECORD_STRUCK, (Route){skip_record, dispatcher});
    set_route(dispatcher, RECORD_SPAN, (Route){weft_batch_gather, dispatcher});
    set_route(dispatcher, RECORD_DELAY, (Route){start_delay, bus});
    set_route(dispatcher, RECORD_CANCEL, (Route){cancel_delays, bus});
}
