// The subscriptions to an object's key go with the object, and come back with it.
#include "rig.h"

#include <weft/scene.h>

typedef struct Poke {
    weft_object target;
} Poke;
WEFT_DECLARE(Poke);
WEFT_DEFINE(Poke, .fields = WEFT_FIELDS(Poke, target),
            .key = WEFT_KEY(Poke, target, WEFT_OBJECT_SPACE));

static weft_scene *scene;
static weft_object monster;
static weft_subscription ids[4];
static unsigned char scene_bytes[4096], bus_bytes[4096];
static size_t scene_size, bus_size;

static void save(void) {
    CHECK_OK(weft_scene_save(scene, scene_bytes, sizeof scene_bytes, &scene_size));
    CHECK_OK(weft_bus_save(bus, bus_bytes, sizeof bus_bytes, &bus_size));
}

static void go_back(void) {
    CHECK_OK(weft_scene_restore(scene, scene_bytes, scene_size));
    CHECK_OK(weft_bus_rewind(bus, bus_bytes, bus_size));
}

static void say_goodbye(void *number) {
    see(100 + (uint32_t)(uintptr_t)number);
    weft_emit(Note, 0);
}

static void listen_as(size_t number) {
    CHECK_OK(weft_subscribe(bus, Poke, .handler = mark_handled, .user = TAG(number), .key = monster,
                            .id = &ids[number], .owner = &ids[number], .on_end = say_goodbye));
}

static void spawn(void) {
    weft_spawn(scene, writer, .name = "monster");
    end_frame();
    monster = weft_scene_layer(scene, 0).objects[0];
}

static void kill(void) {
    weft_object_destroy(scene, writer, monster);
    end_frame();
}

static void open_scene(void) {
    CHECK_OK(weft_scene_create(bus, &scene));
    weft_register(bus, Poke);
}

TEST(revival, brings_subscriptions_back_in_their_old_order_but_for_those_that_were_ended) {
    open_scene();
    spawn();
    listen_as(0), listen_as(1);
    weft_subscribe(bus, Poke, .handler = mark_handled, .user = TAG(9));
    listen_as(2), listen_as(3);
    save();
    kill();
    weft_send(bus, Poke, monster);
    CHECK_OK(weft_unsubscribe(bus, ids[0]));
    CHECK_EQ(weft_unsubscribe_owner(bus, &ids[3]), 1);
    CHECK_SEEN("9 100 103");
    go_back();
    weft_send(bus, Poke, monster);
    CHECK_SEEN("1 9 2");
    kill();
    CHECK_EQ(weft_unsubscribe_key(bus, WEFT_OBJECT_SPACE, monster), 2);
    go_back();
    weft_send(bus, Poke, monster);
    CHECK_SEEN("102 101 9");
}

static void see_origin(const weft_observation *seen_event, void *user) {
    (void)user;
    see(seen_event->origin == WEFT_FROM_OUTSIDE);
}

TEST(revival, is_possible_for_256_new_frames_and_then_on_end_runs_and_posts) {
    open_scene();
    spawn();
    listen_as(0);
    save();
    for (int run = 0; run < 2; run++) {
        if (run) go_back();
        weft_send(bus, Poke, monster);
        kill();
        for (int i = 0; i < 255; i++) end_frame();
        CHECK_SEEN("0");
    }
    while (weft_subscription_alive(bus, ids[0]) && weft_bus_frame(bus) < 600) end_frame();
    CHECK_SEEN("100");
    weft_bus_observe(bus, &(weft_observer_desc){.event = see_origin});
    end_frame();
    CHECK_SEEN("1");
}

TEST(revival, never_gives_a_new_object_the_subscriptions_of_an_abandoned_one_with_its_handle) {
    open_scene();
    save();
    spawn();
    listen_as(0);
    go_back();
    spawn();
    listen_as(1);
    save();
    kill();
    go_back();
    weft_send(bus, Poke, monster);
    CHECK_SEEN("1");
    weft_scene_destroy(scene);
    CHECK_EQ(seen.count, 2);
}

TEST(revival, costs_a_scene_that_was_never_saved_nothing) {
    open_scene();
    spawn();
    listen_as(0);
    kill();
    CHECK_SEEN("100");
}
