// Rule 7 with many subscriptions, which come and go in any order.
#include "rig.h"

enum { LISTENERS = 3000 };

TEST(rule_07_handlers, many_keep_their_order_at_any_mix_of_priorities) {
    static weft_subscription ids[LISTENERS];
    static int priorities[LISTENERS];
    for (uint32_t levels = 1; levels <= 100000; levels *= 7) {
        uint64_t state = levels;
        size_t alive = LISTENERS;
        for (uint32_t i = 0; i < LISTENERS; i++) {
            priorities[i] = (int)random_below(&state, levels) - (int)levels / 2;
            weft_subscribe(bus, Ping, .handler = mark_handled, .user = TAG(i),
                           .priority = priorities[i], .owner = ids, .id = &ids[i]);
            weft_subscription *victim = &ids[random_below(&state, i + 1)];
            if (i % 2 || !victim->id) continue;
            CHECK_OK(weft_unsubscribe(bus, *victim));
            victim->id = 0;
            alive--;
        }
        seen.count = 0;
        weft_publish(writer, Ping);
        end_frame();
        CHECK_EQ(seen.count, alive);
        for (size_t i = 1; i < alive; i++) {
            uint32_t a = seen.values[i - 1], b = seen.values[i];
            CHECK(ids[b].id);
            CHECK(priorities[a] > priorities[b] || (priorities[a] == priorities[b] && a < b));
        }
        CHECK_EQ(weft_unsubscribe_owner(bus, ids), alive);
    }
}

TEST(rule_07_handlers, ending_a_key_reaches_every_type_of_its_space_and_no_other) {
    weft_type types[] = {{.name = "A", .size = 4, .key = {"thing", 0, 4}},
                         {.name = "B", .size = 4, .key = {"thing", 0, 4}},
                         {.name = "C", .size = 4, .key = {"place", 0, 4}}};
    for (size_t i = 0; i < COUNT(types); i++) {
        weft_bus_register(bus, &types[i], 4, 0);
        for (uint64_t key = 1; key <= 2; key++)
            weft_bus_subscribe(
                bus, &types[i],
                &(weft_subscription_desc){.handler = note_down, .user = TAG(10 * i), .key = key});
    }
    CHECK_EQ(weft_unsubscribe_key(bus, "thing", 1), 2);
    CHECK_EQ(weft_unsubscribe_key(bus, "thing", 1), 0);
    for (size_t i = 0; i < COUNT(types); i++)
        for (uint32_t key = 1; key <= 2; key++) weft_bus_send(bus, &types[i], &key, 4);
    CHECK_SEEN("2 12 21 22");
}
