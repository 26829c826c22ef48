// Dispatches and frames: has order/ make wave after wave, and deliver/ deliver each.
#include "../../include/weft/current.h"
#include "../base/number.h"
#include "../deliver/readers.h"
#include "../deliver/setup.h"
#include "../deliver/watch.h"
#include "../deliver/waves.h"
#include "again.h"
#include "idle.h"
#include "mistakes.h"
#include "outside.h"

static void validate_bus(const weft_bus *bus) {
#ifdef WEFT_VALIDATE
    weft_order_validate(&bus->order);
    weft_dispatcher_validate(&bus->dispatcher);
    assert(!drain_is_due(bus) && !bus->loaded.pending.count && !timers_any(&bus->loaded.timers));
    for (size_t i = 0; i < bus->producers.types.by_name.count; i++) {
        const Type *type = bus->producers.types.by_name.at[i];
        const Audience *audience = audience_of(&bus->dispatcher, type);
        Ownership ownership = ownership_of(&bus->producers, type);
        assert(type->owning == (ownership != NOT_OWNED));
        assert(!audience->hooks == (ownership != OWNED_BY_HOOK));
        assert(audience->release.call == (audience->hooks ? audience->hooks->release : NULL));
    }
#endif
    (void)bus;
}

// Returns false if memory ran out, with every event still waiting.
static bool dispatch_wave(Call call, Admission admission, uint32_t number) {
    weft_bus *bus = call.bus;
    Order *order = &bus->order;
    bool planned = weft_order_plan(order, admission, number) &&
                   weft_dispatcher_reserve(&bus->dispatcher, &order->wave.needs);
    if (planned) weft_order_fill(order, admission);
    if (order->merge.duplicates || order->merge.ties.unsettled) weft_report_duplicates(call);
    if (order->wave.stretches.count) {
        if (order->wave.stretches.at[0].origin == WEFT_FROM_LATE) weft_report_late(call);
        if (number == 0 && order->merge.flags & FROM_OUTSIDE) weft_bus_admit_outside(bus);
        weft_order_thin(order, &bus->gate);
        bus->now.report.waves++;
        weft_deliver_wave(&bus->dispatcher);
        if (order->merge.flags & HOLDS_OWNED) weft_bus_release_wave(bus);
    }
    weft_order_release(order);
    if (drain_is_due(bus)) weft_bus_drain(bus);
    validate_bus(bus);
    return planned;
}

// Counts what the last wave published. If memory runs out, it waits uncounted.
static weft_result carry_over(Call call, Admission admission) {
    weft_bus *bus = call.bus;
    Order *order = &bus->order;
    if (!weft_merge_plan(&order->merge, admission, &order->wave)) return WEFT_NO_MEMORY;
    weft_merge_walk(&order->merge, ROOT_OWN, &order->wave);
    weft_result result = WEFT_OK;
    const Type *last = NULL;
    FOR_STRETCHES (stretch, &order->wave) {
        FOR_RECORDS_IN (record, stretch) {
            Events events = record_events(order->types, record);
            if (!events.type) continue;
            bus->now.report.carried += events.count;
            if (events.type != last)
                result = FAIL(call, WEFT_CARRIED, events.type->desc.name,
                              "handlers still publish it after %u waves, so it is carried to the "
                              "next dispatch",
                              (unsigned)bus->max_waves);
            last = events.type;
        }
    }
    weft_merge_carry(&order->merge);
    weft_order_release(order);
    return result;
}

// Only the first wave takes more than what the handlers publish.
static weft_result dispatch_waves(Call call, unsigned kinds) {
    weft_writer *writer = writer_of(call.bus);
    weft_writer_flush(writer);
    Admission admission = {kinds, writer->index_};
    for (uint32_t number = 0; number < call.bus->max_waves; number++, admission.kinds = 0) {
        uint64_t blocks = writer->index_;
        if (!dispatch_wave(call, admission, number)) return WEFT_NO_MEMORY;
        weft_writer_flush(writer);
        if (writer->index_ == blocks) return WEFT_OK;
    }
    return carry_over(call, admission);
}

