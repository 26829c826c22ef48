// Chains a wave's batched events by type.
#include "gather.h"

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

Batch weft_batch_take(Audience *audience) {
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

void weft_batches_discard(Dispatcher *dispatcher, const Type *only) {
    for (size_t i = 0; i < dispatcher->batches.types.count; i++) {
        Audience *audience = audience_of(dispatcher, dispatcher->batches.types.at[i]);
        if (!audience->first_gathered || (only && audience->type != only)) continue;
        size_t count = weft_batch_take(audience).count;
        COUNT_EVENTS(dispatcher->counts, audience->type, discarded, count);
    }
}
