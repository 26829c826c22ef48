// Takes slabs from the pool and gives them back. The budget is one allocation, touched as it is
// used, and the stacks hand out the slab that was used last, which is likeliest to be in a cache.
#include "slab.h"

#include "../base/os.h"

_Static_assert(sizeof(Slab) <= SLAB_HEADER_BYTES, "Records start behind a slab's header");

bool weft_slabs_create(SlabPool *pool, const weft_allocator *allocator, uint32_t count,
                       uint32_t reserve_count) {
    assert(reserve_count < count);
    pool->count = count;
    pool->ordinary_count = count - reserve_count;
    pool->memory = weft_allocate(allocator, (size_t)count * SLAB_BYTES, CACHE_LINE);
    pool->links = weft_allocate(allocator, count * sizeof *pool->links, 8);
    if (!pool->memory || !pool->links) return false;
    stack_init(&pool->free[SLABS_SHARED], pool->links, 0, pool->ordinary_count);
    stack_init(&pool->free[SLABS_OF_BUS_THREAD], pool->links, 0, 0);
    stack_init(&pool->free[SLABS_RESERVED], pool->links, pool->ordinary_count, count);
    return true;
}

void weft_slabs_destroy(SlabPool *pool, const weft_allocator *allocator) {
    if (pool->memory) unpoison(pool->memory, (size_t)pool->count * SLAB_BYTES);
    weft_free(allocator, pool->memory, (size_t)pool->count * SLAB_BYTES);
    weft_free(allocator, (void *)pool->links, pool->count * sizeof *pool->links);
}

Slab *weft_slab_take(SlabPool *pool, bool critical) {
    bool on_bus_thread = load_relaxed(&pool->bus_thread) == weft_os_thread_hint();
    SlabHome home = on_bus_thread ? SLABS_OF_BUS_THREAD : SLABS_SHARED;
    SlabHome other = on_bus_thread ? SLABS_SHARED : SLABS_OF_BUS_THREAD;
    uint32_t number = stack_pop(&pool->free[home]);
    if (number == STACK_EMPTY) number = stack_pop(&pool->free[other]);
    if (number == STACK_EMPTY && critical) number = stack_pop(&pool->free[SLABS_RESERVED]);
    if (number == STACK_EMPTY) return NULL;
    add_relaxed(&pool->used, 1); // A statistic.

    Slab *slab = (Slab *)(pool->memory + (size_t)number * SLAB_BYTES);
    unpoison(slab, SLAB_BYTES);
    slab->pins = 1;
    slab->timer_pins = 0;
    slab->reserve = number >= pool->ordinary_count;
    slab->home = (uint8_t)(slab->reserve ? SLABS_RESERVED : home);
    slab->moving = NULL;
    store_relaxed(&slab->closed_at, UINT64_MAX); // Nobody else has the slab yet.
    return slab;
}

void weft_slab_give(SlabPool *pool, Slab *slab) {
    // Use only falls here, so this sees every peak. Relaxed: a statistic.
    uint32_t used = add_relaxed(&pool->used, UINT32_MAX);
    if (used > pool->peak_used) pool->peak_used = used;

    uint32_t number = (uint32_t)((size_t)((unsigned char *)slab - pool->memory) / SLAB_BYTES);
    Stack *stack = &pool->free[slab->home];
    store_relaxed(&pool->bus_thread, (const void *)weft_os_thread_hint());
    poison(slab, SLAB_BYTES);
    stack_push(stack, number);
}
