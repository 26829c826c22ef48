// A typed handler takes a run of events in one call. Every rule must hold in the middle of one.
#include "rig.h"

// What the handler does when it meets Note 3, of 1 to 6.
static weft_verdict (*at_three)(weft_writer *out);
static weft_subscription id;

static weft_verdict on_note(const Note *note, weft_writer *out, void *user) {
    CHECK(weft_event_payload(weft_writer_event(out), NULL) == note);
    CHECK(weft_writer_bus(out) == bus);
    see(note->value + (uint32_t)(uintptr_t)user);
    return note->value == 3 && at_three ? at_three(out) : WEFT_HANDLED;
}
WEFT_HANDLER(Note, on_note);

static weft_report deliver_six(weft_verdict (*action)(weft_writer *out)) {
    at_three = action;
    CHECK_OK(weft_listen(bus, on_note, .id = &id));
    for (uint32_t i = 1; i <= 6; i++) weft_publish(writer, Note, i);
    return end_frame();
}

TEST(typed_handlers, take_runs_and_single_events_in_order_and_count_each) {
    at_three = NULL;
    CHECK_OK(weft_listen(bus, on_note));
    WATCH(Other);
    uint64_t state = 1;
    for (uint32_t i = 0; i < 50000; i++) {
        if (random_below(&state, 200) == 0) weft_writer_flush(writer);
        if (random_below(&state, i % 1000 < 500 ? 2 : 40) == 0)
            weft_publish(writer, Other, i);
        else
            weft_emplace(writer, Note, random_below(&state, 50) ? 4 : 20)->value = i;
    }
    weft_report report = end_frame();
    CHECK_EQ(report.delivered, 50000);
    CHECK_EQ(report.unhandled, 0);
    CHECK_EQ(seen.count, 50000);
    for (uint32_t i = 0; i < 50000; i++) CHECK_EQ(seen.values[i], i);
}

static weft_verdict leave(weft_writer *out) {
    CHECK_OK(weft_unsubscribe(weft_writer_bus(out), id));
    return WEFT_HANDLED;
}

TEST(typed_handlers, are_never_called_again_once_unsubscribed) {
    weft_report report = deliver_six(leave);
    CHECK_SEEN("1 2 3");
    CHECK_EQ(report.delivered, 6);
    CHECK_EQ(report.unhandled, 3);
}

static weft_verdict invite(weft_writer *out) {
    at_three = NULL;
    CHECK_OK(weft_listen(weft_writer_bus(out), on_note, .user = TAG(10), .priority = 1));
    return WEFT_HANDLED;
}

TEST(typed_handlers, share_the_very_next_event_with_one_that_they_add) {
    deliver_six(invite);
    CHECK_SEEN("1 2 3 14 4 15 5 16 6");
}

static weft_verdict discard(weft_writer *out) {
    weft_bus_discard(bus, weft_typeof(Note));
    weft_publish(out, Note, 9);
    return WEFT_HANDLED;
}

TEST(typed_handlers, can_discard_the_rest_of_their_run) {
    weft_report report = deliver_six(discard);
    CHECK_SEEN("1 2 3 9");
    CHECK_EQ(report.discarded, 3);
    CHECK_EQ(report.delivered, 4);
}

static weft_verdict send(weft_writer *out) {
    const weft_event *own = weft_writer_event(out);
    CHECK_EQ(weft_send(bus, Note, 8).verdict, WEFT_HANDLED);
    CHECK(weft_writer_event(out) == own);
    return WEFT_HANDLED;
}

TEST(typed_handlers, can_send_their_own_type_and_go_on) {
    CHECK_EQ(deliver_six(send).delivered, 7);
    CHECK_SEEN("1 2 3 8 4 5 6");
}

static weft_verdict ignore(weft_writer *out) {
    weft_amend(weft_writer_event(out), Note)->value = 7;
    return WEFT_IGNORED;
}

TEST(typed_handlers, leave_what_they_ignore_to_the_fallback_as_amended) {
    weft_bus_set_fallback(bus, note_down, TAG(100));
    weft_report report = deliver_six(ignore);
    CHECK_SEEN("1 2 3 107 4 5 6");
    CHECK_EQ(report.delivered, 6);
    CHECK_EQ(report.unhandled, 1);
    CHECK_EQ(weft_bus_counts(bus, weft_typeof(Note)).unhandled, 1);
}

static weft_verdict consume(weft_writer *out) {
    (void)out;
    return WEFT_CONSUMED;
}

TEST(typed_handlers, consume_only_the_event_at_hand) {
    CHECK_EQ(deliver_six(consume).unhandled, 0);
    CHECK_SEEN("1 2 3 4 5 6");
    weft_unsubscribe(bus, id);
    weft_subscribe(bus, Note, .handler = note_down, .user = TAG(10), .priority = -1);
    deliver_six(consume);
    CHECK_SEEN("1 11 2 12 3 4 14 5 15 6 16");
}

static weft_spy *spy;

static weft_verdict start_spying(weft_writer *out) {
    CHECK_OK(weft_spy_create(weft_writer_bus(out), &spy));
    return WEFT_HANDLED;
}

