// The format of a saved state, which docs/formats.md describes. All of it lives on the stack.
#pragma once

#include "../base/stream.h"
#include "../order/timer.h"
#include "../produce/blame.h"

#define STATE_MAGIC "WEFTSAVE"
enum { STATE_VERSION = 2, STATE_MAGIC_BYTES = 8, STATE_CHECKSUM_BYTES = 8 };

// Where an item waits, and what it is. The last three are no items, and come before them all.
enum {
    AT_TIME = BY_TIME,
    AT_FRAME = BY_FRAME,
    AT_CARRIED,
    AT_OWN,
    AT_READER,
    AT_PLACE,
    AT_COUNTS,
    AT_NOTE
};
enum { IS_EVENT, IS_DELAY, IS_CANCEL, IS_REPEAT };

typedef struct StateHeader {
    uint64_t frame, serial;
    double time, dt;
} StateHeader;

static inline void move_header(Stream *stream, StateHeader *header) {
    move_number(stream, &header->frame, 8);
    move_double(stream, &header->time);
    move_double(stream, &header->dt);
    move_number(stream, &header->serial, 8);
}

/// What only a rewind takes back. It is left out if `step` is the frame and the rest is zero.
typedef struct StatePlace {
    uint64_t step, last_id, dispatch, indexes[2];
} StatePlace;

static inline void move_place(Stream *stream, StatePlace *place) {
    move_number(stream, &place->step, 8);
    move_number(stream, &place->last_id, 8);
    move_number(stream, &place->dispatch, 4);
    move_number(stream, &place->indexes[0], 4);
    move_number(stream, &place->indexes[1], 4);
}

/// The counts of a frame that is under way, for a rewind too. Returns whether any is not zero.
static inline bool move_counts(Stream *stream, weft_report *report) {
    uint64_t waves = report->waves, any = 0;
    uint64_t *counts[] = {&waves,
                          &report->delivered,
                          &report->late,
                          &report->unhandled,
                          &report->dropped,
                          &report->carried,
                          &report->duplicates,
                          &report->coalesced,
                          &report->discarded};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        move_number(stream, counts[i], 4);
        any |= *counts[i];
    }
    report->waves = (uint32_t)waves;
    return any;
}

static inline void move_note(Stream *stream, uint64_t *key, Blob *note) {
    move_number(stream, key, 8);
    move_blob(stream, note, 4);
}

/// One event, delay, cancel or repeat.
typedef struct StateItem {
    uint64_t at, is, cause, due, serial;
    weft_when when;
    Blob reader, type_name, payload;
    uint64_t fingerprint;
    const Type *type; // Which the last two stand for.
} StateItem;

/// A state holds more of a cause's frame, and no agent: those are numbered by the bus at hand.
static inline uint64_t stored_cause(uint64_t cause, uint64_t now) {
    return cause_frame(cause, now) << 32 | (cause & CAUSE_EVENT_BITS);
}

static inline uint64_t loaded_cause(uint64_t stored) {
    return stored >> 32 << CAUSE_FRAME_SHIFT | (stored & CAUSE_EVENT_BITS);
}

static inline void move_item(Stream *stream, StateItem *item) {
    move_number(stream, &item->at, 1);
    move_number(stream, &item->is, 1);
    move_number(stream, &item->cause, 8);
    if (item->at < AT_CARRIED) {
        move_number(stream, &item->due, 8);
        move_number(stream, &item->serial, 8);
    }
    if (item->at == AT_READER) move_blob(stream, &item->reader, 2);
    if (item->is != IS_EVENT) {
        move_double(stream, &item->when.seconds);
        move_number(stream, &item->when.frames, 8);
        move_number(stream, &item->when.tag, 8);
    }
    if (item->is == IS_CANCEL) return;
    move_blob(stream, &item->type_name, 2);
    move_number(stream, &item->fingerprint, 8);
    move_blob(stream, &item->payload, 2);
}

/// What a state holds beside its items.
typedef struct Preamble {
    uint64_t version;
    StateHeader header;
    StatePlace place;
    weft_report counts;
    weft_past_ past;
} Preamble;

/// Replaces what is pending and the clock's frame and time, or changes nothing. In restore.c.
weft_result weft_state_load(weft_bus *bus, const void *buffer, size_t size, Preamble *preamble,
                            const char *call);
