// Takes one batch down its type's list of subscribers. A span handler gets all of it that has not
// been consumed. The ordinary handlers and outlets between two span handlers get it event by event.
#include "batch.h"

#include "watch.h"

// A batch on its way. It lives on the bus thread's stack.
typedef struct Tour {
    const Batch *batch;
    Dispatcher *dispatcher;
    Delivery delivery;
    weft_event stand_in; // For span handlers: the type, and no stride.
    uint64_t horizon;    // Subscribers from this serial number on came too late.
    weft_span *spans;
    uint8_t *verdicts;    // Of single handlers, by event. NULL if there are none.
    weft_verdict verdict; // Of span handlers.

    const Subscriber *singles; // The first of those being called event by event,
    int64_t stop_rank;         // and the place of the span handler that ends them, which may go
    uint64_t stop_serial;      // away meanwhile.

    bool watched;
    bool cosmetic;       // As the batch began, since each event is described more than once.
    uint32_t indexes[2]; // Those of the first events; see Watch.
    uint64_t cause;      // Of what span handlers publish.
} Tour;

typedef void Visit(Tour *tour, weft_observation *seen, size_t nth);

static weft_verdict stronger(weft_verdict a, weft_verdict b) {
    return a > b ? a : b;
}

static weft_verdict verdict_of(const Tour *tour, size_t nth) {
    return stronger(tour->verdict, tour->verdicts ? tour->verdicts[nth] : WEFT_IGNORED);
}

