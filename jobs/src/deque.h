// A bounded work-stealing deque of job numbers, after Chase and Lev.
//
// Its owner pushes and pops at the bottom, and thieves take from the top. For the last item both
// race on `top`. The owner lowers `bottom` and then reads `top`; a thief reads `top` and then
// `bottom`. These are seq_cst, so they cannot both miss the other.
#pragma once

#include "../../port/thread.h"

#include <stdbool.h>
#include <stdint.h>

enum { DEQUE_SIZE = 1024 };

#define NO_JOB UINT32_MAX

/// The owner writes `bottom` and the items, and anyone `top`.
typedef struct Deque {
    _Alignas(CACHE_LINE) _Atomic(int64_t) top;
    _Alignas(CACHE_LINE) _Atomic(int64_t) bottom;
    _Atomic(uint32_t) items[DEQUE_SIZE]; // Relaxed: ordered by `bottom`, and checked through `top`.
} Deque;

/// For the owner. A stale answer only delays a split.
static inline bool deque_looks_empty(Deque *deque) {
    return load_relaxed(&deque->top) >= load_relaxed(&deque->bottom);
}

/// For the owner: where the next push goes.
static inline int64_t deque_bottom(Deque *deque) {
    return load_relaxed(&deque->bottom); // Only the owner writes it.
}

static inline bool deque_push(Deque *deque, uint32_t job) {
    int64_t bottom = deque_bottom(deque);
    // Pairs with the swap in deque_steal: the thief has read the item that this overwrites.
    if (bottom - load_acquire(&deque->top) == DEQUE_SIZE) return false;
    store_relaxed(&deque->items[bottom & (DEQUE_SIZE - 1)], job);
    // Pairs with the load in deque_steal, and precedes the look for sleepers; see scheduler.h.
    store_seq_cst(&deque->bottom, bottom + 1);
    return true;
}

/// The newest job, if it was pushed at `floor` or past it.
static inline uint32_t deque_pop_above(Deque *deque, int64_t floor) {
    int64_t bottom = deque_bottom(deque) - 1;
    // `top` only grows, so a deque that looks empty is.
    if (bottom < floor || deque_looks_empty(deque)) return NO_JOB;
    store_seq_cst(&deque->bottom, bottom);
    int64_t top = load_seq_cst(&deque->top);
    uint32_t job = load_relaxed(&deque->items[bottom & (DEQUE_SIZE - 1)]);
    if (top < bottom) return job;
    if (top > bottom || !cas_seq_cst(&deque->top, &top, top + 1)) job = NO_JOB;
    store_relaxed(&deque->bottom, bottom + 1); // The deque is empty: there is nothing to publish.
    return job;
}

/// The oldest job. Returns NO_JOB only if the deque was empty, or that job was not wanted.
static inline uint32_t deque_steal(Deque *deque, bool (*wanted)(const void *context, uint32_t job),
                                   const void *context) {
    for (int64_t top = load_seq_cst(&deque->top); top < load_seq_cst(&deque->bottom);) {
        uint32_t job = load_relaxed(&deque->items[top & (DEQUE_SIZE - 1)]);
        if (!wanted(context, job)) break;
        if (cas_seq_cst(&deque->top, &top, top + 1)) return job;
    }
    return NO_JOB;
}
