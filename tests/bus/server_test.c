// What a process with many matches, or with scripts, needs.
#include "rig.h"

#include <stdlib.h>

enum { CAP = 64 << 10, NOTE_BYTES = 56 + 8 };

static void open_capped(void) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20, .outside_bytes = CAP});
}

// Tries each way in from outside until it is refused, and gives how many were accepted.
static uint32_t flood(int way) {
    weft_writer open = weft_writer_open(bus);
    weft_fork fork = weft_writer_fork(&open);
    weft_writer job = weft_writer_begin(fork, UINT64_MAX);
    uint32_t count = 0;
    while ((way == 0   ? weft_post(bus, Note, count)
            : way == 1 ? weft_publish(&open, Note, count)
            : way == 2 ? weft_publish(&open, Spark, count)
            : way == 3 ? weft_publish(&job, Note, count)
                       : weft_publish_at(fork, count, Note, count)) == WEFT_OK)
        count++;
    weft_writer_end(&job);
    weft_writer_end(&open);
    return count;
}

TEST(outside_cap, a_burst_by_any_way_leaves_the_rest_of_the_budget_to_the_frame) {
    open_capped();
    WATCH(Note);
    WATCH(Spark);
    for (int way = 0; way < 5; way++, seen.count = 0) {
        CHECK_EQ(flood(way), CAP / NOTE_BYTES);
        for (int i = 0; i < 40000; i++) CHECK_OK(weft_publish(writer, Other, 0));
        CHECK_OK(weft_post(bus, Alarm, 0));
        CHECK_EQ(end_frame().dropped, 1);
        CHECK(strstr(last_message, "outside_bytes"));
        CHECK_EQ(seen.count, CAP / NOTE_BYTES);
    }
}

TEST(outside_cap, events_that_are_held_go_on_counting_and_fed_ones_never_do) {
    unsigned char saved[256];
    size_t size;
    open_capped();
    weft_bus_save(bus, saved, sizeof saved, &size);
    end_frame();
    weft_bus_rewind(bus, saved, size);
    flood(0);
    end_frame();
    CHECK_EQ(flood(0), 0);
    weft_writer fed = weft_writer_feed(bus);
    CHECK_OK(weft_publish(&fed, Note, 0));
    weft_writer_end(&fed);
    CHECK_EQ(end_frame().delivered, CAP / NOTE_BYTES + 1);
    CHECK_EQ(flood(0), CAP / NOTE_BYTES);
}

TEST(outside_cap, past_the_budget_is_refused) {
    weft_bus *other;
    weft_bus_desc desc = {.memory_bytes = 1 << 20, .outside_bytes = 2 << 20, .logger = rig_logger};
    CHECK_EQ(weft_bus_create(&desc, &other), WEFT_INVALID);
}

static weft_type old = {.name = "Script", .size = 4, .categories = 1, .key = {"thing", 0, 4}};
static weft_type grown = {.name = "Script", .size = 8, .categories = 1};

static void see_end(void *user) {
    see((uint32_t)(uintptr_t)user);
    CHECK_EQ(weft_bus_post(bus, &old, "abcd", 4), WEFT_UNREGISTERED);
}

TEST(unregister, discards_what_waits_ends_the_subscriptions_and_frees_the_name) {
    CHECK_OK(weft_bus_register(bus, &old, 4, 0));
    weft_subscribe_categories(bus, 1, .handler = mark_handled, .user = TAG(1));
    weft_subscription_desc desc = {.handler = mark_handled, .user = TAG(2), .on_end = see_end};
    for (desc.key = 0; desc.key < 3; desc.key++) weft_bus_subscribe(bus, &old, &desc);
    weft_writer_repeat(writer, weft_in_frames(1, 0), &old, "abcd", 4);
    end_frame();
    weft_writer_publish(writer, &old, "abcd", 4);
    weft_bus_post(bus, &old, "abcd", 4);
    CHECK_EQ(weft_bus_register(bus, &grown, 8, 0), WEFT_CONFLICT);

    CHECK_OK(weft_bus_unregister(bus, &old));
    CHECK_SEEN("2 2 2");
    CHECK(!weft_bus_find_type(bus, "Script"));
    CHECK_EQ(weft_bus_unregister(bus, &old), WEFT_UNREGISTERED);
    CHECK_OK(weft_bus_register(bus, &grown, 8, 0));
    weft_writer_publish(writer, &grown, "abcdefgh", 8);
    CHECK_EQ(weft_writer_publish(writer, &old, "abcd", 4), WEFT_UNREGISTERED);
    CHECK_EQ(end_frame().discarded, 3);
    CHECK_SEEN("1");
}

