// A chunk that is being put together from parts. It belongs to one thread at a time.
#pragma once

#include "../../bus/src/base/array.h"
#include "format.h"

typedef ARRAY(unsigned char) Bytes;

/// A chunk is written once it has so many bytes.
enum { CHUNK_BYTES = 512 << 10 };

typedef struct Chunk {
    Bytes bytes;
    size_t glossary_bytes; // How much of the encoder's it has.
    uint64_t frames, lost_before, least_frame, most_frame;
    unsigned endings;   // A bit for each that its parts have.
    bool begins_midway; // In a frame that an earlier chunk began.
    size_t row_bytes;   // The likeliest length of a record,
    int64_t votes;      // and how many had it in long runs.
} Chunk;

static inline void chunk_empty(Chunk *chunk) {
    *chunk = (Chunk){.bytes = {.at = chunk->bytes.at, .room = chunk->bytes.room}};
}

static inline void chunk_swap(Chunk *a, Chunk *b) {
    Chunk held = *a;
    *a = *b;
    *b = held;
}

/// Votes for the usual length of a record. One that breaks a run outweighs many in it.
static inline void chunk_vote(Chunk *chunk, size_t row_bytes, int64_t count) {
    chunk->votes += (row_bytes == chunk->row_bytes ? 1 : -4) * count;
    if (chunk->votes >= 0) return;
    chunk->row_bytes = row_bytes;
    chunk->votes = count - 1;
}

/// Notes that the chunk has parts of these frames, with these endings.
void weft_chunk_note(Chunk *chunk, uint64_t least_frame, uint64_t most_frame, unsigned endings);

// These return false if memory ran out, and change nothing then.

/// Puts what the chunk lacks of the glossary in as a part, at this offset.
bool weft_chunk_explain(Chunk *chunk, const weft_allocator *allocator, const Bytes *glossary,
                        size_t offset);

/// Appends another's parts, and the glossary that they need.
bool weft_chunk_append(Chunk *chunk, const weft_allocator *allocator, const Bytes *glossary,
                       const Chunk *more);
