// Builds observations, and calls the observers with them.
//
// Hashers and recorders should be cheap enough to ship. So while there are no other observers, the
// route takes a whole run of events as a series: it copies their payloads, calls the handlers in a
// tight loop, and then tells the observers in one call. Whatever else they must hear of meanwhile,
// such as a send, ends the series first. They are then told of that handler's event in the
// ordinary way.
#include "watch.h"

#include "../base/compiler.h"

// What all events of a stretch have in common.
static void describe_source(weft_observation *seen, const Stretch *source,
                            const Dispatcher *dispatcher) {
    const Simulation *now = dispatcher->now;
    uint64_t cause = source->cause;
    *seen = (weft_observation){
        .frame = now->frame,
        .dispatch = now->dispatch,
        .wave = dispatcher->wave->number,
        .origin = source->origin,
        .cause = {.frame = cause_frame(cause, now->frame),
                  .index = (uint32_t)(cause & CAUSE_EVENT_BITS) >> CAUSE_INDEX_SHIFT,
                  .known = cause & CAUSE_KNOWN,
                  .batch = cause & CAUSE_BATCH,
                  .cosmetic = cause & CAUSE_COSMETIC},
        .agent_ = (uint32_t)((cause & CAUSE_AGENT_BITS) >> CAUSE_AGENT_SHIFT)};
}

static void describe_event(weft_observation *seen, const Audience *audience,
                           const weft_event *event, bool cosmetic, uint32_t indexes[2]) {
    seen->event = event;
    seen->type = &audience->type->desc;
    seen->payload = event_bytes(event);
    seen->size = event->size_;
    seen->index = indexes[cosmetic]++;
    seen->cosmetic = cosmetic;
    seen->verdict = WEFT_IGNORED;
}

void weft_watch_describe(weft_observation *seen, const Audience *audience, bool cosmetic,
                         uint32_t indexes[2]) {
    Dispatcher *dispatcher = audience->dispatcher;
    watch_end_series(dispatcher);
    describe_source(seen, dispatcher->current->source, dispatcher);
    describe_event(seen, audience, dispatcher->current->event, cosmetic, indexes);
}

void weft_watch_event(Dispatcher *dispatcher, const weft_observation *seen, uint64_t serial_limit) {
    dispatcher->counts->by_id.at[seen->type->id_].delivered++;
    FOR_OBSERVERS (dispatcher, event, serial_limit) observer->event(seen, observer->user);
}

void weft_watch_verdict(Dispatcher *dispatcher, const weft_observation *seen,
                        uint64_t serial_limit) {
    FOR_OBSERVERS (dispatcher, verdict, serial_limit) observer->verdict(seen, observer->user);
}

// A lone handler is called directly. Lists name each subscriber as they come to it.
static uint64_t cause_for(const Audience *audience, const weft_observation *seen) {
    const Subscriber *first = audience->subscribers;
    bool direct = first && first->role <= ROLE_READER && audience->handlers.call == first->handler;
    return direct ? cause_by(cause_of(seen), first) : cause_of(seen);
}

static inline void deliver_seen(Audience *audience, weft_observation *seen) {
    Dispatcher *dispatcher = audience->dispatcher;
    uint64_t serial_limit = dispatcher->subscriptions.serial;
    uint64_t outer = writer_blame(&dispatcher->loop.writer, cause_for(audience, seen));
    weft_watch_event(dispatcher, seen, serial_limit);
    seen->verdict = call_audience(audience, seen->event);
    writer_blame(&dispatcher->loop.writer, outer);
    weft_watch_verdict(dispatcher, seen, serial_limit);
}

weft_verdict weft_watch_deliver(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    if (!dispatcher->watch.on) return call_audience(audience, dispatcher->current->event);
    weft_observation seen;
    weft_watch_describe(&seen, audience, audience->type->cosmetic, dispatcher->now->indexes);
    deliver_seen(audience, &seen);
    return seen.verdict;
}

void weft_watch_end_series(Dispatcher *dispatcher) {
    Series *series = &dispatcher->watch.series;
    weft_observation *first = &series->first;
    weft_series_ whole = {*first, series->verdicts, series->count - series->in_handler};
    dispatcher->now->indexes[first->cosmetic] += (uint32_t)series->count;
    dispatcher->counts->by_id.at[first->type->id_].delivered += series->count;
    series->count = 0;
    if (whole.count)
        FOR_WITNESSES (dispatcher, series) observer->witness_->series(&whole, observer->user);
    if (!series->in_handler) return;
    first->index += (uint32_t)whole.count;
    first->payload = series->payloads + whole.count * first->size;
    FOR_OBSERVERS (dispatcher, event, REMOVED) observer->event(first, observer->user);
}

