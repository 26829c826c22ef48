// The public calls that only read a bus.
#include "../deliver/subscription.h"
#include "../deliver/witness.h"
#include "bus.h"

uint32_t weft_version(void) {
    return WEFT_VERSION;
}

weft_writer *weft_bus_writer(weft_bus *bus) {
    return writer_of(bus);
}

weft_bus *weft_writer_bus(const weft_writer *writer) {
    return writer->fork_.bus_;
}

const weft_event *weft_writer_event(const weft_writer *writer) {
    const weft_bus *bus = writer->fork_.bus_;
    if (!bus || writer != &bus->dispatcher.loop.writer) return NULL;
    const weft_event *event = bus->dispatcher.current->event;
    return event && event->type_ < TYPE_IDS && event->stride_ ? event : NULL;
}

uint64_t weft_bus_frame(const weft_bus *bus) {
    return bus->now.frame;
}

double weft_bus_time(const weft_bus *bus) {
    return time_seconds(bus->now.time);
}

double weft_bus_dt(const weft_bus *bus) {
    return bus->now.dt;
}

const weft_thread_hooks *weft_bus_thread_hooks_(const weft_bus *bus) {
    return &bus->thread_hooks;
}

const weft_allocator *weft_bus_allocator(const weft_bus *bus) {
    return &bus->bookkeeping.source;
}

bool weft_bus_is_cosmetic(const weft_bus *bus, const weft_type *type) {
    const Type *known = type_find(&bus->producers.types, type);
    return known && known->cosmetic;
}

bool weft_subscription_alive(const weft_bus *bus, weft_subscription subscription) {
    return weft_subscriptions_have(&bus->dispatcher.subscriptions, subscription);
}

bool weft_bus_has_listener(const weft_bus *bus, const weft_type *type) {
    return type_find(&bus->producers.types, type) &&
           load_relaxed(&((weft_bus *)bus)->dispatcher.has_listener[type->id_]);
}

bool weft_bus_has_key_listener_(const weft_bus *bus, const weft_type *type, uint64_t key) {
    return type_find(&bus->producers.types, type) &&
           map_find(&bus->dispatcher.subscriptions.by_key, type->id_, key);
}

weft_counts weft_bus_counts(const weft_bus *bus, const weft_type *type) {
    const Type *known = type_find(&bus->producers.types, type);
    if (!known) return (weft_counts){0};
    weft_witness_follow((Dispatcher *)&bus->dispatcher);
    return bus->counts.by_id.at[known->desc.id_];
}

weft_memory weft_bus_memory(const weft_bus *bus) {
    const SlabPool *slabs = &bus->producers.slabs;
    size_t used = slabs_used(slabs), peak = larger_of(used, slabs->peak_used);
    return (weft_memory){used * SLAB_BYTES, peak * SLAB_BYTES, (size_t)slabs->count * SLAB_BYTES};
}

weft_memory weft_bus_bookkeeping(const weft_bus *bus) {
    return (weft_memory){bus->bookkeeping.used_bytes, bus->bookkeeping.peak_bytes, 0};
}