static void blame_if_watched(Tour *tour, uint64_t cause) {
    if (tour->watched) writer_blame(&tour->dispatcher->loop.writer, cause);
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

static void call_span_handler(Tour *tour, const Subscriber *subscriber) {
    Dispatcher *dispatcher = tour->dispatcher;
    const Batch *batch = tour->batch;
    weft_batch whole = {.type = &batch->audience->type->desc, .spans = tour->spans};
    size_t nth = 0;
    FOR_GATHERED (at, batch) {
        if (!tour->verdicts)
            add_span(&whole, tour->spans, gathered_payload(batch, at, 0), at->count, at->size);
        else
            for (size_t i = 0; i < at->count; i++)
                if (tour->verdicts[nth++] != WEFT_CONSUMED)
                    add_span(&whole, tour->spans, gathered_payload(batch, at, i), 1, at->size);
    }
    if (whole.event_count == 0) return;
    tour->delivery.event = &tour->stand_in;
    blame_if_watched(tour, cause_by(tour->cause, subscriber));
    weft_verdict verdict =
        dispatcher->watch.zones
            ? weft_call_in_zone(dispatcher, subscriber, NULL, &whole)
            : subscriber->span_handler(&whole, &dispatcher->loop.writer, subscriber->user);
    tour->verdict = stronger(tour->verdict, verdict);
}

// Gives each event a header in turn. Only `event` is set in the observation, unless it is watched.
static void visit_each(Tour *tour, Visit *visit, uint32_t indexes[2]) {
    const Batch *batch = tour->batch;
    const weft_type *type = &batch->audience->type->desc;
    size_t nth = 0;
    FOR_GATHERED (at, batch) {
        for (size_t i = 0; i < at->count; i++) {
            unsigned char *payload = gathered_payload(batch, at, i);
            weft_event *event = weft_lay_out_(batch->single, type->id_, at->size, type->alignment);
            memmove(event_bytes(event), payload, at->size);
            tour->delivery = (Delivery){event, &batch->stretches[at->stretch]};
            weft_observation seen = {.event = event};
            if (tour->watched) weft_watch_describe(&seen, batch->audience, tour->cosmetic, indexes);
            visit(tour, &seen, nth++);
            memmove(payload, event_bytes(event), at->size); // It may have been amended.
        }
    }
    assert(nth == batch->count);
}

static void visit_again(Tour *tour, Visit *visit) {
    visit_each(tour, visit, (uint32_t[]){tour->indexes[0], tour->indexes[1]});
}

// A batch is cosmetic only if all its events are.
static void announce(Tour *tour, weft_observation *seen, size_t nth) {
    if (nth == 0 || (tour->cause & CAUSE_COSMETIC && !seen->cosmetic))
        tour->cause = cause_of(seen) | CAUSE_BATCH;
    weft_watch_event(tour->dispatcher, seen, tour->horizon);
}

static void start_singles(Tour *tour, const Subscriber *first) {
    const Subscriber *stop = tour->singles = first;
    while (stop && (!stop->span_handler || stop->serial >= tour->horizon)) stop = stop->next;
    tour->stop_rank = stop ? stop->rank : INT64_MIN;
    tour->stop_serial = stop ? stop->serial : REMOVED;
}

static bool among_singles(const Tour *tour, const Subscriber *at) {
    return at->rank != tour->stop_rank ? at->rank > tour->stop_rank
                                       : at->serial < tour->stop_serial;
}

static void call_singles(Tour *tour, weft_observation *seen, size_t nth) {
    assert(tour->verdicts);
    weft_verdict verdict = tour->verdicts[nth];
    blame_if_watched(tour, cause_of(seen));
    for (const Subscriber *at = tour->singles; at && verdict != WEFT_CONSUMED; at = at->next) {
        if (at->serial >= tour->horizon) continue;
        if (!among_singles(tour, at)) break;
        verdict = stronger(verdict, weft_call_subscriber(tour->dispatcher, at, seen->event));
    }
    tour->verdicts[nth] = (uint8_t)verdict;
}

static void conclude(Tour *tour, weft_observation *seen, size_t nth) {
    seen->verdict = verdict_of(tour, nth);
    blame_if_watched(tour, cause_of(seen));
    if (seen->verdict == WEFT_IGNORED) weft_call_unhandled(tour->dispatcher, seen->event);
    if (tour->watched) weft_watch_verdict(tour->dispatcher, seen, tour->horizon);
}

weft_verdict weft_batch_deliver(const Batch *batch, weft_span *spans, uint8_t *verdicts) {
    Dispatcher *dispatcher = batch->audience->dispatcher;
    Tour tour = {.batch = batch,
                 .dispatcher = dispatcher,
                 .delivery.source = &batch->stretches[batch->first->stretch],
                 .stand_in.type_ = (uint16_t)batch->audience->type->desc.id_,
                 .horizon = dispatcher->subscriptions.serial,
                 .spans = spans,
                 .verdicts = verdicts,
                 .watched = dispatcher->watch.on,
                 .cosmetic = batch->audience->cosmetic,
                 .indexes = {dispatcher->watch.indexes[0], dispatcher->watch.indexes[1]}};
    Delivery *outer = dispatcher->current;
    uint64_t outer_cause = writer_cause(&dispatcher->loop.writer);
    dispatcher->current = &tour.delivery;
    if (tour.watched) visit_each(&tour, announce, dispatcher->watch.indexes);
    for (const Subscriber *at = batch->audience->subscribers; at && tour.verdict != WEFT_CONSUMED;
         at = at->next) {
        if (at->serial >= tour.horizon) continue;
        if (at->span_handler) {
            call_span_handler(&tour, at);
        } else if (!tour.singles || !among_singles(&tour, at)) {
            start_singles(&tour, at);
            visit_again(&tour, call_singles);
        }
    }
    if (tour.verdict == WEFT_IGNORED || tour.watched) visit_again(&tour, conclude);
    writer_blame(&dispatcher->loop.writer, outer_cause);
    dispatcher->current = outer;
    return verdict_of(&tour, 0);
}

weft_verdict weft_batch_send(Audience *audience, const Stretch *source, weft_event *event) {
    Stretch alone = {(unsigned char *)event, source->cause, event->stride_, 0, source->origin};
    Gathered gathered = {.offset = event->offset_, .size = event->size_, .count = 1};
    Batch batch = {audience, &alone, &gathered, &gathered, 1, event};
    weft_span span;
    uint8_t verdict = WEFT_IGNORED;
    return weft_batch_deliver(&batch, &span, &verdict);
}
