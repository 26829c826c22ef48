// Fields, categories, the fallback, targets, amending, sending, commands and owners.
#include "rig.h"

#include <stdio.h>

typedef struct Hit {
    uint32_t value;
    uint16_t target;
} Hit;
WEFT_DECLARE(Hit);
WEFT_DEFINE(Hit, .key = WEFT_KEY(Hit, target, "entity"), .categories = WEFT_CATEGORY_USER(55),
            .fields = WEFT_FIELDS(Hit, value, target));

typedef struct Mixed {
    int8_t small;
    bool flag;
    struct {
        float x;
    } at;
    double wide[2];
    uint64_t large;
    char name[8];
    int16_t rest[];
} Mixed;

TEST(fields, any_event_can_be_written_as_text) {
    static const weft_field fields[] = {WEFT_FIELD(Mixed, small),     WEFT_FIELD(Mixed, flag),
                                        WEFT_FIELD(Mixed, at.x),      WEFT_FIELD(Mixed, wide),
                                        WEFT_FIELD(Mixed, large),     WEFT_FIELD(Mixed, name),
                                        WEFT_FIELD_REST(Mixed, rest), {0}};
    weft_type type = {.name = "Mixed", .size = sizeof(Mixed), .fields = fields};
    CHECK_OK(weft_bus_register(bus, &type, sizeof(Mixed), 0));
    weft_bus_set_fallback(bus, weft_log_unhandled, NULL);
    Mixed *mixed = weft_writer_emplace(writer, &type, sizeof *mixed + 4);
    *mixed = (Mixed){-3, true, {0.1F}, {1.0 / 3, -5}, UINT64_MAX, "\xc3\xa9\"\x1b\xc2\x9b\xffz"};
    mixed->rest[0] = -1, mixed->rest[1] = 2;
    end_frame();
    CHECK_TEXT(
        strstr(last_message, "Mixed{"),
        "Mixed{small=-3, flag=true, at.x=0.1, wide=[0.3333333333333333, -5], "
        "large=18446744073709551615, name=\"\xc3\xa9\\\"\\x1b\\xc2\\x9b\\xffz\", rest=[-1, 2]}");
    weft_publish(writer, Spark, 1);
    CHECK_EQ(end_frame().unhandled, 1);
    CHECK(strstr(last_message, "Spark{value=1}"));
    CHECK_LOGGED(WEFT_UNHANDLED, "weft_dispatch", "Spark");

    char text[3];
    CHECK_EQ(weft_payload_text(&(weft_type){.name = "a\xc3\xa9"}, "", 0, text, sizeof text), 12);
    CHECK_TEXT(text, "a");
}

TEST(fields, bad_fields_and_keys_are_refused) {
    weft_type types[] = {
        {.fields = (weft_field[]){{"a", WEFT_U32, 6, 4}, {0}}},
        {.fields = (weft_field[]){{"a", WEFT_U32, 0, 6}, {0}}},
        {.fields = (weft_field[]){{"a", (weft_kind)99, 0, 4}, {0}}},
        {.fields = (weft_field[]){{"", WEFT_U32, 0, 4}, {0}}},
        {.fields = (weft_field[]){{"a", WEFT_U32, 0, 4}, {"a", WEFT_U32, 4, 4}, {0}}},
        {.key = {"k", 0, 3}},
        {.key = {"k", 8, 4}},
        {.key = {NULL, 0, 4}}};
    for (weft_type *type = types; type != types + COUNT(types); type++) {
        type->name = "Bad", type->size = 8;
        CHECK_EQ(weft_bus_register(bus, type, 8, 0), WEFT_INVALID);
    }
}

static weft_verdict note_category(const weft_event *event, weft_writer *out, void *user) {
    CHECK(weft_event_in(bus, event, WEFT_CATEGORY_USER(55)));
    CHECK(!weft_event_in(bus, event, 1));
    return note_down(event, out, user);
}