// Copies the payloads of the events from this one on that are like it, before a handler can amend
// them. Returns where the last one ends.
static const unsigned char *copy_series(Series *series, const weft_event *event,
                                        const unsigned char *limit) {
    const weft_event model = *event;
    const unsigned char *at = (const unsigned char *)event;
    unsigned char *to = series->payloads;
    size_t room = SERIES_BYTES / larger_of(model.size_, SERIES_BYTES / SERIES_EVENTS);
    do {
        copy_small(to, at + model.offset_, model.size_);
        to += model.size_;
        at += model.stride_;
    } while (--room && (uintptr_t)at < (uintptr_t)limit && memcmp(at, &model, sizeof model) == 0);
    return at;
}

// It stops at anything unusual: that ends the series, changes a route or discards.
static HOT_LOOP void deliver_series(Audience *audience, const unsigned char *end) {
    Dispatcher *dispatcher = audience->dispatcher;
    Series *series = &dispatcher->watch.series;
    weft_loop_ *loop = &dispatcher->loop;
    const weft_event *event = loop->delivery.event, model = *event;
    const Route handlers = audience->handlers;
    uint64_t serial_limit = dispatcher->subscriptions.serial,
             cause = cause_for(audience, &series->first);
    uint64_t outer = writer_blame(&loop->writer, cause);
    uint32_t count = 0;
    weft_verdict verdict;
    series->in_handler = true;
    do {
        loop->delivery.event = event;
        series->count = ++count;
        verdict = handlers.call(event, &loop->writer, handlers.user);
        if (!WEFT_LIKELY_(verdict != WEFT_IGNORED)) weft_call_unhandled(dispatcher, event);
        series->verdicts[count - 1] = (uint8_t)verdict;
        writer_blame(&loop->writer, cause += 1 << CAUSE_INDEX_SHIFT);
        event = (const weft_event *)((const unsigned char *)event + model.stride_);
    } while ((const unsigned char *)event != end && series->count && loop->run_limit &&
             event->type_ == model.type_);
    writer_blame(&loop->writer, outer);
    series->in_handler = false;
    loop->run_count = count;
    if (series->count) {
        weft_watch_end_series(dispatcher);
    } else {
        series->first.verdict = verdict;
        weft_watch_verdict(dispatcher, &series->first, serial_limit);
    }
}

weft_verdict weft_watch_route(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    Audience *audience = user;
    Dispatcher *dispatcher = audience->dispatcher;
    Watch *watch = &dispatcher->watch;
    weft_loop_ *loop = &dispatcher->loop;
    assert(event == loop->delivery.event);
    if (!watch->in_series || event->size_ > SERIES_BYTES) {
        weft_watch_deliver(audience);
        return WEFT_HANDLED; // If it was unhandled, that has been dealt with.
    }
    Series *series = &watch->series;
    weft_watch_describe(&series->first, audience, audience->type->cosmetic,
                        (uint32_t[]){dispatcher->now->indexes[0], dispatcher->now->indexes[1]});
    series->first.event = NULL;
    series->first.payload = series->payloads;
    deliver_series(audience, copy_series(series, event, loop->run_limit));
    loop->run_verdict = WEFT_HANDLED;
    return loop->run_count > 1 ? WEFT_IGNORED : WEFT_HANDLED; // As a typed handler's route would.
}

void weft_watch_dispatch(Dispatcher *dispatcher, unsigned admits) {
    FOR_WITNESSES (dispatcher, dispatch) observer->witness_->dispatch(admits, observer->user);
    FOR_OBSERVERS (dispatcher, dispatch, REMOVED)
        observer->dispatch(dispatcher->now->dispatch, observer->user);
}

void weft_watch_frame(Dispatcher *dispatcher, uint64_t frame, const weft_report *report) {
    dispatcher_enter(dispatcher);
    FOR_OBSERVERS (dispatcher, frame, REMOVED)
        observer->frame(frame, dispatcher->now->dt, report, observer->user);
    dispatcher_leave(dispatcher);
}

void weft_watch_outside_delay(Dispatcher *dispatcher, weft_when when, const Timer *timer) {
    const weft_event *event = timer ? timer_event(timer) : NULL;
    if (timer && timer->repeats)
        FOR_OBSERVERS (dispatcher, outside_repeat, REMOVED)
            observer->outside_repeat(when, event, observer->user);
    if (!timer || !timer->repeats)
        FOR_OBSERVERS (dispatcher, outside_delay, REMOVED)
            observer->outside_delay(when, event, observer->user);
}

void weft_watch_rewind(Dispatcher *dispatcher, const weft_past_ *past) {
    const Subscriptions *all = &dispatcher->subscriptions;
    uint64_t serial_limit = all->serial, frame = dispatcher->now->frame;
    dispatcher_enter(dispatcher);
    FOR_WITNESSES (dispatcher, rewound) observer->witness_->rewound(past, observer->user);
    FOR_OBSERVERS (dispatcher, rewind, serial_limit) observer->rewind(frame, observer->user);
    FOR_OBSERVERS_IN (all->lists[ROLE_REWIND], rewind, serial_limit)
        observer->rewind(frame, observer->user);
    dispatcher_leave(dispatcher);
}
