// The bytes of a recording; docs/formats.md describes them.
#pragma once

#include "../../bus/src/base/stream.h"
#include "../include/weft/trace.h"

#include "../../bus/seams/witness.h"
#include <assert.h>
#include <xxhash.h>

#define FILE_MAGIC "WEFTRACE"
#define CHUNK_MAGIC "WCHK"

enum { FORMAT_VERSION = 3, FILE_FILTERED = 1, MAX_CHUNK_BYTES = 256 << 20 };
enum { FILE_HEADER_BYTES = 24, CHUNK_HEADER_BYTES = 64, PART_HEADER_BYTES = 65 };

/// Ends a header with a checksum of the stream so far. Reading, it returns whether that agrees.
static inline bool move_checksum(Stream *stream) {
    uint64_t sum = XXH3_64bits(stream->in ? stream->in : stream->out, stream->at), stored = sum;
    move_number(stream, &stored, 8);
    return stored == sum;
}

static inline bool move_magic(Stream *stream, const char *magic) {
    const unsigned char *bytes = (const unsigned char *)magic;
    move_bytes(stream, &bytes, strlen(magic));
    return memcmp(bytes, magic, strlen(magic)) == 0;
}

typedef struct FileHeader {
    uint64_t version, flags;
} FileHeader;

/// This and the next need a stream with room for the whole header, and return whether it is one.
static inline bool move_file_header(Stream *stream, FileHeader *header) {
    bool known = move_magic(stream, FILE_MAGIC);
    move_number(stream, &header->version, 4);
    move_number(stream, &header->flags, 4);
    return move_checksum(stream) && known;
}

enum { CHUNK_FRAMES = 1, CHUNK_END, CHUNK_OPEN };

typedef struct ChunkHeader {
    uint64_t kind;
    uint64_t endings;   // A bit for each Ending that its parts have, so that it need not be read.
    uint64_t row_bytes; // If not zero, the raw bytes are in columns; see columns.h.
    uint64_t sequence;
    uint64_t lost_frames; // Just before this chunk.
    uint64_t least_frame, most_frame;
    uint64_t raw_bytes, packed_bytes;
    uint64_t data_checksum;
} ChunkHeader;

static inline bool move_chunk_header(Stream *stream, ChunkHeader *header) {
    if (!move_magic(stream, CHUNK_MAGIC)) return false;
    move_number(stream, &header->kind, 1);
    move_number(stream, &header->endings, 1);
    move_number(stream, &header->row_bytes, 2);
    move_number(stream, &header->sequence, 8);
    move_number(stream, &header->lost_frames, 8);
    move_number(stream, &header->least_frame, 8);
    move_number(stream, &header->most_frame, 8);
    move_number(stream, &header->raw_bytes, 4);
    move_number(stream, &header->packed_bytes, 4);
    move_number(stream, &header->data_checksum, 8);
    return move_checksum(stream);
}

/// A chunk holds parts. A part is a frame's records up to one of these, or stands alone.
typedef enum Ending {
    ENDS_FRAME,
    ENDS_IN_SAVE, // Or with no state, where a large frame was cut.
    ENDS_IN_RESTORE,
    ENDS_IN_REWIND,
    ENDS_CHECKPOINT,
    ENDS_GLOSSARY,   // It only describes types and agents.
    ENDS_UNDER_WAY,  // The recording ends before the frame does,
    ENDS_IN_HANDLER, // or even in the middle of a dispatch.
    ENDINGS,
} Ending;

typedef struct PartHeader {
    uint64_t number; // Of the frame.
    double dt;
    uint64_t dropped, carried, coalesced, discarded;
    uint64_t record_bytes;
    uint64_t ending;
    uint64_t state; // The checksum of what was saved or rewound to.
} PartHeader;

static inline void move_part_header(Stream *stream, PartHeader *header, uint64_t version) {
    move_number(stream, &header->number, 8);
    move_double(stream, &header->dt);
    move_number(stream, &header->dropped, 8);
    move_number(stream, &header->carried, 8);
    move_number(stream, &header->coalesced, 8);
    move_number(stream, &header->discarded, 8);
    move_number(stream, &header->record_bytes, 8);
    if (version == 1) return;
    move_number(stream, &header->ending, 1);
    move_number(stream, &header->state, 8);
}

// A record starts with 16 bits: one of these, or the number of an event's type in this chunk.
enum {
    RECORD_TYPE = 0xfff0,
    RECORD_PLACE,
    RECORD_OLD_DELAY, // These two are version 1's.
    RECORD_OLD_CANCEL,
    RECORD_ARRIVAL,
    RECORD_DISPATCH,
    RECORD_AGENT, // Names one,
    RECORD_BY,    // and says which published the events that follow.
    RECORD_KEY,
    RECORD_WORK,  // A dispatch that follows some; see weft_bus_has_acted_.
    RECORD_SLEEP, // The game has slept before the dispatch that comes next.
};

// An event's flags, above its origin in three bits.
enum { EVENT_COSMETIC = 8, EVENT_CAUSE = 16, EVENT_SIZE = 32, EVENT_VERDICT_SHIFT = 6 };
enum { CAUSE_BATCH = 1, CAUSE_COSMETIC = 2 };

// An arrival's flags, above its kind in two bits.
enum { ARRIVAL_LATE = 4, ARRIVAL_FED = 8, ARRIVAL_PARTIAL = 16 };

typedef struct Place {
    uint64_t dispatch, wave;
    uint64_t indexes[2]; // Of the next event: of the simulation, and cosmetic.
} Place;

static inline void move_place(Stream *stream, Place *place) {
    move_number(stream, &place->dispatch, 4);
    move_number(stream, &place->wave, 4);
    move_number(stream, &place->indexes[0], 4);
    move_number(stream, &place->indexes[1], 4);
}

static inline void move_when(Stream *stream, weft_when *when) {
    move_double(stream, &when->seconds);
    move_number(stream, &when->frames, 8);
    move_number(stream, &when->tag, 8);
}
