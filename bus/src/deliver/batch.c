// Takes one batch down its type's list of subscribers. A span handler gets all of it that has not
// been consumed. The ordinary handlers and outlets between two span handlers get it event by event.
#include "batch.h"

#include "../types/digest.h"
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

    // The stage of those that are called event by event: its first that has no key, and the turns
    // of the span handlers around it, which may go away meanwhile.
    const Subscriber *singles;
    Turn after, end;
    bool had_singles;

    bool watched;
    Told first; // If it is watched.
} BatchWalk;

typedef void BatchVisit(BatchWalk *walk, size_t nth);

static weft_verdict stronger(weft_verdict a, weft_verdict b) {
    return a > b ? a : b;
}

static weft_verdict verdict_of(const BatchWalk *walk, size_t nth) {
    return stronger(walk->verdict, walk->verdicts ? walk->verdicts[nth] : WEFT_IGNORED);
}

static Told told_of(const BatchWalk *walk, size_t nth) {
    Told told = walk->first;
    told.index += (uint32_t)nth;
    told.position += told.position ? nth : 0;
    return told;
}

static uint64_t blame_of(const BatchWalk *walk, size_t nth) {
    Told told = told_of(walk, nth);
    return walk->watched ? make_cause(walk->dispatcher->now->frame, told.index, told.cosmetic) : 0;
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
    walk->delivery.blame = blame_of(walk, 0) ? blame_of(walk, 0) | CAUSE_BATCH : 0;
    note_calling(&walk->delivery, subscriber);
    // All that it publishes has one cause, so it can have the inline path.
    weft_writer *writer = &dispatcher->loop.writer;
    uint64_t outer = weft_writer_blame(writer, own_cause_of(dispatcher));
    weft_verdict verdict = dispatcher->watch.zones
                               ? weft_call_in_zone(dispatcher, subscriber, NULL, &whole)
                               : subscriber->span_handler(&whole, writer, subscriber->user);
    weft_writer_blame(writer, outer);
    walk->verdict = stronger(walk->verdict, verdict);
}

// Gives each event a header in turn.
static void visit_each(BatchWalk *walk, BatchVisit *visit) {
    const Batch *batch = walk->batch;
    const Type *type = batch->audience->type;
    const Stretch *outer = walk->delivery.source;
    size_t nth = 0;
    FOR_GATHERED (at, batch) {
        Stretch source = source_of(batch, at);
        for (size_t i = 0; i < at->count; i++, nth++) {
            unsigned char *payload = gathered_payload(batch, at, i);
            weft_event *event =
                weft_lay_out_(batch->single, type->desc.id_, at->size, type->desc.alignment);
            memmove(event_bytes(event), payload, at->size);
            walk->delivery =
                (Delivery){.event = event, .source = &source, .blame = blame_of(walk, nth)};
            Told told = told_of(walk, nth);
            if (told.position)
                told.digest = weft_digest(walk->dispatcher->types, type, payload, at->size);
            visit(walk, nth);
            weft_witness_amended(walk->dispatcher, told, type, event_bytes(event), at->size);
            memmove(payload, event_bytes(event), at->size);
        }
    }
    walk->delivery.source = outer;
    assert(nth == batch->count);
}

static void announce(BatchWalk *walk, size_t nth) {
    weft_observation seen = weft_watch_describe(walk->batch->audience, told_of(walk, nth));
    FOR_OBSERVERS (walk->dispatcher, event, walk->serial_limit)
        observer->event(&seen, observer->user);
}

static void call_singles(BatchWalk *walk, size_t nth) {
    const weft_event *event = walk->delivery.event;
    if (walk->verdicts[nth] == WEFT_CONSUMED) return;
    const Subscriber *keyed = weft_keyed_list(walk->batch->audience, event);
    while (keyed && comes_before(keyed, walk->after)) keyed = keyed->next;
    weft_verdict verdict = weft_call_between(walk->dispatcher, walk->singles, keyed,
                                             walk->serial_limit, walk->end, event);
    walk->verdicts[nth] = (uint8_t)stronger(walk->verdicts[nth], verdict);
}

