// The bytes of a recording; docs/formats.md describes them. The structs have no padding.
#pragma once

#include "../include/weft/trace.h"

#include <xxhash.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Recordings are little-endian, and this code does not swap bytes"
#endif

#define FILE_MAGIC "WEFTRACE"
#define CHUNK_MAGIC "WCHK"

enum { FORMAT_VERSION = 2, FILE_FILTERED = 1, MAX_CHUNK_BYTES = 256 << 20 };

typedef struct FileHeader {
    char magic[8];
    uint32_t version, flags;
    uint64_t checksum;
} FileHeader;

enum { CHUNK_FRAMES = 1, CHUNK_END, CHUNK_OPEN };

typedef struct ChunkHeader {
    char magic[4];
    uint16_t kind;
    uint16_t row_bytes; // If not zero, the raw bytes are in columns; see columns.h.
    uint64_t sequence;
    uint64_t lost_frames; // Just before this chunk.
    uint64_t least_frame, most_frame;
    uint32_t raw_bytes, packed_bytes;
    uint64_t data_checksum;
    uint64_t checksum;
} ChunkHeader;

#define HEADER_CHECKSUM(header) XXH3_64bits(header, sizeof *(header) - sizeof(uint64_t))

typedef struct FrameHeader {
    uint64_t number;
    double dt;
    uint64_t dropped, carried, coalesced, discarded;
    uint64_t record_bytes;
} FrameHeader;

// A record starts with 16 bits: one of these, or the number of an event's type in this chunk.
enum { RECORD_TYPE = 0xfff0, RECORD_PLACE, RECORD_DELAY, RECORD_CANCEL, RECORD_REPEAT };

// An event's flags, above its origin in three bits.
enum { EVENT_COSMETIC = 8, EVENT_CAUSE = 16, EVENT_SIZE = 32, EVENT_VERDICT_SHIFT = 6 };
enum { CAUSE_BATCH = 1, CAUSE_COSMETIC = 2 };

typedef struct Place {
    uint32_t dispatch, wave;
    uint32_t indexes[2]; // Of the next event: of the simulation, and cosmetic.
} Place;
