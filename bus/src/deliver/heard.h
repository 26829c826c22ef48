// What an outlet has passed in its last frames, so that a frame which is simulated again does not
// play its sounds twice. It belongs to the bus thread.
//
// Events are counted by a hash of their type and fields. Each run of a frame matches its events
// against those counts, and passes the ones that are left over.
#pragma once

#include "../base/map.h"
#include "../types/record.h"

enum { MOST_ROLLBACK_FRAMES = 4096 };

typedef struct HeardFrame {
    uint64_t step;
    Map counts; // Of each key: how many were passed, and how many of those this run has matched.
} HeardFrame;

/// A ring by step. With no frames, it is not in use.
typedef struct Heard {
    HeardFrame *frames;
    size_t count;
} Heard;

/// Returns false if memory ran out.
bool weft_heard_create(Heard *heard, const weft_allocator *allocator, uint32_t rollback_frames);
void weft_heard_destroy(Heard *heard, const weft_allocator *allocator);
void weft_heard_trim(Heard *heard, const weft_allocator *allocator);

uint64_t weft_heard_key(const Type *type, const weft_event *event);

/// Whether an earlier run of this step passed such an event, which this run has not matched yet.
bool weft_heard_repeats(Heard *heard, uint64_t step, uint64_t key);

/// Counts an event that was passed. Returns false if memory ran out.
bool weft_heard_add(Heard *heard, const weft_allocator *allocator, uint64_t step, uint64_t key);

// These concern the frames from `step` on.
void weft_heard_rewind(Heard *heard, uint64_t step);
void weft_heard_forget(Heard *heard, uint64_t step);
