// Starts and cancels timers at their records' places, and tells observers of those from outside.
#include "delays.h"

#include "../deliver/watch.h"
#include "../types/described.h"

// A tag may be an address, so it does not count.
static void digest_delay(weft_bus *bus, const Timer *timer) {
    const Timers *timers = &bus->order.timers;
    const weft_event *event = timer_event(timer);
    uint64_t digest = timer_digest(timers, timer);
    if (!digest) return;
    weft_check_described(reporter_of(bus), timers->types, timer_type(timers, timer),
                         event_bytes(event), event->size_, "weft_hasher");
    weft_when when = timer_when(timer);
    weft_witness_delay(&bus->dispatcher,
                       digest_words(digest + timer->repeats, when.frames,
                                    when.seconds > 0 ? time_key(when.seconds) : 0));
}

static weft_verdict start_delay(const weft_event *record, weft_writer *writer, void *user) {
    (void)writer;
    weft_bus *bus = user;
    const Stretch *source = bus->dispatcher.loop.delivery.source;
    const Timer *timer = weft_timers_start(&bus->order.timers, (const Timer *)event_bytes(record),
                                           source->cause, &bus->now);
    if (bus->dispatcher.watch.digests) digest_delay(bus, timer);
    if (source->flags & FROM_OUTSIDE)
        weft_watch_outside_delay(&bus->dispatcher, timer_when(timer), timer);
    return pass_record(&bus->dispatcher);
}

static weft_verdict cancel_delays(const weft_event *record, weft_writer *writer, void *user) {
    (void)writer;
    weft_bus *bus = user;
    unsigned flags = bus->dispatcher.loop.delivery.source->flags;
    Cancel *cancel = (Cancel *)event_bytes(record);
    cancel->digests = bus->dispatcher.watch.digests;
    weft_witness_delay(&bus->dispatcher,
                       weft_timers_cancel(&bus->order.timers, cancel, &bus->gate, flags));
    if (cancel->stopped_any && flags & FROM_OUTSIDE)
        weft_watch_outside_delay(&bus->dispatcher, (weft_when){.tag = cancel->tag}, NULL);
    return pass_record(&bus->dispatcher);
}

void weft_bus_route_delays(weft_bus *bus) {
    set_route(&bus->dispatcher, RECORD_DELAY, (Route){start_delay, bus});
    set_route(&bus->dispatcher, RECORD_CANCEL, (Route){cancel_delays, bus});
}

void weft_bus_cancel_due(weft_bus *bus, uint64_t tag) {
    const Stretch *at = dispatcher_rest(&bus->dispatcher).stretch;
    size_t first = at ? (size_t)(at - bus->order.wave.stretches.at) + 1 : SIZE_MAX;
    Cancel cancel = {.tag = tag, .digests = bus->dispatcher.watch.digests};
    weft_witness_delay(&bus->dispatcher,
                       weft_dues_cancel(&bus->order.dues, &cancel, &bus->gate, 0, first));
}
