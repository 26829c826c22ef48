// Reads a saved state. The new one is built beside the old, so that a failure changes nothing.
#include "../../include/weft/state.h"
#include "../deliver/reader.h"
#include "../produce/blame.h"
#include "release.h"
#include "stream.h"

#include <float.h>

static const char restore_call[] = "weft_bus_restore";

static weft_result fail_damaged(weft_bus *bus, const char *how) {
    return weft_fail(reporter_of(bus), WEFT_DAMAGED, restore_call, NULL, "the buffer is %s", how);
}

static weft_result open_stream(weft_bus *bus, Stream *stream, StateHeader *header) {
    if (!stream->in || !stream_fits(stream, STATE_MAGIC_BYTES) ||
        memcmp(stream->in, STATE_MAGIC, STATE_MAGIC_BYTES) != 0)
        return fail_damaged(bus, "no saved bus state");
    uint64_t version, checksum;
    move_number(stream, &version, 4);
    if (version > STATE_VERSION)
        return weft_fail(reporter_of(bus), WEFT_NEWER, restore_call, NULL,
                         "the buffer has format %u, but this release reads up to %d",
                         (unsigned)version, STATE_VERSION);
    Stream tail = {.in = stream->in, .at = stream->end - STATE_CHECKSUM_BYTES, .end = stream->end};
    stream->end = tail.at;
    move_number(&tail, &checksum, STATE_CHECKSUM_BYTES);
    move_header(stream, header);
    if (checksum != hash_bytes(HASH_START, stream->in, stream->end) || stream->at > stream->end ||
        time_bits(header->time) > time_bits(DBL_MAX))
        return fail_damaged(bus, "cut short or changed");
    return WEFT_OK;
}

static bool is_possible(const StateItem *item) {
    if (item->at > AT_READER || item->is > IS_REPEAT) return false;
    if (item->at == AT_READER)
        return item->is == IS_EVENT && item->reader_size <= WEFT_MAX_NAME_BYTES;
    if (item->at >= AT_CARRIED || item->is == IS_DELAY) return true;
    return item->is == IS_REPEAT && item->at == (uint64_t)queue_for(&item->when) &&
           (item->when.frames || (item->when.seconds > 0 && item->when.seconds <= DBL_MAX));
}

static weft_result read_item(weft_bus *bus, Stream *stream, StateItem *item) {
    StateType type = {0};
    *item = (StateItem){0};
    move_item(stream, item, &type);
    if (stream->at > stream->end || !is_possible(item) || type.name_size > WEFT_MAX_NAME_BYTES)
        return fail_damaged(bus, "malformed");
    if (item->is == IS_CANCEL) return WEFT_OK;
    char name[WEFT_MAX_NAME_BYTES + 1] = "";
    memcpy(name, type.name, (size_t)type.name_size);
    item->type = type_find(&bus->producers.types, weft_bus_find_type(bus, name));
    if (!item->type)
        return weft_fail_plainly(reporter_of(bus), WEFT_UNREGISTERED, restore_call, name);
    if (item->type->fingerprint != type.fingerprint)
        return weft_fail(reporter_of(bus), WEFT_CONFLICT, restore_call, name,
                         "it was saved with another size or other fields");
    if (audience_of(&bus->dispatcher, item->type)->owning)
        return weft_fail(reporter_of(bus), WEFT_CONFLICT, restore_call, name,
                         "its payloads own memory, which cannot be restored");
    return check_payload(item->type, (size_t)item->size) ? fail_damaged(bus, "malformed") : WEFT_OK;
}

static weft_result restore_timer(Timers *timers, const StateItem *item) {
    const weft_allocator *allocator = timers->shelf.allocator;
    if (!array_make_room(allocator, &timers->queues[item->at], 1) ||
        (item->when.tag && !map_make_room(allocator, &timers->by_tag, 1)))
        return WEFT_NO_MEMORY;
    size_t size = (size_t)item->size;
    size_t bytes = TIMER_BYTES + record_bytes(size, item->type->desc.alignment);
    Timer *timer = weft_shelf_allot(&timers->shelf, bytes);
    if (!timer) return WEFT_FULL;
    *timer = (Timer){.when = item->when,
                     .cause = item->cause,
                     .bytes = (uint32_t)bytes,
                     .repeats = item->is == IS_REPEAT};
    event_write(timer_event(timer), item->type, item->payload, size);
    weft_timers_enter(timers, (int)item->at, (Waiting){item->due, item->serial, timer});
    return WEFT_OK;
}

