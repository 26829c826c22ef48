#include "rig.h"

#include <weft/pool.h>

static weft_pool *pool;

#define HOOK(name, number)                       \
    static void name(void *object, void *user) { \
        CHECK(object);                           \
        CHECK(user == &pool);                    \
        see(number);                             \
    }
HOOK(on_create, 1)
HOOK(on_take, 2)
HOOK(on_return, 3)
HOOK(on_destroy, 4)

static weft_result open_pool(weft_pool_desc desc) {
    desc.allocator = rig_allocator, desc.logger = rig_logger, desc.user = &pool;
    return weft_pool_create(&desc, &pool);
}

TEST(pool, runs_its_hooks_and_keeps_at_most_its_maximum) {
    open_pool((weft_pool_desc){.size = 8,
                               .capacity = 1,
                               .max_idle = 1,
                               .on_create = on_create,
                               .on_take = on_take,
                               .on_return = on_return,
                               .on_destroy = on_destroy});
    CHECK_SEEN("1");
    void *a = weft_pool_take(pool), *b = weft_pool_take(pool);
    CHECK_SEEN("2 1 2");
    CHECK(weft_pool_active(pool) == 2);
    CHECK(weft_pool_idle(pool) == 0);
    weft_pool_return(pool, a);
    weft_pool_return(pool, b);
    CHECK_SEEN("3 3 4");
    CHECK(weft_pool_active(pool) == 0);
    CHECK(weft_pool_idle(pool) == 1);
    CHECK(weft_pool_take(pool) == a);
    weft_pool_destroy(pool);
    CHECK_SEEN("2 4");
}

TEST(pool, has_stable_addresses_and_allocates_nothing_once_warm) {
    static uint32_t *objects[5000];
    open_pool((weft_pool_desc){.size = 4, .alignment = 64});
    size_t calls = 0;
    for (int round = 0; round < 2; round++) {
        calls = heap.calls;
        for (uint32_t i = 0; i < COUNT(objects); i++) *(objects[i] = weft_pool_take(pool)) = i;
        for (uint32_t i = 0; i < COUNT(objects); i++) {
            CHECK(*objects[i] == i);
            CHECK((uintptr_t)objects[i] % 64 == 0);
            CHECK(!weft_pool_return(pool, objects[i]));
        }
    }
    CHECK_EQ(heap.calls, calls);
    weft_pool_destroy(pool);
}

TEST(pool, bad_returns_and_descriptors_are_reported_and_do_no_harm) {
    CHECK_EQ(open_pool((weft_pool_desc){0}), WEFT_INVALID);
    CHECK_EQ(open_pool((weft_pool_desc){.size = 1, .capacity = 2, .max_idle = 1}), WEFT_INVALID);
    open_pool((weft_pool_desc){.size = 64});
    char *object = weft_pool_take(pool), stranger;
    CHECK_EQ(weft_pool_return(pool, object + 16), WEFT_INVALID);
    CHECK_EQ(weft_pool_return(pool, &stranger), WEFT_INVALID);
    CHECK_EQ(weft_pool_return(pool, NULL), WEFT_INVALID);
    CHECK_OK(weft_pool_return(pool, object));
    CHECK_EQ(weft_pool_return(pool, object), WEFT_STALE);
    CHECK_LOGGED(WEFT_STALE, "weft_pool_return", "");
    CHECK(weft_pool_take(pool) == object);
    CHECK(weft_pool_take(pool) != object);
    weft_pool_destroy(pool);
}

TEST(pool, gives_memory_back_past_max_idle_and_keeps_what_is_in_use) {
    static uint32_t *objects[20000];
    size_t empty = heap.live_bytes;
    open_pool((weft_pool_desc){.size = 1024, .max_idle = 8});
    for (uint32_t i = 0; i < COUNT(objects); i++) *(objects[i] = weft_pool_take(pool)) = i;
    for (uint32_t i = 0; i < COUNT(objects); i++)
        if (i % 5000) CHECK_OK(weft_pool_return(pool, objects[i]));
    CHECK(heap.live_bytes - empty < 512 << 10);
    CHECK_EQ(weft_pool_return(pool, objects[12345]), WEFT_INVALID);
    for (uint32_t i = 0; i < COUNT(objects); i += 5000) CHECK_EQ(*objects[i], i);
    size_t calls = heap.calls;
    for (int round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < 200; i++) objects[i] = weft_pool_take(pool);
        for (uint32_t i = 0; i < 200; i++) CHECK_OK(weft_pool_return(pool, objects[i]));
    }
    CHECK_EQ(heap.calls, calls);
    weft_pool_destroy(pool);
}

TEST(pool, grows_by_a_small_chunk_however_large_it_is) {
    open_pool((weft_pool_desc){.size = 256, .capacity = 100000});
    size_t full = heap.live_bytes;
    for (int i = 0; i < 100200; i++) CHECK(weft_pool_take(pool));
    CHECK(heap.live_bytes - full < 256 << 10);
    weft_pool_destroy(pool);
    CHECK_EQ(open_pool((weft_pool_desc){.size = 1 << 30, .capacity = SIZE_MAX / 4}),
             WEFT_NO_MEMORY);
}
