// Creates a bus by wiring its layers together, and destroys it.
#include "bus.h"

#include "../produce/current.h"

_Static_assert(offsetof(weft_bus, producers) == 0, "producers_of relies on it");

static const char *objection_to_bus(const weft_bus_desc *desc) {
    uint64_t memory_bytes = desc->memory_bytes;
    if (memory_bytes < 1 << 20 || memory_bytes > UINT64_C(64) << 30)
        return "memory_bytes must be from 1 MiB to 64 GiB";
    if (desc->reserve_bytes > memory_bytes / 2)
        return "reserve_bytes must be at most half of memory_bytes";
    if (desc->outside_bytes > memory_bytes) return "outside_bytes must be at most memory_bytes";
    if (!desc->allocator.allocate != !desc->allocator.free)
        return "an allocator needs both allocate and free";
    return NULL;
}

static void free_bus(weft_bus *bus) {
    weft_allocator allocator = bus->bookkeeping.source;
    weft_dispatcher_destroy(&bus->dispatcher);
    weft_order_destroy(&bus->order);
    array_free(&bus->bookkeeping.allocator, &bus->counts.by_id);
    assert(bus->bookkeeping.used_bytes == 0);
    weft_producers_destroy(&bus->producers, &allocator);
    weft_free(&allocator, bus, sizeof *bus);
}

static weft_bus *make_bus(const weft_bus_desc *desc) {
    weft_bus *bus = weft_allocate(&desc->allocator, sizeof *bus, CACHE_LINE);
    if (!bus) return NULL;
    memset(bus, 0, offsetof(weft_bus, dispatcher.routes));
    bus->max_waves = desc->max_waves;
    bus->tethers.next = bus->tethers.previous = &bus->tethers;
    bus->ringer = (weft_waker){weft_bus_ring, (void *)&bus->bell};
    bus->counts.reporter.logger = desc->logger;
    weft_meter_init(&bus->bookkeeping, desc->allocator);
    const weft_allocator *metered = &bus->bookkeeping.allocator;
    weft_order_init(&bus->order, &bus->producers, &bus->counts, metered);
    weft_dispatcher_init(&bus->dispatcher, &bus->order.wave, &bus->clock, &bus->producers.types,
                         &bus->counts, metered);
    if (!weft_producers_create(&bus->producers, desc)) {
        free_bus(bus);
        return NULL;
    }
    weft_bus_route_records(bus);
    bus->dispatcher.loop.writer = weft_writer_begin((weft_fork){.bus_ = bus, .id_ = FORK_BUS}, 0);
    return bus;
}

weft_result weft_bus_create(const weft_bus_desc *desc, weft_bus **bus) {
    const char *call = "weft_bus_create";
    weft_bus_desc full = desc ? *desc : (weft_bus_desc){0};
    if (!bus) return weft_log(&full.logger, WEFT_INVALID, call, NULL, "there is nowhere to put it");
    *bus = NULL;
    if (!full.memory_bytes) full.memory_bytes = 64 << 20;
    if (!full.reserve_bytes) full.reserve_bytes = full.memory_bytes / 64;
    if (!full.max_waves) full.max_waves = 64;
    const char *objection = objection_to_bus(&full);
    if (objection) return weft_log(&full.logger, WEFT_INVALID, call, NULL, "%s", objection);
    *bus = make_bus(&full);
    return *bus ? WEFT_OK
                : weft_log(&full.logger, WEFT_NO_MEMORY, call, NULL,
                           "the allocator failed, with a budget of %zu bytes", full.memory_bytes);
}

// The newest comes first, and so is cut first.
void weft_bus_tie_(weft_bus *bus, weft_tether_ *tether) {
    tether->next = bus->tethers.next;
    tether->previous = &bus->tethers;
    tether->next->previous = tether;
    bus->tethers.next = tether;
}

static weft_result wind_up(weft_bus *bus, const char *call) {
    if (bus->dispatcher.depth) return weft_dispatcher_fail_busy(&bus->dispatcher, call);
    while (bus->tethers.next != &bus->tethers) bus->tethers.next->cut(bus->tethers.next);
    weft_subscriptions_close(&bus->dispatcher);
    current_forget(&bus->dispatcher.loop.writer);
    weft_bus_report_faults(bus);
    weft_writer_flush(&bus->dispatcher.loop.writer);
    unsigned count = weft_lanes_unjoined(&bus->producers.lanes);
    if (count)
        weft_fail(reporter_of(bus), WEFT_BUSY, call, NULL,
                  "the events of %u writers were never delivered; end each writer before its job "
                  "counts as done",
                  count);
    return WEFT_OK;
}

weft_result weft_bus_destroy(weft_bus *bus) {
    if (!bus) return WEFT_OK;
    const char *call = "weft_bus_destroy";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = wind_up(bus, call));
    if (result == WEFT_OK) free_bus(bus);
    return result;
}
