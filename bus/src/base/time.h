// Exact time: seconds in 64.64 fixed point. A sum of steps has no rounding error, however long.
#pragma once

#include <stdint.h>

typedef struct Time {
    uint64_t whole, fraction;
} Time;

#define TIME_UNITS 0x1p64

/// `seconds` is not negative. Time stands still at 2^64 seconds.
static inline Time time_after(Time time, double seconds) {
    const Time end = {UINT64_MAX, UINT64_MAX};
    if (seconds >= TIME_UNITS) return end;
    uint64_t whole = (uint64_t)seconds;
    uint64_t fraction = time.fraction + (uint64_t)((seconds - (double)whole) * TIME_UNITS);
    whole += fraction < time.fraction;
    return time.whole + whole < whole ? end : (Time){time.whole + whole, fraction};
}

/// Rounds, but never turns the order of two times around.
static inline double time_seconds(Time time) {
    return (double)time.whole + (double)(int64_t)(time.fraction >> 1) * (2 / TIME_UNITS);
}