// One that admits nothing from earlier leaves the simulation as it is, and the frame does not count
// it.
static weft_result run_dispatch(Call call, unsigned kinds) {
    weft_bus *bus = call.bus;
    Dispatcher *dispatcher = &bus->dispatcher;
    Producers *producers = &bus->producers;
    bool counts = kinds & WEFT_ADMIT_EARLIER_;
    size_t outside_bytes = kinds & WEFT_ADMIT_POSTS_ ? load_relaxed(&producers->outside_used) : 0;
    assert(!dispatcher->depth && !drain_is_due(bus));
    lanes_disarm(&producers->lanes);
    weft_writer *before = weft_writer_use(writer_of(bus));
    dispatcher_enter(dispatcher);
    if (dispatcher->watch.on && counts)
        weft_watch_dispatch(dispatcher, kinds | (bus->now.woke ? WEFT_AFTER_SLEEP_ : 0));
    weft_result result = dispatch_waves(call, kinds);
    dispatcher_leave(dispatcher);
    weft_writer_use(before);
    bus->now.dispatch += counts;
    bus->now.report.unjoined = weft_lanes_rest(&producers->lanes, &producers->slabs);
    weft_timers_tidy(&bus->order.timers);
    weft_producers_renew_ration(producers, result == WEFT_NO_MEMORY ? 0 : outside_bytes,
                                bus->order.timers.store.spilled_bytes);
    weft_producers_report(producers, &bus->counts);
    if (has_lost_emits(bus)) weft_report_lost_emits(bus);
    if (result == WEFT_NO_MEMORY)
        FAIL(call, result, NULL, "the allocator failed, so events wait for the next dispatch");
    return result;
}

weft_result weft_bus_dispatch_some_(weft_bus *bus, unsigned kinds, const char *name) {
    Call call = begin_call(bus, name);
    return end_call(call, check_not_in_handler(call) ? WEFT_BUSY : run_dispatch(call, kinds));
}

// A dispatch that the game has asked for. The `last` one ends the frame.
static weft_result dispatch_for_game(Call call, bool last) {
    weft_bus *bus = call.bus;
    unsigned kinds = WEFT_ADMIT_ALL_;
    const weft_feeder_ *feeder = bus->gate.feeder;
    if (feeder && feeder->prepare)
        kinds = feeder->prepare(kinds, last, call.name, bus->gate.feeder_user);
    if (holds_outside(bus))
        kinds &= ~(unsigned)WEFT_ADMIT_POSTS_;
    else
        weft_bus_prompt_outside(bus);
    weft_idle_wake_up(bus, last);
    if (last && bus->now.woke) weft_idle_pass_time(bus);
    weft_result result = run_dispatch(call, kinds);
    bus->now.has_acted = false;
    return result;
}

weft_result weft_dispatch(weft_bus *bus) {
    Call call = begin_call(bus, "weft_dispatch");
    if (check_not_in_handler(call)) return end_call(call, WEFT_BUSY);
    return end_call(call, dispatch_for_game(call, false));
}

static NOINLINE void trim_bus(weft_bus *bus) {
    bus->frames_since_trim = 0;
    weft_order_trim(&bus->order);
    weft_loaded_trim(&bus->loaded);
    weft_ledger_trim(&bus->posts, &bus->bookkeeping.allocator,
                     step_reached(&bus->now, &bus->horizon));
    weft_dispatcher_trim(&bus->dispatcher);
}

weft_report weft_end_frame(weft_bus *bus, double dt) {
    Call call = begin_call(bus, "weft_end_frame");
    Simulation *now = &bus->now;
    weft_result refusal = check_not_in_handler(call);
    if (!refusal && !is_duration(dt))
        refusal =
            FAIL(call, WEFT_INVALID, NULL, "dt is %g, but must be finite and not negative", dt);
    if (refusal) return (weft_report){.result = end_call(call, refusal)};
    now->dt = dt;
    dispatch_for_game(call, true);
    if (now->report.unjoined) weft_report_unjoined(call);
    if (bus->posts.open.count) weft_again_check_frame(call);
    weft_report report = weft_reporter_end_frame(reporter_of(bus));
    now->dispatch = now->indexes[0] = now->indexes[1] = 0;
    now->frame++;
    now->step++;
    if (!now->woke) now->time = time_after(now->time, dt);
    now->woke = 0;
    if (bus->dispatcher.watch.on) weft_watch_frame(&bus->dispatcher, now->frame - 1, &report);
    if (now->frame % (CAUSE_FRAMES / 2) == 0) {
        weft_timers_age_causes(&bus->order.timers, now->frame);
        weft_readers_age_causes(&bus->dispatcher);
    }
    if (bus->horizon.saved || bus->dispatcher.subscriptions.oldest_suspended)
        weft_again_pass_frame(bus);
    if (++bus->frames_since_trim == TRIM_FRAMES) trim_bus(bus);
    end_call(call, WEFT_OK);
    return report;
}
