#include "rig.h"

#include <stdio.h>
#include <weft/scene.h>

static weft_scene *scene;
static unsigned char scene_bytes[1 << 20], bus_bytes[1 << 16];
static size_t scene_size, bus_size;

static void open_scene(void) {
    CHECK_OK(weft_scene_create(bus, &scene));
    weft_scene_register(scene, weft_typeof(Note));
    weft_scene_register(scene, weft_typeof(Other));
    weft_scene_register(scene, weft_typeof(Ping));
}

static void save(void) {
    CHECK_OK(weft_scene_save(scene, scene_bytes, sizeof scene_bytes, &scene_size));
    CHECK_OK(weft_bus_save(bus, bus_bytes, sizeof bus_bytes, &bus_size));
}

static void go_back(void) {
    CHECK_OK(weft_scene_restore(scene, scene_bytes, scene_size));
    CHECK_OK(weft_bus_rewind(bus, bus_bytes, bus_size));
}

// It leaves some requests pending.
static void churn(uint64_t state, int steps) {
    while (steps--) {
        uint32_t choice = random_below(&state, 12), value = (uint32_t)random_next(&state);
        weft_view layer = weft_scene_layer(scene, value % 3);
        weft_object some = layer.count ? layer.objects[value / 3 % layer.count] : 0;
        char name[16];
        sprintf(name, "%u", value);
        if (choice < 3)
            weft_spawn(scene, writer, .layer = choice, .name = value % 2 ? name : NULL,
                       .parts = WEFT_PARTS(WEFT_PART(Note, value), WEFT_PART(Ping)));
        if (choice == 3 || choice == 4) weft_object_destroy(scene, writer, some);
        if (choice > 4 && choice < 9) weft_object_add(scene, writer, some, WEFT_PART(Other, value));
        if (choice == 9)
            weft_object_remove(scene, writer, some, weft_typeof(Other),
                               weft_object_first(scene, some, weft_typeof(Other)).id);
        if (choice > 9) CHECK_OK(end_frame().result);
    }
}

// All that a program can find out.
static uint64_t describe(void) {
    uint64_t hash = 0;
    for (uint32_t layer = 0; layer < 3; layer++) {
        weft_view view = weft_scene_layer(scene, layer);
        for (size_t i = 0; i < view.count; i++) {
            hash =
                hash * 31 + view.objects[i] + (uint64_t)weft_object_layer(scene, view.objects[i]);
            for (const char *at = weft_object_name(scene, view.objects[i]); at && *at; at++)
                hash = hash * 31 + (uint64_t)*at;
            for (weft_component at = weft_object_first(scene, view.objects[i], weft_typeof(Other));
                 at.value; at = weft_component_next(at))
                hash = (hash * 31 + at.id) * 31 + ((Other *)at.value)->value;
        }
    }
    weft_view notes = weft_scene_components(scene, weft_typeof(Note));
    weft_view others = weft_scene_components(scene, weft_typeof(Other));
    for (size_t i = 0; i < notes.count; i++)
        hash = hash * 31 + notes.objects[i] + ((Note *)notes.values)[i].value;
    for (size_t i = 0; i < others.count; i++) hash = hash * 31 + ((Other *)others.values)[i].value;
    return hash + weft_scene_components(scene, weft_typeof(Ping)).count;
}

TEST(saved_scene, goes_on_as_the_original_did_in_itself_and_in_a_new_one_on_a_new_bus) {
    for (rig_seed = 1; rig_seed <= 50; rig_seed++) {
        rig_open(NULL);
        open_scene();
        churn(rig_seed, (int)rig_seed * 40);
        save();
        uint64_t then = describe();
        churn(rig_seed + 1000, 500);
        uint64_t later = describe();
        CHECK(later != then);
        for (int anew = 0; anew < 2; anew++) {
            go_back();
            CHECK_EQ(describe(), then);
            churn(rig_seed + 1000, 500);
            CHECK_EQ(describe(), later);
            weft_scene_destroy(scene);
            rig_open(NULL);
            weft_bus_next_id(bus); // So that the new scene has other handles.
            open_scene();
            churn(7, 100);
        }
        weft_scene_destroy(scene);
    }
}

static weft_object spawn(void) {
    weft_spawn(scene, writer, .name = "thing", .parts = WEFT_PARTS(WEFT_PART(Note, 1)));
    end_frame();
    weft_view view = weft_scene_layer(scene, 0);
    return view.objects[view.count - 1];
}

TEST(saved_scene, only_the_subscriptions_to_objects_that_are_gone_end) {
    open_scene();
    weft_subscription kept, ended;
    weft_subscribe(bus, weft_object_destroyed, .handler = mark_handled, .key = spawn(),
                   .id = &kept);
    save();
    weft_subscribe(bus, weft_object_destroyed, .handler = mark_handled, .key = spawn(),
                   .id = &ended);
    go_back();
    for (int i = 0; i < 260; i++) end_frame(); // Until then they only lie silent.
    CHECK(weft_subscription_alive(bus, kept));
    CHECK(!weft_subscription_alive(bus, ended));
    CHECK_SEEN("");
    weft_scene_destroy(scene);
}

