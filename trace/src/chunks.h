// Reads a file chunk by chunk, checks each, and finds its way again after damage.
#pragma once

#include "parse.h"
#include "system.h"

typedef enum Step {
    STEP_FRAME, // Or, from a function that reads something else, that it has.
    STEP_END,
    // The rest leave a sentence in `message`. Reading may go on after all but the last.
    STEP_CUT_SHORT,
    STEP_GAP,
    STEP_DAMAGE,
    STEP_NO_MEMORY,
} Step;

/// Belongs to one thread at a time.
typedef struct Chunks {
    FILE *file;
    uint64_t version;
    bool filtered;
    char message[200];

    // A chunk is passed over if it has no frame in this range, or if `endings` is set and it has
    // none of them.
    uint64_t least_wanted, most_wanted;
    unsigned endings;

    uint64_t offset, sequence; // Of the next chunk.
    uint64_t chunk_offset;     // Of the last.
    bool ended, resynchronised, has_header;
    ChunkHeader header;
} Chunks;

#define SAY(chunks, outcome, ...) \
    (snprintf((chunks)->message, sizeof(chunks)->message, __VA_ARGS__), outcome)

/// Takes the file, which is NULL if errno says why. On failure, `message` has the cause.
weft_result weft_chunks_open(Chunks *chunks, FILE *file);

/// Gives the next chunk that is wanted, which the caller frees.
Step weft_chunks_next(Chunks *chunks, Contents **contents);

/// Goes to a chunk's offset. Returns false if the file cannot seek.
bool weft_chunks_seek(Chunks *chunks, uint64_t offset);
