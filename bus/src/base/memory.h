// Memory from an allocator, for everything but events, which live in slabs.
#pragma once

#include "../../include/weft/base.h"

#include <string.h>

/// Memory follows the work down as well as up. Once in so many frames, each container is trimmed to
/// the most that it has held since the last time, so a spike is forgotten within twice as many.
enum { TRIM_FRAMES = 256 };

/// An allocator that counts what passes through it. It belongs to one thread at a time.
typedef struct Meter {
    weft_allocator allocator; // Give this to whatever is to be counted.
    weft_allocator source;
    size_t used_bytes, peak_bytes;
} Meter;

void weft_meter_init(Meter *meter, weft_allocator source);

static inline void *allocate_zeroed(const weft_allocator *allocator, size_t size,
                                    size_t alignment) {
    void *memory = weft_allocate(allocator, size, alignment);
    return memory ? memset(memory, 0, size) : NULL;
}

/// memcpy for payloads. Most are a few words, for which a call costs more than the copy.
static inline void copy_small(unsigned char *to, const unsigned char *from, size_t size) {
    if (size - 8 <= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size - 16 <= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size - 4 < 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size) {
        memcpy(to, from, size);
    }
}

static inline size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static inline size_t larger_of(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t smaller_of(size_t a, size_t b) {
    return a < b ? a : b;
}
