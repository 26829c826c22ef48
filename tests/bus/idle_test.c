#include "rig.h"

#include <stdatomic.h>

static atomic_int wakes;

static void count_wake(void *user) {
    (void)user;
    wakes++;
}
static const weft_waker counter = {count_wake, NULL};

TEST(idle, a_wait_runs_out_while_nothing_is_visible) {
    weft_writer open = weft_writer_open(bus);
    weft_publish(&open, Note, 1);
    weft_delay(writer, weft_in_seconds(1, 0), Note, 0);
    weft_dispatch(bus);
    CHECK(!weft_bus_wait(bus, 0));
    CHECK(!weft_bus_wait(bus, 1000000));
    weft_writer_end(&open);
    CHECK(weft_bus_wait(bus, WEFT_FOREVER));
}

static weft_verdict go_on(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    weft_publish(out, Other, 0);
    CHECK(!weft_bus_wait(bus, WEFT_FOREVER));
    return WEFT_HANDLED;
}

TEST(idle, it_does_not_sleep_on_own_or_carried_events_or_in_a_handler) {
    weft_subscribe(bus, Other, .handler = go_on);
    weft_publish(writer, Other, 0);
    CHECK(weft_bus_wait(bus, WEFT_FOREVER));
    CHECK_EQ(weft_dispatch(bus), WEFT_CARRIED);
    CHECK_LOGGED(WEFT_BUSY, "weft_bus_wait", "Other");
    CHECK(weft_bus_wait(bus, WEFT_FOREVER));
}

TEST(idle, only_the_first_outside_event_calls_the_waker) {
    for (int way = 0; way < 3; way++) {
        wakes = 0;
        CHECK(weft_bus_arm_waker(bus, &counter) == WEFT_FOREVER);
        weft_writer open = weft_writer_open(bus);
        for (int i = 0; i < 3; i++) {
            if (way == 0) weft_post(bus, Note, 0);
            if (way == 1) weft_post(bus, Spark, 0);
            if (way == 2) weft_publish(&open, Note, 0);
        }
        weft_writer_end(&open);
        CHECK_EQ(wakes, 1);
        CHECK_EQ(weft_bus_arm_waker(bus, &counter), 0);
        weft_dispatch(bus);
    }
}

TEST(idle, a_dispatch_or_null_disarms_it) {
    weft_bus_arm_waker(bus, &counter);
    weft_dispatch(bus);
    weft_post(bus, Note, 0);
    weft_bus_arm_waker(bus, &counter);
    weft_bus_arm_waker(bus, NULL);
    weft_post(bus, Note, 0);
    CHECK_EQ(wakes, 0);
    CHECK_EQ(weft_bus_arm_waker(bus, &(weft_waker){0}), 0);
    CHECK_LOGGED(WEFT_INVALID, "weft_bus_arm_waker", "");
}

enum { ROUNDS = 3000 };
static atomic_uint answered[2];

static weft_verdict answer(const Note *note, weft_writer *out, void *user) {
    (void)out, (void)user;
    answered[note->value]++;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Note, answer);

static void post_and_await(size_t number) {
    for (unsigned round = 0; round < ROUNDS; round++) {
        weft_writer open = weft_writer_open(bus);
        CHECK_OK(round % 2 ? weft_post(bus, Note, (uint32_t)number)
                           : weft_publish(&open, Note, (uint32_t)number));
        weft_writer_end(&open);
        while (answered[number] == round) sched_yield();
    }
}

TEST(idle, no_wake_up_is_lost_between_threads) {
    weft_listen(bus, answer);
    threads_start(2, post_and_await);
    while (answered[0] + answered[1] < 2 * ROUNDS) {
        CHECK(weft_bus_wait(bus, WEFT_FOREVER));
        CHECK(end_frame().delivered > 0);
    }
    threads_join();
}

