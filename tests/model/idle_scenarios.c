// A lost wake-up shows as a deadlock.
#include "rig.h"

#include <weft/weft.h>

static void nothing(void) {
}

static void sleep_for_two(void) {
    while (seen_count < 2) {
        ENSURE(weft_bus_wait(bus, WEFT_FOREVER));
        dispatch_once();
    }
}

static void got_both(void) {
    ENSURE(saw_each(2));
}

static void post_1(void) {
    weft_post(bus, Note, 1);
}

static void post_2(void) {
    weft_post(bus, Note, 2);
}

static void flush_2(void) {
    weft_writer writer = weft_writer_open(bus);
    weft_publish(&writer, Note, 2);
    weft_writer_end(&writer);
}

static void post_1_then_flush_2(void) {
    post_1();
    flush_2();
}

SCENARIO(posts_wake_the_bus_thread, open_bus, {sleep_for_two, post_1, post_2}, got_both);
SCENARIO(a_flush_wakes_the_bus_thread, open_bus, {sleep_for_two, post_1_then_flush_2, nothing},
         got_both);

static weft_writer held;

// The lane is awake and leased, so only the stamping tells the sleeper that a commit is near.
static void open_with_a_block_held(void) {
    open_bus();
    held = weft_writer_open(bus);
    weft_publish(&held, Note, 1);
    weft_publish(&held, Note, 2);
}

static void end_held(void) {
    weft_writer_end(&held);
}
SCENARIO(a_long_block_wakes_the_bus_thread, open_with_a_block_held,
         {sleep_for_two, end_held, nothing}, got_both);

static weft_waker wakers[2];
static _Atomic(uint32_t) rung;

static void ring(void *user) {
    add_release(&rung, 1);
    weft_os_wake(&rung);
}

// Each waker is written just before it is armed, and a producer may meet either.
static void sleep_with_own_wakers(void) {
    for (int i = 0; i < 2; i++) {
        wakers[i] = (weft_waker){ring};
        weft_bus_arm_waker(bus, &wakers[i]);
    }
    while (seen_count < 2) {
        uint32_t rings = load_acquire(&rung);
        uint64_t safe_ns = weft_bus_arm_waker(bus, &wakers[1]);
        if (safe_ns) weft_os_wait(&rung, rings, safe_ns);
        dispatch_once();
    }
}
SCENARIO(an_own_waker_is_called, open_bus, {sleep_with_own_wakers, post_1, flush_2}, got_both);
