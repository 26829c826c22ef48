// Lanes: single-producer, single-consumer rings of slabs, which recycle through the pool.
//
// A writer leases a lane for one block, and is its only producer until it commits. The bus thread
// is the consumer. In a slab, events grow up from the header and pieces grow down from the end. A
// piece describes the part of a block that lies in one slab.
//
// A post or an event at a key is a block of one event, for which a piece would be too much. It gets
// a mark among the pieces. Marks that agree in fork and stamp follow one piece, and form a mark
// list.
//
// `state` holds the lease and the number of committed pieces and marks, so one store both makes a
// whole block visible and frees the lane. The consumer reads only those, and never waits for more.
//
// Scanning lane after lane is no snapshot: it could find a block and miss an earlier one. So a
// producer stamps its block with the epoch, and a wave bumps the epoch and takes only older stamps.
// Say that block A was committed before block B, and B's stamp is old. Then the scan must find A:
//
// - Just before it reads the epoch, a producer modifies its lane's state. For a mark, that is the
//   lease itself, so it pays for one locked instruction. The commit is a plain release.
// - After the bump, a wave reads every state once, and only then scans.
// - All of these but the commit and the scan are seq_cst. B's stamp is old, so its modification
//   precedes the bump, and the first reading acquires it, and with it A's commit.
//
// To sleep, the bus thread sets `waker` and reads every state. A producer with a ticket reads
// `waker` after its modification, which sets LANE_STAMPING. All are seq_cst, so either the producer
// wakes the bus thread, or that sees the commit, or it sees the bit and takes only a nap.
#pragma once

#include "../../include/weft/idle.h"
#include "../types/record.h"
#include "slab.h"

// The lanes past the ordinary ones are for critical events, as the reserve is.
enum { MAX_ORDINARY_LANES = 4096, MAX_LANES = MAX_ORDINARY_LANES + 64, LANE_IDS = 8192 };

// The fork ids that no piece has; see piece_id.
enum { FORK_NONE, FORK_BUS, FORK_OUTSIDE, FORK_NOWHERE };

/// The index of the first block of the bus's writer. Those below it are for loaded blocks.
#define FIRST_OWN_BLOCK (UINT64_C(1) << 32)

// Flags, beside those of types/record.h. A fork passes its own to all its work.
enum {
    PIECE_CONTINUES = FIRST_FREE_FLAG,    // The block goes on in the lane's next slab.
    PIECE_FORKS = FIRST_FREE_FLAG << 1,   // A fork's place follows the events.
    PIECE_TICKET = FIRST_FREE_FLAG << 2,  // It has one, or each of its marks does.
    PIECE_MARKS = FIRST_FREE_FLAG << 3,   // It heads a mark list, and has no records of its own.
    FORK_STARVED = FIRST_FREE_FLAG << 4,  // It found no ordinary memory: critical events only.
    FORK_CAPPED = FIRST_FREE_FLAG << 5,   // Its events count against `outside_bytes`.
    PIECE_CARRIED = FIRST_FREE_FLAG << 6, // Set by the bus thread: a dispatch has left it.
    FORK_CHECKED = FORK_STARVED | FORK_CAPPED, // Each event takes the slow path.
    FORK_ENDED = WEFT_FORK_ENDED_,
};

/// The part of a block that lies in one slab. It is its producer's until the commit.
typedef struct Piece {
    uint64_t fork;
    union {
        uint64_t index;
        _Atomic(uint64_t) closed_at; // In a mark list: what the lane had written when that ended.
    };
    uint64_t ticket; // Gives causal order to blocks that are outside or may be late.
    uint64_t cause;
    uint32_t stamp;
    uint32_t part;       // Which of its writer's blocks this is.
    uint16_t begin, end; // Offsets of the events in the slab.
    uint16_t flags;
    uint16_t extras; // Records for which a wave must reserve bookkeeping.
} Piece;

/// One event of a mark list. The marks lie below its piece, and their records side by side.
typedef struct Mark {
    uint64_t key;
    uint64_t ticket_and_offset; // The event's offset in the slab is in the low 16 bits.
} Mark;

enum { LANE_LEASED = 1, LANE_IN_FRAME = 2, LANE_STAMPING = 4, LANE_COUNT_SHIFT = 3 };