// Calls those from `first` on, up to the next span handler. Returns that, which may have ended.
static const Subscriber *call_stage(BatchWalk *walk, const Subscriber *first) {
    const Subscriber *stop = walk->singles = first;
    bool any = walk->batch->audience->keyed_count;
    for (; stop && (stop->role != ROLE_SPAN_HANDLER || stop->serial >= walk->serial_limit);
         stop = stop->next)
        any |= stop->serial < walk->serial_limit;
    walk->end = stop ? turn_of(stop) : LAST_TURN;
    if (any && walk->verdicts) {
        walk->had_singles = true;
        visit_each(walk, call_singles);
    }
    walk->after = walk->end;
    return stop;
}

static void conclude(BatchWalk *walk, size_t nth) {
    Dispatcher *dispatcher = walk->dispatcher;
    weft_verdict verdict = verdict_of(walk, nth);
    if (verdict == WEFT_IGNORED) weft_call_unhandled(dispatcher, walk->delivery.event);
    if (!walk->watched) return;
    weft_witness_verdict(dispatcher, told_of(walk, nth), verdict);
    weft_observation seen = weft_watch_describe(walk->batch->audience, told_of(walk, nth));
    seen.verdict = verdict;
    FOR_OBSERVERS (dispatcher, verdict, walk->serial_limit)
        observer->verdict(&seen, observer->user);
}

Told weft_batch_tell(const Batch *batch) {
    Dispatcher *dispatcher = batch->audience->dispatcher;
    Told first = {0};
    weft_witness_follow(dispatcher);
    FOR_GATHERED (at, batch) {
        Events events = {batch->audience->type, gathered_payload(batch, at, 0), at->size,
                         at->count};
        Told told =
            weft_witness_tell(dispatcher, events, &batch->stretches[at->stretch], at->cause);
        if (at == batch->first) first = told;
    }
    weft_witness_catch_up(dispatcher);
    return first;
}

weft_verdict weft_batch_deliver(const Batch *batch, weft_span *spans, uint8_t *verdicts) {
    Dispatcher *dispatcher = batch->audience->dispatcher;
    const Watch *watch = &dispatcher->watch;
    BatchWalk walk = {.batch = batch,
                      .dispatcher = dispatcher,
                      .delivery.source = &batch->stretches[batch->first->stretch],
                      .stand_in.type_ = (uint16_t)batch->audience->type->desc.id_,
                      .serial_limit = dispatcher->subscriptions.serial,
                      .spans = spans,
                      .verdicts = verdicts,
                      .after = {INT64_MAX, 0},
                      .watched = watch->on,
                      .first = watch->on ? weft_batch_tell(batch) : (Told){0}};
    Delivery *outer = dispatcher->current;
    uint64_t outer_cause = begin_blaming(dispatcher);
    dispatcher->current = &walk.delivery;
    if (watch->singly) visit_each(&walk, announce);
    for (const Subscriber *at = batch->audience->subscribers;
         walk.verdict != WEFT_CONSUMED && (at = call_stage(&walk, at)); at = at->next)
        if (at->serial < walk.serial_limit) call_span_handler(&walk, at);
    if (walk.verdict == WEFT_IGNORED || watch->singly ||
        (watch->sights && (walk.verdict == WEFT_CONSUMED || walk.had_singles)))
        visit_each(&walk, conclude);
    weft_writer_blame(&dispatcher->loop.writer, outer_cause);
    dispatcher->current = outer;
    return verdict_of(&walk, 0);
}

weft_verdict weft_batch_send(Audience *audience, const Stretch *source, weft_event *event) {
    Stretch alone = {(unsigned char *)event, source->cause, event->stride_, 0, source->origin};
    Gathered gathered = {
        .cause = source->cause, .offset = event->offset_, .size = event->size_, .count = 1};
    Batch batch = {audience, &alone, &gathered, &gathered, 1, event};
    weft_span span;
    uint8_t verdict = WEFT_IGNORED;
    return weft_batch_deliver(&batch, &span, &verdict);
}
