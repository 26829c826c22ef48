// Reads the parts of one chunk, which may hold anything. A chunk is checked whole when it is
// loaded, so that walking it cannot fail.
#pragma once

#include "../../bus/src/base/array.h"
#include "format.h"

/// Reading takes its memory from the C library.
#define HEAP (&(const weft_allocator){0})

/// A chunk's raw bytes, and the types that they describe.
typedef struct Contents {
    unsigned char *bytes;
    size_t size;
    uint64_t version;
    ARRAY(weft_type) types; // Names point into the bytes, and `fields` are allocated.
    weft_agent_ *agents;    // NULL, or WEFT_AGENTS_ of them.
    struct Contents *next;  // Of those that a reader still needs.
} Contents;

typedef struct Part {
    PartHeader header;
    const unsigned char *records;
    const Contents *contents;
} Part;

/// The start of a dispatch, an event that was delivered, or something that arrived from outside.
/// In version 1 it can be both of the last.
/// It lives as its frame does.
typedef struct Entry {
    bool is_dispatch, is_event, is_arrival, abandoned;
    bool after_work;       // For a dispatch.
    bool partial;          // For an arrival: it had more than its values.
    weft_observation seen; // Without its `event`, and with a payload that is not aligned.
    weft_arrival_ arrival;
    const char *publisher; // Of an event: a handler or a named job, or NULL.
    uint32_t dispatches;   // How many of the frame's had begun.
} Entry;

/// A frame and a position in it. Copy it to walk the frame again.
typedef struct Frame {
    PartHeader header; // Of its last part.
    const Part *part, *parts_end;
    Stream records; // Of `part`, once the walk has come to that.
    Place place;
    uint32_t agent;
    uint32_t dispatches;
    bool slept; // Before the last of those.
    bool abandoned;
    uint64_t abandoned_before; // How many frames were left out just before it.
} Frame;

/// What weft_contents_check says if memory ran out.
extern const char weft_contents_no_memory[];

/// Finds the types. Returns what is wrong with the chunk, or NULL.
const char *weft_contents_check(Contents *contents);
void weft_contents_free(Contents *contents);

/// The part at `*at` in a checked chunk. Moves that on to the next.
Part weft_contents_part(const Contents *contents, size_t *at);

/// These return false at the end of the frame. The second gives only events, and the third only the
/// simulation's.
WEFT_API bool weft_frame_next_(Frame *frame, Entry *entry);
WEFT_API bool weft_frame_next_event_(Frame *frame, Entry *entry);
WEFT_API bool weft_frame_next_simulated_(Frame *frame, Entry *entry);
