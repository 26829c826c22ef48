// Rule 14.
#include "rig.h"

#include <stdio.h>

TEST(rule_14_types, the_same_name_and_layout_is_the_same_type_and_the_bus_keeps_a_copy) {
    WATCH(Note);
    char name[] = "Note";
    weft_type twin = {.name = name, .size = 4, .alignment = 4, .fields = WEFT_FIELDS(Note, value)};
    CHECK_OK(weft_bus_register(bus, &twin, 4, 4));
    weft_writer_publish(writer, &twin, &(Note){1}, 4);
    name[0] = 'V';
    CHECK_OK(weft_bus_register(bus, &twin, 4, 4));
    name[0] = '?';
    CHECK_TEXT(weft_bus_find_type(bus, "Vote")->name, "Vote");
    CHECK(!weft_bus_find_type(bus, name));
    end_frame();
    CHECK_SEEN("1");
}

TEST(rule_14_types, another_layout_is_an_error) {
    weft_type others[] = {{.name = "Note", .size = 8},
                          {.name = "Note", .size = 4, .alignment = 2},
                          {.name = "Note", .size = 4, .batched = true},
                          {.name = "Note", .size = 4, .critical = true}};
    for (weft_type *type = others; type != others + COUNT(others); type++) {
        CHECK_EQ(weft_bus_register(bus, type, type->size, type->alignment), WEFT_CONFLICT);
        CHECK_EQ(weft_writer_publish(writer, type, "12345678", 8), WEFT_UNREGISTERED);
    }
    CHECK_LOGGED(WEFT_CONFLICT, "weft_register", "Note");
    CHECK_EQ(weft_bus_register(bus, weft_typeof(Stranger), 8, 4), WEFT_CONFLICT);
}

static weft_result add_type(weft_type *type, uint32_t number, bool batched) {
    char name[16];
    sprintf(name, "Type%u", number);
    *type = (weft_type){.name = name, .size = 4, .batched = batched};
    weft_result result = weft_bus_register(bus, type, 4, 0);
    type->name = NULL;
    return result;
}

static void publish_many(size_t number) {
    weft_writer own = weft_writer_open(bus);
    for (int i = 0; i < 50000; i++) {
        weft_publish(&own, Spark, (uint32_t)number);
        weft_publish(&own, Note, (uint32_t)number);
    }
    weft_writer_end(&own);
}

TEST(rule_14_types, thousands_can_be_registered_while_jobs_publish) {
    threads_start(3, publish_many);
    for (uint32_t i = 0; i < 5000; i++) {
        weft_type type;
        CHECK_OK(add_type(&type, i, i % 8 == 0));
        CHECK_OK(weft_publish_as(writer, &type, Note, i));
    }
    threads_join();
    CHECK_EQ(end_frame().delivered, 305000);
}

TEST(rule_14_types, the_limits_are_refused_by_name) {
    weft_type type;
    uint32_t count = 0;
    while (add_type(&type, count, true) == WEFT_OK) count++;
    CHECK_EQ(count + 2, WEFT_MAX_BATCHED_TYPES);
    while (add_type(&type, count, false) == WEFT_OK) count++;
    CHECK_EQ(count + 6, WEFT_MAX_TYPES);
    CHECK_LOGGED(WEFT_LIMIT, "weft_register", "Type8185");
}

TEST(rule_14_types, buses_are_apart_and_the_order_of_registration_is_not_observable) {
    weft_bus *second;
    weft_bus_create(&(weft_bus_desc){.logger = rig_logger}, &second);
    weft_register(second, Ash);
    weft_register(second, Spark);
    CHECK_EQ(weft_post(second, Note, 0), WEFT_UNREGISTERED);
    weft_bus *both[] = {bus, second};
    for (uint32_t i = 0; i < 2; i++) {
        weft_subscribe(both[i], Spark, .handler = note_down);
        weft_subscribe(both[i], Ash, .handler = note_down);
        weft_post(both[i], Spark, 10 * i + 2);
        weft_post(both[i], Ash, 10 * i + 1);
    }
    weft_dispatch(second);
    weft_dispatch(bus);
    CHECK_SEEN("11 12 1 2");
    weft_bus_destroy(second);
}
