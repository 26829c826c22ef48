// The format of a saved state, which docs/formats.md describes. All of it lives on the stack.
#pragma once

#include "../base/stream.h"
#include "../order/loaded.h"
#include "../produce/blame.h"

#define STATE_MAGIC "WEFTSAVE"
enum { STATE_VERSION = 3, STATE_MAGIC_BYTES = 8, STATE_CHECKSUM_BYTES = 8 };

// Each entry starts with one of these. The first five are items, and say where those wait.
enum {
    AT_TIME = BY_TIME,
    AT_FRAME = BY_FRAME,
    AT_CARRIED,
    AT_OWN,
    AT_READER,
    ENTRY_PLACE,
    ENTRY_COUNTS,
    ENTRY_NOTE,
    ENTRY_TYPE,
    ENTRY_READER,
};
enum { IS_EVENT, IS_DELAY, IS_CANCEL, IS_REPEAT };

static inline void move_u32(Stream *stream, uint32_t *number) {
    uint64_t wide = *number;
    move_number(stream, &wide, sizeof *number);
    *number = (uint32_t)wide;
}

static inline void move_place(Stream *stream, Simulation *now) {
    move_number(stream, &now->step, 8);
    move_number(stream, &now->last_ids[0], 8);
    move_u32(stream, &now->dispatch);
    move_u32(stream, &now->indexes[0]);
    move_u32(stream, &now->indexes[1]);
}

static inline void move_counts(Stream *stream, weft_report *report) {
    uint64_t *counts[] = {&report->delivered, &report->late,     &report->unhandled,
                          &report->dropped,   &report->carried,  &report->duplicates,
                          &report->coalesced, &report->discarded};
    move_u32(stream, &report->waves);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) move_number(stream, counts[i], 4);
}

static inline void move_simulation(Stream *stream, Simulation *now) {
    move_number(stream, &now->frame, 8);
    move_number(stream, &now->time.whole, 8);
    move_number(stream, &now->time.fraction, 8);
    move_double(stream, &now->dt);
    move_number(stream, &now->timer_serial, 8);
    move_number(stream, &now->last_ids[1], 8);
    move_u32(stream, &now->has_acted);
    move_number(stream, &now->woke, 8);
    move_place(stream, now);
    move_counts(stream, &now->report);
}

static inline void move_note(Stream *stream, uint64_t *key, Blob *note) {
    move_number(stream, key, 8);
    move_blob(stream, note, 4);
}

/// Names the reader of the AT_READER items that follow.
typedef struct StateReader {
    Blob name;
    uint32_t place, among; // If it has no name: which of how many such, of its type.
} StateReader;

static inline void move_reader(Stream *stream, StateReader *reader) {
    move_blob(stream, &reader->name, 2);
    move_u32(stream, &reader->place);
    move_u32(stream, &reader->among);
}

/// A state holds more of a cause's frame, and no agent: those are numbered by the bus at hand.
static inline uint64_t stored_cause(uint64_t cause, uint64_t now) {
    return cause_frame(cause, now) << 32 | (cause & CAUSE_EVENT_BITS);
}

static inline uint64_t loaded_cause(uint64_t stored, uint64_t now) {
    bool recent = (uint32_t)(now - (stored >> 32)) < CAUSE_FRAMES;
    return recent && stored & CAUSE_KNOWN
               ? stored >> 32 << CAUSE_FRAME_SHIFT | (stored & CAUSE_EVENT_BITS)
               : 0;
}

static inline void move_when(Stream *stream, weft_when *when) {
    move_double(stream, &when->seconds);
    move_number(stream, &when->frames, 8);
    move_number(stream, &when->tag, 8);
}
