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
    uint16_t type_count;   // In this chunk.
    bool in_frame, failed; // The frame is lost if it outgrows the memory or the limit.
    size_t frame_start;
    Place place;
    const Known *plain; // The last type that this frame recorded, if it is dense.
    Awaiting last; // Where in the chunk the newest event's verdict goes, or zero once it has come,
    Bytes flags_at[2]; // and by index, those of the events that it is nested in or batched with.
    Catalog catalog;
} Encoder;

/// Empties a chunk, and makes it the one to append to.
void weft_encoder_start(Encoder *encoder, Chunk *chunk);

void weft_encoder_dispatch(Encoder *encoder, uint32_t number);

/// Returns false if the frame was lost, in which case the chunk must take no more.
bool weft_encoder_end_frame(Encoder *encoder, uint64_t frame, double dt, const weft_report *report);
void weft_encoder_trim(Encoder *encoder);
void weft_encoder_free(Encoder *encoder);

// An observer's callbacks, whose `user` is the encoder.
void weft_encoder_event(const weft_observation *seen, void *encoder);
void weft_encoder_verdict(const weft_observation *seen, void *encoder);
void weft_encoder_delay(weft_when when, const weft_event *event, void *encoder);
void weft_encoder_repeat(weft_when when, const weft_event *event, void *encoder);
