// Opening, continuing and committing a writer's block. The protocol is in lane.h.
#pragma once

#include "lane.h"

/// Gives the writer an open block with `bytes` free at its cursor, or returns false.
bool weft_lane_make_room(weft_writer *writer, size_t bytes, bool critical);

/// weft_lane_make_room for an ordinary event in a writer that has no open block. It tries only the
/// thread's usual lane, and that slab.
bool weft_lane_open_quickly(weft_writer *writer, size_t bytes);

/// Makes the writer's open block visible and frees its lane.
void weft_lane_commit(weft_writer *writer);

/// The same, and keeps the place after the block.
weft_fork weft_lane_commit_fork(weft_writer *writer);

/// Appends an event with a header of its own. Returns its payload, or NULL if the budget is spent.
static inline void *lane_append_event(weft_writer *writer, const Type *type, size_t size) {
    size_t bytes = record_bytes(size, type->desc.alignment);
    if (!weft_lane_make_room(writer, bytes, type->desc.critical)) return NULL;
    return lane_append_typed(writer, type, size);
}

/// weft_lane_make_room for an event, in front of which it notes the cause if the writer asks.
bool weft_lane_make_room_for(weft_writer *writer, size_t bytes, bool critical);
