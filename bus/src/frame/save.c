// Writes where the simulation stands, and all that waits to be delivered, into a buffer.
#include "save.h"

#include "../../include/weft/state.h"
#include "../deliver/readers.h"
#include "../deliver/watch.h"
#include "../order/waiting.h"
#include "../types/described.h"
#include "state.h"

weft_result weft_bus_settle(Call call) {
    weft_bus *bus = call.bus;
    if (check_not_in_handler(call)) return WEFT_BUSY;
    Merge *merge = &bus->order.merge;
    weft_witness_catch_up(&bus->dispatcher);
    weft_writer_flush(writer_of(bus));
    weft_producers_report(&bus->producers, &bus->counts); // Their counts belong to this frame.
    bool busy = weft_lanes_unjoined(&bus->producers.lanes) != 0;
    if (!weft_merge_plan(merge, EVERYTHING, &bus->order.wave))
        return fail_plainly(call, WEFT_NO_MEMORY, NULL);
    for (size_t i = 0; i < merge->planned; i++) {
        unsigned flags = merge->inbox.pending.at[i].piece->flags, group = merge->places.at[i].group;
        busy |= (group == ROOT_LATE && !(flags & FROM_OUTSIDE)) ||
                (group == ROOT_OWN && flags & PIECE_FORKS);
    }
    merge_forget_walks(merge);
    return busy ? FAIL(call, WEFT_BUSY, NULL,
                       "forked work is unjoined or undelivered; join it and end the frame")
                : WEFT_OK;
}

typedef struct Checking {
    Call call;
    weft_result result;
} Checking;

static void check_payload_saves(Checking *checking, const Type *type, const void *payload,
                                size_t size) {
    Call call = checking->call;
    if (checking->result) return;
    if (type->owning)
        checking->result =
            FAIL(call, WEFT_CONFLICT, type->desc.name,
                 "a waiting payload owns memory, which cannot be saved; dispatch it first");
    else if (!describes(type, size) || type->desc.walk_rest_)
        checking->result = weft_check_described(reporter_of(call.bus), types_of(call.bus), type,
                                                payload, size, call.name);
}

static void check_waiting(const Waiting *waiting, void *checking) {
    Events events = waiting->events;
    if (events.type && !(waiting->source->flags & FROM_OUTSIDE))
        check_payload_saves(checking, events.type, events.payloads, events.size);
}

// A save that is refused must leave the buffer alone, so this comes before anything is written.
static weft_result check_all(Call call) {
    Checking checking = {call, WEFT_OK};
    weft_waiting_visit(&call.bus->order, (Reach){.timers = true, .blocks = true}, check_waiting,
                       &checking);
    for (const weft_reader *reader = call.bus->dispatcher.readers.first; reader;
         reader = reader->next)
        for (size_t i = 0, size; i < reader->unread.count; i++) {
            const void *payload = buffer_payload(reader, &reader->unread, i, &size);
            check_payload_saves(&checking, reader->audience->type, payload, size);
        }
    return checking.result;
}

// A state that is being written. It lives on the stack.
typedef struct Saving {
    const weft_bus *bus;
    Stream stream;
    uint16_t type_count;
    uint16_t numbers[TYPE_IDS]; // By id: a type's in the state, counted from one.
} Saving;

static void name_type(Saving *saving, const Type *type) {
    if (!type || saving->numbers[type->desc.id_]) return;
    saving->numbers[type->desc.id_] = ++saving->type_count;
    Blob name = blob_of_text(type->desc.name);
    put_number(&saving->stream, ENTRY_TYPE, 1);
    move_blob(&saving->stream, &name, 2);
    put_number(&saving->stream, weft_type_fingerprint_(&type->desc), 8);
    put_number(&saving->stream, type->cosmetic, 1);
}

static void save_item(Saving *saving, unsigned at, LoadedItem item) {
    Stream *stream = &saving->stream;
    unsigned is = !item.type ? IS_CANCEL : item.repeats ? IS_REPEAT : item.delayed;
    name_type(saving, item.type);
    put_number(stream, at | is << 8, 2);
    put_number(stream, stored_cause(item.cause, saving->bus->now.frame), 8);
    if (at < AT_CARRIED) put_number(stream, item.end, 8);
    if (at < AT_CARRIED) put_number(stream, item.serial, 8);
    if (is != IS_EVENT) move_when(stream, &item.when);
    if (!item.type) return;
    put_number(stream, saving->numbers[item.type->desc.id_] - 1U, 2);
    move_blob(stream, &(Blob){item.payload, item.size}, 2);
}

