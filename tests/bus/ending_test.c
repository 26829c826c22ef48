// The end of a subscription, what can be asked about one, and a send with an answer.
#include "rig.h"

static void see_end(void *user) {
    see(100 + (uint32_t)(uintptr_t)user);
}

static weft_type keyed = {.name = "Keyed", .size = 4, .categories = 1, .key = {"thing", 0, 4}};

static void subscribe(const weft_type *type, uint32_t number, weft_subscription_desc desc) {
    weft_bus_register(bus, &keyed, 4, 0);
    desc.handler = desc.outlet ? NULL : mark_handled;
    desc.user = TAG(number);
    desc.on_end = see_end;
    CHECK_OK(weft_bus_subscribe(bus, type, &desc));
}

TEST(ending, on_end_runs_once_however_the_subscription_ends) {
    weft_subscription id;
    weft_outlet *outlet;
    weft_outlet_create(bus, NULL, &outlet);
    subscribe(weft_typeof(Note), 1, (weft_subscription_desc){.id = &id});
    subscribe(NULL, 2, (weft_subscription_desc){.categories = 1, .owner = &id});
    subscribe(&keyed, 3, (weft_subscription_desc){.key = 7});
    subscribe(weft_typeof(Note), 4, (weft_subscription_desc){.outlet = outlet});
    weft_unsubscribe(bus, id);
    CHECK_SEEN("101");
    weft_unsubscribe_owner(bus, &id);
    CHECK_SEEN("102");
    weft_unsubscribe_key(bus, "thing", 7);
    CHECK_SEEN("103");
    weft_outlet_destroy(outlet);
    CHECK_SEEN("104");
}

TEST(ending, destroying_the_bus_ends_each_that_is_left) {
    subscribe(NULL, 0, (weft_subscription_desc){.categories = 1});
    subscribe(weft_typeof(Note), 0, (weft_subscription_desc){0});
    for (uint32_t key = 1; key <= 5000; key++)
        subscribe(&keyed, 0, (weft_subscription_desc){.key = 1 + key / 2});
    weft_bus_destroy(bus);
    bus = NULL;
    CHECK_EQ(seen.count, 5002);
}

static weft_verdict end_self(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out;
    weft_unsubscribe_owner(bus, &keyed);
    weft_send(bus, Other, 0);
    see((uint32_t)(uintptr_t)user);
    return WEFT_HANDLED;
}

TEST(ending, it_waits_until_no_handler_is_running) {
    for (int sent = 0; sent < 2; sent++) {
        weft_subscribe(bus, Note, .handler = end_self, .user = TAG(1), .owner = &keyed,
                       .on_end = see_end);
        sent ? (void)weft_send(bus, Note, 0) : (void)weft_publish(writer, Note, 0);
        if (!sent) weft_dispatch(bus);
        CHECK_SEEN("1 101");
    }
}

static void end_the_next(void *user) {
    size_t left = (size_t)user;
    see((uint32_t)left);
    weft_unsubscribe_key(bus, "thing", left - 1);
    weft_publish(writer, Note, 0);
}

TEST(ending, on_end_may_end_others_in_a_chain_of_any_length) {
    weft_bus_register(bus, &keyed, 4, 0);
    for (size_t key = 1; key <= 100000; key++)
        weft_bus_subscribe(
            bus, &keyed,
            &(weft_subscription_desc){
                .handler = mark_handled, .user = TAG(key), .key = key, .on_end = end_the_next});
    weft_unsubscribe_key(bus, "thing", 100000);
    CHECK_EQ(seen.count, 100000);
    CHECK_EQ(end_frame().delivered, 100000);
}

static void come_back(void *user) {
    (void)user;
    see(weft_subscribe(bus, Note, .handler = mark_handled, .on_end = come_back));
}

TEST(ending, nothing_can_subscribe_to_a_bus_that_is_being_destroyed) {
    come_back(NULL);
    weft_bus_destroy(bus);
    bus = NULL;
    CHECK_EQ(seen.count, 2);
    CHECK_EQ(seen.values[1], WEFT_BUSY);
}

TEST(ending, a_subscription_that_failed_never_ends) {
    weft_bus_register(bus, &keyed, 4, 0);
    weft_result result = WEFT_NO_MEMORY;
    for (size_t nth = 1; result != WEFT_OK; nth++) {
        heap.fail_at = heap.calls + nth;
        result = weft_subscribe_categories(bus, 1, .handler = mark_handled, .on_end = see_end);
        heap.fail_at = 0;
        end_frame();
        CHECK_SEEN("");
    }
}

TEST(ending, a_subscription_is_alive_until_it_ends) {
    weft_subscription id = {0};
    CHECK(!weft_subscription_alive(bus, id));
    subscribe(&keyed, 0, (weft_subscription_desc){.key = 7, .id = &id});
    CHECK(weft_subscription_alive(bus, id));
    weft_unsubscribe_key(bus, "thing", 7);
    CHECK(!weft_subscription_alive(bus, id));
    CHECK_EQ(logged_count, 0);
}

TEST(ending, a_type_has_a_listener_while_anything_but_an_observer_subscribes) {
    weft_outlet *outlet;
    weft_reader *reader;
    weft_outlet_create(bus, NULL, &outlet);
    CHECK(!weft_bus_has_listener(bus, weft_typeof(Stranger)));
    weft_bus_observe(bus, &(weft_observer_desc){0});
    weft_bus_set_fallback(bus, mark_handled, NULL);
    const weft_subscription_desc ways[] = {{.owner = bus},
                                           {.owner = bus, .key = 1},
                                           {.owner = bus, .outlet = outlet},
                                           {.owner = bus, .categories = 1}};
    for (size_t i = 0; i < COUNT(ways); i++) {
        subscribe(ways[i].categories ? NULL : &keyed, 0, ways[i]);
        CHECK(weft_bus_has_listener(bus, &keyed));
        weft_unsubscribe_owner(bus, bus);
        CHECK(!weft_bus_has_listener(bus, &keyed));
    }
    weft_reader_create(bus, &keyed, NULL, &reader);
    CHECK(weft_bus_has_listener(bus, &keyed));
}

static weft_verdict add_user(const weft_event *event, weft_writer *out, void *user) {
    (void)out;
    uint32_t *values = weft_event_amend(event, NULL);
    values[weft_event_size(event) / sizeof *values - 1] += (uint32_t)(uintptr_t)user;
    return user == TAG(10) ? WEFT_CONSUMED : WEFT_HANDLED;
}

TEST(ask, the_caller_gets_the_payload_back_as_the_handlers_left_it) {
    for (uint32_t amount = 1; amount <= 100; amount *= 10) {
        weft_subscribe(bus, Note, .handler = add_user, .user = TAG(amount));
        weft_subscribe(bus, Spark, .handler = add_user, .user = TAG(amount));
    }
    weft_subscribe(bus, Spark, .span_handler = note_down_spans, .priority = 1);
    Note note = {1000};
    CHECK_EQ(weft_ask(bus, Note, &note).verdict, WEFT_CONSUMED);
    CHECK_EQ(note.value, 1011);
    uint32_t large[1000] = {0};
    CHECK_OK(weft_bus_ask(bus, weft_typeof(Spark), large, sizeof large).result);
    CHECK_EQ(large[999], 11);
    CHECK_EQ(weft_ask(bus, Stranger, &(Stranger){0}).result, WEFT_UNREGISTERED);
    CHECK_LOGGED(WEFT_UNREGISTERED, "weft_ask", "Stranger");
}
