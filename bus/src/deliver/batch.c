// Takes one batch down its type's list of subscribers. A span handler gets all of it that has not
// been consumed. The ordinary handlers and outlets between two span handlers get it event by event.
#include "batch.h"

#include "profile.h"
#include "watch.h"

// A batch on its way. It lives on the bus thread's stack.
typedef struct BatchWalk {
    const Batch *batch;
    Dispatcher *dispatcher;
    Delivery delivery;
    weft_event stand_in;   // For span handlers: the type, and no stride.
    uint64_t serial_limit; // Subscribers from this serial number on came too late.
    weft_span *spans;
    uint8_t *verdicts;    // Of single handlers, by event. NULL if there are none.
    weft_verdict verdict; // Of span handlers.

    const Subscriber *singles; // The first of those being called event by event,
    int64_t stop_rank;         // and the place of the span handler that ends them, which may go
    uint64_t stop_serial;      // away meanwhile.

    bool watched;
    bool cosmetic;       // As the batch began, since each event is described more than once.
    uint32_t indexes[2]; // Those of the first events; see Simulation.
    uint64_t cause;      // Of what span handlers publish.
} BatchWalk;

typedef void BatchVisit(BatchWalk *walk, weft_observation *seen, size_t nth);

static weft_verdict stronger(weft_verdict a, weft_verdict b) {
    return a > b ? a : b;
}

static weft_verdict verdict_of(const BatchWalk *walk, size_t nth) {
    return stronger(walk->verdict, walk->verdicts ? walk->verdicts[nth] : WEFT_IGNORED);
}

static void blame_if_watched(BatchWalk *walk, uint64_t cause) {
    if (walk->watched) writer_blame(&walk->dispatcher->loop.writer, cause);
}

static bool span_continues(const weft_span *span, const unsigned char *payloads, size_t size) {
    return span->size == size &&
           (size == 0 || (const unsigned char *)span->payloads + span->count * size == payloads);
}

static void add_span(weft_batch *whole, weft_span *spans, const unsigned char *payloads,
                     size_t count, size_t size) {
    if (whole->span_count > 0 && span_continues(&spans[whole->span_count - 1], payloads, size))
        spans[whole->span_count - 1].count += count;
    else
        spans[whole->span_count++] = (weft_span){payloads, count, whole->event_count, size};
    whole->event_count += count;
}

static void call_span_handler(BatchWalk *walk, const Subscriber *subscriber) {
    Dispatcher *dispatcher = walk->dispatcher;
    const Batch *batch = walk->batch;
    weft_batch whole = {.type = &batch->audience->type->desc, .spans = walk->spans};
    size_t nth = 0;
    FOR_GATHERED (at, batch) {
        if (!walk->verdicts && at->count)
            add_span(&whole, walk->spans, gathered_payload(batch, at, 0), at->count, at->size);
        else
            for (size_t i = 0; i < at->count; i++)
                if (walk->verdicts[nth++] != WEFT_CONSUMED)
                    add_span(&whole, walk->spans, gathered_payload(batch, at, i), 1, at->size);
    }
    if (whole.event_count == 0) return;
    walk->delivery.event = &walk->stand_in;
    blame_if_watched(walk, cause_by(walk->cause, subscriber));
    weft_verdict verdict =
        dispatcher->watch.zones
            ? weft_call_in_zone(dispatcher, subscriber, NULL, &whole)
            : subscriber->span_handler(&whole, &dispatcher->loop.writer, subscriber->user);
    walk->verdict = stronger(walk->verdict, verdict);
}

// Gives each event a header in turn. Only `event` is set in the observation, unless it is watched.
static void visit_each(BatchWalk *walk, BatchVisit *visit, uint32_t indexes[2]) {
    const Batch *batch = walk->batch;
    const weft_type *type = &batch->audience->type->desc;
    size_t nth = 0;
    FOR_GATHERED (at, batch) {
        for (size_t i = 0; i < at->count; i++) {
            unsigned char *payload = gathered_payload(batch, at, i);
            weft_event *event = weft_lay_out_(batch->single, type->id_, at->size, type->alignment);
            memmove(event_bytes(event), payload, at->size);
            walk->delivery = (Delivery){event, &batch->stretches[at->stretch]};
            weft_observation seen = {.event = event};
            if (walk->watched) weft_watch_describe(&seen, batch->audience, walk->cosmetic, indexes);
            visit(walk, &seen, nth++);
            memmove(payload, event_bytes(event), at->size); // It may have been amended.
        }
    }
    assert(nth == batch->count);
}

