// The bus thread's side of the lanes: it moves committed pieces into its inbox, where they wait
// until a wave has delivered them. The protocol is in produce/lane.h.
#pragma once

#include "../produce/lane.h"

/// A piece that has been collected, or some of a mark list's marks. It pins its slab.
typedef struct Pending {
    Piece *piece;
    union {
        uint64_t id;
        struct {
            uint32_t first, count;
        } marks;
    };
} Pending;

/// Belongs to the bus thread.
typedef struct Inbox {
    Lanes *lanes;
    SlabPool *slabs;
    const weft_allocator *allocator;
    ARRAY(Pending) pending;
    size_t promised; // Room in that which a load is going to need.
} Inbox;

static inline bool is_mark_list(const Pending *pending) {
    return pending->piece->flags & PIECE_MARKS;
}

static inline const Mark *pending_mark(const Pending *pending, size_t nth) {
    assert(is_mark_list(pending) && nth < pending->marks.count);
    return (const Mark *)pending->piece - 1 - pending->marks.first - nth;
}

static inline uint16_t mark_offset(const Mark *mark) {
    return (uint16_t)mark->ticket_and_offset;
}

typedef struct Records {
    unsigned char *begin, *end;
} Records;

static inline Records pending_records(const Inbox *inbox, const Pending *pending) {
    Slab *slab = slab_of(inbox->slabs, pending->piece);
    if (!is_mark_list(pending))
        return (Records){slab_at(slab, pending->piece->begin), slab_at(slab, pending->piece->end)};
    unsigned char *last =
        slab_at(slab, mark_offset(pending_mark(pending, pending->marks.count - 1)));
    return (Records){slab_at(slab, mark_offset(pending_mark(pending, 0))),
                     last + ((weft_event *)last)->stride_};
}

/// At least as many as it has records for which a wave must reserve bookkeeping.
static inline size_t pending_extras(const Pending *pending) {
    if (!is_mark_list(pending)) return pending->piece->extras;
    return pending->piece->flags & (HOLDS_BATCHED | HOLDS_KEEP_LAST) ? pending->marks.count : 0;
}

/// Bumps the epoch and collects every block that is visible. If the inbox cannot grow, returns
/// false and leaves the rest in the lanes.
bool weft_inbox_collect(Inbox *inbox);

/// Shows `see` each piece or mark that is visible and not collected. It needs no memory.
void weft_inbox_peek(Inbox *inbox, void (*see)(const Pending *pending, void *user), void *user);

/// Takes the last slab from each lane that is idle and drained. Returns as weft_lanes_unjoined.
uint32_t weft_lanes_rest(Lanes *lanes, SlabPool *slabs);

/// How many writers on the frame's forks have unflushed events.
uint32_t weft_lanes_unjoined(Lanes *lanes);

typedef enum Traffic { TRAFFIC_NONE, TRAFFIC_COMING, TRAFFIC_ARRIVED } Traffic;

/// Has the next producer with a ticket call `waker`, and says what it may have missed.
Traffic weft_lanes_arm(Lanes *lanes, const weft_waker *waker);

static inline void lanes_disarm(Lanes *lanes) {
    // Relaxed: a producer that misses it only wakes a thread that is awake.
    if (load_relaxed(&lanes->waker)) store_relaxed(&lanes->waker, NULL);
}
