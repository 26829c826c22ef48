// Reads a saved state. The new one is built beside the old, so that a failure changes nothing.
#include "../base/number.h"
#include "../deliver/reader.h"
#include "../produce/blame.h"
#include "release.h"
#include "state.h"

// A state that is being read. It lives on the stack.
typedef struct Loading {
    weft_bus *bus;
    const char *call;
    Stream stream;
} Loading;

#define FAIL_LOADING(loading, code, type, ...) \
    weft_fail(reporter_of((loading)->bus), code, (loading)->call, type, __VA_ARGS__)

static weft_result fail_damaged(const Loading *loading, const char *how) {
    return FAIL_LOADING(loading, WEFT_DAMAGED, NULL, "the buffer is %s", how);
}

static weft_result fail_loading_plainly(const Loading *loading, weft_result code,
                                        const char *type) {
    return weft_fail_plainly(reporter_of(loading->bus), code, loading->call, type);
}

// Passes over the next byte if it is `at`.
static bool comes_next(Stream *stream, unsigned at) {
    return stream->at < stream->end && stream->in[stream->at] == at && stream_fits(stream, 1);
}

weft_note_ weft_past_note_(const weft_past_ *past, uint64_t key) {
    for (Stream stream = {.in = past->notes, .end = past->note_bytes};
         comes_next(&stream, AT_NOTE);) {
        uint64_t own = 0;
        Blob note = {0};
        move_note(&stream, &own, &note);
        if (own == key) return (weft_note_){key, note.bytes, (size_t)note.size};
    }
    return (weft_note_){key, NULL, 0};
}

static weft_result read_preamble(Loading *loading, Preamble *preamble) {
    Stream *stream = &loading->stream;
    const unsigned char *magic = stream->in ? take_bytes(stream, STATE_MAGIC_BYTES) : NULL;
    if (!magic || memcmp(magic, STATE_MAGIC, STATE_MAGIC_BYTES) != 0)
        return fail_damaged(loading, "no saved bus state");
    *preamble = (Preamble){.version = take_number(stream, 4)};
    if (preamble->version > STATE_VERSION)
        return FAIL_LOADING(loading, WEFT_NEWER, NULL,
                            "the buffer has format %u, but this release reads up to %d",
                            (unsigned)preamble->version, STATE_VERSION);
    Stream tail = {.in = stream->in, .at = stream->end - STATE_CHECKSUM_BYTES, .end = stream->end};
    stream->end = tail.at;
    preamble->past.checksum = take_number(&tail, STATE_CHECKSUM_BYTES);
    move_header(stream, &preamble->header);
    preamble->place.step = preamble->header.frame;
    if (comes_next(stream, AT_PLACE)) move_place(stream, &preamble->place);
    if (comes_next(stream, AT_COUNTS)) move_counts(stream, &preamble->counts);
    size_t notes = stream->at;
    while (comes_next(stream, AT_NOTE)) move_note(stream, &(uint64_t){0}, &(Blob){0});
    uint64_t checksum = preamble->version == 1 ? hash_bytes(HASH_START, stream->in, stream->end)
                                               : hash_words(stream->in, stream->end);
    if (preamble->past.checksum != checksum || stream_ran_out(stream) ||
        !is_duration(preamble->header.time))
        return fail_damaged(loading, "cut short or changed");
    // No run gets this far. In the last frame of all, a repeat would have no later one to wait for.
    if (preamble->header.frame > INT64_MAX) return fail_damaged(loading, "malformed");
    preamble->past.notes = stream->in + notes;
    preamble->past.note_bytes = stream->at - notes;
    return WEFT_OK;
}

static bool is_possible(const StateItem *item) {
    if (item->at > AT_READER || item->is > IS_REPEAT) return false;
    if (item->at == AT_READER) return item->is == IS_EVENT;
    if (item->at >= AT_CARRIED || item->is == IS_DELAY) return true;
    return item->is == IS_REPEAT && item->at == (uint64_t)queue_for(&item->when) &&
           (item->when.frames || (is_duration(item->when.seconds) && item->when.seconds > 0));
}

static weft_result read_item(Loading *loading, StateItem *item) {
    weft_bus *bus = loading->bus;
    *item = (StateItem){0};
    move_item(&loading->stream, item);
    item->cause = loaded_cause(item->cause);
    if (stream_ran_out(&loading->stream) || !is_possible(item))
        return fail_damaged(loading, "malformed");
    if (item->is == IS_CANCEL) return WEFT_OK;
    char name[WEFT_MAX_NAME_BYTES + 1];
    if (!blob_to_text(item->type_name, name, sizeof name))
        return fail_damaged(loading, "malformed");
    item->type = type_find(&bus->producers.types, weft_bus_find_type(bus, name));
    if (!item->type) return fail_loading_plainly(loading, WEFT_UNREGISTERED, name);
    if (item->type->fingerprint != item->fingerprint)
        return FAIL_LOADING(loading, WEFT_CONFLICT, name,
                            "it was saved with another size or other fields");
    if (audience_of(&bus->dispatcher, item->type)->owning)
        return FAIL_LOADING(loading, WEFT_CONFLICT, name,
                            "its payloads own memory, which cannot be restored");
    return check_payload(item->type, (size_t)item->payload.size)
               ? fail_damaged(loading, "malformed")
               : WEFT_OK;
}

