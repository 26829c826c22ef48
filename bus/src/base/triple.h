// Hands the newest of something from one thread to another, through three buffers that the user
// keeps. Each side owns one, and swaps it for the one in the middle. Neither ever waits.
#pragma once

#include "atomics.h"

#include <stdbool.h>
#include <stdint.h>

enum { TRIPLE_FRESH = 4 };

typedef struct Triple {
    uint32_t back;            // The giver's buffer,
    uint32_t front;           // the taker's,
    _Atomic(uint32_t) middle; // and the third, with TRIPLE_FRESH until it is taken.
} Triple;

#define TRIPLE_START \
    { .back = 0, .front = 1, .middle = 2 }

// The two swaps pair with each other: each side gives up a buffer that it is done with.

/// Offers `back`. Returns true if that replaced a buffer which was never taken.
static inline bool triple_give(Triple *triple) {
    uint32_t old = swap_acq_rel(&triple->middle, triple->back | TRIPLE_FRESH);
    triple->back = old & ~(uint32_t)TRIPLE_FRESH;
    return old & TRIPLE_FRESH;
}

/// Returns true if `front` is now a newer buffer.
static inline bool triple_take(Triple *triple) {
    // Relaxed: only this side clears the flag, and only the swap takes the buffer.
    if (!(load_relaxed(&triple->middle) & TRIPLE_FRESH)) return false;
    triple->front = swap_acq_rel(&triple->middle, triple->front) & ~(uint32_t)TRIPLE_FRESH;
    return true;
}
