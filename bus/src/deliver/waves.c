// Delivers a wave: its stretches through the loop, and then each batch in the cheapest way.
#include "waves.h"

#include "call.h"
#include "gather.h"
#include "loop.h"
#include "reader_buffer.h"
#include "route.h"
#include "witness.h"

// So many bytes of records are unpacked at once. They stay in the nearest cache.
enum { UNPACKED_BYTES = 8 << 10 };

// With no memory for verdicts, each event is a batch of its own.
static void send_singly(const Batch *batch) {
    FOR_GATHERED (at, batch) {
        Stretch source = source_of(batch, at);
        for (size_t i = 0; i < at->count; i++)
            weft_batch_send(batch->audience, &source,
                            event_write(batch->single, batch->audience->type,
                                        gathered_payload(batch, at, i), at->size));
    }
}

static void set_unpacking(Audience *audience, bool unpacking) {
    audience->unpacking = audience->dispatcher->batches.unpacking = unpacking;
    weft_route_choose(audience);
}

// Gives as many payloads headers as there is room for, and at least one. Returns how many.
static size_t unpack(Stretch *into, const Type *type, const unsigned char *payloads, size_t size,
                     size_t count) {
    unsigned char *at = into->begin + into->bytes;
    size_t made = 0, alignment = type->desc.alignment, stride = record_bytes(size, alignment);
    count = smaller_of(count, larger_of((UNPACKED_BYTES - into->bytes) / stride, !into->bytes));
    if (alignment <= sizeof(weft_event) && count) {
        const weft_event header = *weft_lay_out_(at, type->desc.id_, size, alignment);
        for (; made < count; made++, at += stride, payloads += size)
            copy_small((unsigned char *)memcpy(at, &header, sizeof header) + sizeof header,
                       payloads, size);
    }
    for (; made < count; made++, payloads += size)
        at += event_write(at, type, payloads, size)->stride_;
    into->bytes = (uint32_t)(at - into->begin);
    return made;
}

static void deliver_room(Dispatcher *dispatcher, Stretch *room) {
    if (room->bytes) weft_loop_deliver(dispatcher, room, 1);
    room->bytes = 0;
}

// Gives payloads straight to a typed handler's loop, for as long as that is the only listener and
// nobody watches. Returns how many.
static size_t deliver_packed(Audience *audience, const Stretch *room, const unsigned char *payloads,
                             size_t size, size_t count) {
    Dispatcher *dispatcher = audience->dispatcher;
    weft_loop_ *loop = &dispatcher->loop;
    const weft_type *type = &audience->type->desc;
    size_t done = 0;
    while (done < count && !room->bytes && size && size == type->size && !dispatcher->watch.on &&
           audience->handlers.call != weft_call_list &&
           as_listener(audience->subscribers)->loops.packed) {
        const weft_event *event = weft_lay_out_(room->begin, type->id_, size, type->alignment);
        Stretch alone = *room;
        alone.bytes = event->stride_;
        loop->delivery = (Delivery){.event = event, .source = &alone};
        loop->run_limit = room->begin;
        done += as_listener(audience->subscribers)
                    ->loops.packed(payloads + done * size, count - done, &loop->writer,
                                   audience->handlers.user);
        if (loop->run_verdict == WEFT_IGNORED) weft_call_unhandled(dispatcher, event);
        if (dispatcher->watch.telling.next) weft_witness_end(dispatcher);
        loop->delivery = (Delivery){0};
    }
    return done;
}

// With no span handler, the events can take the routes that those of any other type would.
static void deliver_unpacked(const Batch *batch) {
    Audience *audience = batch->audience;
    Stretch room = {.begin = batch->single};
    set_unpacking(audience, true);
    FOR_GATHERED (at, batch) {
        const Stretch *source = &batch->stretches[at->stretch];
        uint16_t flags = source->flags & (FROM_OUTSIDE | FROM_FEEDER | FROM_STATE);
        if (at->cause != room.cause || flags != room.flags || source->origin != room.origin) {
            deliver_room(audience->dispatcher, &room);
            room = (Stretch){room.begin, at->cause, 0, flags, source->origin};
        }
        size_t done =
            deliver_packed(audience, &room, gathered_payload(batch, at, 0), at->size, at->count);
        while (done < at->count) {
            done += unpack(&room, audience->type, gathered_payload(batch, at, done), at->size,
                           at->count - done);
            if (done < at->count || room.bytes >= UNPACKED_BYTES)
                deliver_room(audience->dispatcher, &room);
        }
    }
    deliver_room(audience->dispatcher, &room);
    set_unpacking(audience, false);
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
    Batch batch = weft_batch_take(audience);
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
        deliver_unpacked(&batch);
    } else if (!(audience->counts[ROLE_HANDLER] + audience->counts[ROLE_READER] +
                 audience->counts[ROLE_OUTLET])) {
        weft_batch_deliver(&batch, batches->spans.at, NULL);
    } else if (reserve_verdicts(dispatcher, &batch, spans)) {
        weft_batch_deliver(&batch, batches->spans.at, batches->verdicts.at);
    } else {
        weft_fail(reporter, WEFT_NO_MEMORY, "weft_dispatch", audience->type->desc.name,
                  "the allocator failed, so span handlers get one event at a time");
        send_singly(&batch);
    }
    dispatcher->watch.telling.awaits_verdicts = false;
}

// A handler may register a type and so shift the others, which only makes this meet one twice.
static void deliver_batches(Dispatcher *dispatcher) {
    for (size_t i = 0; i < dispatcher->batches.types.count; i++) {
        Audience *audience = audience_of(dispatcher, dispatcher->batches.types.at[i]);
        if (audience->first_gathered) deliver_gathered(audience);
    }
    dispatcher->batches.gathered.count = 0;
}

void weft_deliver_wave(Dispatcher *dispatcher) {
    assert(dispatcher->depth == 1 && dispatcher->current == &dispatcher->loop.delivery);
    const weft_profile_desc *profile = &dispatcher->watch.profile;
    const Wave *wave = dispatcher->wave;
    weft_writer *writer = &dispatcher->loop.writer;
    uint64_t outer = writer->fork_.cause_;
    if (profile->begin) profile->begin("wave", profile->user);
    uint64_t count = weft_loop_deliver(dispatcher, wave->stretches.at, wave->stretches.count);
    dispatcher->now->report.delivered += count;
    if (dispatcher->batches.gathered.count) deliver_batches(dispatcher);
    if (writer->fork_.cause_ == CAUSE_ASKS) weft_writer_blame(writer, outer);
    if (profile->end) profile->end(profile->user);
}
