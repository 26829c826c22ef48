// Appends to a reader's buffers, and gives back what they no longer need. See reader.h.
#include "reader_buffer.h"

#include "../base/compiler.h"
#include "cause.h"

enum {
    LEAST_BUFFER_BYTES = 4096
}; // So that a trickle of events does not grow a buffer step by step.

static const weft_allocator *allocator_of(const weft_reader *reader) {
    return reader->audience->dispatcher->allocator;
}

// A signal's events take no room, but a buffer of them is handled like any other.
static size_t slot_bytes(const weft_reader *reader) {
    return larger_of(reader->size, 1);
}

static void trim_buffer(const weft_reader *reader, ReaderBuffer *buffer) {
    array_resize_(allocator_of(reader), &buffer->payloads, buffer->count, &buffer->room,
                  slot_bytes(reader),
                  room_after_trim(&buffer->room, buffer->count, slot_bytes(reader)));
    array_trim(allocator_of(reader), &buffer->details);
    array_trim(allocator_of(reader), &buffer->tailed);
    buffer->owes_trim = false;
}

static bool reserve_buffer(const weft_reader *reader, ReaderBuffer *buffer, size_t count,
                           bool details) {
    if (buffer->owes_trim) trim_buffer(reader, buffer);
    const weft_allocator *allocator = allocator_of(reader);
    // The buffers take turns, so each makes room for the busiest take of any.
    count = larger_of(count, reader->busiest[0]);
    if (count > buffer->room.capacity &&
        !array_resize_(allocator, &buffer->payloads, buffer->count, &buffer->room,
                       slot_bytes(reader),
                       larger_of(count + count / 2 + 16, LEAST_BUFFER_BYTES / slot_bytes(reader))))
        return false;
    return !details || count <= buffer->details.room.capacity ||
           array_reserve(allocator, &buffer->details, buffer->room.capacity);
}

// With parts, the spare buffer must be able to take all of this one.
static bool make_room_in(weft_reader *reader, ReaderBuffer *buffer, bool detail, size_t lines) {
    ReaderBuffer *other = &reader->spare;
    detail |= buffer->details.count != 0;
    reader->quick_room = 0;
    if (!reserve_buffer(reader, buffer, buffer->count + 1, detail) ||
        (reader->parts > 1 && !reserve_buffer(reader, other, buffer->count + 1, detail)) ||
        !array_make_room(allocator_of(reader), &buffer->tailed, lines))
        return false;
    if (detail || buffer != &reader->unread) return true;
    reader->quick_room = smaller_of(reader->max_events, buffer->room.capacity);
    if (reader->parts > 1)
        reader->quick_room = smaller_of(reader->quick_room, other->room.capacity);
    return true;
}

weft_result weft_reader_append(weft_reader *reader, ReaderBuffer *buffer, const void *payload,
                               size_t size, uint64_t cause) {
    size_t lines =
        size == reader->size ? 0 : round_up(size, sizeof(AlignedBytes)) / sizeof(AlignedBytes);
    if (buffer->count == reader->max_events || buffer->tailed.count + lines > reader->max_lines)
        return WEFT_FULL;
    if (!make_room_in(reader, buffer, cause || lines, lines)) return WEFT_NO_MEMORY;
    if (cause || lines) {
        while (buffer->details.count < buffer->count)
            buffer->details.at[buffer->details.count++] = (EventDetail){0};
        buffer->details.at[buffer->details.count++] =
            (EventDetail){cause, (uint32_t)buffer->tailed.count, lines ? (uint32_t)size : 0};
    }
    if (lines) memcpy(buffer->tailed.at + buffer->tailed.count, payload, size);
    buffer->tailed.count += lines;
    copy_small(buffer->payloads + buffer->count++ * reader->size, payload, reader->size);
    return WEFT_OK;
}

