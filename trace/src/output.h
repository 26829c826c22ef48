// Compresses chunks and writes them to a file. It belongs to one thread at a time.
//
// A file that can seek always ends in a header that the next chunk overwrites. So when the disk is
// full there is still a place to mark the gap and the end.
#pragma once

#include "chunk.h"
#include "system.h"

#include <zstd.h>

typedef struct Output {
    FILE *file;  // Unbuffered.
    int64_t end; // Of the last whole chunk. Negative if the file cannot seek.
    uint64_t sequence;
    uint64_t lost;     // Frames, since that chunk.
    uint64_t failures; // Chunks that could not be written.
    int error;         // The last errno.
    ZSTD_CCtx *compressor;
    unsigned char *packed; // Followed by as much room again for the columns.
    size_t packed_capacity;
} Output;

/// Takes a file, which is NULL if errno says why, and writes its header. Returns false, with
/// `error` set and the file closed, if it cannot.
bool weft_output_open(Output *output, FILE *file, bool filtered);
void weft_output_write(Output *output, const Chunk *chunk);

/// Ends and closes the file, after `lost` more frames.
void weft_output_close(Output *output, uint64_t lost);
