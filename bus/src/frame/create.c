// Creates a bus by wiring its layers together, and destroys it.
#include "../deliver/cause.h"
#include "../deliver/setup.h"
#include "../deliver/subscription.h"
#include "../produce/current.h"
#include "call.h"
#include "delays.h"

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
    weft_loaded_destroy(&bus->loaded);
    weft_order_destroy(&bus->order);
    weft_ledger_free(&bus->posts, &bus->bookkeeping.allocator);
    array_free(&bus->bookkeeping.allocator, &bus->counts.by_id);
    assert(bus->bookkeeping.used_bytes == 0);
    weft_producers_destroy(&bus->producers, &allocator);
    weft_free(&allocator, bus, sizeof *bus);
}

static uint64_t own_cause(weft_bus *bus) {
    return weft_cause_now(&bus->dispatcher);
}

static weft_bus *make_bus(const weft_bus_desc *desc) {
    weft_bus *bus = weft_allocate(&desc->allocator, sizeof *bus, CACHE_LINE);
    if (!bus) return NULL;
    memset(bus, 0, offsetof(weft_bus, dispatcher.scratch));
    bus->max_waves = desc->max_waves;
    bus->thread_hooks = desc->thread_hooks;
    bus->lost_emits = load_relaxed(&weft_lost_emits.count);
    bus->tethers.next = bus->tethers.previous = &bus->tethers;
    bus->counts = (Counts){.reporter = {.frame = &bus->now.report, .logger = desc->logger}};
    weft_meter_init(&bus->bookkeeping, desc->allocator);
    bool created =
        weft_producers_create(&bus->producers, desc, (OwnCalls){weft_bus_cancel_due, own_cause});
    const weft_allocator *metered = &bus->bookkeeping.allocator;
    weft_order_init(&bus->order, &bus->producers, &bus->counts, &bus->now, metered);
    weft_loaded_init(&bus->loaded, &bus->order);
    weft_dispatcher_init(
        &bus->dispatcher,
        weft_writer_begin((weft_fork){.bus_ = bus, .id_ = FORK_BUS}, FIRST_OWN_BLOCK),
        &bus->order.wave, &bus->now, &bus->horizon, &bus->counts, metered);
    weft_bus_route_delays(bus);
    if (!created) free_bus(bus);
    return created ? bus : NULL;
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

weft_tether_ *weft_bus_tied_(weft_bus *bus, void (*cut)(weft_tether_ *tether)) {
    for (weft_tether_ *at = bus->tethers.next; at != &bus->tethers; at = at->next)
        if (at->cut == cut) return at;
    return NULL;
}

static bool has_on_end(const Subscriber *subscriber) {
    return subscriber->on_end;
}

static bool is_release_hook(const Subscriber *subscriber) {
    return subscriber->role == ROLE_RELEASE;
}

static bool is_any(const Subscriber *subscriber) {
    return subscriber;
}

// An `on_end` may still publish what a hook must release, and both may still send.
static void wind_up(Call call) {
    static bool (*const turns[])(const Subscriber *) = {has_on_end, is_release_hook, is_any};
    weft_bus *bus = call.bus;
    while (bus->tethers.next != &bus->tethers) bus->tethers.next->cut(bus->tethers.next);
    for (size_t i = 0; i < sizeof turns / sizeof *turns; i++) {
        weft_subscriptions_close(&bus->dispatcher, turns[i]);
        weft_bus_drain(bus);
    }
    current_forget(writer_of(bus));
    weft_producers_report(&bus->producers, &bus->counts);
    weft_writer_flush(writer_of(bus));
    unsigned count = weft_lanes_unjoined(&bus->producers.lanes);
    if (count)
        FAIL(call, WEFT_BUSY, NULL,
             "the events of %u writers were never delivered; end each writer before its job "
             "counts as done",
             count);
}

weft_result weft_bus_destroy(weft_bus *bus) {
    if (!bus) return WEFT_OK;
    Call call = begin_call(bus, "weft_bus_destroy");
    weft_result result = check_not_in_handler(call);
    if (result == WEFT_OK) wind_up(call);
    if (end_call(call, result) == WEFT_OK) free_bus(bus);
    return result;
}