static weft_result restore_timer(Timers *timers, const StateItem *item) {
    const weft_allocator *allocator = timers->shelf.allocator;
    if (!array_make_room(allocator, &timers->queues[item->at], 1) ||
        (item->when.tag && !map_make_room(allocator, &timers->by_tag, 1)))
        return WEFT_NO_MEMORY;
    size_t size = (size_t)item->payload.size;
    size_t bytes = TIMER_BYTES + record_bytes(size, item->type->desc.alignment);
    Timer *timer = weft_shelf_allot(&timers->shelf, bytes);
    if (!timer) return WEFT_FULL;
    *timer = (Timer){.when = item->when,
                     .cause = item->cause,
                     .bytes = (uint32_t)bytes,
                     .repeats = item->is == IS_REPEAT};
    event_write(timer_event(timer), item->type, item->payload.bytes, size);
    weft_timers_enter(timers, (int)item->at, (Waiting){item->due, item->serial, timer});
    return WEFT_OK;
}

static weft_result restore_record(weft_writer *writer, const StateItem *item) {
    writer_blame(writer, item->cause);
    if (item->is == IS_CANCEL) return weft_cancel(writer, item->when.tag);
    const weft_type *type = &item->type->desc;
    size_t size = (size_t)item->payload.size;
    if (item->is == IS_EVENT) return weft_writer_publish(writer, type, item->payload.bytes, size);
    return (item->is == IS_REPEAT ? weft_writer_repeat : weft_writer_delay)(
        writer, item->when, type, item->payload.bytes, size);
}

static weft_result restore_unread(const Loading *loading, const StateItem *item) {
    char name[WEFT_MAX_NAME_BYTES + 1];
    if (!blob_to_text(item->reader, name, sizeof name)) return fail_damaged(loading, "malformed");
    const char *type = item->type->desc.name;
    weft_reader *reader = weft_readers_find(&loading->bus->dispatcher, name);
    if (!reader || reader->audience->type != item->type)
        return FAIL_LOADING(loading, reader ? WEFT_CONFLICT : WEFT_UNREGISTERED, type,
                            "the bus has no reader of it that is named %s", name);
    weft_result result = weft_reader_append(reader, &reader->spare, item->payload.bytes,
                                            (size_t)item->payload.size, item->cause);
    if (result == WEFT_FULL)
        return FAIL_LOADING(loading, result, type,
                            "the reader %s had more unread events than its max_events", name);
    return result ? fail_loading_plainly(loading, result, type) : WEFT_OK;
}

// `*own` becomes the first block that is not carried.
static weft_result restore_items(Loading *loading, Timers *timers, uint64_t *own) {
    weft_writer *writer = &loading->bus->dispatcher.loop.writer;
    weft_result result = WEFT_OK;
    *own = UINT64_MAX;
    for (StateItem item; result == WEFT_OK && loading->stream.at < loading->stream.end;) {
        result = read_item(loading, &item);
        if (result != WEFT_OK) break;
        if (item.at == AT_READER) {
            result = restore_unread(loading, &item);
            continue;
        }
        if (item.at == AT_OWN && *own == UINT64_MAX) {
            weft_writer_flush(writer);
            *own = writer->index_;
        }
        result =
            item.at < AT_CARRIED ? restore_timer(timers, &item) : restore_record(writer, &item);
        if (result != WEFT_OK) fail_loading_plainly(loading, result, NULL);
    }
    weft_writer_flush(writer);
    writer_blame(writer, 0);
    if (*own == UINT64_MAX) *own = writer->index_;
    return result;
}

weft_result weft_state_load(weft_bus *bus, const void *buffer, size_t size, Preamble *preamble,
                            const char *call) {
    Loading loading = {bus, call, {.in = buffer, .end = size}};
    weft_result result = read_preamble(&loading, preamble);
    if (result == WEFT_OK) result = weft_bus_settle(bus, call);
    if (result != WEFT_OK) return result;

    Order *order = &bus->order;
    uint64_t first = bus->dispatcher.loop.writer.index_, own;
    bool any_owned = order->merge.flags & HOLDS_OWNED;
    result = restore_items(&loading, &order->spare_timers, &own);
    weft_readers_end_restore(&bus->dispatcher, result == WEFT_OK);
    if (result == WEFT_OK && any_owned) weft_release_replaced(bus);
    order->merge.void_begin = result == WEFT_OK ? 0 : first;
    order->merge.void_end = result == WEFT_OK ? first : bus->dispatcher.loop.writer.index_;
    if (result == WEFT_OK) {
        Timers old = order->timers;
        order->timers = order->spare_timers;
        order->timers.serial = preamble->header.serial;
        order->spare_timers = old;
    }
    weft_timers_clear(&order->spare_timers);
    // If this finds no memory, the next plan drops the void blocks instead.
    weft_merge_purge(&order->merge, &order->wave);
    weft_lanes_rest(&bus->producers.lanes, &bus->producers.slabs);
    if (result != WEFT_OK) return result;
    order->merge.carried_before = own;
    bus->clock.frame = preamble->header.frame;
    bus->clock.time = preamble->header.time;
    bus->clock.dt = preamble->header.dt;
    bus->dispatcher.restored_by = call;
    return WEFT_OK;
}
