// A reader is a subscriber that comes after the handlers and appends to a pile.
//
// A take must not allocate, and what it gave must stay where it is until the next one. So there are
// three piles. Without parts, a take swaps `unread` and `taken`. With parts, it sorts `unread` into
// `spare`, which has been kept as large, and swaps that. A restore also builds in `spare`.
//
// All of it belongs to the bus thread, which lends it to the jobs that it joins.
#pragma once

#include "../../include/weft/reader.h"
#include "../base/guard.h"
#include "dispatcher.h"

/// What an event has beside the struct in the array.
typedef struct Margin {
    uint64_t cause;
    uint32_t line; // Where its whole payload starts in `tailed`,
    uint32_t size; // and the size of that. Zero if it has no tail.
} Margin;

typedef struct Line {
    unsigned char bytes[WEFT_MAX_ALIGNMENT];
} Line;

typedef struct Pile {
    unsigned char *payloads;
    size_t count;
    Room room;
    ARRAY(Margin) margins; // Up to the last event that needs one.
    ARRAY(Line) tailed;
    bool owes_trim; // It was lent out when its turn came.
} Pile;

struct weft_reader {
    Pile unread, taken, spare;
    size_t quick_room; // Up to this count, a plain event needs no checks.
    size_t size;       // Of the type.
    size_t max_events, max_lines;
    size_t busiest[3]; // The most events, margins and lines in a take since the last trim.
    Audience *audience;
    weft_bus *bus;
    struct weft_reader *next, *previous;
    Guard guard;
    char name[WEFT_MAX_NAME_BYTES + 1];
    uint32_t parts;
    uint32_t ends[]; // Of each part in `taken`.
};

static inline Margin margin_of(const Pile *pile, size_t nth) {
    return nth < pile->margins.count ? pile->margins.at[nth] : (Margin){0};
}

static inline void empty_pile(Pile *pile) {
    pile->count = pile->margins.count = pile->tailed.count = 0;
}

static inline void swap_piles(Pile *a, Pile *b) {
    Pile held = *a;
    *a = *b;
    *b = held;
}

// In pile.c: filling and trimming.

/// The handler of a reader's subscription, and its form for a whole run. `user` is the reader.
weft_handler weft_reader_keep, weft_reader_keep_run;

/// Keeps `count` payloads of `size` bytes that lie side by side, on a bus that is not watched.
void weft_reader_keep_many(weft_reader *reader, const unsigned char *payloads, size_t size,
                           size_t count);

/// Adds one event to `unread` or `spare`. Errors: WEFT_FULL, WEFT_NO_MEMORY.
weft_result weft_reader_append(weft_reader *reader, Pile *pile, const void *payload, size_t size,
                               uint64_t cause);

void weft_reader_trim(weft_reader *reader);
void weft_pile_free(const weft_reader *reader, Pile *pile);

// In take.c.

/// A whole payload, and its size.
const void *weft_pile_payload(const weft_reader *reader, const Pile *pile, size_t nth,
                              size_t *size);

// In reader.c: a bus's readers.

weft_result weft_reader_open(Dispatcher *dispatcher, const weft_type *type,
                             const weft_reader_desc *desc, size_t budget_bytes,
                             weft_reader **reader);
void weft_reader_close(weft_reader *reader);

/// The reader with this name, or NULL.
weft_reader *weft_readers_find(const Dispatcher *dispatcher, const char *name);

/// Discards the unread events of a type, or with NULL of all.
void weft_readers_discard(Dispatcher *dispatcher, const Type *only);

/// Ends a restore. If it `succeeded`, each named reader's `spare` replaces what it had not read.
void weft_readers_end_restore(Dispatcher *dispatcher, bool succeeded);

/// For a rewind, which has nothing to give those that a state does not hold.
void weft_readers_empty_unnamed(Dispatcher *dispatcher);