TEST(saved_scene, a_restored_request_whose_scene_is_gone_is_an_error) {
    open_scene();
    weft_spawn(scene, writer, .tag = 1);
    save();
    weft_scene_destroy(scene);
    CHECK_OK(end_frame().result);
    open_scene();
    weft_bus_restore(bus, bus_bytes, bus_size);
    CHECK_EQ(end_frame().result, WEFT_STALE);
    CHECK(strstr(last_message, "for the weft_scene 1, which is gone; save and restore that"));
    go_back();
    CHECK_OK(end_frame().result);
    CHECK_EQ(weft_scene_layer(scene, 0).count, 1);
    weft_scene_destroy(scene);
}

TEST(saved_scene, two_scenes_never_get_the_same_handles) {
    CHECK_OK(weft_bus_save(bus, bus_bytes, sizeof bus_bytes, &bus_size));
    open_scene();
    weft_scene *first = scene;
    weft_object object = spawn();
    weft_scene_save(first, scene_bytes, sizeof scene_bytes, &scene_size);
    weft_bus_rewind(bus, bus_bytes, bus_size);
    open_scene();
    CHECK(spawn() != object);
    CHECK_EQ(weft_scene_restore(scene, scene_bytes, scene_size), WEFT_CONFLICT);
    weft_scene_destroy(first);
    CHECK_OK(weft_scene_restore(scene, scene_bytes, scene_size));
    CHECK_TEXT(weft_object_name(scene, object), "thing");
    weft_scene_destroy(scene);
}

TEST(saved_scene, damage_a_small_buffer_and_a_missing_or_changed_type_are_refused) {
    open_scene();
    churn(1, 60);
    save();
    size_t size;
    CHECK_EQ(weft_scene_save(scene, bus_bytes, scene_size - 1, &size), WEFT_FULL);
    CHECK_EQ(size, scene_size);
    end_frame();
    churn(2, 60);
    uint64_t before = describe();
    for (size_t i = 0; i < scene_size; i++) {
        CHECK_EQ(weft_scene_restore(scene, scene_bytes, i), WEFT_DAMAGED);
        scene_bytes[i] ^= 0x40;
        CHECK_EQ(weft_scene_restore(scene, scene_bytes, scene_size),
                 i / 4 == 2 ? WEFT_NEWER : WEFT_DAMAGED);
        scene_bytes[i] ^= 0x40;
    }
    CHECK_EQ(describe(), before);
    weft_scene_destroy(scene);

    weft_bus *other;
    weft_bus_create(&(weft_bus_desc){.logger = rig_logger}, &other);
    weft_scene_create(other, &scene);
    CHECK_EQ(weft_scene_restore(scene, scene_bytes, scene_size), WEFT_UNREGISTERED);
    weft_scene_register(scene, &(weft_type){.name = "Note", .size = 2});
    CHECK_EQ(weft_scene_restore(scene, scene_bytes, scene_size), WEFT_CONFLICT);
    CHECK_LOGGED(WEFT_CONFLICT, "weft_scene_restore", "Note");
    weft_scene_destroy(scene);
    weft_bus_destroy(other);
}

TEST(saved_scene, a_failed_allocation_changes_nothing_and_a_warm_restore_makes_none) {
    open_scene();
    churn(1, 20000);
    save();
    uint64_t saved = describe();
    weft_result result = WEFT_NO_MEMORY;
    for (size_t nth = 1; result != WEFT_OK; nth++) {
        weft_scene_destroy(scene);
        open_scene();
        churn(2, 50);
        uint64_t before = describe();
        heap.fail_at = heap.calls + nth;
        result = weft_scene_restore(scene, scene_bytes, scene_size);
        heap.fail_at = 0;
        CHECK_EQ(describe(), result == WEFT_OK ? saved : before);
        weft_bus_discard(bus, NULL);
        end_frame();
    }
    size_t calls = heap.calls;
    CHECK_OK(weft_scene_restore(scene, scene_bytes, scene_size));
    CHECK_EQ(heap.calls, calls);
    weft_scene_destroy(scene);
}

static weft_verdict see_farewell(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    weft_object object = weft_payload(event, weft_object_destroyed)->object;
    see(weft_get(scene, object, Note)->value + (uint32_t)object % 10);
    CHECK_EQ(weft_scene_clear(scene), WEFT_BUSY);
    return WEFT_HANDLED;
}

TEST(cleared_scene, tells_each_objects_listeners_while_it_can_be_read) {
    open_scene();
    weft_subscription id;
    for (int i = 0; i < 3; i++)
        weft_subscribe(bus, weft_object_destroyed, .handler = see_farewell, .key = spawn(),
                       .id = &id);
    CHECK_OK(weft_scene_clear(scene));
    CHECK_SEEN("1 2 3");
    CHECK(!weft_subscription_alive(bus, id));
    CHECK_EQ(weft_scene_layer(scene, 0).count, 0);
    CHECK_EQ(weft_bus_unregister(bus, weft_typeof(Note)), WEFT_CONFLICT);
    weft_scene_destroy(scene);
    CHECK_OK(weft_bus_unregister(bus, weft_typeof(Note)));
}