/// Its members are grouped by who writes them.
typedef struct weft_lane_ {
    _Alignas(CACHE_LINE) _Atomic(uint64_t) state;

    // The lessee's.
    Slab *slab; // NULL in a lane at rest.
    unsigned char *cursor;
    Piece *piece;     // The open one, or else where the next one goes.
    Piece *block;     // The open block's first piece.
    Piece *mark_list; // The one that a mark can join, or NULL.
    uint64_t written; // Pieces closed and marks made so far.
    weft_bin_ *bins;  // Where batched payloads go, if `slab` has such a table.
    uint16_t bin_count;
    uint16_t open_bins;  // The first with a span in the open piece, counted from one.
    int16_t span_credit; // How well open spans have paid in this slab. Below zero, bins take over.
    uint16_t last_loose_type, last_loose_end; // The last batched event that had no bin.
    uint16_t number;

    // Set by the lessee who wakes the lane, then the bus thread's.
    _Alignas(CACHE_LINE) Slab *read_slab;
    Piece *read_piece;
    Piece *read_mark_list; // The one that it has come to, unless that has ended.
    uint64_t collected;
} Lane;

/// The bus thread bumps `epoch` and sets `waker`. Any thread writes the other atomics.
typedef struct Lanes {
    Lane *at;
    uint32_t count, ordinary_count;
    const char *copy; // The weft_this_copy of the library that made the bus.
    _Alignas(CACHE_LINE) _Atomic(uint32_t) epoch;
    _Atomic(const weft_waker *) waker; // NULL unless the bus thread may be asleep.
    _Alignas(CACHE_LINE) _Atomic(uint64_t) tickets;
    // A bit for each lane that has a slab, so that a wave pays nothing for the others.
    _Alignas(CACHE_LINE) _Atomic(uint64_t) awake[MAX_LANES / 64];
} Lanes;

/// A process may hold several copies of the library. Each has its own ids for types, so none may
/// touch another's bus.
extern const char weft_this_copy[];

static inline bool lanes_are_ours(const Lanes *lanes) {
    return lanes->copy == weft_this_copy;
}

/// Names a lane's `nth` piece for all time. The fork that follows a piece has its id.
static inline uint64_t piece_id(const Lane *lane, uint64_t nth) {
    return (nth + 1) * LANE_IDS + lane->number;
}

static inline Piece *first_piece(Slab *slab) {
    return (Piece *)slab_at(slab, SLAB_BYTES) - 1;
}

// Writing to an open block. block.h opens and commits it, and order/collect.c reads it.

/// Whether the open block can take `bytes` more in its current slab.
static inline bool lane_has_room(const weft_writer *writer, size_t bytes, bool critical) {
    const Lane *lane = writer->lane_;
    return lane && (size_t)((unsigned char *)lane->piece - writer->cursor_) >= bytes &&
           (critical || !lane->slab->reserve);
}

/// Where ordinary events must stop. The inline path is off in the reserve, or they would use it up,
/// and on a fork that may refuse them.
static inline unsigned char *lane_limit(const weft_writer *writer, const Lane *lane) {
    return lane->slab->reserve || writer->fork_.flags_ & FORK_CHECKED
               ? NULL
               : (unsigned char *)lane->piece;
}

/// Appends a record to an open block that has room for it. Returns its payload.
static inline void *lane_append(weft_writer *writer, uint32_t type, size_t size, size_t alignment) {
    unsigned char *place = writer->cursor_;
    size_t offset = weft_offset_(place, alignment);
    weft_lay_out_(place, type, size, alignment);
    writer->cursor_ = place + weft_stride_(size, offset);
    assert(writer->cursor_ <= (unsigned char *)writer->lane_->piece);
    return place + offset;
}

static inline void lane_note_extra(weft_writer *writer, unsigned kind) {
    writer->lane_->piece->flags |= (uint16_t)kind;
    writer->lane_->piece->extras++;
}

/// lane_append for an event with a header of its own.
static inline void *lane_append_typed(weft_writer *writer, const Type *type, size_t size) {
    if (extra_of(type)) lane_note_extra(writer, extra_of(type));
    return lane_append(writer, type->desc.id_, size, type->desc.alignment);
}

static inline void lane_append_delay(weft_writer *writer, weft_when when, bool repeats,
                                     const Type *type, const void *payload, size_t size) {
    size_t bytes = timer_bytes(type, size);
    lane_note_extra(writer, HOLDS_DELAYS);
    Timer *timer = lane_append(writer, RECORD_DELAY, bytes, 8);
    *timer = make_timer(when, repeats, bytes);
    event_write(timer_event(timer), type, payload, size);
}

static inline void lane_append_cancel(weft_writer *writer, uint64_t tag) {
    writer->lane_->piece->flags |= HOLDS_DELAYS;
    *(Cancel *)lane_append(writer, RECORD_CANCEL, sizeof(Cancel), 8) = (Cancel){.tag = tag};
}
