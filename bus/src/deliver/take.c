// The taker's side of a reader. It may run in a job, so it neither allocates nor logs.
#include "reader.h"

static inline uint32_t part_of(const unsigned char *payload, weft_key key, uint32_t parts) {
    return weft_key_part(read_unsigned(payload + key.offset, key.size), parts);
}

// A counting sort, which keeps the order within each part. It leaves `from` to be emptied.
static void sort_into_parts(weft_reader *reader, ReaderBuffer *from, ReaderBuffer *to) {
    const weft_key key = reader->audience->type->desc.key;
    const size_t size = reader->size, count = from->count;
    const uint32_t parts = reader->parts;
    const unsigned char *payloads = from->payloads;
    uint32_t *next = memset(reader->ends, 0, parts * sizeof *reader->ends);
    assert(count <= to->room.capacity && !to->count);
    for (size_t i = 0; i < count; i++) next[part_of(payloads + i * size, key, parts)]++;
    for (uint32_t part = 0, total = 0; part < parts; part++) {
        total += next[part];
        next[part] = total - next[part];
    }
    to->count = count;
    to->details.count = from->details.count ? count : 0;
    assert(to->details.count <= to->details.room.capacity);
    unsigned char *sorted = to->payloads;
    EventDetail *details = from->details.count ? to->details.at : NULL;
    for (size_t i = 0; i < count; i++) {
        size_t place = next[part_of(payloads + i * size, key, parts)]++;
        copy_small(sorted + place * size, payloads + i * size, size);
        if (details) details[place] = detail_of(from, i);
    }
    ReaderBuffer held = *to;
    memcpy(&to->tailed, &from->tailed, sizeof to->tailed);
    memcpy(&from->tailed, &held.tailed, sizeof from->tailed);
}

weft_slice weft_reader_take(weft_reader *reader) {
    bool outermost = weft_guard_enter(&reader->guard, "weft_reader_take");
    ReaderBuffer *unread = &reader->unread, *taken = &reader->taken;
    const size_t counts[] = {unread->count, unread->details.count, unread->tailed.count};
    for (size_t i = 0; i < 3; i++) reader->busiest[i] = larger_of(reader->busiest[i], counts[i]);
    empty_buffer(taken);
    if (reader->parts > 1) {
        sort_into_parts(reader, unread, &reader->spare);
        empty_buffer(unread);
        swap_buffers(&reader->spare, taken);
    } else {
        swap_buffers(unread, taken);
        reader->ends[0] = (uint32_t)taken->count;
    }
    reader->quick_room = 0;
    weft_guard_leave(&reader->guard, outermost);
    return (weft_slice){taken->payloads, taken->count, 0};
}

const void *weft_reader_payload(const weft_reader *reader, size_t nth, size_t *size) {
    size_t bytes = 0;
    const void *payload =
        nth < reader->taken.count ? buffer_payload(reader, &reader->taken, nth, &bytes) : NULL;
    if (size) *size = bytes;
    return payload;
}

uint64_t weft_reader_cause(const weft_reader *reader, size_t nth) {
    return detail_of(&reader->taken, nth).cause;
}
