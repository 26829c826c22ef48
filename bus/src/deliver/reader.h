// A reader is a subscriber that comes after the handlers and appends to a buffer.
//
// A take must not allocate, and what it gave must stay where it is until the next one. So there are
// several buffers. Without parts, a take swaps `unread` and `taken`. With parts, it sorts `unread`
// into `spare`, which has been kept as large, and swaps that. A load builds in `loaded`.
//
// All of it belongs to the bus thread, which lends it to the jobs that it joins.
#pragma once

#include "../../include/weft/reader.h"
#include "../base/guard.h"
#include "dispatcher.h"

/// What an event has beside the struct in the array.
typedef struct EventDetail {
    uint64_t cause;
    uint32_t line; // Where its whole payload starts in `tailed`,
    uint32_t size; // and the size of that. Zero if it has no tail.
} EventDetail;

typedef struct AlignedBytes {
    unsigned char bytes[WEFT_MAX_ALIGNMENT];
} AlignedBytes;

typedef struct ReaderBuffer {
    unsigned char *payloads;
    size_t count;
    Room room;
    ARRAY(EventDetail) details; // Up to the last event that needs one.
    ARRAY(AlignedBytes) tailed;
    bool owes_trim; // It was lent out when its turn came.
} ReaderBuffer;

struct weft_reader {
    ReaderBuffer unread, taken, spare, loaded;
    size_t quick_room; // Up to this count, a plain event needs no checks.
    size_t size;       // Of the type.
    size_t max_events, max_lines;
    size_t busiest[3]; // The most events, details and lines in a take since the last trim.
    Audience *audience;
    weft_bus *bus;
    struct weft_reader *next, *previous;
    Guard guard;
    char name[WEFT_MAX_NAME_BYTES + 1];
    uint32_t place; // Among its type's readers with no name, after weft_readers_number.
    uint32_t parts;
    uint32_t ends[]; // Of each part in `taken`.
};

static inline EventDetail detail_of(const ReaderBuffer *buffer, size_t nth) {
    return nth < buffer->details.count ? buffer->details.at[nth] : (EventDetail){0};
}

static inline void empty_buffer(ReaderBuffer *buffer) {
    buffer->count = buffer->details.count = buffer->tailed.count = 0;
}

static inline void swap_buffers(ReaderBuffer *a, ReaderBuffer *b) {
    ReaderBuffer held = *a;
    *a = *b;
    *b = held;
}

/// A whole payload, and its size.
static inline const void *buffer_payload(const weft_reader *reader, const ReaderBuffer *buffer,
                                         size_t nth, size_t *size) {
    assert(nth < buffer->count);
    EventDetail detail = detail_of(buffer, nth);
    *size = detail.size ? detail.size : reader->size;
    return detail.size ? buffer->tailed.at[detail.line].bytes
                       : buffer->payloads + nth * reader->size;
}
