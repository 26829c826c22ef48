// Dispatches and frames: has order/ make wave after wave, and deliver/ deliver each.
#include "../../include/weft/current.h"
#include "../../include/weft/state.h"
#include "../base/number.h"
#include "../deliver/watch.h"
#include "release.h"

static const char *first_type_name(const weft_bus *bus, Records records) {
    FOR_RECORDS (record, records.begin, records.end) {
        const Type *type = record_events(&bus->producers.types, record).type;
        if (type) return type->desc.name;
    }
    return NULL;
}

static NOINLINE void report_duplicates(weft_bus *bus, const char *call) {
    const Merge *merge = &bus->order.merge;
    Reporter *reporter = reporter_of(bus);
    reporter->frame.duplicates += merge->duplicates + merge->ties.unsettled;
    if (merge->duplicates)
        weft_fail(reporter, WEFT_DUPLICATE, call,
                  first_type_name(bus, pending_records(&merge->inbox, &merge->duplicate)),
                  "writers on one fork share the index %llu, so their order depends on timing",
                  (unsigned long long)merge->duplicate.piece->index);
    if (merge->ties.unsettled)
        weft_fail(reporter, WEFT_DUPLICATE, "weft_publish_at",
                  merge->ties.unsettled_type->desc.name,
                  "events share the key %llu and the listed fields do not tell them apart, so "
                  "their order depends on timing; list every member with WEFT_FIELDS",
                  (unsigned long long)merge->ties.unsettled_key);
}

static void validate_bus(const weft_bus *bus) {
#ifdef WEFT_VALIDATE
    weft_order_validate(&bus->order);
    weft_dispatcher_validate(&bus->dispatcher);
#endif
    (void)bus;
}

// Returns false if memory ran out, with every event still waiting.
static bool dispatch_wave(weft_bus *bus, const char *call) {
    Order *order = &bus->order;
    if (!weft_order_plan(order, &bus->clock) ||
        !weft_dispatcher_reserve(&bus->dispatcher, &order->wave.needs))
        return false;
    validate_bus(bus);
    weft_order_fill(order, &bus->clock);
    if (order->merge.duplicates || order->merge.ties.unsettled) report_duplicates(bus, call);
    if (order->wave.stretches.count) {
        if (bus->clock.wave == 0 && order->merge.flags & FROM_OUTSIDE) weft_bus_admit(bus);
        if (order->wave.needs.tallies)
            weft_coalesce(&order->tallies, &order->wave, order->types, order->counts);
        reporter_of(bus)->frame.waves++;
        weft_deliver_wave(&bus->dispatcher);
        if (order->merge.flags & HOLDS_OWNED) weft_release_wave(bus);
    }
    weft_merge_release(&order->merge);
    validate_bus(bus);
    return true;
}

// Counts what the last wave published. If memory runs out, it waits uncounted.
static weft_result carry_over(weft_bus *bus, const char *call) {
    Wave *wave = &bus->order.wave;
    if (!weft_merge_plan(&bus->order.merge, wave)) return WEFT_NO_MEMORY;
    weft_merge_walk(&bus->order.merge, ROOT_OWN, wave);
    weft_result result = WEFT_OK;
    const Type *last = NULL;
    FOR_STRETCHES (stretch, wave) {
        FOR_RECORDS_IN (record, stretch) {
            Events events = record_events(&bus->producers.types, record);
            if (!events.type) continue;
            reporter_of(bus)->frame.carried += events.count;
            if (events.type != last)
                result = weft_fail(reporter_of(bus), WEFT_CARRIED, call, events.type->desc.name,
                                   "handlers still publish it after %u waves, so it is carried to "
                                   "the next dispatch",
                                   (unsigned)bus->max_waves);
            last = events.type;
        }
    }
    return result;
}

static weft_result dispatch_waves(weft_bus *bus, const char *call) {
    weft_writer *writer = &bus->dispatcher.loop.writer;
    weft_writer_flush(writer);
    for (bus->clock.wave = 0; bus->clock.wave < bus->max_waves; bus->clock.wave++) {
        uint64_t blocks = writer->index_;
        if (!dispatch_wave(bus, call)) return WEFT_NO_MEMORY;
        weft_writer_flush(writer);
        if (writer->index_ == blocks) return WEFT_OK;
    }
    return carry_over(bus, call);
}

void weft_bus_report_faults(weft_bus *bus) {
    Producers *producers = &bus->producers;
    // A writer holds a slab until it ends, so forgetting to end them spends any budget.
    const char *advice =
        reporter_of(bus)->frame.unjoined > producers->slabs.count / 2
            ? "the memory budget is spent; most of it is held by writers that were never ended"
            : "the memory budget is spent; raise memory_bytes, or dispatch more often";
    if (load_relaxed(&producers->outside_refused) &&
        swap_relaxed(&producers->outside_refused, false))
        advice = "outside events have reached outside_bytes, or else the memory budget is spent";
    weft_faults_report(&producers->faults, &producers->types, &bus->counts, advice);
}

