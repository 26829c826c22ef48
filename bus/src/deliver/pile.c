// Appends to a reader's piles, and gives back what they no longer need. See reader.h.
#include "../base/compiler.h"
#include "../produce/blame.h"
#include "reader.h"

enum { LEAST_PILE_BYTES = 4096 }; // So that a trickle of events does not grow a pile step by step.

static const weft_allocator *allocator_of(const weft_reader *reader) {
    return reader->audience->dispatcher->allocator;
}

// A signal's events take no room, but a pile of them is handled like any other.
static size_t slot_bytes(const weft_reader *reader) {
    return larger_of(reader->size, 1);
}

static void trim_pile(const weft_reader *reader, Pile *pile) {
    array_resize_(allocator_of(reader), &pile->payloads, pile->count, &pile->room,
                  slot_bytes(reader),
                  room_after_trim(&pile->room, pile->count, slot_bytes(reader)));
    array_trim(allocator_of(reader), &pile->margins);
    array_trim(allocator_of(reader), &pile->tailed);
    pile->owes_trim = false;
}

static bool reserve_pile(const weft_reader *reader, Pile *pile, size_t count, bool margins) {
    if (pile->owes_trim) trim_pile(reader, pile);
    const weft_allocator *allocator = allocator_of(reader);
    // The piles take turns, so each makes room for the busiest take of any.
    count = larger_of(count, reader->busiest[0]);
    if (count > pile->room.capacity &&
        !array_resize_(allocator, &pile->payloads, pile->count, &pile->room, slot_bytes(reader),
                       larger_of(count + count / 2 + 16, LEAST_PILE_BYTES / slot_bytes(reader))))
        return false;
    return !margins || count <= pile->margins.room.capacity ||
           array_reserve(allocator, &pile->margins, pile->room.capacity);
}

// With parts, the other pile must be able to take all of this one.
static bool make_room_in(weft_reader *reader, Pile *pile, bool margin, size_t lines) {
    Pile *other = pile == &reader->unread ? &reader->spare : &reader->unread;
    margin |= pile->margins.count != 0;
    reader->quick_room = 0;
    if (!reserve_pile(reader, pile, pile->count + 1, margin) ||
        (reader->parts > 1 && !reserve_pile(reader, other, pile->count + 1, margin)) ||
        !array_make_room(allocator_of(reader), &pile->tailed, lines))
        return false;
    if (margin || pile != &reader->unread) return true;
    reader->quick_room = smaller_of(reader->max_events, pile->room.capacity);
    if (reader->parts > 1)
        reader->quick_room = smaller_of(reader->quick_room, other->room.capacity);
    return true;
}

weft_result weft_reader_append(weft_reader *reader, Pile *pile, const void *payload, size_t size,
                               uint64_t cause) {
    size_t lines = size == reader->size ? 0 : round_up(size, sizeof(Line)) / sizeof(Line);
    if (pile->count == reader->max_events || pile->tailed.count + lines > reader->max_lines)
        return WEFT_FULL;
    if (!make_room_in(reader, pile, cause || lines, lines)) return WEFT_NO_MEMORY;
    if (cause || lines) {
        while (pile->margins.count < pile->count)
            pile->margins.at[pile->margins.count++] = (Margin){0};
        pile->margins.at[pile->margins.count++] =
            (Margin){cause, (uint32_t)pile->tailed.count, lines ? (uint32_t)size : 0};
    }
    if (lines) memcpy(pile->tailed.at + pile->tailed.count, payload, size);
    pile->tailed.count += lines;
    copy_small(pile->payloads + pile->count++ * reader->size, payload, reader->size);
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
    Pile *pile = &reader->unread;
    size_t size = reader->size;
    if (WEFT_LIKELY_(pile->count < reader->quick_room && event->size_ == size && !cause))
        copy_small(pile->payloads + pile->count++ * size, event_bytes(event), size);
    else
        keep_slowly(reader, event_bytes(event), event->size_, cause);
}

// While the bus is watched, its writer is blamed on the event at hand.
weft_verdict weft_reader_keep(const weft_event *event, weft_writer *writer, void *user) {
    weft_reader *reader = user;
    keep_event(reader, event, reader->audience->dispatcher->watch.on ? writer_cause(writer) : 0);
    return WEFT_HANDLED;
}

weft_verdict weft_reader_keep_run(const weft_event *event, weft_writer *writer, void *reader) {
    weft_run_ run = weft_run_begin_(event, writer);
    do keep_event(reader, run.event, 0);
    while (weft_run_next_(&run));
    return weft_run_end_(&run);
}

void weft_reader_keep_many(weft_reader *reader, const unsigned char *payloads, size_t size,
                           size_t count) {
    Pile *pile = &reader->unread;
    while (count) {
        bool quick = size == reader->size && pile->count < reader->quick_room;
        size_t kept = quick ? smaller_of(count, reader->quick_room - pile->count) : 1;
        if (quick) {
            memcpy(pile->payloads + pile->count * size, payloads, kept * size);
            pile->count += kept;
        } else {
            keep_slowly(reader, payloads, size, 0);
        }
        payloads += kept * size;
        count -= kept;
    }
}

void weft_reader_trim(weft_reader *reader) {
    Pile *piles[] = {&reader->unread, &reader->spare, &reader->taken};
    size_t events = larger_of(reader->busiest[0], reader->unread.count);
    size_t lines = larger_of(reader->busiest[2], reader->unread.tailed.count);
    bool margins = reader->busiest[1] || reader->unread.margins.count;
    for (size_t i = 0; i < 3; i++) {
        Pile *pile = piles[i];
        pile->room.busiest = events;
        pile->margins.room.busiest = margins ? events : 0;
        pile->tailed.room.busiest = lines;
        pile->owes_trim = true;
        if (pile != &reader->taken || !pile->count) trim_pile(reader, pile);
    }
    memset(reader->busiest, 0, sizeof reader->busiest);
    reader->quick_room = 0;
}

void weft_pile_free(const weft_reader *reader, Pile *pile) {
    weft_free(allocator_of(reader), pile->payloads, pile->room.capacity * slot_bytes(reader));
    array_free(allocator_of(reader), &pile->margins);
    array_free(allocator_of(reader), &pile->tailed);
}
