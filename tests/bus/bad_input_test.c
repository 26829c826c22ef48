#include "rig.h"

#include <math.h>

TEST(bad_input, an_unregistered_type_is_logged_once_per_frame) {
    for (int frame = 0; frame < 2; frame++) {
        weft_publish(writer, Note, 0);
        for (int i = 0; i < 9; i++) CHECK_EQ(weft_publish(writer, Stranger, 0), WEFT_UNREGISTERED);
        CHECK_EQ(weft_post(bus, Stranger, 0), WEFT_UNREGISTERED);
        CHECK_EQ(weft_subscribe(bus, Stranger, .handler = note_down), WEFT_UNREGISTERED);
        weft_report report = end_frame();
        CHECK(report.result == WEFT_UNREGISTERED);
        CHECK(report.delivered == 1);
        CHECK_LOGGED(WEFT_UNREGISTERED, "weft_publish", "Stranger");
        CHECK_LOGGED(WEFT_UNREGISTERED, "weft_post", "Stranger");
        CHECK_LOGGED(WEFT_UNREGISTERED, "weft_subscribe", "Stranger");
    }
}

TEST(bad_input, a_payload_too_large_too_small_or_missing) {
    CHECK(!weft_emplace(writer, Note, SIZE_MAX));
    CHECK(!weft_emplace(writer, Note, WEFT_MAX_PAYLOAD_BYTES + 1));
    CHECK_EQ(weft_writer_failure(writer), WEFT_TOO_LARGE);
    CHECK_EQ(weft_writer_publish(writer, weft_typeof(Note), "", 1), WEFT_INVALID);
    CHECK_EQ(weft_bus_post(bus, weft_typeof(Note), NULL, 4), WEFT_INVALID);
    CHECK_EQ(weft_bus_post(bus, NULL, "", 1), WEFT_UNREGISTERED);
    CHECK_EQ(end_frame().delivered, 0);
    CHECK_LOGGED(WEFT_TOO_LARGE, "weft_emplace", "Note");
    CHECK_LOGGED(WEFT_INVALID, "weft_publish", "Note");
}

TEST(bad_input, a_writer_used_after_its_end_or_never_begun) {
    weft_writer ended = weft_writer_open(bus), zero = {0};
    weft_publish(&ended, Note, 1);
    weft_writer_end(&ended);
    weft_writer child = weft_writer_begin(weft_writer_fork(&ended), 0);
    weft_writer *all[] = {&ended, &zero, &child};
    for (size_t i = 0; i < COUNT(all); i++) {
        CHECK_EQ(weft_publish(all[i], Note, 2), WEFT_ENDED);
        CHECK_EQ(weft_writer_flush(all[i]), WEFT_ENDED);
        CHECK_EQ(weft_writer_end(all[i]), WEFT_ENDED);
    }
    CHECK_EQ(end_frame().delivered, 1);
    CHECK_LOGGED(WEFT_ENDED, "weft_publish", "Note");
}

TEST(bad_input, a_stale_subscription_never_names_a_newer_one) {
    weft_subscription old;
    weft_subscribe(bus, Note, .handler = note_down, .id = &old);
    weft_unsubscribe(bus, old);
    CHECK_EQ(weft_unsubscribe(bus, old), WEFT_STALE);
    CHECK_LOGGED(WEFT_STALE, "weft_unsubscribe", "Note");
    WATCH(Note);
    CHECK_EQ(weft_unsubscribe(bus, old), WEFT_STALE);
    CHECK_EQ(weft_unsubscribe(bus, (weft_subscription){0}), WEFT_STALE);
    CHECK_EQ(weft_unsubscribe(bus, (weft_subscription){UINT64_MAX}), WEFT_STALE);
    weft_publish(writer, Note, 1);
    end_frame();
    CHECK_SEEN("1");
}

TEST(bad_input, invalid_descriptors) {
    weft_bus_desc buses[] = {{.memory_bytes = 1000},
                             {.reserve_bytes = 60 << 20},
                             {.allocator.free = rig_allocator.free}};
    for (size_t i = 0; i < COUNT(buses); i++) {
        weft_bus *made = bus;
        buses[i].logger = rig_logger;
        CHECK(weft_bus_create(&buses[i], &made) == WEFT_INVALID);
        CHECK(!made);
        CHECK_LOGGED(WEFT_INVALID, "weft_bus_create", "");
    }
    weft_type types[] = {{.size = 4},
                         {.name = "Odd", .size = 6, .alignment = 3},
                         {.name = "Odd", .size = 128, .alignment = 128},
                         {.name = "Odd", .size = 6, .alignment = 4}};
    for (weft_type *type = types; type != types + COUNT(types); type++)
        CHECK_EQ(weft_bus_register(bus, type, type->size, type->alignment), WEFT_INVALID);
    CHECK_LOGGED(WEFT_INVALID, "weft_register", "Odd");
    CHECK_EQ(weft_bus_register(bus, NULL, 0, 0), WEFT_INVALID);
    CHECK_EQ(weft_bus_register(bus, &(weft_type){.name = "Big", .size = 40000}, 40000, 0),
             WEFT_TOO_LARGE);

    CHECK_EQ(weft_subscribe(bus, Note, .user = bus), WEFT_INVALID);
    CHECK_EQ(weft_subscribe(bus, Note, .span_handler = note_down_spans), WEFT_INVALID);
    CHECK_EQ(weft_subscribe(bus, Note, .handler = note_down, .latest = true), WEFT_INVALID);
    CHECK_LOGGED(WEFT_INVALID, "weft_subscribe", "Note");
    weft_outlet *outlet;
    CHECK_EQ(weft_outlet_create(bus, &(weft_outlet_desc){SIZE_MAX}, &outlet), WEFT_INVALID);
    CHECK_EQ(weft_end_frame(bus, -1).result, WEFT_INVALID);
    CHECK_EQ(weft_end_frame(bus, NAN).result, WEFT_INVALID);
    CHECK_EQ(weft_bus_frame(bus), 0);
}

TEST(bad_input, a_dispatch_without_memory_loses_nothing) {
    WATCH(Note);
    weft_publish(writer, Note, 1);
    weft_post(bus, Note, 2);
    heap.failing = true;
    CHECK_EQ(weft_subscribe(bus, Other, .handler = note_down), WEFT_NO_MEMORY);
    CHECK_EQ(weft_register(bus, Stranger), WEFT_NO_MEMORY);
    CHECK_EQ(weft_dispatch(bus), WEFT_NO_MEMORY);
    CHECK_LOGGED(WEFT_NO_MEMORY, "weft_subscribe", "Other");
    CHECK_LOGGED(WEFT_NO_MEMORY, "weft_register", "Stranger");
    CHECK_LOGGED(WEFT_NO_MEMORY, "weft_dispatch", "");
    heap.failing = false;
    CHECK_OK(weft_dispatch(bus));
    CHECK_SEEN("1 2");
}

TEST(bad_input, every_result_has_its_name) {
    CHECK_TEXT(weft_result_name(WEFT_FULL), "WEFT_FULL");
    CHECK_TEXT(weft_result_name(WEFT_DIVERGED), "WEFT_DIVERGED");
    CHECK_TEXT(weft_result_name((weft_result)999), "an unknown result");
}
