// Rules 1 to 5.
#include "rig.h"

#include <stdatomic.h>
#include <stdlib.h>

TEST(rule_01_serial_order, forks_appear_at_their_place_by_index) {
    WATCH(Note);
    WATCH(Other);
    weft_publish(writer, Note, 1);
    weft_fork outer = weft_writer_fork(writer);
    weft_publish(writer, Other, 7);
    note_on(outer, UINT64_MAX, 6);
    weft_writer child = weft_writer_begin(outer, 1000);
    weft_publish(&child, Other, 3);
    weft_fork inner = weft_writer_fork(&child);
    weft_publish(&child, Note, 5);
    weft_writer_end(&child);
    note_on(inner, 0, 4);
    note_on(outer, 0, 2);
    weft_report report = end_frame();
    CHECK_SEEN("1 2 3 4 5 6 7");
    CHECK(report.result == WEFT_OK);
    CHECK(report.delivered == 7);
    CHECK(report.waves == 1);
}

TEST(rule_01_serial_order, equal_indexes_are_reported_and_keep_their_own_order) {
    WATCH(Note);
    weft_fork fork = weft_writer_fork(writer);
    weft_writer a = weft_writer_begin(fork, 5), b = weft_writer_begin(fork, 5);
    for (uint32_t i = 0; i < 20; i++) {
        weft_publish(i % 2 ? &a : &b, Note, i);
        weft_writer_flush(i % 2 ? &a : &b);
    }
    weft_report report = end_frame();
    CHECK(report.result == WEFT_DUPLICATE);
    CHECK(report.duplicates == 1);
    CHECK(seen.count == 20);
    CHECK(strstr(last_message, "(Note): writers on one fork share the index 5,"));
    uint32_t next[] = {0, 1};
    for (size_t i = 0; i < 20; next[seen.values[i++] % 2] += 2)
        CHECK_EQ(seen.values[i], next[seen.values[i] % 2]);
}

TEST(rule_01_serial_order, depth_needs_no_stack) {
    enum { DEPTH = 200000 };
    WATCH(Note);
    weft_fork fork = weft_writer_fork(writer);
    for (uint32_t i = 0; i < DEPTH; i++) {
        weft_writer child = weft_writer_begin(fork, 0);
        fork = weft_writer_fork(&child);
        weft_publish(&child, Note, DEPTH - 1 - i);
        weft_writer_end(&child);
    }
    CHECK_EQ(end_frame().delivered, DEPTH);
    for (uint32_t i = 0; i < DEPTH; i++) CHECK_EQ(seen.values[i], i);
}

TEST(rule_01_serial_order, keys_of_any_spread_are_sorted) {
    WATCH(Note);
    uint64_t state = 1;
    for (unsigned shift = 0; shift <= 44; shift += 11) {
        weft_fork fork = weft_writer_fork(writer);
        // Multiplying by an odd number permutes the values. The last key is an outlier.
        for (uint32_t i = 0, step = random_below(&state, 4096) | 1; i < 4096; i++)
            note_on(fork, (uint64_t)(i * step % 4096) << shift, i * step % 4096);
        note_on(fork, shift % 2 ? UINT64_MAX : (uint64_t)4096 << shift, 4096);
        CHECK_OK(end_frame().result);
        for (uint32_t i = 0; i <= 4096; i++) CHECK_EQ(seen.values[i], i);
        seen.count = 0;
    }
}

// A tree is a function of its seed. With no writer, the oracle walks it on one thread.
typedef struct Node {
    uint64_t seed, index;
    unsigned depth;
    weft_fork fork;
} Node;

static void grow(weft_writer *out, Node node);

static void *grow_on_thread(void *user) {
    const Node *node = user;
    weft_writer own = weft_writer_begin(node->fork, node->index);
    grow(&own, *node);
    weft_writer_end(&own);
    return NULL;
}

static void branch(weft_writer *out, Node *node) {
    Node children[4];
    pthread_t threads[4];
    uint32_t count = random_below(&node->seed, 5);
    weft_fork fork = out ? weft_writer_fork(out) : (weft_fork){0};
    for (uint64_t i = 0, index = 0; i < count; i++) {
        index += 1 + (random_next(&node->seed) >> (3 + random_below(&node->seed, 60)));
        children[i] = (Node){random_next(&node->seed), index, node->depth + 1, fork};
        if (!out) grow(NULL, children[i]);
    }
    for (uint32_t i = count; out && i--;)
        pthread_create(&threads[i], NULL, grow_on_thread, &children[i]);
    for (uint32_t i = 0; out && i < count; i++) pthread_join(threads[i], NULL);
}

