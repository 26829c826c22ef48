// Reads the frames of one chunk, which may hold anything. A chunk is checked whole when it is
// loaded, so that walking it cannot fail.
#pragma once

#include "format.h"

typedef struct ChunkTypes {
    size_t count;
    weft_type at[WEFT_MAX_TYPES]; // Names point into the chunk, and `fields` are allocated.
} ChunkTypes;

typedef enum EntryKind { ENTRY_EVENT, ENTRY_DELAY, ENTRY_CANCEL, ENTRY_REPEAT } EntryKind;

/// An event, or an outside writer's request. It lives until the next chunk is loaded.
typedef struct Entry {
    EntryKind kind;
    weft_observation seen; // Without its `event`, and with a payload that is not aligned.
    weft_when when;
} Entry;

/// A frame and a position in it. Copy it to walk the frame again.
typedef struct Frame {
    FrameHeader header;
    const unsigned char *at, *end;
    const ChunkTypes *types;
    Place place;
} Frame;

/// Checks a chunk and replaces `types` with its own. Returns what is wrong with it, or NULL.
const char *weft_chunk_check(const unsigned char *bytes, size_t size, ChunkTypes *types);
void weft_chunk_forget(ChunkTypes *types);

/// The frame at `bytes` in a checked chunk. The next one starts at its `end`.
Frame weft_chunk_frame(const unsigned char *bytes, const ChunkTypes *types);

/// These return false at the end of the frame. The second skips all but the simulation's events.
WEFT_API bool weft_frame_next_(Frame *frame, Entry *entry);
WEFT_API bool weft_frame_next_simulated_(Frame *frame, Entry *entry);