static void save_waiting(const Waiting *waiting, void *user) {
    Saving *saving = user;
    const Queued *queued = waiting->queued;
    const weft_event *record = waiting->record;
    Events events = waiting->events;
    if (waiting->source->flags & FROM_OUTSIDE) return;
    const Timer *timer = queued                          ? queued->timer
                         : record->type_ == RECORD_DELAY ? (const Timer *)event_bytes(record)
                                                         : NULL;
    LoadedItem item = {events.type,      events.payloads,
                       events.size,      waiting->source->cause,
                       .delayed = timer, .repeats = timer && timer->repeats};
    unsigned at = waiting->source->origin == WEFT_FROM_CARRIED ? AT_CARRIED : AT_OWN;
    if (timer) item.when = timer_when(timer);
    if (queued) {
        assert(timer);
        at = (unsigned)queue_of(timer);
        item.end = at == AT_TIME ? time_key(timer->end) : queued->due;
        item.serial = queued->serial;
    }
    if (record->type_ == RECORD_CANCEL) {
        item.when.tag = ((const Cancel *)event_bytes(record))->tag;
        save_item(saving, at, item);
    }
    for (size_t i = 0; i < events.count; i++) {
        item.payload = events.payloads + i * events.size;
        save_item(saving, at, item);
    }
}

static void save_unread(Saving *saving, const weft_reader *reader) {
    if (!reader->unread.count) return;
    put_number(&saving->stream, ENTRY_READER, 1);
    move_reader(&saving->stream, &(StateReader){blob_of_text(reader->name), reader->place,
                                                reader->audience->unnamed_readers});
    for (size_t i = 0; i < reader->unread.count; i++) {
        LoadedItem item = {reader->audience->type, .cause = detail_of(&reader->unread, i).cause};
        item.payload = buffer_payload(reader, &reader->unread, i, &item.size);
        save_item(saving, AT_READER, item);
    }
}

static bool save_all(weft_bus *bus, Saving *saving) {
    Stream *stream = &saving->stream;
    Simulation now = bus->now;
    put_bytes(stream, STATE_MAGIC, STATE_MAGIC_BYTES);
    put_number(stream, STATE_VERSION, 4);
    move_simulation(stream, &now);
    FOR_WITNESSES (&bus->dispatcher, note) {
        weft_note_ note = observer->witness_->note(observer->user);
        put_number(stream, ENTRY_NOTE, 1);
        move_note(stream, &note.key, &(Blob){note.bytes, note.size});
    }
    Reach reach = {.timers = true, .blocks = true, .sorted = true};
    if (!weft_waiting_visit(&bus->order, reach, save_waiting, saving)) return false;
    weft_readers_number(&bus->dispatcher);
    for (const weft_reader *reader = bus->dispatcher.readers.first; reader; reader = reader->next)
        save_unread(saving, reader);
    return true;
}

static weft_result save_state(Call call, void *buffer, size_t capacity, size_t *size) {
    weft_bus *bus = call.bus;
    Saving saving; // Most of its numbers are never touched.
    memset(&saving, 0,
           offsetof(Saving, numbers) + (bus->producers.types.last_id + 1) * sizeof(uint16_t));
    saving.bus = bus;
    saving.stream = (Stream){.out = buffer, .end = buffer ? capacity : 0};
    if (!save_all(bus, &saving)) return fail_plainly(call, WEFT_NO_MEMORY, NULL);
    *size = saving.stream.at + STATE_CHECKSUM_BYTES;
    if (!buffer) return WEFT_OK;
    if (*size > capacity)
        return FAIL(call, WEFT_FULL, NULL, "it needs %zu bytes, but the buffer has %zu", *size,
                    capacity);
    uint64_t checksum = hash_words(buffer, saving.stream.at);
    put_number(&saving.stream, checksum, STATE_CHECKSUM_BYTES);
    assert(saving.stream.at == *size);
    bus->horizon.saved = true;
    FOR_WITNESSES (&bus->dispatcher, saved) observer->witness_->saved(checksum, observer->user);
    return WEFT_OK;
}

weft_result weft_bus_save(weft_bus *bus, void *buffer, size_t capacity, size_t *size) {
    Call call = begin_call(bus, "weft_bus_save");
    *size = 0;
    weft_result result = weft_bus_settle(call);
    if (!result) result = check_all(call);
    return end_call(call, result ? result : save_state(call, buffer, capacity, size));
}
