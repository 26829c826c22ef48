// The taker's side of a reader. It may run in a job, so it neither allocates nor logs.
#include "reader.h"

static inline uint32_t part_of(const unsigned char *payload, weft_key key, uint32_t parts) {
    return weft_key_part(read_unsigned(payload + key.offset, key.size), parts);
}

// A counting sort, which keeps the order within each part. It leaves `from` to be emptied.
static void sort_into_parts(weft_reader *reader, Pile *from, Pile *to) {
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
    to->margins.count = from->margins.count ? count : 0;
    assert(to->margins.count <= to->margins.room.capacity);
    unsigned char *sorted = to->payloads;
    Margin *margins = from->margins.count ? to->margins.at : NULL;
    for (size_t i = 0; i < count; i++) {
        size_t place = next[part_of(payloads + i * size, key, parts)]++;
        copy_small(sorted + place * size, payloads + i * size, size);
        if (margins) margins[place] = margin_of(from, i);
    }
    Pile held = *to;
    memcpy(&to->tailed, &from->tailed, sizeof to->tailed);
    memcpy(&from->tailed, &held.tailed, sizeof from->tailed);
}

weft_slice weft_reader_take(weft_reader *reader) {
    bool outermost = weft_guard_enter(&reader->guard, "weft_reader_take");
    Pile *unread = &reader->unread, *taken = &reader->taken;
    const size_t counts[] = {unread->count, unread->margins.count, unread->tailed.count};
    for (size_t i = 0; i < 3; i++) reader->busiest[i] = larger_of(reader->busiest[i], counts[i]);
    empty_pile(taken);
    if (reader->parts > 1) {
        sort_into_parts(reader, unread, &reader->spare);
        empty_pile(unread);
        swap_piles(&reader->spare, taken);
    } else {
        swap_piles(unread, taken);
        reader->ends[0] = (uint32_t)taken->count;
    }
    reader->quick_room = 0;
    weft_guard_leave(&reader->guard, outermost);
    return (weft_slice){taken->payloads, taken->count, 0};
}

const void *weft_pile_payload(const weft_reader *reader, const Pile *pile, size_t nth,
                              size_t *size) {
    assert(nth < pile->count);
    Margin margin = margin_of(pile, nth);
    *size = margin.size ? margin.size : reader->size;
    return margin.size ? pile->tailed.at[margin.line].bytes : pile->payloads + nth * reader->size;
}

const void *weft_reader_payload(const weft_reader *reader, size_t nth, size_t *size) {
    size_t bytes = 0;
    const void *payload =
        nth < reader->taken.count ? weft_pile_payload(reader, &reader->taken, nth, &bytes) : NULL;
    if (size) *size = bytes;
    return payload;
}

uint64_t weft_reader_cause(const weft_reader *reader, size_t nth) {
    return margin_of(&reader->taken, nth).cause;
}