static weft_result run_dispatch(weft_bus *bus, const char *call) {
    Dispatcher *dispatcher = &bus->dispatcher;
    Order *order = &bus->order;
    bool counts = !order->only_outside;
    order->merge.holds_outside =
        bus->holds_outside && weft_bus_is_resimulating(bus) && !order->gate.feeder;
    size_t outside_taken = order->merge.holds_outside || order->without_outside
                               ? 0
                               : load_relaxed(&bus->producers.outside_used);
    lanes_disarm(&bus->producers.lanes);
    weft_writer *before = weft_writer_use(&dispatcher->loop.writer);
    dispatcher->depth++;
    if (dispatcher->watch.on && counts) weft_watch_dispatch(dispatcher);
    weft_result result = dispatch_waves(bus, call);
    dispatcher->depth--;
    bus->clock.wave = 0;
    merge_forget_walks(&order->merge);
    order->merge.holds_outside = false;
    if (counts) {
        bus->clock.dispatch++;
        order->merge.carried_before = dispatcher->loop.writer.index_;
        dispatcher->restored_by = NULL;
    }
    subscriptions_sweep(dispatcher);
    weft_writer_use(before);
    reporter_of(bus)->frame.unjoined =
        weft_lanes_rest(&bus->producers.lanes, &bus->producers.slabs);
    weft_timers_release(&order->timers);
    if (outside_taken && result != WEFT_NO_MEMORY)
        add_relaxed(&bus->producers.outside_used, 0 - outside_taken);
    weft_producers_renew_ration(&bus->producers, order->timers.shelf.spilled_bytes);
    weft_bus_report_faults(bus);
    if (result == WEFT_NO_MEMORY)
        weft_fail(reporter_of(bus), result, call, NULL,
                  "the allocator failed, so events wait for the next dispatch");
    return result;
}

// Leaves the bus writer's blocks from `begin` on out of the next dispatch.
static void set_aside(weft_bus *bus, uint64_t begin) {
    Merge *merge = &bus->order.merge;
    weft_writer_flush(&bus->dispatcher.loop.writer);
    merge->aside_begin = begin;
    merge->aside_end = bus->dispatcher.loop.writer.index_;
    merge->aside_root = ROOT_HELD;
}

// The recorded frame may have had dispatches that the game has left out. They come first, and so
// before what it has published for this one.
static NOINLINE weft_result dispatch_fed(weft_bus *bus, bool last, const char *call) {
    Merge *merge = &bus->order.merge;
    const Gate *gate = &bus->order.gate;
    set_aside(bus, merge->carried_before);
    bool without_outside = bus->order.without_outside;
    bus->order.without_outside = false;
    while (gate->feeder && gate->feeder->catch_up(last, gate->feeder_user)) run_dispatch(bus, call);
    bus->order.without_outside = without_outside;
    if (gate->feeder)
        gate->feeder->feed(last, merge->aside_begin != merge->aside_end, gate->feeder_user);
    merge->aside_root = ROOT_OWN;
    weft_result result = run_dispatch(bus, call);
    merge->aside_end = 0;
    return result;
}

// The `last` one ends the frame.
static weft_result dispatch_all(weft_bus *bus, bool last, const char *call) {
    if (bus->dispatcher.depth) return weft_dispatcher_fail_busy(&bus->dispatcher, call);
    return bus->order.gate.feeder ? dispatch_fed(bus, last, call) : run_dispatch(bus, call);
}

static weft_result dispatch_outside(weft_bus *bus, const char *call) {
    if (bus->dispatcher.depth) return weft_dispatcher_fail_busy(&bus->dispatcher, call);
    set_aside(bus, 0);
    bus->order.only_outside = true;
    weft_result result = run_dispatch(bus, call);
    bus->order.only_outside = false;
    bus->order.merge.aside_end = 0;
    return result;
}

weft_result weft_bus_dispatch_outside_(weft_bus *bus) {
    const char *call = "weft_replay_poll";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = dispatch_outside(bus, call));
    return result;
}

weft_result weft_dispatch(weft_bus *bus) {
    const char *call = "weft_dispatch";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = dispatch_all(bus, false, call));
    return result;
}

static NOINLINE void trim_bus(weft_bus *bus) {
    bus->frames_since_trim = 0;
    weft_order_trim(&bus->order);
    weft_dispatcher_trim(&bus->dispatcher);
    validate_bus(bus);
}

static weft_report finish_frame(weft_bus *bus, double dt, const char *call) {
    Dispatcher *dispatcher = &bus->dispatcher;
    if (dispatcher->depth)
        return (weft_report){.result = weft_dispatcher_fail_busy(dispatcher, call)};
    if (!is_duration(dt))
        return (weft_report){.result =
                                 weft_fail(reporter_of(bus), WEFT_INVALID, call, NULL,
                                           "dt is %g, but must be finite and not negative", dt)};
    bus->clock.dt = dt;
    dispatch_all(bus, true, call);
    weft_report report = weft_reporter_end_frame(reporter_of(bus));
    bus->clock.dispatch = dispatcher->watch.indexes[0] = dispatcher->watch.indexes[1] = 0;
    bus->clock.frame++;
    bus->clock.step++;
    bus->clock.time += dt;
    if (dispatcher->watch.on) weft_watch_frame(dispatcher, bus->clock.frame - 1, &report);
    subscriptions_sweep(dispatcher);
    if (++bus->frames_since_trim == TRIM_FRAMES) trim_bus(bus);
    return report;
}

weft_report weft_end_frame(weft_bus *bus, double dt) {
    const char *call = "weft_end_frame";
    weft_report report;
    ON_BUS_THREAD(bus, call, report = finish_frame(bus, dt, call));
    return report;
}

weft_report weft_bus_pass_time(weft_bus *bus, double dt) {
    const char *call = "weft_bus_pass_time";
    weft_report report;
    ON_BUS_THREAD(bus, call, bus->order.without_outside = !bus->dispatcher.depth;
                  report = finish_frame(bus, dt, call); bus->order.without_outside = false);
    return report;
}