static weft_result restore_record(weft_writer *writer, const StateItem *item) {
    writer_blame(writer, item->cause);
    if (item->is == IS_CANCEL) return weft_cancel(writer, item->when.tag);
    const weft_type *type = &item->type->desc;
    size_t size = (size_t)item->size;
    if (item->is == IS_EVENT) return weft_writer_publish(writer, type, item->payload, size);
    return (item->is == IS_REPEAT ? weft_writer_repeat : weft_writer_delay)(
        writer, item->when, type, item->payload, size);
}

static weft_result restore_unread(weft_bus *bus, const StateItem *item) {
    char name[WEFT_MAX_NAME_BYTES + 1] = "";
    memcpy(name, item->reader, (size_t)item->reader_size);
    const char *type = item->type->desc.name;
    weft_reader *reader = weft_readers_find(&bus->dispatcher, name);
    if (!reader || reader->audience->type != item->type)
        return weft_fail(reporter_of(bus), reader ? WEFT_CONFLICT : WEFT_UNREGISTERED, restore_call,
                         type, "the bus has no reader of it that is named %s", name);
    weft_result result =
        weft_reader_append(reader, &reader->spare, item->payload, (size_t)item->size, item->cause);
    if (result == WEFT_FULL)
        return weft_fail(reporter_of(bus), result, restore_call, type,
                         "the reader %s had more unread events than its max_events", name);
    return result ? weft_fail_plainly(reporter_of(bus), result, restore_call, type) : WEFT_OK;
}

// `*own` becomes the first block that is not carried.
static weft_result restore_items(weft_bus *bus, Stream *stream, Timers *timers, uint64_t *own) {
    weft_writer *writer = &bus->dispatcher.loop.writer;
    weft_result result = WEFT_OK;
    *own = UINT64_MAX;
    for (StateItem item; result == WEFT_OK && stream->at < stream->end;) {
        result = read_item(bus, stream, &item);
        if (result != WEFT_OK) break;
        if (item.at == AT_READER) {
            result = restore_unread(bus, &item);
            continue;
        }
        if (item.at == AT_OWN && *own == UINT64_MAX) {
            weft_writer_flush(writer);
            *own = writer->index_;
        }
        result =
            item.at < AT_CARRIED ? restore_timer(timers, &item) : restore_record(writer, &item);
        if (result != WEFT_OK) weft_fail_plainly(reporter_of(bus), result, restore_call, NULL);
    }
    weft_writer_flush(writer);
    writer_blame(writer, 0);
    if (*own == UINT64_MAX) *own = writer->index_;
    return result;
}

static weft_result restore_state(weft_bus *bus, const void *buffer, size_t size) {
    Stream stream = {.in = buffer, .end = size};
    StateHeader header = {0};
    weft_result result = open_stream(bus, &stream, &header);
    if (result == WEFT_OK) result = weft_bus_settle(bus, restore_call);
    if (result != WEFT_OK) return result;

    Order *order = &bus->order;
    Timers timers = {
        .types = order->types,
        .shelf = {.slabs = &bus->producers.slabs, .allocator = &bus->bookkeeping.allocator},
        .serial = header.serial};
    uint64_t first = bus->dispatcher.loop.writer.index_, own;
    bool any_owned = order->merge.flags & HOLDS_OWNED;
    result = restore_items(bus, &stream, &timers, &own);
    weft_readers_end_restore(&bus->dispatcher, result == WEFT_OK);
    if (result == WEFT_OK && any_owned) weft_release_replaced(bus);
    order->merge.void_begin = result == WEFT_OK ? 0 : first;
    order->merge.void_end = result == WEFT_OK ? first : bus->dispatcher.loop.writer.index_;
    weft_timers_destroy(result == WEFT_OK ? &order->timers : &timers);
    // If this finds no memory, the next plan drops the void blocks instead.
    weft_merge_purge(&order->merge, &order->wave);
    weft_lanes_rest(&bus->producers.lanes, &bus->producers.slabs);
    if (result != WEFT_OK) return result;
    order->merge.carried_before = own;
    order->timers = timers;
    bus->clock = (Clock){.frame = header.frame, .time = header.time, .dt = header.dt};
    bus->dispatcher.watch.indexes[0] = bus->dispatcher.watch.indexes[1] = 0;
    subscriptions_sweep(&bus->dispatcher);
    return WEFT_OK;
}

weft_result weft_bus_restore(weft_bus *bus, const void *buffer, size_t size) {
    weft_result result;
    ON_BUS_THREAD(bus, restore_call, result = restore_state(bus, buffer, size));
    return result;
}