TEST(categories, handlers_are_ordered_with_the_types_own_and_later_types_join) {
    weft_subscription id;
    weft_subscribe_categories(bus, WEFT_CATEGORY_USER(55) | 1, .handler = note_category,
                              .user = TAG(2), .id = &id);
    weft_register(bus, Hit);
    weft_subscribe(bus, Hit, .handler = note_down, .user = TAG(3));
    weft_subscribe(bus, Hit, .handler = note_down, .user = TAG(1), .priority = 1);
    weft_subscribe_categories(bus, UINT64_MAX, .handler = note_down, .user = TAG(4), .owner = &id);
    weft_publish(writer, Hit, 10, 0);
    weft_publish(writer, Note, 90);
    end_frame();
    CHECK_SEEN("11 12 13 14");
    weft_unsubscribe(bus, id);
    weft_unsubscribe_owner(bus, &id);
    weft_send(bus, Hit, 20, 0);
    CHECK_SEEN("21 23");
    CHECK_EQ(weft_subscribe(bus, Hit, .handler = note_down, .categories = 1), WEFT_INVALID);
}

TEST(targets, a_keys_handlers_merge_with_the_others_and_end_by_space) {
    weft_type focus = {.name = "Focus", .size = 4, .key = {"window", 0, 4}};
    weft_type heal = {.name = "Heal", .size = 8, .key = {"entity", 0, 8}};
    CHECK_OK(weft_register(bus, Hit));
    CHECK_OK(weft_bus_register(bus, &focus, 4, 0));
    CHECK_OK(weft_bus_register(bus, &heal, 8, 0));
    weft_subscription_desc seven = {.handler = note_down, .key = 7};
    CHECK_OK(weft_bus_subscribe(bus, &focus, &seven));
    CHECK_OK(weft_bus_subscribe(bus, &heal, &seven));
    weft_subscribe(bus, Hit, .handler = note_down, .user = TAG(2), .key = 7);
    weft_subscribe(bus, Hit, .handler = note_down, .user = TAG(3));
    weft_subscribe(bus, Hit, .handler = note_down, .user = TAG(4), .key = 7);
    weft_subscribe(bus, Hit, .handler = note_down, .user = TAG(1), .key = 7, .priority = 1);
    weft_subscribe(bus, Hit, .handler = note_down, .user = TAG(5), .key = 0);
    weft_publish(writer, Hit, 10, 7);
    weft_publish(writer, Hit, 20, 0);
    end_frame();
    CHECK_SEEN("11 12 13 14 23 25");
    CHECK_EQ(weft_unsubscribe_key(bus, "entity", 7), 4);
    weft_publish(writer, Hit, 10, 7);
    weft_publish_as(writer, &focus, Note, 7);
    end_frame();
    CHECK_SEEN("13 7");
    CHECK_EQ(weft_subscribe(bus, Hit, .handler = note_down, .key = 70000), WEFT_INVALID);
    CHECK_EQ(weft_subscribe(bus, Note, .handler = note_down, .key = 1), WEFT_INVALID);
}

static weft_verdict halve(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    CHECK(!weft_amend(event, Other));
    *(uint32_t *)weft_event_amend(event, NULL) /= 2;
    return WEFT_IGNORED;
}

TEST(amending, later_handlers_get_the_change) {
    WATCH(Note);
    weft_subscribe(bus, Note, .handler = halve);
    WATCH(Note);
    weft_subscribe(bus, Spark, .handler = halve);
    weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    weft_publish(writer, Note, 8);
    weft_publish(writer, Spark, 6);
    end_frame();
    CHECK_EQ(weft_send(bus, Spark, 4).verdict, WEFT_HANDLED);
    CHECK_SEEN("8 4 3 2");
}

static weft_verdict send_deeper(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    uint32_t depth = weft_payload(event, Note)->value;
    if (weft_send(bus, Note, depth + 1).result == WEFT_LIMIT) see(depth);
    CHECK_EQ(weft_payload(event, Note)->value, depth);
    return WEFT_CONSUMED;
}

TEST(sending, gives_the_verdict_now_and_nests_up_to_its_limit) {
    CHECK_EQ(weft_send(bus, Note, 1).verdict, WEFT_IGNORED);
    weft_subscribe(bus, Note, .handler = send_deeper);
    CHECK_EQ(weft_send(bus, Note, 1).verdict, WEFT_CONSUMED);
    weft_publish(writer, Note, 100);
    CHECK_EQ(end_frame().delivered, 1 + 32 + 33);
    CHECK_SEEN("32 132");
    CHECK_LOGGED(WEFT_LIMIT, "weft_send", "Note");
    CHECK_EQ(weft_send(bus, Stranger, 1).result, WEFT_UNREGISTERED);
}

