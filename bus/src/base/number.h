// Tests of floats that look at their bits, since -ffast-math lets a compiler drop any other.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/// Whether a time is finite and not negative. Either zero will do.
static inline bool is_duration(double seconds) {
    volatile double opaque = seconds; // Or the optimiser knows that it is finite, and so its bits.
    uint64_t bits;
    memcpy(&bits, &(double){opaque}, sizeof bits);
    return bits < UINT64_C(0x7ff) << 52 || bits == UINT64_C(1) << 63;
}
