// Rule 13.
#include "rig.h"

static weft_outlet *outlet;

static void open_outlet(size_t bytes) {
    CHECK_OK(weft_outlet_create(bus, &(weft_outlet_desc){.memory_bytes = bytes}, &outlet));
}

static void drain(void) {
    for (const weft_event *event; (event = weft_outlet_poll(outlet));) note_down(event, NULL, NULL);
}

TEST(rule_13_outlets, get_a_copy_after_the_handlers_unless_consumed) {
    open_outlet(0);
    weft_subscribe(bus, Note, .outlet = outlet, .priority = 100);
    weft_subscribe(bus, Other, .outlet = outlet, .priority = 100);
    weft_subscribe(bus, Other, .handler = mark_consumed, .user = TAG(1), .priority = -100);
    weft_publish(writer, Other, 9);
    weft_publish(writer, Note, 2);
    end_frame();
    drain();
    CHECK_SEEN("1 2");
    weft_outlet_destroy(outlet);
    weft_publish(writer, Note, 2);
    CHECK_EQ(end_frame().delivered, 1);
}

TEST(rule_13_outlets, a_stalled_one_drops_but_gets_the_newest_critical_and_latest) {
    open_outlet(64);
    weft_subscribe(bus, Note, .outlet = outlet);
    weft_subscribe(bus, Other, .outlet = outlet, .latest = true);
    weft_subscribe(bus, Alarm, .outlet = outlet);
    for (uint32_t i = 0; i < 100; i++) {
        weft_publish(writer, Note, i);
        weft_publish(writer, Alarm, 100 + i);
        weft_emplace(writer, Other, i < 99 ? 4 : 5000)->value = 200 + i;
    }
    weft_report report = end_frame();
    CHECK_EQ(report.result, WEFT_FULL);
    CHECK_EQ(report.dropped, 98); // Only the notes.
    CHECK_LOGGED(WEFT_FULL, "weft_dispatch", "Note");
    drain();
    CHECK_SEEN("0 100 200 1 199 299");
    CHECK_EQ(weft_outlet_dropped(outlet), 294);
}

TEST(rule_13_outlets, a_wait_ends_at_its_timeout_or_a_wake) {
    open_outlet(0);
    CHECK(!weft_outlet_wait(outlet, 0));
    CHECK(!weft_outlet_wait(outlet, 1000000));
    weft_outlet_wake(outlet);
    CHECK(!weft_outlet_wait(outlet, WEFT_FOREVER));
}

enum { LAST = 100000 };

static void read_all(size_t number) {
    (void)number;
    while (!seen.count || seen.values[seen.count - 1] != LAST)
        note_down(weft_outlet_wait(outlet, WEFT_FOREVER), NULL, NULL);
}

TEST(rule_13_outlets, a_sleeping_reader_gets_events_in_order_and_all_are_accounted_for) {
    open_outlet(512);
    weft_subscribe(bus, Note, .outlet = outlet);
    weft_subscribe(bus, Alarm, .outlet = outlet);
    threads_start(1, read_all);
    for (uint32_t i = 1; i <= LAST; i++) {
        weft_emplace(writer, Note, 4 + i % 40)->value = i;
        weft_publish(writer, Alarm, ++i);
        if (i % 14 == 0) end_frame();
    }
    end_frame();
    threads_join();
    CHECK_EQ(seen.count + weft_outlet_dropped(outlet), LAST);
    for (size_t i = 1; i < seen.count; i++) CHECK(seen.values[i] > seen.values[i - 1]);
}

static void read_until_woken(size_t number) {
    (void)number;
    for (const weft_event *event; (event = weft_outlet_wait(outlet, WEFT_FOREVER));)
        note_down(event, NULL, NULL);
}

TEST(rule_13_outlets, give_what_they_hold_before_a_wake_ends_the_wait) {
    open_outlet(0);
    weft_subscribe(bus, Note, .outlet = outlet);
    for (int round = 0; round < 200; round++) {
        threads_start(1, read_until_woken);
        for (int i = 0; i < round; i++) sched_yield();
        for (uint32_t i = 1; i <= 3; i++) weft_send(bus, Note, i);
        weft_outlet_wake(outlet);
        threads_join();
        CHECK_SEEN("1 2 3");
    }
}

TEST(rule_13_outlets, keep_the_newest_event_of_each_subscription_that_has_ended) {
    open_outlet(64);
    for (int round = 0; round < 2; round++) {
        size_t before = heap.live_bytes;
        for (uint32_t i = 0; i < 3000; i++) {
            weft_subscribe(bus, Note, .outlet = outlet, .latest = true, .owner = outlet);
            weft_bus_send(bus, weft_typeof(Note), (uint32_t[20]){9999}, 80);
            weft_bus_send(bus, weft_typeof(Note), (uint32_t[20]){i}, 80);
            weft_unsubscribe_owner(bus, outlet);
        }
        seen.count = 0;
        drain();
        CHECK_EQ(seen.count, 3000);
        for (uint32_t i = 0; i < 3000; i++) CHECK_EQ(seen.values[i], i);
        pass_quiet_frames();
        CHECK(heap.live_bytes < before + 4096);
    }
}

TEST(rule_13_outlets, overflows_of_many_subscriptions_arrive_in_the_order_of_delivery) {
    weft_type keyed = {.name = "Keyed", .size = 80, .key = {"thing", 4, 4}};
    weft_bus_register(bus, &keyed, 80, 0);
    open_outlet(64);
    for (uint64_t key = 1; key <= 500; key++)
        weft_bus_subscribe(bus, &keyed,
                           &(weft_subscription_desc){.outlet = outlet, .key = key, .latest = true});
    uint64_t state = 1;
    for (uint32_t i = 1; i <= 5000; i++) {
        weft_bus_send(bus, &keyed, (uint32_t[20]){i, 1 + random_below(&state, 500)}, 80);
        if (i % 7 == 0) note_down(weft_outlet_poll(outlet), NULL, NULL);
    }
    drain();
    CHECK_EQ(seen.count + weft_outlet_dropped(outlet), 5000);
    CHECK_EQ(seen.values[seen.count - 1], 5000);
    for (size_t i = 1; i < seen.count; i++) CHECK(seen.values[i] > seen.values[i - 1]);
}

TEST(rule_13_outlets, a_stalled_one_keeps_the_events_of_only_so_many_ended_subscriptions) {
    enum { KEPT = 65536 };
    open_outlet(64);
    size_t at_the_limit = 0;
    for (uint32_t i = 0; i < KEPT + 1000; i++) {
        if (i == KEPT) at_the_limit = heap.calls;
        weft_subscribe(bus, Alarm, .outlet = outlet, .owner = outlet);
        weft_bus_send(bus, weft_typeof(Alarm), (uint32_t[20]){i}, 80);
        weft_unsubscribe_owner(bus, outlet);
    }
    CHECK(heap.calls <= at_the_limit + 1000); // Each may still grow one buffer.
    drain();
    CHECK_EQ(weft_outlet_dropped(outlet), 1000);
    CHECK_EQ(seen.count, KEPT);
    for (uint32_t i = 0; i < KEPT; i++) CHECK_EQ(seen.values[i], 1000 + i);
}