TEST(typed_handlers, show_the_very_next_event_to_an_observer_that_starts) {
    deliver_six(start_spying);
    CHECK_SEEN("1 2 3 4 5 6");
    CHECK_EQ(weft_spy_count(spy, NULL), 3);
    CHECK_EQ(weft_payload(weft_spy_event(spy, NULL, 0), Note)->value, 4);
    weft_spy_destroy(spy);
}

TEST(typed_handlers, count_each_late_event) {
    at_three = NULL;
    weft_listen(bus, on_note);
    weft_writer late = weft_writer_begin(weft_writer_fork(writer), 0);
    end_frame();
    for (uint32_t i = 1; i <= 4; i++) weft_publish(&late, Note, i);
    weft_writer_end(&late);
    weft_report report = end_frame();
    CHECK_EQ(report.late, 4);
    CHECK_EQ(report.delivered, 4);
    CHECK_SEEN("1 2 3 4");
}

typedef struct Wide {
    _Alignas(32) uint32_t value;
} Wide;
WEFT_DECLARE(Wide);
WEFT_DEFINE(Wide, .keep_last = 3, .key = WEFT_KEY(Wide, value, "thing"));

static weft_verdict on_wide(const Wide *wide, weft_writer *out, void *user) {
    (void)out;
    CHECK_EQ((uintptr_t)wide % 32, 0);
    see(wide->value + (uint32_t)(uintptr_t)user);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Wide, on_wide);

static weft_verdict on_spark(const Spark *spark, weft_writer *out, void *user) {
    (void)out, (void)user;
    see(spark->value);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Spark, on_spark);

static weft_verdict on_ping(const Ping *ping, weft_writer *out, void *user) {
    (void)ping, (void)out, (void)user;
    see(0);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Ping, on_ping);

// Of the listeners 0, 1, 2..., the one whose number a Note has consumes it.
static weft_verdict in_turn(const Note *note, weft_writer *out, void *number) {
    (void)out;
    see(100 * note->value + (uint32_t)(uintptr_t)number);
    return note->value == (uintptr_t)number ? WEFT_CONSUMED : WEFT_HANDLED;
}
WEFT_HANDLER(Note, in_turn);

static weft_verdict plainly_in_turn(const weft_event *event, weft_writer *out, void *number) {
    return in_turn(weft_event_payload(event, NULL), out, number);
}

TEST(typed_handlers, take_turns_with_plain_ones_however_many_there_are) {
    for (uint32_t count = 1; count <= 12; count++) {
        for (uint32_t kinds = 0; kinds < 2; kinds++) {
            for (uint32_t i = 0; i < count; i++)
                if ((i + kinds) % 2)
                    weft_subscribe(bus, Note, .handler = plainly_in_turn, .user = TAG(i),
                                   .priority = -(int)i, .owner = bus);
                else
                    weft_listen(bus, in_turn, .user = TAG(i), .priority = -(int)i, .owner = bus);
            for (uint32_t note = 0; note <= count; note++) weft_publish(writer, Note, note);
            CHECK_EQ(end_frame().unhandled, 0);
            size_t at = 0;
            for (uint32_t note = 0; note <= count; note++)
                for (uint32_t i = 0; i <= note && i < count; i++)
                    CHECK_EQ(seen.values[at++], 100 * note + i);
            CHECK_EQ(seen.count, at);
            rig_take_seen();
            CHECK_EQ(weft_unsubscribe_owner(bus, bus), count);
        }
    }
}

TEST(typed_handlers, serve_aligned_coalesced_keyed_batched_and_delayed_events_and_signals) {
    CHECK_EQ(weft_listen(bus, on_wide), WEFT_UNREGISTERED);
    weft_register(bus, Wide);
    weft_listen(bus, on_wide);
    weft_listen(bus, on_spark);
    weft_listen(bus, on_ping);
    for (uint32_t i = 0; i < 2; i++) weft_publish(writer, Spark, 8 + i);
    for (uint32_t i = 0; i < 6; i++) weft_publish(writer, Wide, i < 5 ? 1 : 2);
    for (uint32_t i = 0; i < 2; i++) weft_publish(writer, Ping);
    for (uint32_t i = 1; i <= 2; i++) weft_delay(writer, weft_in_frames(1, 0), Wide, i);
    end_frame();
    CHECK_SEEN("1 1 1 2 0 0 8 9");
    weft_listen(bus, on_wide, .key = 2, .user = TAG(10));
    end_frame();
    CHECK_SEEN("1 2 12");
}

static weft_verdict find_no_event(const weft_batch *batch, weft_writer *out, void *user) {
    weft_writer other = weft_writer_open(bus);
    CHECK(!weft_writer_event(&other));
    CHECK(!weft_writer_event(out));
    return note_down_spans(batch, out, user);
}

TEST(typed_handlers, a_writer_has_an_event_only_in_a_handler_of_one) {
    CHECK(!weft_writer_event(writer));
    CHECK(!weft_writer_bus(&(weft_writer){0}));
    weft_listen(bus, on_spark);
    weft_subscribe(bus, Spark, .span_handler = find_no_event);
    weft_publish(writer, Spark, 5);
    end_frame();
    CHECK_SEEN("5 5");
}