static NOINLINE void keep_slowly(weft_reader *reader, const void *payload, size_t size,
                                 uint64_t cause) {
    weft_result result = weft_reader_append(reader, &reader->unread, payload, size, cause);
    if (result == WEFT_OK) return;
    Counts *counts = reader->audience->dispatcher->counts;
    const Type *type = reader->audience->type;
    COUNT_EVENTS(counts, type, dropped, 1);
    weft_fail(&counts->reporter, result, "weft_reader", type->desc.name,
              "the reader%s%s drops events, with %zu unread; %s", reader->name[0] ? " " : "",
              reader->name, reader->unread.count,
              result == WEFT_FULL ? "take it more often, or raise max_events"
                                  : "the allocator failed");
}

static inline void keep_event(weft_reader *reader, const weft_event *event, uint64_t cause) {
    ReaderBuffer *buffer = &reader->unread;
    size_t size = reader->size;
    if (WEFT_LIKELY_(buffer->count < reader->quick_room && event->size_ == size && !cause))
        copy_small(buffer->payloads + buffer->count++ * size, event_bytes(event), size);
    else
        keep_slowly(reader, event_bytes(event), event->size_, cause);
}

weft_verdict weft_reader_keep(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    weft_reader *reader = user;
    Dispatcher *dispatcher = reader->audience->dispatcher;
    keep_event(reader, event, dispatcher->watch.blames ? weft_cause_now(dispatcher) : 0);
    return WEFT_HANDLED;
}

// No code of the program runs here, so the loop can keep all that it needs at hand.
weft_verdict weft_reader_keep_run(const weft_event *event, weft_writer *writer, void *user) {
    weft_reader *reader = user;
    ReaderBuffer *buffer = &reader->unread;
    weft_run_ run = weft_run_begin_(event, writer);
    const size_t size = reader->size;
    keep_event(reader, event, 0);
    if (event->size_ != size || buffer->count >= reader->quick_room || !weft_run_goes_on_(&run))
        return WEFT_HANDLED;
    const unsigned char *at = (const unsigned char *)event + run.stride, *end = run.loop->run_limit;
    const size_t offset = event->offset_, room = reader->quick_room - buffer->count;
    unsigned char *to = buffer->payloads + buffer->count * size;
    size_t kept = 0;
    for (; at != end && kept < room && weft_header_(at) == run.header;
         at += run.stride, to += size, kept++) {
        prefetch((const char *)((uintptr_t)at + 1024));
        copy_small(to, at + offset, size);
    }
    buffer->count += kept;
    run.count += (uint32_t)kept;
    run.loop->delivery.event = (const weft_event *)(at - run.stride);
    return weft_run_end_(&run);
}

void weft_reader_keep_many(weft_reader *reader, const unsigned char *payloads, size_t size,
                           size_t count) {
    ReaderBuffer *buffer = &reader->unread;
    while (count) {
        bool quick = size == reader->size && buffer->count < reader->quick_room;
        size_t kept = quick ? smaller_of(count, reader->quick_room - buffer->count) : 1;
        if (quick) {
            memcpy(buffer->payloads + buffer->count * size, payloads, kept * size);
            buffer->count += kept;
        } else {
            keep_slowly(reader, payloads, size, 0);
        }
        payloads += kept * size;
        count -= kept;
    }
}

void weft_reader_trim(weft_reader *reader) {
    ReaderBuffer *buffers[] = {&reader->unread, &reader->spare, &reader->taken, &reader->loaded};
    size_t events = larger_of(reader->busiest[0], reader->unread.count);
    size_t lines = larger_of(reader->busiest[2], reader->unread.tailed.count);
    bool details = reader->busiest[1] || reader->unread.details.count;
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        ReaderBuffer *buffer = buffers[i];
        buffer->room.busiest = events;
        buffer->details.room.busiest = details ? events : 0;
        buffer->tailed.room.busiest = lines;
        buffer->owes_trim = true;
        if (buffer != &reader->taken || !buffer->count) trim_buffer(reader, buffer);
    }
    memset(reader->busiest, 0, sizeof reader->busiest);
    reader->quick_room = 0;
}

void weft_buffer_free(const weft_reader *reader, ReaderBuffer *buffer) {
    weft_free(allocator_of(reader), buffer->payloads, buffer->room.capacity * slot_bytes(reader));
    array_free(allocator_of(reader), &buffer->details);
    array_free(allocator_of(reader), &buffer->tailed);
}
