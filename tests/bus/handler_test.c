// Rules 7 to 9.
#include "rig.h"

TEST(rule_07_handlers, run_by_priority_then_subscription_until_one_consumes) {
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(3));
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(9), .priority = -2);
    weft_subscribe(bus, Ping, .handler = mark_ignored, .user = TAG(1), .priority = 5);
    weft_subscribe(bus, Ping, .handler = mark_consumed, .user = TAG(5), .priority = -1);
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(4));
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(2), .priority = 5);
    weft_publish(writer, Ping);
    CHECK_EQ(end_frame().unhandled, 0);
    CHECK_SEEN("1 2 3 4 5");
}

TEST(rule_07_handlers, an_event_that_all_ignore_is_unhandled) {
    weft_subscribe(bus, Ping, .handler = mark_ignored);
    weft_publish(writer, Ping);
    weft_publish(writer, Note, 1);
    weft_report report = end_frame();
    CHECK(report.result == WEFT_OK);
    CHECK(report.delivered == 2);
    CHECK(report.unhandled == 2);
}

static weft_subscription self, victim;

static weft_verdict rearrange(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    see(1);
    CHECK_OK(weft_unsubscribe(bus, self));
    if (victim.id) CHECK_OK(weft_unsubscribe(bus, victim));
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(4), .priority = -1);
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(3), .priority = 1);
    return WEFT_HANDLED;
}

TEST(rule_08_changes_in_handlers, the_removed_never_run_and_the_added_start_with_the_next_event) {
    weft_subscribe(bus, Ping, .handler = rearrange, .id = &self);
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(9), .id = &victim);
    weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(2));
    weft_publish(writer, Ping);
    weft_publish(writer, Ping);
    end_frame();
    CHECK_SEEN("1 2 3 2 4");
}

TEST(rule_08_changes_in_handlers, a_lone_handler_can_replace_itself) {
    weft_subscribe(bus, Ping, .handler = rearrange, .id = &self);
    weft_publish(writer, Ping);
    weft_publish(writer, Ping);
    end_frame();
    CHECK_SEEN("1 3 4");
}

static weft_verdict nest(const weft_event *event, weft_writer *out, void *user) {
    CHECK(out == writer);
    CHECK_EQ(weft_dispatch(bus), WEFT_BUSY);
    CHECK_EQ(end_frame().result, WEFT_BUSY);
    CHECK_EQ(weft_bus_destroy(bus), WEFT_BUSY);
    return note_down(event, out, user);
}

TEST(rule_08_changes_in_handlers, a_dispatch_from_a_handler_is_refused) {
    weft_subscribe(bus, Note, .handler = nest);
    weft_publish(writer, Note, 1);
    weft_publish(writer, Note, 2);
    CHECK_EQ(end_frame().result, WEFT_BUSY);
    CHECK_SEEN("1 2");
    CHECK_LOGGED(WEFT_BUSY, "weft_dispatch", "Note");
    CHECK_EQ(weft_bus_frame(bus), 1);
}

typedef struct Wide {
    _Alignas(64) uint32_t value;
} Wide;
WEFT_DECLARE(Wide);
WEFT_DEFINE(Wide);

static weft_verdict churn(const weft_event *event, weft_writer *out, void *user) {
    const Wide *wide = weft_payload(event, Wide);
    CHECK(wide == weft_payload_unchecked(event, Wide));
    CHECK(!weft_payload(event, Note));
    CHECK_EQ((uintptr_t)wide % 64, 0);
    for (uint32_t i = 0; i < 10000; i++) weft_publish(out, Other, i);
    return note_down(event, out, user);
}

TEST(rule_09_payloads, are_aligned_and_stay_in_place_while_handlers_publish) {
    weft_register(bus, Wide);
    weft_subscribe(bus, Wide, .handler = churn);
    for (uint32_t i = 0; i < 5; i++) {
        weft_publish(writer, Ping);
        weft_publish_value(writer, Wide, &(Wide){i});
    }
    weft_post_value(bus, Wide, &(Wide){5});
    end_frame();
    CHECK_SEEN("0 1 2 3 4 5");
}

static weft_verdict check_bytes(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    size_t size = weft_event_size(event);
    const unsigned char *bytes = weft_event_payload(event, weft_typeof(Ping));
    for (size_t i = 0; i < size; i++) CHECK_EQ(bytes[i], size % 251);
    see((uint32_t)size);
    return WEFT_HANDLED;
}

TEST(rule_09_payloads, may_have_any_size_up_to_the_limit) {
    weft_subscribe(bus, Ping, .handler = check_bytes);
    size_t sizes[] = {0, 1, 9, 32768, 32767, 32768, 100};
    for (size_t i = 0; i < COUNT(sizes); i++)
        memset(weft_emplace(writer, Ping, sizes[i]), (int)(sizes[i] % 251), sizes[i]);
    end_frame();
    CHECK_SEEN("0 1 9 32768 32767 32768 100");
}

TEST(rule_09_payloads, arguments_that_publish_are_evaluated_first) {
    WATCH(Note);
    weft_publish(writer, Note, 2 + (uint32_t)weft_publish(writer, Note, 1));
    end_frame();
    CHECK_SEEN("1 2");
}
