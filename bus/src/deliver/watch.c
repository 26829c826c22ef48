// Builds observations, and calls the observers with them.
#include "watch.h"

#include "../types/digest.h"

weft_observation weft_watch_describe(const Audience *audience, Told told) {
    const Dispatcher *dispatcher = audience->dispatcher;
    const Delivery *at = dispatcher->current;
    return (weft_observation){
        .event = at->event,
        .type = &audience->type->desc,
        .payload = event_bytes(at->event),
        .size = at->event->size_,
        .frame = dispatcher->now->frame,
        .dispatch = dispatcher->now->dispatch,
        .wave = dispatcher->wave->number,
        .index = told.index,
        .cosmetic = told.cosmetic,
        .origin = at->source->origin,
        .cause = weft_cause_of_(at->source->cause, dispatcher->now->frame, &(uint32_t){0})};
}

// Calls the loop's event as a run of one.
static weft_verdict call_as_run(Audience *audience, const weft_event *event) {
    weft_loop_ *loop = &audience->dispatcher->loop;
    const unsigned char *end = loop->run_end;
    loop->run_limit = loop->run_end = (const unsigned char *)event;
    weft_verdict verdict = audience->runs.call(event, &loop->writer, audience->runs.user);
    loop->run_limit = loop->run_end = end;
    if (verdict == WEFT_IGNORED) weft_call_unhandled(audience->dispatcher, event);
    return verdict;
}

static weft_verdict deliver_told(Audience *audience, Told told) {
    Dispatcher *dispatcher = audience->dispatcher;
    uint64_t serial_limit = dispatcher->subscriptions.serial;
    weft_observation seen = weft_watch_describe(audience, told);
    FOR_OBSERVERS (dispatcher, event, serial_limit) observer->event(&seen, observer->user);
    seen.verdict = dispatcher->current == &dispatcher->loop.delivery
                       ? call_as_run(audience, seen.event)
                       : call_audience(audience, seen.event);
    if (dispatcher->watch.sights) weft_witness_verdict(dispatcher, told, seen.verdict);
    FOR_OBSERVERS (dispatcher, verdict, serial_limit) observer->verdict(&seen, observer->user);
    return seen.verdict;
}

weft_verdict weft_watch_deliver(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    Delivery *at = dispatcher->current;
    if (!dispatcher->watch.on) return call_audience(audience, at->event);
    Events events = {audience->type, event_bytes(at->event), at->event->size_, 1};
    weft_witness_follow(dispatcher);
    Told told = weft_witness_tell(dispatcher, events, at->source, at->source->cause);
    if (told.position)
        told.digest = weft_digest(dispatcher->types, events.type, events.payloads, events.size);
    weft_witness_catch_up(dispatcher);
    at->blame = make_cause(dispatcher->now->frame, told.index, told.cosmetic);
    uint64_t outer = begin_blaming(dispatcher);
    weft_verdict verdict = deliver_told(audience, told);
    weft_writer_blame(&dispatcher->loop.writer, outer);
    weft_witness_amended(dispatcher, told, events.type, events.payloads, events.size);
    return verdict;
}

weft_verdict weft_watch_route(const weft_event *event, weft_writer *writer, void *user) {
    (void)event;
    Audience *audience = user;
    weft_witness_follow(audience->dispatcher);
    if (writer->fork_.cause_ != CAUSE_ASKS)
        begin_blaming(audience->dispatcher); // The observer may have come during this wave.
    deliver_told(audience, audience->dispatcher->watch.telling.told);
    return WEFT_HANDLED; // If it was unhandled, that has been dealt with.
}

void weft_watch_dispatch(Dispatcher *dispatcher, unsigned admits) {
    FOR_WITNESSES (dispatcher, dispatch) observer->witness_->dispatch(admits, observer->user);
    FOR_OBSERVERS (dispatcher, dispatch, REMOVED)
        observer->dispatch(dispatcher->now->dispatch, observer->user);
}

void weft_watch_frame(Dispatcher *dispatcher, uint64_t frame, const weft_report *report) {
    weft_witness_catch_up(dispatcher);
    dispatcher_enter(dispatcher);
    FOR_OBSERVERS (dispatcher, frame, REMOVED)
        observer->frame(frame, dispatcher->now->dt, report, observer->user);
    dispatcher_leave(dispatcher);
}

void weft_watch_outside_delay(Dispatcher *dispatcher, weft_when when, const Timer *timer) {
    const weft_event *event = timer ? timer_event(timer) : NULL;
    FOR_OBSERVERS (dispatcher, outside_delay, REMOVED)
        observer->outside_delay(when, timer && timer->repeats, event, observer->user);
}

void weft_watch_leave_frame(Dispatcher *dispatcher) {
    uint64_t *first = &dispatcher->watch.late_causes_from;
    weft_witness_catch_up(dispatcher);
    if (*first <= dispatcher->now->frame) *first = dispatcher->now->frame + 1;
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