static void grow(weft_writer *out, Node node) {
    for (uint32_t steps = 1 + random_below(&node.seed, 6); steps--;) {
        uint32_t choice = random_below(&node.seed, 40), value = (uint32_t)random_next(&node.seed);
        if (choice < 12 && node.depth < 3) branch(out, &node);
        if (choice > 33 && out) weft_writer_flush(out);
        for (uint32_t i = 0; i < (choice == 20 ? 5000 : choice % 4); i++)
            if (!out)
                see(value + i);
            else if (i % 3)
                weft_publish(out, Note, value + i);
            else
                weft_publish(out, Other, value + i);
    }
}

TEST(rule_01_serial_order, random_fork_trees_on_real_threads_match_a_serial_oracle) {
    WATCH(Note);
    WATCH(Other);
    for (rig_seed = 1; rig_seed <= 300; rig_seed++) {
        seen.count = 0;
        grow(NULL, (Node){.seed = rig_seed});
        size_t count = seen.count;
        grow(writer, (Node){.seed = rig_seed});
        CHECK_OK(end_frame().result);
        CHECK_EQ(seen.count, 2 * count);
        CHECK(!count || !memcmp(seen.values, seen.values + count, count * sizeof *seen.values));
    }
}

TEST(rule_02_visibility, a_block_arrives_whole_or_waits_whole) {
    WATCH(Note);
    weft_writer outside = weft_writer_open(bus);
    for (uint32_t i = 0; i < 20000; i++) weft_publish(&outside, Note, i); // Several slabs.
    CHECK_EQ(end_frame().delivered, 0);
    weft_writer_flush(&outside);
    weft_publish(&outside, Note, 0);
    CHECK_EQ(end_frame().delivered, 20000);
    weft_writer_fork(&outside);
    weft_publish(&outside, Note, 0);
    CHECK_EQ(end_frame().delivered, 1);
    weft_writer_end(&outside);
    CHECK_EQ(end_frame().delivered, 1);
}

TEST(rule_02_visibility, a_dispatch_flushes_the_bus_writer_and_only_end_frame_advances) {
    WATCH(Note);
    weft_publish(writer, Note, 1);
    CHECK_OK(weft_dispatch(bus));
    CHECK_SEEN("1");
    CHECK(weft_bus_frame(bus) == 0);
    CHECK(weft_bus_time(bus) == 0);
    weft_writer_end(writer);
    CHECK_OK(weft_publish(writer, Note, 2));
    CHECK_EQ(weft_end_frame(bus, 0.5).delivered, 2);
    weft_end_frame(bus, 0);
    CHECK(weft_bus_frame(bus) == 2);
    CHECK(weft_bus_time(bus) == 0.5);
    CHECK(weft_bus_dt(bus) == 0);
}

enum { TURNS = 20000 };
static atomic_uint turn;

static void post_in_turn(size_t number) {
    for (uint32_t mine = (uint32_t)number; mine < TURNS; mine += 4) {
        while (turn != mine) sched_yield();
        weft_writer outside = weft_writer_open(bus);
        if (mine % 3)
            weft_post(bus, Note, mine);
        else
            weft_publish(&outside, Note, mine);
        weft_writer_end(&outside);
        turn++;
    }
}

TEST(rule_03_outside_events, are_in_causal_order_across_threads) {
    WATCH(Note);
    threads_start(4, post_in_turn);
    for (unsigned i = 0; turn != TURNS; i++) {
        weft_dispatch(bus);
        if (i % 16 == 0) sched_yield();
    }
    threads_join();
    CHECK_EQ(end_frame().delivered, TURNS);
    for (uint32_t i = 0; i < TURNS; i++) CHECK_EQ(seen.values[i], i);
}

static weft_verdict post_and_publish(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    weft_post(bus, Note, 2);
    weft_publish(out, Note, 1);
    return WEFT_HANDLED;
}

TEST(rule_03_outside_events, a_handlers_post_waits_for_the_next_dispatch) {
    WATCH(Note);
    weft_subscribe(bus, Ping, .handler = post_and_publish);
    weft_publish(writer, Ping);
    end_frame();
    CHECK_SEEN("1");
    end_frame();
    CHECK_SEEN("2");
}

TEST(rule_04_late_work, arrives_next_in_causal_order_with_its_forks) {
    WATCH(Note);
    weft_fork fork = weft_writer_fork(writer);
    end_frame();
    weft_publish(writer, Note, 5);
    weft_writer slow = weft_writer_begin(fork, 9);
    weft_publish(&slow, Note, 1);
    weft_fork inner = weft_writer_fork(&slow);
    note_on(fork, 0, 4);
    note_on(inner, 1, 3);
    note_on(inner, 0, 2);
    weft_report report = end_frame();
    CHECK_SEEN("1 2 3 4 5");
    CHECK(report.late == 4);
    CHECK(report.delivered == 5);
}

