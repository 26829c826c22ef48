// Streams the frames of a recording, holding only the chunks that the one at hand lies in.
//
// What is exported here and in parse.h and compare.h serves the weft-trace program of the same
// release, and nobody else.
#pragma once

#include "chunks.h"

/// Names a part, and orders it among the others: its chunk's offset, above its number in that.
typedef uint64_t Position;
enum { POSITION_SHIFT = 23 };
#define FIRST_POSITION ((Position)FILE_HEADER_BYTES << POSITION_SHIFT)

/// The parts behind one position and up to another, which a rewind has abandoned.
typedef struct Abandoned {
    Position after, last;
} Abandoned;

/// Belongs to one thread at a time.
typedef struct Reader {
    Chunks chunks;
    bool with_abandoned; // Give those frames too.
    bool joins_restores; // Give a frame whole although a restore changed its number.

    bool can_seek;
    ARRAY(Abandoned) abandoned; // In order.

    Contents *contents; // The chunk at hand, and through `next` those that the frame began in.
    size_t at;
    Position position; // Of the part there,
    Position start;    // before which it passes over all.
    ARRAY(Part) parts; // Of the frame.
} Reader;

/// Takes the file, which is NULL if errno says why. `reader` starts as zeros, and needs closing
/// either way. On failure, its chunks' `message` has the cause.
WEFT_API weft_result weft_recording_open_(Reader *reader, FILE *file);
WEFT_API void weft_recording_close_(Reader *reader);

/// The frame lives until the next call.
WEFT_API Step weft_recording_next_(Reader *reader, Frame *frame);

/// Goes to a position. Returns false if the file cannot seek.
WEFT_API bool weft_recording_seek_(Reader *reader, Position position);

/// Where a seek would have to go for the next frame.
static inline Position reader_position(const Reader *reader) {
    return reader->position > reader->start ? reader->position : reader->start;
}

/// The next part, whatever it is, and its position. It lives until the next call.
Step weft_recording_next_part(Reader *reader, Part *part, Position *position);

// In timeline.c. The first two read the file from its start, and leave the reader anywhere.

/// Finds what the rewinds abandoned. Returns false if memory ran out.
bool weft_timeline_index(Reader *reader);

/// Finds the checkpoint for weft_replay_seek. Returns STEP_END if there is none.
Step weft_timeline_find_checkpoint(Reader *reader, uint64_t frame, Position *found);

bool weft_timeline_abandons(const Reader *reader, Position position);
