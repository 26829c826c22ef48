// Builds observations, and calls the observers with them.
#include "watch.h"

#include "../base/compiler.h"

// Declares `observer` for each one that has this callback.
#define FOR_OBSERVERS(dispatcher, callback, horizon)                                            \
    for (const Subscriber *at = (dispatcher)->subscriptions.observers; at; at = at->next)       \
        for (const weft_observer_desc *observer = at->serial < (horizon) ? at->observer : NULL; \
             observer && observer->callback; observer = NULL)

// What all events of a stretch have in common.
static void describe_source(weft_observation *seen, const Stretch *source, const Clock *clock) {
    uint64_t cause = source->cause;
    uint32_t age = (uint32_t)clock->frame - (uint32_t)(cause >> 32);
    *seen = (weft_observation){.frame = clock->frame,
                               .dispatch = clock->dispatch,
                               .wave = clock->wave,
                               .origin = source->origin,
                               .cause = {.frame = cause ? clock->frame - age : 0,
                                         .index = (uint32_t)cause >> CAUSE_INDEX_SHIFT,
                                         .known = cause & CAUSE_KNOWN,
                                         .batch = cause & CAUSE_BATCH,
                                         .cosmetic = cause & CAUSE_COSMETIC}};
}

static void describe_event(weft_observation *seen, const Audience *audience,
                           const weft_event *event, uint32_t indexes[2]) {
    bool cosmetic = audience->cosmetic | seen->cause.cosmetic;
    seen->event = event;
    seen->type = &audience->type->desc;
    seen->payload = event_bytes(event);
    seen->size = event->size_;
    seen->index = indexes[cosmetic]++;
    seen->cosmetic = cosmetic;
    seen->verdict = WEFT_IGNORED;
}

void weft_watch_describe(weft_observation *seen, const Audience *audience, uint32_t indexes[2]) {
    const Dispatcher *dispatcher = audience->dispatcher;
    describe_source(seen, dispatcher->current->source, dispatcher->clock);
    describe_event(seen, audience, dispatcher->current->event, indexes);
}

void weft_watch_event(Dispatcher *dispatcher, const weft_observation *seen, uint64_t horizon) {
    dispatcher->counts->by_id.at[seen->event->type_].delivered++;
    FOR_OBSERVERS (dispatcher, event, horizon) observer->event(seen, observer->user);
}

void weft_watch_verdict(Dispatcher *dispatcher, const weft_observation *seen, uint64_t horizon) {
    FOR_OBSERVERS (dispatcher, verdict, horizon) observer->verdict(seen, observer->user);
}

static inline void deliver_seen(Audience *audience, weft_observation *seen) {
    Dispatcher *dispatcher = audience->dispatcher;
    uint64_t horizon = dispatcher->subscriptions.serial;
    uint64_t outer = writer_blame(&dispatcher->loop.writer, cause_of(seen));
    weft_watch_event(dispatcher, seen, horizon);
    seen->verdict = call_audience(audience, seen->event);
    writer_blame(&dispatcher->loop.writer, outer);
    weft_watch_verdict(dispatcher, seen, horizon);
}

weft_verdict weft_watch_deliver(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    if (!dispatcher->watch.on) return call_audience(audience, dispatcher->current->event);
    weft_observation seen;
    weft_watch_describe(&seen, audience, dispatcher->watch.indexes);
    deliver_seen(audience, &seen);
    return seen.verdict;
}

FLATTEN weft_verdict weft_watch_route(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    Audience *audience = user;
    Dispatcher *dispatcher = audience->dispatcher;
    Watch *watch = &dispatcher->watch;
    assert(event == dispatcher->loop.delivery.event);
    if (watch->described != dispatcher->loop.delivery.source) {
        watch->described = dispatcher->loop.delivery.source;
        describe_source(&watch->seen, watch->described, dispatcher->clock);
    }
    describe_event(&watch->seen, audience, event, watch->indexes);
    deliver_seen(audience, &watch->seen);
    return WEFT_HANDLED; // If it was unhandled, that has been dealt with.
}

void weft_watch_dispatch(Dispatcher *dispatcher) {
    FOR_OBSERVERS (dispatcher, dispatch, REMOVED)
        observer->dispatch(dispatcher->clock->dispatch, observer->user);
}

void weft_watch_frame(Dispatcher *dispatcher, uint64_t frame, const weft_report *report) {
    dispatcher->depth++;
    FOR_OBSERVERS (dispatcher, frame, REMOVED)
        observer->frame(frame, dispatcher->clock->dt, report, observer->user);
    dispatcher->depth--;
}

void weft_watch_outside_delay(Dispatcher *dispatcher, weft_when when, const weft_event *event) {
    FOR_OBSERVERS (dispatcher, outside_delay, REMOVED)
        observer->outside_delay(when, event, observer->user);
}

void weft_watch_outside_repeat(Dispatcher *dispatcher, weft_when when, const weft_event *event) {
    FOR_OBSERVERS (dispatcher, outside_repeat, REMOVED)
        observer->outside_repeat(when, event, observer->user);
}
