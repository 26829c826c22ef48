// Appends what an observer sees to a chunk, frame by frame, on the bus thread.
#pragma once

#include "catalog.h"
#include "output.h"

/// An event whose verdict is still to come.
typedef struct Awaiting {
    uint32_t index, flags_at;
    bool cosmetic;
} Awaiting;

typedef struct Encoder {
    weft_bus *bus;
    bool (*filter)(const weft_type *type, void *user);
    void *user;
    Chunk *chunk;
    uint64_t chunk_number;
    uint16_t type_count;  // In this chunk.
    bool in_part, failed; // The frame is lost if it outgrows the memory or the limit.
    bool in_checkpoint;
    size_t frame_start, part_start;
    uint64_t frame; // Its number, which a restore or a rewind changes.
    Place place;
    uint32_t agent;       // Of the last event in this part.
    uint32_t agent_count; // That this chunk names.
    Awaiting last; // Where in the chunk the newest event's verdict goes, or zero once it has come,
    Bytes flags_at[2]; // and by index, those of the events that it is nested in or batched with.
    uint8_t named[WEFT_AGENTS_]; // Whether this chunk has each agent.
    Catalog catalog;
} Encoder;

/// Empties a chunk, and makes it the one to append to.
void weft_encoder_start(Encoder *encoder, Chunk *chunk);

/// How much of the chunk is whole parts.
static inline size_t encoder_whole_bytes(const Encoder *encoder) {
    return encoder->failed ? encoder->frame_start : encoder->part_start;
}

/// Saves the bus into a part of its own, with the game's bytes.
weft_result weft_encoder_checkpoint(Encoder *encoder, const void *bytes, size_t size);

/// Returns false if the frame was lost, in which case the chunk must take no more.
bool weft_encoder_end_frame(Encoder *encoder, double dt, const weft_report *report);
void weft_encoder_trim(Encoder *encoder);
void weft_encoder_free(Encoder *encoder);

// An observer's callbacks, whose `user` is the encoder.
void weft_encoder_event(const weft_observation *seen, void *encoder);
void weft_encoder_verdict(const weft_observation *seen, void *encoder);
extern const weft_witness_ weft_encoder_witness;
