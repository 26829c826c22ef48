#include "rig.h"

static weft_verdict see_frame(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    see((uint32_t)weft_bus_frame(bus));
    return WEFT_HANDLED;
}

static void pass_frames(int count) {
    while (count--) end_frame();
}

TEST(repeat, it_comes_every_so_many_frames_until_it_is_cancelled) {
    weft_subscribe(bus, Note, .handler = see_frame);
    CHECK_OK(weft_repeat(writer, weft_in_frames(3, 7), Note, 0));
    pass_frames(10);
    weft_cancel(writer, 7);
    pass_frames(10);
    CHECK_SEEN("3 6 9");
    CHECK_EQ(weft_bus_memory(bus).used_bytes, 0);
}

TEST(repeat, a_period_between_frames_does_not_drift) {
    weft_subscribe(bus, Note, .handler = see_frame);
    weft_repeat(writer, weft_in_seconds(0.07, 0), Note, 0); // 4.2 frames.
    pass_frames(42001);
    CHECK_EQ(seen.count, 10000);
    for (uint32_t beat = 1; beat <= 10000; beat++)
        CHECK_EQ(seen.values[beat - 1], (beat * 42 + 9) / 10);
}

TEST(repeat, a_period_of_whole_frames_stays_exact_in_an_old_bus) {
    weft_end_frame(bus, 1e6);
    weft_subscribe(bus, Note, .handler = see_frame);
    weft_repeat(writer, weft_in_seconds(0.5, 0), Note, 0);
    pass_frames(60001);
    CHECK_EQ(seen.count, 2000);
    for (uint32_t beat = 1; beat <= 2000; beat++) CHECK_EQ(seen.values[beat - 1], 1 + 30 * beat);
}

TEST(repeat, a_long_step_brings_each_beat_in_order_of_time) {
    WATCH(Note);
    weft_repeat(writer, weft_in_seconds(3, 0), Note, 3);
    weft_repeat(writer, weft_in_seconds(2, 0), Note, 2);
    weft_delay(writer, weft_in_seconds(5, 0), Note, 5);
    weft_end_frame(bus, 6);
    end_frame();
    CHECK_SEEN("2 3 2 5 3 2");
}

TEST(repeat, one_far_behind_skips_beats_counts_them_and_keeps_its_phase) {
    weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    weft_repeat(writer, weft_in_seconds(1, 0), Spark, 1);
    weft_end_frame(bus, 1e9 + 0.5);
    weft_report report = weft_end_frame(bus, 0.25);
    CHECK_EQ(report.delivered, 255);
    CHECK_EQ(report.coalesced, 1000000000 - 255);
    CHECK_EQ(weft_end_frame(bus, 0.25).delivered, 0);
    CHECK_EQ(weft_end_frame(bus, 1e300).delivered, 1);
    CHECK_EQ(end_frame().delivered, 255);
}

static weft_verdict spoil(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    see((*(uint32_t *)weft_event_amend(event, NULL))++);
    return WEFT_HANDLED;
}

TEST(repeat, amending_or_coalescing_one_beat_leaves_the_next_alone) {
    weft_type last = {.name = "Last", .size = 64, .alignment = 64, .keep_last = 1};
    weft_bus_register(bus, &last, 64, 64);
    weft_bus_subscribe(bus, &last, &(weft_subscription_desc){.handler = spoil});
    weft_writer_repeat(writer, weft_in_seconds(1, 0), &last, (uint32_t[16]){7}, 64);
    for (int frame = 0; frame < 4; frame++) weft_end_frame(bus, 2);
    CHECK_SEEN("7 7 7");
}

TEST(repeat, it_is_saved_restored_and_discarded_both_waiting_and_just_published) {
    weft_subscribe(bus, Note, .handler = see_frame);
    weft_repeat(writer, weft_in_frames(4, 0), Note, 0);
    pass_frames(5);
    weft_repeat(writer, weft_in_seconds(0.1, 0), Note, 0);
    unsigned char saved[999];
    size_t size;
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    weft_bus_discard(bus, NULL);
    pass_frames(20);
    CHECK_SEEN("4");
    CHECK_OK(weft_bus_restore(bus, saved, size));
    pass_frames(13);
    CHECK_SEEN("8 11 12 16 17");
}

TEST(repeat, repeats_that_fill_the_budget_go_on_and_allocate_nothing) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    uint64_t accepted = 0;
    while (weft_repeat(writer, weft_in_frames(1, 1), Note, 0) == WEFT_OK) accepted++;
    pass_frames(3);
    size_t calls = heap.calls;
    for (int frame = 0; frame < 20; frame++) CHECK_EQ(end_frame().delivered, accepted);
    CHECK_EQ(heap.calls, calls);
    CHECK_OK(weft_cancel(writer, 1));
    pass_frames(1);
    CHECK_EQ(end_frame().delivered, 0);
    CHECK_EQ(weft_bus_memory(bus).used_bytes, 0);
}

TEST(repeat, it_needs_a_period) {
    CHECK_EQ(weft_repeat(writer, weft_in_seconds(0, 0), Note, 0), WEFT_INVALID);
    end_frame();
    CHECK_LOGGED(WEFT_INVALID, "weft_repeat", "Note");
    CHECK(strstr(last_message, "microsecond"));
}

TEST(delay, a_dt_of_zero_pauses_only_those_in_seconds) {
    WATCH(Note);
    weft_delay(writer, weft_in_seconds(0.001, 0), Note, 1);
    weft_delay(writer, weft_in_frames(2, 0), Note, 2);
    for (int frame = 0; frame < 5; frame++) weft_end_frame(bus, 0);
    CHECK_SEEN("2");
}

TEST(repeats, that_are_far_behind_draw_on_the_budget_and_count_what_it_lacks) {
    enum { REPEATS = 20000, BUDGET = 4 << 20 };
    rig_open(&(weft_bus_desc){.memory_bytes = BUDGET});
    for (uint32_t i = 0; i < REPEATS; i++) weft_repeat(writer, weft_in_seconds(1, 1), Note, i);
    weft_end_frame(bus, 300);
    weft_report report = weft_end_frame(bus, 1);
    CHECK_EQ(report.result, WEFT_FULL);
    CHECK(report.delivered > REPEATS);
    CHECK_EQ(report.delivered + report.dropped, 255 * REPEATS);
    CHECK_EQ(report.coalesced, 45 * REPEATS);
    CHECK(weft_bus_bookkeeping(bus).peak_bytes <= 2 * BUDGET);
    CHECK_EQ(end_frame().delivered, REPEATS);
}
