// Chains a wave's batched events by type, and picks the way to deliver each chain.
#include "gather.h"

#include "batch.h"
#include "reader_buffer.h"
#include "watch.h"

weft_verdict weft_batch_gather(const weft_event *record, weft_writer *writer, void *user) {
    (void)writer;
    Dispatcher *dispatcher = user;
    Batches *batches = &dispatcher->batches;
    const Stretch *source = dispatcher->loop.delivery.source;
    Events events = record_events(dispatcher->types, record);
    assert(events.type && events.count <= UINT16_MAX);
    Audience *audience = audience_of(dispatcher, events.type);
    Gathered gathered = {source->cause,
                         (uint32_t)(source - dispatcher->wave->stretches.at),
                         0,
                         (int32_t)(events.payloads - source->begin),
                         (uint16_t)events.size,
                         (uint16_t)events.count};
    Gathered *last =
        audience->last_gathered ? &batches->gathered.at[audience->last_gathered - 1] : NULL;
    // Events without a payload lie side by side wherever they are.
    if (gathered.size == 0 && last && last->size == 0 && last->stretch == gathered.stretch &&
        last->cause == gathered.cause) {
        last->count++;
        return pass_record(dispatcher);
    }
    assert(batches->gathered.at && batches->gathered.count < batches->gathered.room.capacity);
    batches->gathered.at[batches->gathered.count++] = gathered;
    audience->last_gathered = (uint32_t)batches->gathered.count;
    *(last ? &last->next : &audience->first_gathered) = audience->last_gathered;
    return pass_record(dispatcher);
}

static Batch take_batch(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    const Batches *batches = &dispatcher->batches;
    Batch batch = {.audience = audience,
                   .stretches = dispatcher->wave->stretches.at,
                   .all = batches->gathered.at,
                   .first = &batches->gathered.at[audience->first_gathered - 1],
                   .single = batches->single};
    audience->first_gathered = audience->last_gathered = 0;
    FOR_GATHERED (at, &batch) {
        const Stretch *stretch = &batch.stretches[at->stretch];
        // A delayed event may have been cancelled since the loop met it.
        if (stretch->origin == WEFT_FROM_DELAYED &&
            ((const weft_event *)stretch->begin)->type_ == RECORD_SKIP)
            ((Gathered *)at)->count = 0;
        batch.count += at->count;
    }
    return batch;
}

static void deliver_singly(const Batch *batch, bool to_span_handlers) {
    Audience *audience = batch->audience;
    Dispatcher *dispatcher = audience->dispatcher;
    Delivery delivery, *outer = dispatcher->current;
    dispatcher->current = &delivery;
    FOR_GATHERED (at, batch) {
        for (size_t i = 0; i < at->count; i++) {
            weft_event *event = event_write(batch->single, audience->type,
                                            gathered_payload(batch, at, i), at->size);
            Stretch source = source_of(batch, at);
            delivery = (Delivery){.event = event, .source = &source};
            if (to_span_handlers)
                weft_batch_send(audience, delivery.source, event);
            else
                weft_watch_deliver(audience);
        }
    }
    dispatcher->current = outer;
}

// Whether the payloads can be copied span by span, with no event looked at.
static bool has_only_readers(const Audience *audience) {
    const Subscriber *first = audience->subscribers;
    return first && first->rank == RANK_OF_READERS && first->previous->rank == RANK_OF_READERS &&
           !audience->keyed_count && !audience->dispatcher->watch.blames;
}

static void deliver_to_readers(const Batch *batch) {
    if (batch->audience->dispatcher->watch.on) weft_batch_tell(batch);
    for (const Subscriber *reader = batch->audience->subscribers; reader; reader = reader->next)
        FOR_GATHERED (at, batch)
            weft_reader_keep_many(reader->user, gathered_payload(batch, at, 0), at->size,
                                  at->count);
}

// Each event that a single handler consumes may split a span.
static bool reserve_verdicts(Dispatcher *dispatcher, const Batch *batch, size_t spans) {
    Batches *batches = &dispatcher->batches;
    size_t splits = batch->first->size || batch->first->next ? batch->count / 2 : 0;
    if (!array_reserve(dispatcher->allocator, &batches->verdicts, batch->count) ||
        !array_reserve(dispatcher->allocator, &batches->spans, spans + splits))
        return false;
    memset(batches->verdicts.at, WEFT_IGNORED, batch->count);
    return true;
}

static void deliver_gathered(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    Batches *batches = &dispatcher->batches;
    Reporter *reporter = &dispatcher->counts->reporter;
    Batch batch = take_batch(audience);
    size_t spans = 0;
    FOR_GATHERED (at, &batch) {
        spans++;
        if (batch.stretches[at->stretch].origin == WEFT_FROM_LATE)
            reporter->frame->late += at->count;
    }
    if (batch.count == 0) return;
    assert(spans <= batches->spans.room.capacity);
    reporter->frame->delivered += batch.count;

    if (has_only_readers(audience)) {
        deliver_to_readers(&batch);
    } else if (audience->counts[ROLE_SPAN_HANDLER] == 0) {
        deliver_singly(&batch, false);
    } else if (!(audience->counts[ROLE_HANDLER] + audience->counts[ROLE_READER] +
                 audience->counts[ROLE_OUTLET])) {
        weft_batch_deliver(&batch, batches->spans.at, NULL);
    } else if (reserve_verdicts(dispatcher, &batch, spans)) {
        weft_batch_deliver(&batch, batches->spans.at, batches->verdicts.at);
    } else {
        weft_fail(reporter, WEFT_NO_MEMORY, "weft_dispatch", audience->type->desc.name,
                  "the allocator failed, so span handlers get one event at a time");
        deliver_singly(&batch, true);
    }
    dispatcher->watch.telling.awaits_verdicts = false;
}

// A handler may register a type and so shift the others, which only makes this meet one twice.
void weft_batches_deliver(Dispatcher *dispatcher) {
    for (size_t i = 0; i < dispatcher->batches.types.count; i++) {
        Audience *audience = audience_of(dispatcher, dispatcher->batches.types.at[i]);
        if (audience->first_gathered) deliver_gathered(audience);
    }
    dispatcher->batches.gathered.count = 0;
}

void weft_batches_discard(Dispatcher *dispatcher, const Type *only) {
    for (size_t i = 0; i < dispatcher->batches.types.count; i++) {
        Audience *audience = audience_of(dispatcher, dispatcher->batches.types.at[i]);
        if (!audience->first_gathered || (only && audience->type != only)) continue;
        size_t count = take_batch(audience).count;
        COUNT_EVENTS(dispatcher->counts, audience->type, discarded, count);
    }
}
