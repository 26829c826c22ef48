// Compresses chunks and writes them to a file. It belongs to one thread at a time.
//
// A file that can seek always ends in a header that the next chunk overwrites. So when the disk is
// full there is still a place to mark the gap and the end.
#pragma once

#include "../../bus/src/base/array.h"
#include "format.h"
#include "system.h"

#include <zstd.h>

typedef ARRAY(unsigned char) Bytes;

/// Whole frames, with the types that they use. recorder.c says which thread has it when.
typedef struct Chunk {
    Bytes bytes;
    uint64_t frames, lost_before, least_frame, most_frame;
    unsigned endings; // A bit for each that its parts have.
    size_t row_bytes; // The likeliest length of a record,
    int64_t votes;    // and how many had it in long runs.
} Chunk;

typedef struct Output {
    FILE *file;  // Unbuffered.
    int64_t end; // Of the last whole chunk. Negative if the file cannot seek.
    uint64_t sequence;
    uint64_t lost;      // Frames, since that chunk,
    uint64_t unwritten; // and in all those that this could not write.
    int error;          // The last errno.
    ZSTD_CCtx *compressor;
    unsigned char *packed; // Followed by as much room again for the columns.
    size_t packed_capacity;
} Output;

/// Returns false, with `error` set, if the file cannot be made.
bool weft_output_open(Output *output, const char *path);
void weft_output_begin(Output *output, bool filtered);
void weft_output_write(Output *output, const Chunk *chunk);

/// Ends and closes the file, after `lost` more frames.
void weft_output_close(Output *output, uint64_t lost);