TEST(unregister, reloading_for_ever_takes_no_more_memory_or_batched_types) {
    size_t bytes = 0;
    for (uint32_t round = 0; round < 3000; round++) {
        CHECK_OK(weft_bus_unregister(bus, weft_typeof(Spark)));
        CHECK_EQ(weft_publish(writer, Spark, 0), WEFT_UNREGISTERED);
        CHECK_OK(weft_register(bus, Spark));
        WATCH(Spark);
        weft_publish(writer, Spark, 7);
        end_frame();
        CHECK_SEEN("7");
        if (round == 10) bytes = heap.live_bytes;
    }
    CHECK(heap.live_bytes <= bytes);
}

static void see_release(void *payload, void *user) {
    (void)user;
    see(*(uint32_t *)payload);
}

TEST(unregister, releases_each_payload_once_and_ends_the_hook) {
    weft_bus_on_release(bus, weft_typeof(Note), see_release, NULL, NULL);
    weft_publish(writer, Note, 1);
    CHECK_OK(weft_bus_unregister(bus, weft_typeof(Note)));
    CHECK_SEEN("1");
    weft_register(bus, Note);
    CHECK(!weft_bus_is_owning(bus, weft_typeof(Note)));
    CHECK_OK(weft_publish(writer, Note, 2));
    CHECK_OK(end_frame().result);
    CHECK_SEEN("");
}

TEST(unregister, an_outlets_receiver_can_still_name_the_events_that_it_has) {
    weft_outlet *outlet;
    weft_outlet_create(bus, NULL, &outlet);
    weft_subscribe(bus, Alarm, .outlet = outlet);
    weft_send(bus, Alarm, 1);
    CHECK_OK(weft_bus_unregister(bus, weft_typeof(Alarm)));
    CHECK_TEXT(weft_event_type(bus, weft_outlet_poll(outlet))->name, "Alarm");
}

static weft_verdict try_unregister(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    see(weft_bus_unregister(bus, weft_typeof(Other)));
    return WEFT_HANDLED;
}

TEST(unregister, is_refused_in_a_handler_and_while_the_type_has_a_reader) {
    weft_reader *reader;
    weft_subscribe(bus, Ping, .handler = try_unregister);
    weft_send(bus, Ping);
    CHECK_EQ(seen.values[0], WEFT_BUSY);
    weft_reader_create(bus, weft_typeof(Other), NULL, &reader);
    CHECK_EQ(weft_bus_unregister(bus, weft_typeof(Other)), WEFT_CONFLICT);
    weft_reader_destroy(reader);
    CHECK_OK(weft_bus_unregister(bus, weft_typeof(Other)));
}

TEST(binding, forks_and_writes_with_no_knowledge_of_a_layout) {
    void *open = malloc(weft_writer_size()), *job = malloc(weft_writer_size());
    void *fork = malloc(weft_fork_size());
    WATCH(Note);
    weft_writer_open_into(open, bus);
    weft_writer_fork_into(fork, open);
    weft_writer_publish(open, weft_typeof(Note), &(Note){2}, 4);
    weft_writer_end(open);
    weft_writer_begin_into(job, fork, 0);
    weft_writer_publish(job, weft_typeof(Note), &(Note){1}, 4);
    weft_writer_end(job);
    end_frame();
    CHECK_SEEN("1 2");
    free(open);
    free(job);
    free(fork);
}
