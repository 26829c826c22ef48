// Delayed events, coalescing and discarding.
#include "rig.h"

#include <math.h>

TEST(delays, fall_due_by_time_then_serial_order_before_the_frames_own) {
    WATCH(Note);
    WATCH(Spark);
    weft_delay(writer, weft_in_frames(1, 0), Spark, 8);
    weft_delay(writer, weft_in_seconds(1, 0), Note, 4);
    weft_delay(writer, weft_in_frames(1, 0), Note, 5);
    weft_delay(writer, weft_in_seconds(1, 0), Note, 6);
    weft_delay(writer, weft_in_seconds(0.5, 0), Note, 3);
    weft_delay(writer, weft_in_frames(UINT64_MAX, 0), Note, 99);
    weft_delay(writer, weft_in_seconds(0, 0), Note, 2);
    weft_dispatch(bus);
    CHECK_SEEN("");
    CHECK_EQ(weft_end_frame(bus, 1).delivered, 1);
    weft_publish(writer, Note, 7);
    end_frame();
    CHECK_SEEN("2 3 4 5 6 7 8");
}

TEST(delays, a_second_is_sixty_sixtieths_and_stands_still_at_zero_dt) {
    for (int second = 0; second < 200; second++) {
        weft_delay(writer, weft_in_seconds(1, 0), Ping);
        for (int frame = 0; frame < 60; frame++) CHECK_EQ(end_frame().delivered, 0);
        CHECK_EQ(weft_end_frame(bus, 0).delivered, 1);
    }
    CHECK_EQ(weft_delay(writer, weft_in_seconds(NAN, 0), Ping), WEFT_INVALID);
    CHECK_EQ(weft_delay(writer, ((weft_when){1, 1, 0}), Ping), WEFT_INVALID);
    CHECK_EQ(weft_delay(writer, weft_in_frames(1, 0), Stranger, 0), WEFT_UNREGISTERED);
}

static void delay_and_cancel(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (size_t i = begin; i < end; i++) {
        if (i < 996) weft_cancel(out, 1 + i % 2);
        weft_delay(out, weft_in_frames(1, 1 + i % 2), Note, (uint32_t)i);
    }
}

TEST(delays, a_cancel_takes_those_before_it_in_serial_order) {
    WATCH(Note);
    for (uint32_t threads = 1; threads <= 8; threads += 7) {
        weft_jobs *jobs = make_jobs(threads);
        weft_parallel_for(jobs, writer, .count = 1000, .run = delay_and_cancel, .grain = 1);
        end_frame();
        end_frame();
        CHECK_SEEN("994 995 996 997 998 999");
        weft_jobs_destroy(jobs);
    }
}

TEST(delays, draw_on_the_budget_lose_nothing_and_give_it_back) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    WATCH(Note);
    uint32_t count = 0;
    for (int frame = 0; frame < 3; frame++, end_frame())
        while (weft_delay(writer, weft_in_frames(5, 0), Note, count) == WEFT_OK) count++;
    CHECK(count > 10000);
    CHECK(count < 20000);
    for (int frame = 0; frame < 5; frame++) end_frame();
    CHECK_EQ(seen.count, count);
    for (uint32_t i = 0; i < count; i++) CHECK_EQ(seen.values[i], i);
    CHECK_EQ(weft_bus_memory(bus).used_bytes, 0);
}

TEST(delays, the_long_lived_and_the_cancelled_do_not_hoard_memory) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    for (uint32_t frame = 0; frame < 300; frame++) {
        weft_delay(writer, weft_in_seconds(1000, 0), Other, frame);
        for (int i = 0; i < 1000; i++) weft_delay(writer, weft_in_seconds(500, 7), Note, 0);
        weft_cancel(writer, 7);
        CHECK_OK(end_frame().result);
    }
    weft_end_frame(bus, 2000);
    CHECK_EQ(end_frame().delivered, 300);
}

TEST(delays, many_that_are_put_off_again_and_again_leave_room_for_events) {
    enum { TIMERS = 20000 }; // A third of the budget.
    rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20});
    uint64_t state = 1;
    for (uint32_t i = 0; i < 6 * TIMERS; i++) {
        uint64_t tag = 1 + (i < TIMERS ? i : random_below(&state, TIMERS));
        uint32_t wait = 10000 + random_below(&state, 10000);
        weft_cancel(writer, tag);
        weft_delay(writer, i % 2 ? weft_in_frames(wait, tag) : weft_in_seconds(wait, tag), Note, i);
        if (i % 200 == 199) CHECK_OK(end_frame().result);
    }
    weft_bus_discard(bus, NULL);
    CHECK_EQ(end_frame().discarded, TIMERS);
}

TEST(coalescing, delivers_the_last_in_their_places_wave_by_wave) {
    weft_type last = {.name = "Last", .size = 4, .keep_last = 2};
    weft_bus_register(bus, &last, 4, 0);
    weft_bus_subscribe(bus, &last, &(weft_subscription_desc){.handler = note_down});
    WATCH(Note);
    weft_writer_delay(writer, weft_in_frames(1, 0), &last, &(Note){9}, 4);
    end_frame();
    weft_publish_as(writer, &last, Note, 9);
    weft_publish(writer, Note, 1);
    weft_publish_as(writer, &last, Note, 2);
    weft_publish(writer, Note, 3);
    weft_bus_post(bus, &last, &(Note){4}, 4);
    weft_report report = end_frame();
    CHECK_SEEN("1 2 3 4");
    CHECK(report.coalesced == 2);
    CHECK(report.dropped == 0);
    CHECK(report.result == WEFT_OK);
    CHECK_EQ(weft_bus_counts(bus, &last).coalesced, 2);
}