static weft_verdict see_dt(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    see((uint32_t)weft_bus_dt(bus));
    return WEFT_HANDLED;
}

TEST(commands, have_exactly_one_handler_and_run_at_their_place_with_dt) {
    weft_type jump = {.name = "Jump", .command = true, .categories = 1};
    weft_bus_register(bus, &jump, 0, 0);
    weft_subscribe_categories(bus, 1, .handler = mark_consumed);
    weft_writer_publish(writer, &jump, NULL, 0);
    CHECK_EQ(end_frame().result, WEFT_UNHANDLED);
    weft_subscription_desc desc = {.handler = see_dt};
    CHECK_OK(weft_bus_subscribe(bus, &jump, &desc));
    CHECK_EQ(weft_bus_subscribe(bus, &jump, &desc), WEFT_CONFLICT);
    WATCH(Note);
    weft_publish(writer, Note, 1);
    weft_writer_publish(writer, &jump, NULL, 0);
    weft_publish(writer, Note, 3);
    weft_end_frame(bus, 2);
    CHECK_SEEN("1 2 3");
}

TEST(owners, one_call_ends_all_of_one) {
    weft_subscription ids[6];
    for (size_t i = 0; i < 6; i++)
        weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(i), .owner = TAG(1 + i % 2),
                       .id = &ids[i]);
    weft_unsubscribe(bus, ids[2]);
    CHECK_EQ(weft_unsubscribe_owner(bus, TAG(1)), 2);
    CHECK_EQ(weft_unsubscribe_owner(bus, NULL), 0);
    weft_send(bus, Ping);
    CHECK_SEEN("1 3 5");
}

enum { BATCHED = 1, CRITICAL = 2, COMMAND = 4, KEEP = 8, KEYED = 16, CATEGORY = 32, FIELDS = 64 };

static void publish_hits(weft_writer *out, size_t begin, size_t end, void *type) {
    for (size_t i = begin; i < end; i++) weft_publish_as(out, type, Hit, (uint32_t)i, i % 2);
}

TEST(type_options, every_combination_works_but_those_that_batching_refuses) {
    weft_jobs *jobs[] = {make_jobs(1), make_jobs(8)};
    weft_outlet *outlet;
    weft_outlet_create(bus, NULL, &outlet);
    weft_subscribe_categories(bus, 1, .outlet = outlet);
    for (unsigned o = 0; o < 128; o++) {
        char name[16];
        sprintf(name, "Options%u", o);
        weft_type type = {.name = name,
                          .size = sizeof(Hit),
                          .batched = o & BATCHED,
                          .critical = o & CRITICAL,
                          .command = o & COMMAND,
                          .keep_last = o & KEEP ? 2 : 0,
                          .categories = o & CATEGORY ? 1 : 0,
                          .fields = o & FIELDS ? weft_typeof(Hit)->fields : NULL};
        if (o & KEYED) type.key = weft_typeof(Hit)->key;
        bool refused = o & BATCHED && o & KEEP;
        CHECK_EQ(weft_bus_register(bus, &type, sizeof(Hit), 0), refused ? WEFT_INVALID : WEFT_OK);
        if (refused) continue;
        weft_bus_subscribe(
            bus, &type, &(weft_subscription_desc){.handler = note_down, .key = o & KEYED ? 1 : 0});
        for (size_t j = 0; j < 2; j++) {
            weft_parallel_for(jobs[j], writer, .count = 6, .run = publish_hits, .user = &type,
                              .grain = 1);
            weft_report report = end_frame();
            CHECK_SEEN(o & KEEP ? o & KEYED ? "3 5" : "4 5" : o & KEYED ? "1 3 5" : "0 1 2 3 4 5");
            CHECK(report.delivered + report.coalesced == 6);
            CHECK(report.dropped == 0);
            size_t copies = 0;
            while (weft_outlet_poll(outlet)) copies++;
            CHECK_EQ(copies, o & CATEGORY ? report.delivered : 0);
        }
    }
    weft_outlet_destroy(outlet);
    weft_jobs_destroy(jobs[0]);
    weft_jobs_destroy(jobs[1]);
}