TEST(rule_04_late_work, a_writer_that_is_not_ended_counts_as_unjoined) {
    weft_writer job = weft_writer_begin(weft_writer_fork(writer), 0);
    weft_writer loader = weft_writer_open(bus);
    weft_publish(&job, Note, 1);
    weft_publish(&loader, Note, 2);
    CHECK_EQ(end_frame().unjoined, 1);
    CHECK_EQ(end_frame().unjoined, 1);
    weft_writer_end(&job);
    weft_report report = end_frame();
    CHECK(report.unjoined == 0);
    CHECK(report.late == 1);
}

TEST(rule_04_late_work, fails_the_frame_unless_it_was_forked_outside_the_frame) {
    weft_writer job = weft_writer_begin(weft_writer_fork(writer), 0);
    weft_publish(&job, Spark, 1);
    CHECK_EQ(end_frame().result, WEFT_LATE);
    weft_writer_end(&job);
    CHECK_EQ(end_frame().result, WEFT_LATE);
    CHECK_LOGGED(WEFT_LATE, "weft_end_frame", "Spark");

    weft_writer loader = weft_writer_open(bus);
    job = weft_writer_begin(weft_writer_fork(&loader), 0);
    weft_publish(&job, Note, 1);
    CHECK_OK(end_frame().result);
    weft_writer_end(&job);
    weft_writer_end(&loader);
    weft_report report = end_frame();
    CHECK_EQ(report.late, 1);
    CHECK_OK(report.result);
}

TEST(rule_04_late_work, writers_that_are_never_ended_get_the_blame) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    weft_report report = {0};
    while (!report.dropped) {
        weft_writer forgotten = weft_writer_begin(weft_writer_fork(writer), 0);
        weft_publish(&forgotten, Note, 1);
        report = end_frame();
    }
    CHECK(report.result == WEFT_FULL);
    CHECK(rig_take_logged(WEFT_LATE, "weft_end_frame", "") > 1);
    weft_publish(writer, Note, 1);
    weft_dispatch(bus);
    CHECK(strstr(last_message, "writers that were never ended"));
    weft_bus_destroy(bus);
    bus = NULL;
    CHECK_LOGGED(WEFT_BUSY, "weft_bus_destroy", "");
}

static weft_verdict fork_outside(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    weft_writer outside = weft_writer_open(bus);
    note_on(weft_writer_fork(&outside), 0, 2);
    weft_publish(out, Note, 1);
    return WEFT_HANDLED;
}

TEST(rule_04_late_work, a_block_whose_place_is_undelivered_just_waits) {
    WATCH(Note);
    weft_subscribe(bus, Ping, .handler = fork_outside);
    weft_publish(writer, Ping);
    end_frame();
    CHECK_SEEN("1");
    CHECK_EQ(end_frame().late, 0);
    CHECK_SEEN("2");
}

static weft_verdict count_down(const weft_event *event, weft_writer *out, void *user) {
    (void)user;
    uint32_t value = weft_payload(event, Other)->value;
    see(value);
    if (value % 10) {
        weft_writer job = weft_writer_begin(weft_writer_fork(out), 0);
        weft_publish(&job, Other, value - 1);
        weft_writer_end(&job);
    }
    return WEFT_HANDLED;
}

TEST(rule_05_waves, run_late_carried_own_outside_and_then_what_handlers_published) {
    rig_open(&(weft_bus_desc){.max_waves = 2});
    WATCH(Note);
    weft_subscribe(bus, Other, .handler = count_down);
    weft_fork fork = weft_writer_fork(writer);
    weft_publish(writer, Other, 23);
    weft_report report = end_frame();
    CHECK_SEEN("23 22");
    CHECK(report.result == WEFT_CARRIED);
    CHECK(report.carried == 1);
    CHECK(report.waves == 2);
    CHECK_LOGGED(WEFT_CARRIED, "weft_end_frame", "Other");
    weft_post(bus, Note, 3);
    weft_publish(writer, Note, 2);
    note_on(fork, 0, 1);
    CHECK_EQ(end_frame().result, WEFT_LATE);
    CHECK_LOGGED(WEFT_LATE, "weft_end_frame", "Note");
    CHECK_SEEN("1 21 2 3 20");
}

static atomic_bool stop;

static void post_forever(size_t number) {
    while (!stop) weft_post(bus, Note, (uint32_t)number);
}

TEST(rule_05_waves, producers_that_never_stop_cannot_hold_a_dispatch) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    threads_start(3, post_forever);
    for (int frames = 0; frames < 50;) {
        weft_report report = end_frame();
        CHECK(report.waves <= 1);
        frames += report.delivered > 0;
    }
    stop = true;
    threads_join();
}
