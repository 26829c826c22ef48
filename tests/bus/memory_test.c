// Rules 10 to 12.
#include "rig.h"

static uint32_t fill(weft_writer *out) {
    uint32_t count = 0;
    while (weft_publish(out, Note, count) == WEFT_OK) count++;
    return count;
}

TEST(rule_10_progress, producers_neither_allocate_nor_log) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    size_t calls = heap.calls;
    note_on(weft_writer_fork(writer), 0, 0);
    weft_post(bus, Spark, 0);
    weft_post(bus, Stranger, 0);
    fill(writer);
    CHECK(heap.calls == calls);
    CHECK(logged_count == 0);
    end_frame();
    CHECK_EQ(logged_count, 2);
}

TEST(rule_10_progress, a_stalled_producer_holds_up_nobody) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    weft_writer stalled = weft_writer_open(bus);
    weft_publish(&stalled, Other, 7);
    for (int frame = 0; frame < 100; frame++) {
        for (uint32_t i = 0; i < 5000; i++) CHECK_OK(weft_post(bus, Note, i));
        CHECK_EQ(end_frame().delivered, 5000);
    }
    WATCH(Other);
    weft_writer_end(&stalled);
    end_frame();
    CHECK_SEEN("7");
}

TEST(rule_11_memory, one_thread_can_use_nearly_all_and_loses_nothing_accepted) {
    rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20});
    WATCH(Note);
    for (int frame = 0; frame < 3; frame++) {
        uint32_t count = fill(writer);
        CHECK(count * 16.0 > 0.97 * (4 << 20));
        CHECK_EQ(weft_publish(writer, Spark, 0), WEFT_FULL);
        CHECK_EQ(weft_post(bus, Note, 0), WEFT_FULL);
        seen.count = 0;
        weft_report report = end_frame();
        CHECK(report.result == WEFT_FULL);
        CHECK(report.dropped == 3);
        CHECK(report.delivered == count);
        for (uint32_t i = 0; i < count; i++) CHECK_EQ(seen.values[i], i);
        CHECK_LOGGED(WEFT_FULL, "weft_publish", "Note");
        CHECK_LOGGED(WEFT_FULL, "weft_publish", "Spark");
    }
}

TEST(rule_11_memory, only_critical_types_draw_on_the_reserve) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20, .reserve_bytes = 128 << 10});
    WATCH(Alarm);
    fill(writer);
    CHECK_OK(weft_publish(writer, Alarm, 1));
    CHECK_EQ(weft_publish(writer, Note, 0), WEFT_FULL);
    CHECK_OK(weft_post(bus, Alarm, 2));
    CHECK_EQ(weft_post(bus, Note, 0), WEFT_FULL);
    weft_writer_flush(writer);
    CHECK_OK(weft_post(bus, Alarm, 3));
    end_frame();
    CHECK_SEEN("1 2 3");
}

TEST(rule_11_memory, a_fork_without_memory_gives_full_writers) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    weft_writer hog = weft_writer_open(bus);
    fill(&hog);
    weft_writer child = weft_writer_begin(weft_writer_fork(writer), 0);
    weft_writer_end(&hog);
    end_frame();
    weft_writer grandchild = weft_writer_begin(weft_writer_fork(&child), 0);
    CHECK_EQ(weft_publish(&child, Note, 0), WEFT_FULL);
    CHECK_EQ(weft_publish(&grandchild, Note, 0), WEFT_FULL);
    CHECK_EQ(end_frame().dropped, 2);
}

TEST(rule_11_memory, the_default_budget_holds_512_writers_with_unflushed_events) {
    static weft_writer writers[512];
    WATCH(Note);
    weft_fork fork = weft_writer_fork(writer);
    for (uint32_t i = 512; i--;) {
        writers[i] = weft_writer_begin(fork, i);
        CHECK_OK(weft_publish(&writers[i], Note, i));
    }
    for (uint32_t i = 0; i < 512; i++) weft_writer_end(&writers[i]);
    CHECK_EQ(end_frame().delivered, 512);
    for (uint32_t i = 0; i < 512; i++) CHECK_EQ(seen.values[i], i);
}

TEST(rule_11_memory, a_steady_frame_allocates_nothing) {
    size_t warm = 0;
    for (int frame = 0; frame < 20; frame++) {
        if (frame == 1) warm = heap.calls;
        weft_fork fork = weft_writer_fork(writer);
        for (uint32_t i = 0; i < 1000; i++) note_on(fork, i, weft_post(bus, Spark, i));
        end_frame();
    }
    CHECK_EQ(heap.calls, warm);
}

static weft_writer travelling;
static uint32_t hops;

static void hop(size_t number) {
    (void)number;
    weft_writer moved = travelling;
    weft_publish(&moved, Note, hops++);
    if (hops % 5 == 0) weft_writer_flush(&moved);
    travelling = moved;
    weft_post(bus, Other, 0);
}

TEST(rule_12_threads, come_and_go_and_a_writer_moves_between_them) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    WATCH(Note);
    travelling = weft_writer_begin(weft_writer_fork(writer), 0);
    while (hops < 500) threads_run(1, hop);
    weft_writer_end(&travelling);
    CHECK_EQ(end_frame().delivered, 1000);
    for (uint32_t i = 0; i < 500; i++) CHECK_EQ(seen.values[i], i);
}

static const Note *placed;
static uint32_t filled;

static void place_one(size_t thread) {
    (void)thread;
    weft_writer own = weft_writer_open(bus);
    placed = weft_emplace(&own, Note, sizeof(Note));
    weft_writer_end(&own);
}

static void fill_alone(size_t thread) {
    (void)thread;
    weft_writer own = weft_writer_open(bus);
    filled = fill(&own);
    weft_writer_end(&own);
}

TEST(rule_11_memory, the_bus_thread_keeps_its_slabs_until_another_needs_them) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    threads_run(1, fill_alone);
    uint32_t whole = filled;
    end_frame();
    place_one(0);
    const Note *own = placed;
    end_frame();
    threads_run(1, place_one);
    CHECK(placed != own);
    end_frame();
    place_one(0);
    CHECK(placed == own);
    fill_alone(0);
    end_frame();
    threads_run(1, fill_alone);
    CHECK_EQ(filled, whole);
}
