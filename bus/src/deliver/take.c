// The taker's side of a reader. It may run in a job, so it neither allocates nor logs.
#include "reader.h"

static inline uint32_t part_of_key(uint64_t key, uint32_t parts) {
    return (uint32_t)((key * UINT64_C(0x9e3779b97f4a7c15) >> 32) * parts >> 32);
}

// The two passes of a counting sort, which keeps the order within each part. They are compiled for
// the usual sizes of key.
static WEFT_ALWAYS_INLINE_ void count_parts(weft_reader *reader, const ReaderBuffer *from,
                                            size_t key_size) {
    const size_t size = reader->size, count = from->count;
    const uint32_t parts = reader->parts;
    const unsigned char *key = from->payloads + reader->audience->type->desc.key.offset;
    uint32_t *restrict counts = reader->ends;
    for (size_t i = 0; i < count; i++, key += size)
        counts[part_of_key(read_unsigned(key, key_size), parts)]++;
}

static WEFT_ALWAYS_INLINE_ void scatter_parts(weft_reader *reader, const ReaderBuffer *from,
                                              ReaderBuffer *to, size_t key_size) {
    const size_t size = reader->size, count = from->count,
                 key = reader->audience->type->desc.key.offset;
    const uint32_t parts = reader->parts;
    const unsigned char *payload = from->payloads;
    unsigned char *sorted = to->payloads;
    uint32_t *next = reader->ends;
    EventDetail *details = from->details.count ? to->details.at : NULL;
    for (size_t i = 0; i < count; i++, payload += size) {
        size_t place = next[part_of_key(read_unsigned(payload + key, key_size), parts)]++;
        // So many streams are more than a processor follows by itself.
        WEFT_PREFETCH_TO_WRITE_((const char *)((uintptr_t)sorted + place * size + 128));
        copy_small(sorted + place * size, payload, size);
        if (!WEFT_LIKELY_(!details)) details[place] = detail_of(from, i);
    }
}

static WEFT_ALWAYS_INLINE_ void sort_by_key(weft_reader *reader, const ReaderBuffer *from,
                                            ReaderBuffer *to, size_t key_size) {
    uint32_t *next = memset(reader->ends, 0, reader->parts * sizeof *reader->ends);
    count_parts(reader, from, key_size);
    for (uint32_t part = 0, total = 0; part < reader->parts; part++) {
        total += next[part];
        next[part] = total - next[part];
    }
    scatter_parts(reader, from, to, key_size);
}

// It leaves `from` to be emptied.
static void sort_into_parts(weft_reader *reader, ReaderBuffer *from, ReaderBuffer *to) {
    size_t key_size = reader->audience->type->desc.key.size;
    assert(from->count <= to->room.capacity && !to->count);
    to->count = from->count;
    to->details.count = from->details.count ? from->count : 0;
    assert(to->details.count <= to->details.room.capacity);
    if (to->count && key_size == 8)
        sort_by_key(reader, from, to, 8);
    else if (to->count && key_size == 4)
        sort_by_key(reader, from, to, 4);
    else if (to->count)
        sort_by_key(reader, from, to, key_size);
    else
        memset(reader->ends, 0, reader->parts * sizeof *reader->ends);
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

uint32_t weft_key_part(uint64_t key, uint32_t parts) {
    return part_of_key(key, parts);
}
