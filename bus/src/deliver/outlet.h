// An outlet is a single-producer, single-consumer ring of events. The bus thread writes it.
//
// An event that must arrive but finds the ring full overflows into its subscription's Latest, a
// triple buffer. It notes where the ring ended then, and the receiver returns it on getting that
// far. `overflows` numbers such events, which orders them among themselves and tells the receiver
// to look. A Latest with news is pushed on the `fresh` stack, which the receiver takes whole, so
// that neither side ever visits the quiet ones.
//
// The receiver returns overflows by ascending number, and says in `overflows_read` how far it is.
// The Latest of a subscription that has ended is not used again until the receiver is past its
// last.
//
// To sleep, the receiver sets `bell` to SLEEPING and looks once more. The bus thread makes its
// event visible and then reads `bell`. All four steps are seq_cst, so one of the two sees the
// other.
#pragma once

#include "../../include/weft/outlet.h"
#include "../base/triple.h"
#include "../types/counts.h"
#include "../types/ledger.h"
#include "dispatcher.h"

enum { BELL_QUIET, BELL_SLEEPING, BELL_WOKEN };

/// Belongs to whichever side the Triple says.
typedef struct LatestBuffer {
    weft_event *event;
    size_t capacity;
    uint64_t position; // In the ring.
    uint64_t overflow; // Its number.
} LatestBuffer;

typedef struct Latest {
    // The bus thread's.
    struct Latest *next_ended;
    const Type *type;
    uint64_t last_overflow;

    struct Latest *next_fresh; // The bus thread's, but the receiver's while the middle is fresh.
    Triple triple;
    LatestBuffer buffers[3];

    // The receiver's.
    struct Latest *next_held;
    bool held; // The front buffer has not been returned yet.
} Latest;

/// Its members are grouped by who writes them.
struct weft_outlet {
    unsigned char *ring;
    size_t capacity;
    weft_bus *bus;
    Outlets *home;

    // The bus thread's. Positions count bytes since the start.
    _Alignas(CACHE_LINE) _Atomic(uint64_t) tail;
    _Atomic(uint64_t) overflows;
    _Alignas(CACHE_LINE) uint64_t known_head;
    bool muted;
    Ledger passed;
    weft_outlet *next, *previous;
    Latest *first_ended, *last_ended; // Those that the receiver may still need.
    size_t ended_count;
    Spares spare_latests;

    // Both sides'.
    _Atomic(Latest *) fresh;
    _Atomic(uint32_t) bell;
    _Atomic(uint64_t) dropped;

    // The receiver's.
    _Alignas(CACHE_LINE) _Atomic(uint64_t) head;
    _Atomic(uint64_t) overflows_read;
    uint64_t position; // Ahead of `head` by the event that the caller is reading,
    uint64_t overflow; // or the number of that event if it overflowed, and else zero.
    uint64_t known_tail;
    uint64_t known_overflows;
    Latest *held; // By ascending overflow.
    bool woken;   // A wake has yet to end a wait.
};

static inline weft_event *ring_at(const weft_outlet *outlet, uint64_t position) {
    return (weft_event *)(outlet->ring + (position & (outlet->capacity - 1)));
}

static inline size_t until_wrap(const weft_outlet *outlet, uint64_t position) {
    return outlet->capacity - (size_t)(position & (outlet->capacity - 1));
}

static inline void count_drop(weft_outlet *outlet) {
    add_relaxed(&outlet->dropped, 1); // A statistic.
}
