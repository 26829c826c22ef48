// Slabs, and the lock-free pool that is the memory budget.
//
// Any thread takes slabs. Only the bus thread pins them and gives them back. The reserve is for
// what must get through when the ordinary slabs are gone.
//
// The bus thread reads every slab, so one that it also wrote is in no other core's cache. It gets
// those back first, and others get them last. Where cores are far apart, that halves the cost of
// publishing. In return, up to twice the memory that is ever in use may be touched.
#pragma once

#include "../base/compiler.h"
#include "../base/memory.h"
#include "../base/stack.h"

enum { SLAB_BYTES = 64 << 10, SLAB_HEADER_BYTES = CACHE_LINE };

/// The stacks of free slabs. The first two are the ordinary ones.
typedef enum SlabHome { SLABS_SHARED, SLABS_OF_BUS_THREAD, SLABS_RESERVED, SLAB_HOMES } SlabHome;

/// The start of a slab. Its taker sets it up and links it; the counts are the bus thread's.
typedef struct Slab {
    struct Slab *next;           // In its lane.
    _Atomic(uint64_t) closed_at; // How many pieces the lane had written when it left this slab.
    uint32_t pins;               // The taker's pin, and one for each user on the bus thread,
    uint32_t timer_pins;         // of which so many are timers.
    bool reserve;
    uint8_t home;
    struct Timer *moving; // Those timers, while they are repacked.
} Slab;

/// Any thread writes the atomics, and the bus thread `peak_used`.
typedef struct SlabPool {
    unsigned char *memory;
    _Atomic(uint32_t) *links; // Of both stacks.
    uint32_t count;
    uint32_t ordinary_count;
    uint32_t peak_used;

    _Alignas(CACHE_LINE) Stack free[SLAB_HOMES];
    _Atomic(const void *) bus_thread; // Whoever last gave a slab back. Only speed depends on it.
    _Atomic(uint32_t) used;
} SlabPool;

bool weft_slabs_create(SlabPool *pool, const weft_allocator *allocator, uint32_t count,
                       uint32_t reserve_count);
void weft_slabs_destroy(SlabPool *pool, const weft_allocator *allocator);

/// A slab with one pin, or NULL. Only a critical taker gets one from the reserve. Lock-free.
Slab *weft_slab_take(SlabPool *pool, bool critical);
void weft_slab_give(SlabPool *pool, Slab *slab);

static inline uint32_t slabs_used(const SlabPool *pool) {
    return load_relaxed(&((SlabPool *)pool)->used); // A statistic.
}

static inline size_t slabs_reserve_bytes(const SlabPool *pool) {
    return (size_t)(pool->count - pool->ordinary_count) * SLAB_BYTES;
}

static inline void slab_unpin(SlabPool *pool, Slab *slab) {
    assert(slab->pins > slab->timer_pins);
    if (--slab->pins == 0) weft_slab_give(pool, slab);
}

/// slab_of for a loop that keeps the pool's `memory` at hand.
static inline Slab *slab_within(unsigned char *memory, const void *inside) {
    return (Slab *)(memory +
                    ((size_t)((const unsigned char *)inside - memory) & ~(size_t)(SLAB_BYTES - 1)));
}

static inline Slab *slab_of(const SlabPool *pool, const void *inside) {
    assert((size_t)((const unsigned char *)inside - pool->memory) / SLAB_BYTES < pool->count);
    return slab_within(pool->memory, inside);
}

static inline unsigned char *slab_at(Slab *slab, size_t offset) {
    return (unsigned char *)slab + offset;
}

static inline uint16_t slab_offset(const Slab *slab, const void *inside) {
    ptrdiff_t offset = (const unsigned char *)inside - (const unsigned char *)slab;
    assert(offset >= SLAB_HEADER_BYTES && offset < SLAB_BYTES);
    return (uint16_t)offset;
}
