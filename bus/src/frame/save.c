// Writes the clock and all that waits to be delivered into a buffer.
#include "../../include/weft/state.h"
#include "../deliver/reader.h"
#include "../deliver/watch.h"
#include "bus.h"
#include "state.h"

weft_result weft_bus_settle(weft_bus *bus, const char *call) {
    if (bus->dispatcher.depth) return weft_dispatcher_fail_busy(&bus->dispatcher, call);
    Merge *merge = &bus->order.merge;
    weft_writer_flush(&bus->dispatcher.loop.writer);
    bool busy = weft_lanes_unjoined(&bus->producers.lanes) != 0;
    if (!weft_merge_purge(merge, &bus->order.wave))
        return weft_fail_plainly(reporter_of(bus), WEFT_NO_MEMORY, call, NULL);
    for (size_t i = 0; i < merge->planned; i++) {
        unsigned flags = merge->inbox.pending.at[i].piece->flags, group = merge->places.at[i].group;
        busy |= (group == ROOT_LATE && !(flags & FROM_OUTSIDE)) ||
                (group == ROOT_OWN && flags & PIECE_FORKS);
    }
    return busy ? weft_fail(reporter_of(bus), WEFT_BUSY, call, NULL,
                            "forked work is unjoined or undelivered; join it and end the frame")
                : WEFT_OK;
}

static void save_item(Stream *stream, StateItem item) {
    if (item.type) {
        item.type_name = blob_of_text(item.type->desc.name);
        item.fingerprint = item.type->fingerprint;
    }
    move_item(stream, &item);
}

static void save_record(const Types *types, Stream *stream, StateItem item,
                        const weft_event *record) {
    if (record->type_ == RECORD_CANCEL) {
        item.is = IS_CANCEL;
        item.when.tag = *(const uint64_t *)event_bytes(record);
        save_item(stream, item);
    } else if (record->type_ == RECORD_DELAY) {
        const Timer *timer = (const Timer *)event_bytes(record);
        item.is = timer->repeats ? IS_REPEAT : IS_DELAY;
        item.when = timer->when;
        record = timer_event(timer);
    }
    Events events = record_events(types, record);
    item.type = events.type;
    for (size_t i = 0; i < events.count; i++) {
        item.payload = (Blob){events.payloads + i * events.size, events.size};
        save_item(stream, item);
    }
}

static void save_items(Order *order, uint64_t now, Stream *stream) {
    for (unsigned queue = BY_TIME; queue <= BY_FRAME; queue++) {
        for (size_t i = 0; i < order->timers.queues[queue].count; i++) {
            Waiting waiting = order->timers.queues[queue].at[i];
            StateItem item = {.at = queue,
                              .is = waiting.timer->repeats ? IS_REPEAT : IS_DELAY,
                              .cause = stored_cause(waiting.timer->cause, now),
                              .due = waiting.due,
                              .serial = waiting.serial,
                              .when = waiting.timer->when};
            if (!waiting.timer->dead)
                save_record(order->types, stream, item, timer_event(waiting.timer));
        }
    }
    weft_merge_walk(&order->merge, ROOT_CARRIED, &order->wave);
    weft_merge_walk(&order->merge, ROOT_OWN, &order->wave);
    FOR_STRETCHES (stretch, &order->wave) {
        StateItem item = {.at = stretch->origin == ROOT_OWN ? AT_OWN : AT_CARRIED,
                          .cause = stored_cause(stretch->cause, now)};
        FOR_RECORDS_IN (record, stretch) save_record(order->types, stream, item, record);
    }
    merge_forget_walks(&order->merge);
}

static void save_unread(const weft_reader *reader, Stream *stream) {
    StateItem item = {
        .at = AT_READER, .type = reader->audience->type, .reader = blob_of_text(reader->name)};
    for (size_t i = 0, size; item.reader.size && i < reader->unread.count; i++) {
        item.payload.bytes = weft_pile_payload(reader, &reader->unread, i, &size);
        item.payload.size = size;
        item.cause = stored_cause(margin_of(&reader->unread, i).cause,
                                  reader->audience->dispatcher->clock->frame);
        save_item(stream, item);
    }
}

static void save_preamble(const weft_bus *bus, Stream *stream) {
    const Clock *clock = &bus->clock;
    const uint32_t *indexes = bus->dispatcher.watch.indexes;
    put_bytes(stream, STATE_MAGIC, STATE_MAGIC_BYTES);
    put_number(stream, STATE_VERSION, 4);
    move_header(stream,
                &(StateHeader){clock->frame, bus->order.timers.serial, clock->time, clock->dt});
    StatePlace place = {clock->step, bus->last_id, clock->dispatch, {indexes[0], indexes[1]}};
    if (memcmp(&place, &(StatePlace){.step = clock->frame}, sizeof place) != 0) {
        put_number(stream, AT_PLACE, 1);
        move_place(stream, &place);
    }
    weft_report counts = bus->counts.reporter.frame;
    if (move_counts(&(Stream){0}, &counts)) {
        put_number(stream, AT_COUNTS, 1);
        move_counts(stream, &counts);
    }
    FOR_WITNESSES (&bus->dispatcher, note) {
        weft_note_ note = observer->witness_->note(observer->user);
        put_number(stream, AT_NOTE, 1);
        move_note(stream, &note.key, &(Blob){note.bytes, note.size});
    }
}

// The type of an event that would be saved although it owns memory, or NULL.
static const Type *find_owned(const weft_bus *bus) {
    const Inbox *inbox = &bus->order.merge.inbox;
    for (size_t i = 0; bus->order.merge.flags & HOLDS_OWNED && i < inbox->pending.count; i++) {
        if (inbox->pending.at[i].piece->flags & FROM_OUTSIDE) continue;
        Records records = pending_records(inbox, &inbox->pending.at[i]);
        FOR_RECORDS (record, records.begin, records.end) {
            const Type *type = record_events(&bus->producers.types, record).type;
            if (type && audience_of(&bus->dispatcher, type)->owning) return type;
        }
    }
    return NULL;
}

static weft_result save_state(weft_bus *bus, void *buffer, size_t capacity, size_t *size,
                              const char *call) {
    *size = 0;
    weft_result result = weft_bus_settle(bus, call);
    if (result != WEFT_OK) return result;
    const Type *owned = find_owned(bus);
    if (owned)
        return weft_fail(reporter_of(bus), WEFT_CONFLICT, call, owned->desc.name,
                         "a waiting payload owns memory, which cannot be saved; dispatch it first");
    Stream stream = {.out = buffer, .end = buffer ? capacity : 0};
    save_preamble(bus, &stream);
    save_items(&bus->order, bus->clock.frame, &stream);
    for (const weft_reader *reader = bus->dispatcher.readers.first; reader; reader = reader->next)
        save_unread(reader, &stream);
    *size = stream.at + STATE_CHECKSUM_BYTES;
    if (!buffer) return WEFT_OK;
    if (*size > capacity)
        return weft_fail(reporter_of(bus), WEFT_FULL, call, NULL,
                         "it needs %zu bytes, but the buffer has %zu", *size, capacity);
    uint64_t checksum = hash_words(buffer, stream.at);
    put_number(&stream, checksum, STATE_CHECKSUM_BYTES);
    FOR_WITNESSES (&bus->dispatcher, saved) observer->witness_->saved(checksum, observer->user);
    return WEFT_OK;
}

weft_result weft_bus_save(weft_bus *bus, void *buffer, size_t capacity, size_t *size) {
    const char *call = "weft_bus_save";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = save_state(bus, buffer, capacity, size, call));
    return result;
}
