// A pool of objects of one size, with stable addresses. It needs no scene and no bus.
//
// A pool belongs to one thread at a time. Taking and returning take constant time on average,
// and a take allocates at most one chunk of about 32 KiB. With `max_idle`, a chunk goes back to the
// allocator once its objects have all been destroyed. Without it, a pool keeps its peak.
#ifndef WEFT_POOL_H
#define WEFT_POOL_H

#include <weft/base.h>

WEFT_BEGIN_C

typedef struct weft_pool weft_pool;

/// A hook may take and return other objects, except while the pool is created or destroyed.
typedef void weft_pool_hook(void *object, void *user);

/// Zero means the default, for each member but `size`.
typedef struct weft_pool_desc {
    size_t size;      ///< Of an object: 1 byte to 1 GiB.
    size_t alignment; ///< A power of two, at most 64: 16.
    size_t capacity;  ///< Objects to create at once: none.
    size_t max_idle;  ///< An object returned while so many are idle is destroyed: no limit.
    weft_pool_hook *on_create; ///< Gets zeroed bytes.
    weft_pool_hook *on_take, *on_return, *on_destroy;
    void *user;
    weft_allocator allocator;
    weft_logger logger;
} weft_pool_desc;

/// Creates a pool, or sets `*pool` to NULL. Errors: WEFT_INVALID, WEFT_NO_MEMORY.
WEFT_API weft_result weft_pool_create(const weft_pool_desc *desc, weft_pool **pool);

/// Destroys every object, active ones too, and frees the memory. Ignores NULL.
WEFT_API void weft_pool_destroy(weft_pool *pool);

/// An idle object as it was left, or else a new one. It lives until it is returned. If the
/// allocator fails, logs that and gives NULL.
WEFT_API void *weft_pool_take(weft_pool *pool);

/// Errors, which do no harm: WEFT_STALE if the object is not active; WEFT_INVALID if it is not from
/// this pool, or its memory has been given back.
WEFT_API weft_result weft_pool_return(weft_pool *pool, void *object);

WEFT_API size_t weft_pool_active(const weft_pool *pool);
WEFT_API size_t weft_pool_idle(const weft_pool *pool);

WEFT_END_C
#endif
