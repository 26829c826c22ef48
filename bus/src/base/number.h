// Tests of floats that look at their bits, since -ffast-math lets a compiler drop any other.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INFINITY_BITS (UINT64_C(0x7ff) << 52)

/// Either zero gives zero.
static inline uint64_t double_bits(double value) {
    volatile double opaque = value; // Or the optimiser knows that it is finite, and so its bits.
    uint64_t bits;
    memcpy(&bits, &(double){opaque}, sizeof bits);
    return bits << 1 ? bits : 0;
}

/// Whether a time is finite and not negative.
static inline bool is_duration(double seconds) {
    return double_bits(seconds) < INFINITY_BITS;
}

static inline bool is_negative_or_nan(double value) {
    return double_bits(value) > INFINITY_BITS;
}
