// The dispatcher's life and its memory.
#include "dispatcher.h"

#include "outlet.h"
#include "reader.h"
#include "route.h"

void weft_dispatcher_init(Dispatcher *dispatcher, const Wave *wave, const Clock *clock,
                          const Types *types, Counts *counts, const weft_allocator *allocator) {
    dispatcher->current = &dispatcher->loop.delivery;
    dispatcher->wave = wave;
    dispatcher->clock = clock;
    dispatcher->types = types;
    dispatcher->counts = counts;
    dispatcher->allocator = allocator;
    dispatcher->outlets = (Outlets){NULL, types, clock, allocator, &counts->reporter};
    weft_subscriptions_init(&dispatcher->subscriptions);
}

bool weft_dispatcher_admit(Dispatcher *dispatcher, const Type *type) {
    const weft_allocator *allocator = dispatcher->allocator;
    Batches *batches = &dispatcher->batches;
    size_t id = type->desc.id_, count = dispatcher->audiences.count;
    if (type->retired) {
        Audience *old = audience_of(dispatcher, type);
        old->cosmetic = false;
        old->owning = type->desc.owning_;
        weft_route_choose(old);
        return weft_subscriptions_join(old);
    }
    if ((id >= count && !array_make_room(allocator, &dispatcher->audiences, id + 1 - count)) ||
        (type->desc.batched && !array_make_room(allocator, &batches->types, 1)))
        return false;
    Audience *audience = weft_allocate(allocator, sizeof *audience, CACHE_LINE);
    if (!audience) return false;
    *audience = (Audience){.dispatcher = dispatcher, .type = type, .owning = type->desc.owning_};
    if (!weft_subscriptions_join(audience)) {
        weft_free(allocator, audience, sizeof *audience);
        return false;
    }
    while (dispatcher->audiences.count <= id)
        dispatcher->audiences.at[dispatcher->audiences.count++] = NULL;
    dispatcher->audiences.at[id] = audience;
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

weft_result weft_dispatcher_fail_busy(Dispatcher *dispatcher, const char *call) {
    const weft_event *event = dispatcher->current->event;
    const Type *type =
        event && event->type_ < TYPE_IDS ? dispatcher->types->by_id[event->type_] : NULL;
    return weft_fail(&dispatcher->counts->reporter, WEFT_BUSY, call, type ? type->desc.name : NULL,
                     "not allowed inside a handler");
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
    dispatcher->depth++;
    for (const Subscriber *at = dispatcher->subscriptions.hooks; at; at = at->next)
        if (at->serial != REMOVED && at->trim) at->trim(at->user);
    dispatcher->depth--;
    subscriptions_sweep(dispatcher);
    EACH_DISPATCHER_ARRAY(array_trim, dispatcher);
    weft_subscriptions_trim(&dispatcher->subscriptions, dispatcher->allocator);
    for (weft_outlet *outlet = dispatcher->outlets.first; outlet; outlet = outlet->next) {
        weft_latests_trim(outlet);
        weft_heard_trim(&outlet->heard, dispatcher->allocator);
    }
    for (weft_reader *reader = dispatcher->readers.first; reader; reader = reader->next)
        weft_reader_trim(reader);
    map_trim(dispatcher->allocator, &dispatcher->readers.by_name);
}

void weft_dispatcher_destroy(Dispatcher *dispatcher) {
    const weft_allocator *allocator = dispatcher->allocator;
    while (dispatcher->outlets.first) {
        weft_subscriptions_end_all(dispatcher, TIE_OUTLET, dispatcher->outlets.first);
        weft_outlet_close(dispatcher->outlets.first);
    }
    while (dispatcher->readers.first) weft_reader_close(dispatcher->readers.first);
    map_free(allocator, &dispatcher->readers.by_name);
    weft_subscriptions_destroy(dispatcher);
    for (size_t i = 0; i < dispatcher->audiences.count; i++)
        weft_free(allocator, dispatcher->audiences.at[i], sizeof(Audience));
    array_free(allocator, &dispatcher->audiences);
    array_free(allocator, &dispatcher->batches.types);
    weft_free(allocator, dispatcher->batches.single, LARGEST_RECORD_BYTES);
    EACH_DISPATCHER_ARRAY(array_free, dispatcher);
}
