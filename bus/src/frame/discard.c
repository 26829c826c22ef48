// Discarding reaches every place where an event can wait: the rest of the wave under way, the
// gathered batches, the pending pieces, the timers and the readers.
#include "../../include/weft/state.h"
#include "../deliver/batch.h"
#include "../deliver/reader.h"
#include "../order/strike.h"
#include "release.h"

static void discard_rest_of_wave(weft_bus *bus, const Type *only) {
    const Delivery *loop = &bus->dispatcher.loop.delivery;
    const Wave *wave = &bus->order.wave;
    unsigned char *next = (unsigned char *)loop->event + loop->event->stride_;
    for (const Stretch *at = loop->source; at != wave->stretches.at + wave->stretches.count; at++)
        strike_out_type(&bus->producers.types, only, at == loop->source ? next : at->begin,
                        stretch_end(at), &bus->counts);
}

weft_result weft_bus_strike(weft_bus *bus, const weft_type *type, const char *call) {
    const Type *only = type_find(&bus->producers.types, type);
    if (type && !only)
        return weft_fail_plainly(reporter_of(bus), WEFT_UNREGISTERED, call, weft_type_name(type));
    weft_writer_flush(&bus->dispatcher.loop.writer);
    if (!weft_inbox_collect(&bus->order.merge.inbox))
        return weft_fail_plainly(reporter_of(bus), WEFT_NO_MEMORY, call, weft_type_name(type));
    if (bus->dispatcher.loop.delivery.source) discard_rest_of_wave(bus, only);
    weft_batches_discard(&bus->dispatcher, only);
    weft_order_discard(&bus->order, only);
    weft_readers_discard(&bus->dispatcher, only);
    return WEFT_OK;
}

static weft_result discard_events(weft_bus *bus, const weft_type *type, const char *call) {
    weft_result result = weft_bus_strike(bus, type, call);
    weft_release_struck(bus);
    if (!bus->dispatcher.depth) subscriptions_sweep(&bus->dispatcher);
    return result;
}

weft_result weft_bus_discard(weft_bus *bus, const weft_type *type) {
    const char *call = "weft_bus_discard";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = discard_events(bus, type, call));
    return result;
}
