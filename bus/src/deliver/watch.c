// Builds observations, and calls the observers with them.
//
// Hashers and recorders should be cheap enough to ship. So while there are no other observers, the
// loop only copies payloads into a series, and tells them of that in one call. Whatever else they
// must hear of ends the series first. If that happens in a handler, they are told of its event in
// the ordinary way.
#include "watch.h"

#include "../base/compiler.h"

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
                           const weft_event *event, bool cosmetic, uint32_t indexes[2]) {
    cosmetic |= seen->cause.cosmetic;
    seen->event = event;
    seen->type = &audience->type->desc;
    seen->payload = event_bytes(event);
    seen->size = event->size_;
    seen->index = indexes[cosmetic]++;
    seen->cosmetic = cosmetic;
    seen->verdict = WEFT_IGNORED;
}

void weft_watch_describe(weft_observation *seen, const Audience *audience, bool cosmetic, uint32_t indexes[2]) {
    Dispatcher *dispatcher = audience->dispatcher;
    watch_end_series(dispatcher);
    describe_source(seen, dispatcher->current->source, dispatcher->clock);
    describe_event(seen, audience, dispatcher->current->event, cosmetic, indexes);
}

void weft_watch_event(Dispatcher *dispatcher, const weft_observation *seen, uint64_t horizon) {
    dispatcher->counts->by_id.at[seen->type->id_].delivered++;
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
    weft_watch_describe(&seen, audience, audience->cosmetic, dispatcher->watch.indexes);
    deliver_seen(audience, &seen);
    return seen.verdict;
}

// Makes the series' `first` describe its `nth` event.
static void advance_series(Series *series, size_t nth) {
    series->first.index += (uint32_t)nth;
    series->first.payload = series->payloads + nth * series->first.size;
}

void weft_watch_end_series(Dispatcher *dispatcher) {
    Series *series = &dispatcher->watch.series;
    weft_series_ whole = {series->first, series->verdicts, series->count - series->in_handler};
    series->source = NULL;
    series->count = 0;
    if (whole.count)
        FOR_WITNESSES (dispatcher, series) observer->witness_->series(&whole, observer->user);
    if (!series->in_handler) return;
    series->in_handler = false;
    advance_series(series, whole.count);
    FOR_OBSERVERS (dispatcher, event, REMOVED) observer->event(&series->first, observer->user);
}

static uint64_t header_of(const weft_event *event) {
    uint64_t header;
    memcpy(&header, event, sizeof header);
    return header;
}

static NOINLINE bool start_series(const Audience *audience, const weft_event *event) {
    Dispatcher *dispatcher = audience->dispatcher;
    Watch *watch = &dispatcher->watch;
    Series *series = &watch->series;
    if (!watch->in_series || event->size_ > SERIES_BYTES) return false;
    weft_watch_describe(&series->first, audience, audience->cosmetic,
                        (uint32_t[]){watch->indexes[0], watch->indexes[1]});
    series->first.event = NULL;
    series->first.payload = series->payloads;
    series->source = dispatcher->loop.delivery.source;
    series->header = header_of(event);
    series->room = SERIES_BYTES / larger_of(event->size_, SERIES_BYTES / SERIES_EVENTS);
    series->cause = cause_of(&series->first);
    series->horizon = dispatcher->subscriptions.serial;
    return true;
}

// It says WEFT_HANDLED, since an event that was not has been dealt with.
HOT_LOOP weft_verdict weft_watch_route(const weft_event *event, weft_writer *writer, void *user) {
    Audience *audience = user;
    Dispatcher *dispatcher = audience->dispatcher;
    Series *series = &dispatcher->watch.series;
    assert(event == dispatcher->loop.delivery.event);
    if (!WEFT_LIKELY_(series->source == dispatcher->loop.delivery.source &&
                      series->header == header_of(event) && series->count < series->room) &&
        !start_series(audience, event)) {
        weft_watch_deliver(audience);
        return WEFT_HANDLED;
    }
    size_t nth = series->count++, size = event->size_;
    copy_small(series->payloads + nth * size, event_bytes(event), size);
    dispatcher->watch.indexes[series->first.cosmetic]++;
    dispatcher->counts->by_id.at[event->type_].delivered++;
    series->in_handler = true;
    uint64_t outer = writer_blame(writer, series->cause + (nth << CAUSE_INDEX_SHIFT));
    weft_verdict verdict = call_audience(audience, event);
    writer_blame(writer, outer);
    if (WEFT_LIKELY_(series->in_handler)) {
        series->in_handler = false;
        series->verdicts[nth] = (uint8_t)verdict;
    } else {
        series->first.verdict = verdict;
        weft_watch_verdict(dispatcher, &series->first, series->horizon);
    }
    return WEFT_HANDLED;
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

void weft_watch_rewind(Dispatcher *dispatcher, const weft_past_ *past) {
    const Subscriptions *all = &dispatcher->subscriptions;
    uint64_t horizon = all->serial, frame = dispatcher->clock->frame;
    dispatcher->depth++;
    FOR_WITNESSES (dispatcher, rewound) observer->witness_->rewound(past, observer->user);
    FOR_OBSERVERS (dispatcher, rewind, horizon) observer->rewind(frame, observer->user);
    FOR_OBSERVERS_IN (all->hooks, rewind, horizon) observer->rewind(frame, observer->user);
    dispatcher->depth--;
}