static void scatter_events(void) {
    weft_publish(writer, Note, 1);
    weft_publish(writer, Other, 2);
    weft_publish(writer, Spark, 3);
    weft_post(bus, Note, 4);
    weft_delay(writer, weft_in_frames(1, 0), Note, 5);
}

TEST(discarding, takes_one_type_or_all) {
    WATCH(Note);
    WATCH(Other);
    WATCH(Spark);
    scatter_events();
    CHECK_OK(weft_bus_discard(bus, weft_typeof(Note)));
    CHECK_EQ(end_frame().discarded, 3);
    scatter_events();
    end_frame();
    CHECK_SEEN("2 3 1 2 4 3");
    scatter_events();
    weft_bus_discard(bus, NULL);
    CHECK_EQ(end_frame().discarded, 6);
    end_frame();
    CHECK_SEEN("");
    CHECK_EQ(weft_bus_discard(bus, weft_typeof(Stranger)), WEFT_UNREGISTERED);
}

static weft_verdict change_level(const weft_event *event, weft_writer *out, void *user) {
    weft_publish(out, Note, 99);
    weft_bus_discard(bus, NULL);
    weft_publish(out, Note, 8);
    return note_down(event, out, user);
}

TEST(discarding, in_a_handler_takes_the_rest_of_the_wave) {
    WATCH(Note);
    WATCH(Spark);
    weft_subscribe(bus, Alarm, .handler = change_level);
    WATCH(Alarm);
    scatter_events();
    weft_publish(writer, Alarm, 7);
    scatter_events();
    CHECK_EQ(end_frame().discarded, 9);
    end_frame();
    CHECK_SEEN("1 7 7 8");
}

static int steps_until_delivered(double dt) {
    int steps = 0;
    while (!weft_end_frame(bus, dt).delivered) steps++;
    return steps;
}

TEST(delays, of_whole_steps_take_that_many_in_floats_or_doubles_after_any_uptime) {
    static const double uptimes[] = {0, 0.3, 86400.1, 1e9};
    for (size_t i = 0; i < COUNT(uptimes); i++) {
        weft_end_frame(bus, uptimes[i]);
        for (int rate = 24; rate <= 240; rate += 9) {
            for (int floats = 0; floats < 4; floats++) {
                int steps = 1 + rate * floats / 2;
                double dt = floats & 1 ? 1.0F / (float)rate : 1.0 / rate;
                double seconds = floats & 2 ? (float)steps / (float)rate : (double)steps / rate;
                weft_delay(writer, weft_in_seconds(seconds, 0), Ping);
                CHECK_EQ(steps_until_delivered(dt), steps);
            }
        }
    }
}

TEST(delays, that_are_long_do_not_come_a_step_early) {
    weft_delay(writer, weft_in_seconds(1e6, 0), Ping);
    weft_end_frame(bus, 1e6 - 1.0 / 240);
    CHECK_EQ(steps_until_delivered(1.0 / 240), 1);
}

TEST(clock, is_the_exact_sum_of_its_steps) {
    weft_end_frame(bus, 1e9);
    for (int i = 0; i < 1 << 16; i++) weft_end_frame(bus, 0x1p-26);
    CHECK(weft_bus_time(bus) == 1e9 + 0x1p-10);
}

TEST(delays, that_end_together_keep_their_order_whatever_a_third_does) {
    WATCH(Note);
    for (int third = 0; third < 2; third++) {
        weft_delay(writer, weft_in_seconds(0.8, 0), Note, 1);
        weft_delay(writer, weft_in_frames(8, 0), Note, 2);
        for (int frame = 0; frame < 10; frame++) {
            if (third && frame == 7) weft_delay(writer, weft_in_seconds(0.1, 0), Ping);
            weft_end_frame(bus, 0.1);
        }
        CHECK_SEEN("1 2");
    }
}

TEST(cancel, of_no_tag_is_refused) {
    CHECK_EQ(weft_cancel(writer, 0), WEFT_INVALID);
    CHECK_EQ(end_frame().result, WEFT_INVALID);
    CHECK_LOGGED(WEFT_INVALID, "weft_cancel", "");
}

TEST(cancel, stops_what_falls_due_in_the_dispatch_that_finds_it) {
    WATCH(Note);
    for (int outside = 0; outside < 2; outside++) {
        weft_delay(writer, weft_in_frames(1, 7), Note, 1);
        weft_repeat(writer, weft_in_frames(1, 7), Note, 2);
        weft_delay(writer, weft_in_frames(1, 8), Note, 3);
        end_frame();
        weft_writer open = weft_writer_open(bus);
        CHECK_OK(weft_cancel(outside ? &open : writer, 7));
        weft_writer_end(&open);
        end_frame();
        end_frame();
        CHECK_SEEN("3");
    }
}

static weft_verdict cancel_seven(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    weft_cancel(out, 7);
    return WEFT_HANDLED;
}

TEST(cancel, in_a_handler_stops_what_is_still_to_come_in_its_wave) {
    WATCH(Note);
    WATCH(Spark);
    weft_subscribe(bus, Ping, .handler = cancel_seven);
    weft_delay(writer, weft_in_frames(1, 7), Note, 1);
    weft_delay(writer, weft_in_frames(1, 7), Spark, 2);
    weft_delay(writer, weft_in_frames(1, 7), Ping);
    weft_delay(writer, weft_in_frames(1, 7), Note, 3);
    end_frame();
    CHECK_EQ(end_frame().delivered, 2);
    CHECK_SEEN("1");
}
