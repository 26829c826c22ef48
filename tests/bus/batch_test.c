// Rule 6.
#include "rig.h"

#include <stdio.h>

TEST(rule_06_batched_types, follow_the_waves_other_events_in_order_of_name) {
    WATCH(Note);
    weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    WATCH(Ash);
    weft_post(bus, Spark, 8);
    weft_post(bus, Note, 2);
    weft_publish(writer, Spark, 5);
    weft_writer job = weft_writer_begin(weft_writer_fork(writer), 0);
    weft_publish(writer, Spark, 7);
    weft_publish(writer, Ash, 4);
    weft_publish(writer, Note, 1);
    weft_publish(&job, Ash, 3);
    weft_publish(&job, Spark, 6);
    weft_writer_end(&job);
    CHECK_EQ(end_frame().delivered, 8);
    CHECK_SEEN("1 2 3 4 5 6 7 8");
}

static weft_verdict judge_batch(const weft_batch *batch, weft_writer *out, void *verdict) {
    (void)out;
    see((uint32_t)batch->event_count);
    return (weft_verdict)(uintptr_t)verdict;
}

static void spray(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (uint32_t i = (uint32_t)begin; i < end; i++) {
        weft_publish(out, Spark, i);
        if (i % 7 == 0) weft_publish(out, Ash, i);
        if (i % 100 == 0) weft_writer_flush(out);
    }
}

TEST(rule_06_batched_types, a_span_handler_gets_one_call_with_everything_in_serial_order) {
    weft_jobs *jobs = make_jobs(8);
    weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    weft_subscribe(bus, Spark, .span_handler = judge_batch);
    weft_parallel_for(jobs, writer, .count = 210000, .run = spray, .grain = 50);
    weft_report report = end_frame();
    CHECK(report.delivered == 240000);
    CHECK(report.unhandled == 30000);
    CHECK(seen.count == 210001);
    for (uint32_t i = 0; i <= 210000; i++) CHECK_EQ(seen.values[i], i);
    weft_jobs_destroy(jobs);
}

TEST(rule_06_batched_types, a_span_handlers_verdict_covers_all) {
    weft_subscribe(bus, Spark, .span_handler = judge_batch, .user = TAG(WEFT_CONSUMED));
    WATCH(Spark);
    weft_subscribe(bus, Ash, .span_handler = judge_batch, .user = TAG(WEFT_IGNORED));
    for (uint32_t i = 0; i < 3; i++) weft_publish(writer, Spark, 100);
    for (uint32_t i = 0; i < 2; i++) weft_publish(writer, Ash, 100);
    CHECK_EQ(end_frame().unhandled, 2);
    CHECK_SEEN("2 3");
}

static weft_verdict consume_odd(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    return weft_payload(event, Spark)->value % 2 ? WEFT_CONSUMED : WEFT_IGNORED;
}

TEST(rule_06_batched_types, ordinary_handlers_and_outlets_get_them_singly_even_without_memory) {
    weft_outlet *outlet;
    weft_outlet_create(bus, NULL, &outlet);
    weft_subscribe(bus, Spark, .outlet = outlet);
    weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    weft_publish(writer, Ash, 0);
    end_frame();
    weft_subscribe(bus, Spark, .handler = consume_odd, .priority = 1);
    for (int failing = 1; failing >= 0; failing--) {
        heap.failing = failing;
        for (uint32_t i = 0; i < 6; i++) weft_publish(writer, Spark, i);
        CHECK_EQ(end_frame().result, failing ? WEFT_NO_MEMORY : WEFT_OK);
        for (const weft_event *event; (event = weft_outlet_poll(outlet));)
            note_down(event, NULL, TAG(10));
        CHECK_SEEN("0 2 4 10 12 14");
    }
}

TEST(rule_06_batched_types, may_be_signals_aligned_or_emplaced_larger) {
    weft_type signal = {.name = "Signal", .batched = true};
    weft_type wide = {.name = "Wide", .size = 128, .alignment = 64, .batched = true};
    CHECK_OK(weft_bus_register(bus, &signal, 0, 0));
    CHECK_OK(weft_bus_register(bus, &wide, 128, 64));
    weft_bus_subscribe(bus, &signal, &(weft_subscription_desc){.span_handler = judge_batch});
    weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    for (uint32_t i = 1; i <= 3; i++) {
        weft_writer_publish(writer, &signal, NULL, 0);
        weft_emplace(writer, Spark, i == 2 ? 100 : sizeof(Spark))->value = i;
        CHECK_EQ((uintptr_t)weft_writer_emplace(writer, &wide, 128) % 64, 0);
    }
    CHECK_EQ(end_frame().delivered, 9);
    CHECK_SEEN("3 1 2 3");
}

TEST(rule_11_memory, the_default_budget_holds_64_lanes_with_64_batched_types) {
    static weft_type types[64];
    weft_writer writers[64];
    weft_fork fork = weft_writer_fork(writer);
    for (uint32_t i = 0; i < 64; i++) {
        char name[16];
        sprintf(name, "Batched%u", i);
        types[i] = (weft_type){.name = name, .size = 4, .batched = true};
        CHECK_OK(weft_bus_register(bus, &types[i], 4, 0));
        writers[i] = weft_writer_begin(fork, i);
    }
    for (uint32_t i = 0; i < 64 * 64 * 10; i++)
        CHECK_OK(weft_publish_as(&writers[i % 64], &types[i / 64 % 64], Note, i));
    for (uint32_t i = 0; i < 64; i++) weft_writer_end(&writers[i]);
    CHECK_EQ(end_frame().delivered, 64 * 64 * 10);
}

static weft_verdict end_span_handler(const weft_event *event, weft_writer *out, void *owner) {
    (void)out;
    if (weft_payload(event, Spark)->value == 1) weft_unsubscribe_owner(bus, owner);
    return WEFT_IGNORED;
}

TEST(rule_08_changes_in_handlers, ending_a_span_handler_in_mid_batch_costs_later_handlers_nothing) {
    weft_subscribe(bus, Spark, .handler = end_span_handler, .user = bus);
    weft_subscribe(bus, Spark, .span_handler = judge_batch, .owner = bus);
    WATCH(Spark);
    for (uint32_t i = 0; i < 3; i++) weft_publish(writer, Spark, i);
    end_frame();
    CHECK_SEEN("0 1 2");
}