TEST(idle, sleeping_until_the_next_delay_is_enough_for_it) {
    WATCH(Note);
    CHECK(weft_bus_next_delay_ns(bus) == WEFT_FOREVER);
    weft_delay(writer, weft_in_seconds(1, 7), Note, 1);
    weft_delay(writer, weft_in_seconds(2.5, 0), Note, 2);
    weft_cancel(writer, 7);
    weft_end_frame(bus, 0.5);
    uint64_t ns = weft_bus_next_delay_ns(bus);
    CHECK_EQ(ns / 1000, 2000000);
    weft_end_frame(bus, (double)ns / 1e9);
    CHECK_EQ(weft_bus_next_delay_ns(bus), 0);
    weft_end_frame(bus, 0);
    CHECK_SEEN("2");
    CHECK(weft_bus_next_delay_ns(bus) == WEFT_FOREVER);
}

TEST(idle, a_delay_in_frames_allows_no_sleep_and_a_huge_one_is_not_forever) {
    weft_delay(writer, weft_in_seconds(1e300, 0), Note, 0);
    weft_delay(writer, weft_in_frames(5, 7), Note, 0);
    end_frame();
    CHECK_EQ(weft_bus_next_delay_ns(bus), 0);
    weft_cancel(writer, 7);
    end_frame();
    CHECK(weft_bus_next_delay_ns(bus) == WEFT_FOREVER - 1);
}

static weft_verdict note_in_a_second(const Other *other, weft_writer *out, void *user) {
    (void)user;
    weft_delay(out, weft_in_seconds(1, 0), Note, other->value);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Other, note_in_a_second);

static void wake_nobody(void *user) {
    (void)user;
}

TEST(idle, a_delay_that_follows_a_sleep_counts_from_its_end) {
    static const weft_waker waker = {wake_nobody, NULL};
    for (int way = 0; way < 4; way++) {
        rig_open(NULL);
        WATCH(Note);
        weft_listen(bus, note_in_a_second);
        weft_delay(writer, weft_in_seconds(30, 0), Note, 7);
        weft_dispatch(bus);
        weft_post(bus, Other, 1);
        if (way % 2)
            weft_bus_arm_waker(bus, &waker);
        else
            weft_bus_wait(bus, 0);
        if (way >= 2) weft_dispatch(bus);
        weft_end_frame(bus, 60);
        CHECK_SEEN("7");
        CHECK(weft_bus_time(bus) == 60);
        CHECK_EQ(weft_bus_next_delay_ns(bus) / 1000, 1000000);
    }
}

TEST(idle, a_restore_or_a_rewind_after_the_first_dispatch_does_not_forget_the_sleep) {
    for (int rewinds = 0; rewinds < 2; rewinds++) {
        char state[1024];
        size_t size;
        rig_open(NULL);
        CHECK_OK(weft_bus_save(bus, state, sizeof state, &size));
        weft_end_frame(bus, 1);
        weft_bus_wait(bus, 0);
        weft_dispatch(bus);
        CHECK_OK((rewinds ? weft_bus_rewind : weft_bus_restore)(bus, state, size));
        if (rewinds) weft_end_frame(bus, 1);
        weft_delay(writer, weft_in_seconds(5, 0), Note, 1);
        weft_end_frame(bus, 100);
        CHECK_EQ(weft_bus_next_delay_ns(bus) / 1000, 5000000);
    }
}

TEST(idle, the_oldest_frame_that_is_simulated_again_still_has_its_sleep) {
    char state[1024];
    size_t size;
    CHECK_OK(weft_bus_save(bus, state, sizeof state, &size));
    weft_bus_wait(bus, 0);
    for (int frame = 0; frame < 256; frame++) weft_end_frame(bus, 1);
    weft_dispatch(bus);
    CHECK_OK(weft_bus_rewind(bus, state, size));
    weft_delay(writer, weft_in_seconds(5, 0), Note, 1);
    weft_end_frame(bus, 1);
    CHECK_EQ(weft_bus_next_delay_ns(bus) / 1000, 5000000);
}
