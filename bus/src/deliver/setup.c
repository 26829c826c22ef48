// Sets a dispatcher up, makes room in it, and takes it down.
#include "setup.h"

#include "../base/number.h"
#include "cause.h"
#include "gather.h"
#include "latest.h"
#include "outlet_sender.h"
#include "reader_buffer.h"
#include "readers.h"
#include "route.h"
#include "subscription.h"

static void tell_porters(weft_event *event, unsigned fate, void *dispatcher) {
    FOR_SUBSCRIBERS (at, ((Dispatcher *)dispatcher)->subscriptions.lists[ROLE_PORTER], REMOVED)
        if (at->porter->hear) at->porter->hear(event, fate, at->user);
}

static weft_verdict pass_over(const weft_event *record, weft_writer *writer, void *dispatcher) {
    (void)record, (void)writer;
    return pass_record(dispatcher);
}

void weft_dispatcher_init(Dispatcher *dispatcher, weft_writer writer, const Wave *wave,
                          Simulation *now, const Horizon *horizon, Counts *counts,
                          const weft_allocator *allocator) {
    dispatcher->loop.writer = writer;
    dispatcher->current = &dispatcher->loop.delivery;
    dispatcher->wave = wave;
    dispatcher->now = now;
    dispatcher->types = types_of(writer.fork_.bus_);
    dispatcher->counts = counts;
    dispatcher->allocator = allocator;
    dispatcher->outlets = (Outlets){NULL, dispatcher->types, now, horizon, allocator, counts};
    counts->tell = tell_porters;
    counts->tell_user = dispatcher;
    weft_subscriptions_init(&dispatcher->subscriptions);
    set_route(dispatcher, RECORD_SKIP, (Route){pass_over, dispatcher});
    set_route(dispatcher, RECORD_UNRELEASED, (Route){pass_over, dispatcher});
    set_route(dispatcher, RECORD_CAUSE, (Route){weft_cause_route, dispatcher});
    set_route(dispatcher, RECORD_SPAN, (Route){weft_batch_gather, dispatcher});
}

bool weft_dispatcher_admit(Dispatcher *dispatcher, const Type *type) {
    const weft_allocator *allocator = dispatcher->allocator;
    Batches *batches = &dispatcher->batches;
    if (type->retired) {
        weft_route_choose(audience_of(dispatcher, type));
        return weft_subscriptions_join(audience_of(dispatcher, type));
    }
    if (!array_extend(allocator, &dispatcher->audiences, type->desc.id_ + 1) ||
        (type->desc.batched && !array_make_room(allocator, &batches->types, 1)))
        return false;
    Audience *audience = weft_allocate(allocator, sizeof *audience, CACHE_LINE);
    if (!audience) return false;
    *audience = (Audience){.dispatcher = dispatcher, .type = type};
    if (!weft_subscriptions_join(audience)) {
        weft_free(allocator, audience, sizeof *audience);
        return false;
    }
    dispatcher->audiences.at[type->desc.id_] = audience;
    weft_route_choose(audience);
    if (type->desc.batched) {
        size_t rank = weft_types_rank(batches->types.at, batches->types.count, type->desc.name);
        const Type **place = batches->types.at + rank;
        memmove(place + 1, place, (batches->types.count++ - rank) * sizeof *place);
        *place = type;
    }
    return true;
}

bool weft_dispatcher_reserve(Dispatcher *dispatcher, const Needs *needs) {
    if (needs->gathered == 0) return true;
    const weft_allocator *allocator = dispatcher->allocator;
    Batches *batches = &dispatcher->batches;
    if (!batches->single)
        batches->single = weft_allocate(allocator, LARGEST_RECORD_BYTES, WEFT_MAX_ALIGNMENT);
    return batches->single && array_reserve(allocator, &batches->gathered, needs->gathered) &&
           array_reserve(allocator, &batches->spans, needs->spans);
}

weft_result weft_dispatcher_profile(Dispatcher *dispatcher, const weft_profile_desc *desc) {
    weft_profile_desc full = desc ? *desc : (weft_profile_desc){0};
    if (!full.begin != !full.end || is_negative_or_nan(full.slow_seconds))
        return weft_fail(&dispatcher->counts->reporter, WEFT_INVALID, "weft_bus_profile", NULL,
                         "set both hooks or neither, and no negative slow_seconds");
    if (full.slow_seconds == 0) full.slow_seconds = 1e-3;
    dispatcher->watch.profile = full;
    dispatcher->watch.profiled = desc;
    weft_routes_follow_watch(dispatcher);
    return WEFT_OK;
}

#define EACH_DISPATCHER_ARRAY(apply, dispatcher)                         \
    do {                                                                 \
        apply((dispatcher)->allocator, &(dispatcher)->batches.gathered); \
        apply((dispatcher)->allocator, &(dispatcher)->batches.spans);    \
        apply((dispatcher)->allocator, &(dispatcher)->batches.verdicts); \
        for (size_t level = 0; level < WEFT_MAX_SEND_DEPTH; level++)     \
            apply((dispatcher)->allocator, &(dispatcher)->sent[level]);  \
    } while (0)

void weft_dispatcher_trim(Dispatcher *dispatcher) {
    assert(dispatcher->depth == 0);
    dispatcher_enter(dispatcher);
    FOR_SUBSCRIBERS (at, dispatcher->subscriptions.lists[ROLE_TRIM], REMOVED) at->trim(at->user);
    dispatcher_leave(dispatcher);
    EACH_DISPATCHER_ARRAY(array_trim, dispatcher);
    weft_subscriptions_trim(&dispatcher->subscriptions, dispatcher->allocator);
    for (weft_outlet *outlet = dispatcher->outlets.first; outlet; outlet = outlet->next) {
        weft_latests_trim(outlet);
        weft_ledger_trim(&outlet->passed, dispatcher->allocator,
                         step_reached(dispatcher->now, dispatcher->outlets.horizon));
    }
    for (weft_reader *reader = dispatcher->readers.first; reader; reader = reader->next)
        weft_reader_trim(reader);
    map_trim(dispatcher->allocator, &dispatcher->readers.by_name);
}

void weft_dispatcher_destroy(Dispatcher *dispatcher) {
    const weft_allocator *allocator = dispatcher->allocator;
    while (dispatcher->outlets.first) weft_outlet_close(dispatcher->outlets.first);
    while (dispatcher->readers.first) weft_reader_close(dispatcher->readers.first);
    map_free(allocator, &dispatcher->readers.by_name);
    weft_subscriptions_destroy(&dispatcher->subscriptions, allocator);
    for (size_t i = 0; i < dispatcher->audiences.count; i++)
        weft_free(allocator, dispatcher->audiences.at[i], sizeof(Audience));
    array_free(allocator, &dispatcher->audiences);
    array_free(allocator, &dispatcher->batches.types);
    weft_free(allocator, dispatcher->batches.single, LARGEST_RECORD_BYTES);
    EACH_DISPATCHER_ARRAY(array_free, dispatcher);
}