static void visit_again(BatchWalk *walk, BatchVisit *visit) {
    visit_each(walk, visit, (uint32_t[]){walk->indexes[0], walk->indexes[1]});
}

static void announce(BatchWalk *walk, weft_observation *seen, size_t nth) {
    if (nth == 0) walk->cause = cause_of(seen) | CAUSE_BATCH;
    weft_watch_event(walk->dispatcher, seen, walk->serial_limit);
}

static void start_singles(BatchWalk *walk, const Subscriber *first) {
    const Subscriber *stop = walk->singles = first;
    while (stop && (stop->role != ROLE_SPAN_HANDLER || stop->serial >= walk->serial_limit))
        stop = stop->next;
    walk->stop_rank = stop ? stop->rank : INT64_MIN;
    walk->stop_serial = stop ? stop->serial : REMOVED;
}

static bool among_singles(const BatchWalk *walk, const Subscriber *at) {
    return at->rank != walk->stop_rank ? at->rank > walk->stop_rank
                                       : at->serial < walk->stop_serial;
}

static void call_singles(BatchWalk *walk, weft_observation *seen, size_t nth) {
    assert(walk->verdicts);
    weft_verdict verdict = walk->verdicts[nth];
    blame_if_watched(walk, cause_of(seen));
    for (const Subscriber *at = walk->singles; at && verdict != WEFT_CONSUMED; at = at->next) {
        if (at->serial >= walk->serial_limit) continue;
        if (!among_singles(walk, at)) break;
        verdict = stronger(verdict, weft_call_subscriber(walk->dispatcher, at, seen->event));
    }
    walk->verdicts[nth] = (uint8_t)verdict;
}

static void conclude(BatchWalk *walk, weft_observation *seen, size_t nth) {
    seen->verdict = verdict_of(walk, nth);
    blame_if_watched(walk, cause_of(seen));
    if (seen->verdict == WEFT_IGNORED) weft_call_unhandled(walk->dispatcher, seen->event);
    if (walk->watched) weft_watch_verdict(walk->dispatcher, seen, walk->serial_limit);
}

weft_verdict weft_batch_deliver(const Batch *batch, weft_span *spans, uint8_t *verdicts) {
    Dispatcher *dispatcher = batch->audience->dispatcher;
    watch_end_series(dispatcher);
    BatchWalk walk = {.batch = batch,
                      .dispatcher = dispatcher,
                      .delivery.source = &batch->stretches[batch->first->stretch],
                      .stand_in.type_ = (uint16_t)batch->audience->type->desc.id_,
                      .serial_limit = dispatcher->subscriptions.serial,
                      .spans = spans,
                      .verdicts = verdicts,
                      .watched = dispatcher->watch.on,
                      .cosmetic = batch->audience->type->cosmetic,
                      .indexes = {dispatcher->now->indexes[0], dispatcher->now->indexes[1]}};
    Delivery *outer = dispatcher->current;
    uint64_t outer_cause = writer_cause(&dispatcher->loop.writer);
    dispatcher->current = &walk.delivery;
    if (walk.watched) visit_each(&walk, announce, dispatcher->now->indexes);
    for (const Subscriber *at = batch->audience->subscribers; at && walk.verdict != WEFT_CONSUMED;
         at = at->next) {
        if (at->serial >= walk.serial_limit) continue;
        if (at->role == ROLE_SPAN_HANDLER) {
            call_span_handler(&walk, at);
        } else if (!walk.singles || !among_singles(&walk, at)) {
            start_singles(&walk, at);
            visit_again(&walk, call_singles);
        }
    }
    if (walk.verdict == WEFT_IGNORED || walk.watched) visit_again(&walk, conclude);
    writer_blame(&dispatcher->loop.writer, outer_cause);
    dispatcher->current = outer;
    return verdict_of(&walk, 0);
}

weft_verdict weft_batch_send(Audience *audience, const Stretch *source, weft_event *event) {
    Stretch alone = {(unsigned char *)event, source->cause, event->stride_, 0, source->origin};
    Gathered gathered = {.offset = event->offset_, .size = event->size_, .count = 1};
    Batch batch = {audience, &alone, &gathered, &gathered, 1, event};
    weft_span span;
    uint8_t verdict = WEFT_IGNORED;
    return weft_batch_deliver(&batch, &span, &verdict);
}
