// What an outlet has passed in its last frames, so that a frame which is simulated again does not
// play its sounds twice. It belongs to the bus thread.
//
// Events are counted by a hash of their type and fields. Each run of a frame matches its events
// against those counts, and passes the ones that are left over.
#pragma once

#include "../base/map.h"
#include "../types/record.h"

enum { MOST_ROLLBACK_FRAMES = 4096 };

typedef struct FrameHistory {
    uint64_t step;
    Map counts; // Of each key: how many were passed, and how many of those this run has matched.
} FrameHistory;

/// A ring by step. With no frames, it is not in use.
typedef struct OutletHistory {
    FrameHistory *frames;
    size_t count;
} OutletHistory;

/// Returns false if memory ran out.
bool weft_history_create(OutletHistory *history, const weft_allocator *allocator,
                         uint32_t rollback_frames);
void weft_history_destroy(OutletHistory *history, const weft_allocator *allocator);
void weft_history_trim(OutletHistory *history, const weft_allocator *allocator);

uint64_t weft_history_key(const Type *type, const weft_event *event);

/// Whether an earlier run of this step passed such an event, which this run has not matched yet.
bool weft_history_repeats(OutletHistory *history, uint64_t step, uint64_t key);

/// Counts an event that was passed. Returns false if memory ran out.
bool weft_history_add(OutletHistory *history, const weft_allocator *allocator, uint64_t step,
                      uint64_t key);

// These concern the frames from `step` on.
void weft_history_rewind(OutletHistory *history, uint64_t step);
void weft_history_forget(OutletHistory *history, uint64_t step);
