// Writes what a witness is told as the records of docs/formats.md, on the bus thread.
#pragma once

#include "life.h"
#include "spool.h"

/// What it remembers of a type.
typedef struct Known {
    uint16_t number;
    bool met, wanted, dense;
} Known;

/// Where the records of some events lie.
typedef struct Written {
    uint32_t index, count, offset, stride;
} Written;

/// Those whose verdicts may still come, in order.
typedef ARRAY(Written) Awaiting;

typedef struct Encoder {
    Life life;
    const weft_allocator *allocator;
    bool (*filter)(const weft_type *type, void *user);
    void *user;
    Spool *spool; // Where large frames go piece by piece, or NULL.

    Chunk chunk; // The frame so far, or what has not been passed on of it.
    size_t part_start;
    uint64_t frame; // Its number, which a restore or a rewind changes.
    bool in_part, in_checkpoint;
    bool eventful; // It has an event or an arrival.
    bool failed;   // It is lost, for want of memory or with a piece of it.
    Place place;
    uint32_t agent;       // Of the last event in this part.
    Awaiting awaiting[2]; // Of the simulation, and cosmetic.

    Bytes glossary; // Describes each type and agent so far. Every chunk of the file repeats it.
    uint16_t type_count;
    uint32_t agent_count;
    bool named[WEFT_AGENTS_];
    Known known[WEFT_MAX_TYPES + 1]; // By id.
} Encoder;

/// Starts a frame.
void weft_encoder_start(Encoder *encoder);

/// Completes the chunk, unless the frame has `failed`.
void weft_encoder_end_frame(Encoder *encoder, double dt, const weft_report *report);

/// The frame under way, in whole parts. It lives until the encoder is told of more.
Chunk weft_encoder_so_far(Encoder *encoder);

/// Saves the bus into a part of its own, with the game's bytes.
weft_result weft_encoder_checkpoint(Encoder *encoder, const void *bytes, size_t size);

void weft_encoder_trim(Encoder *encoder);
void weft_encoder_free(Encoder *encoder);

/// Its `user` is the encoder.
extern const weft_witness_ weft_encoder_witness;
