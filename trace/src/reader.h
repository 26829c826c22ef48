// Streams the frames of a recording, holding one chunk at a time.
//
// What is exported here and in parse.h and compare.h serves the weft-trace program of the same
// release, and nobody else.
#pragma once

#include "parse.h"

#include <stdio.h>

typedef enum Step {
    STEP_FRAME,
    STEP_END,
    // These three leave a sentence in `message`. Reading may go on after each.
    STEP_CUT_SHORT,
    STEP_GAP,
    STEP_DAMAGE,
} Step;

/// Belongs to one thread at a time.
typedef struct Reader {
    FILE *file;
    bool filtered;
    uint64_t least_wanted, most_wanted; // Chunks with no frame in this range are passed over.
    char message[200];

    uint64_t offset, sequence; // Of the next chunk.
    bool ended, resynchronised, has_header;
    ChunkHeader header;
    unsigned char *packed, *raw;
    const unsigned char *at, *end;
    ChunkTypes types;
} Reader;

/// Takes the file, which is NULL if errno says why. `reader` starts as zeros, and needs closing
/// either way. On failure, `message` has the cause.
WEFT_API weft_result weft_recording_open_(Reader *reader, FILE *file);
WEFT_API void weft_recording_close_(Reader *reader);
WEFT_API Step weft_recording_next_(Reader *reader, Frame *frame);

/// Goes back to the first frame. Returns false if the file cannot seek.
WEFT_API bool weft_recording_rewind_(Reader *reader);
