// Components in large numbers, and parts that are not what they claim to be.
#include "rig.h"

#include <stdio.h>
#include <weft/scene.h>

static weft_scene *scene;

static weft_object spawn_many(size_t count) {
    for (size_t i = 0; i < count; i++) weft_spawn(scene, writer, .layer = 0);
    CHECK_OK(end_frame().result);
    weft_view layer = weft_scene_layer(scene, 0);
    return layer.objects[layer.count - 1];
}

TEST(components, take_memory_for_themselves_and_not_for_every_object) {
    static weft_type types[100];
    static char names[100][8];
    weft_scene_create(bus, &scene);
    weft_object last = spawn_many(100000);
    size_t before = heap.live_bytes;
    for (uint32_t i = 0; i < COUNT(types); i++) {
        sprintf(names[i], "C%u", i);
        types[i] = (weft_type){.name = names[i], .size = 4};
        CHECK_OK(weft_scene_register(scene, &types[i]));
        weft_object_add(scene, writer, last, (weft_part){&types[i], &i});
    }
    end_frame();
    CHECK(heap.live_bytes < before + COUNT(types) * 2048);
    for (uint32_t i = 0; i < COUNT(types); i++)
        CHECK_EQ(*(uint32_t *)weft_object_get(scene, last, &types[i]), i);
    weft_scene_destroy(scene);
}

TEST(components, give_their_memory_back_after_quiet_frames) {
    enum { OBJECTS = 20000, SLOT_BYTES = 24 };
    weft_scene_create(bus, &scene);
    weft_scene_register(scene, weft_typeof(Note));
    size_t before = heap.live_bytes;
    for (uint32_t i = 0; i < OBJECTS; i++)
        weft_spawn(scene, writer, .name = "thing", .parts = WEFT_PARTS(WEFT_PART(Note, i)));
    end_frame();
    weft_view layer = weft_scene_layer(scene, 0);
    weft_object kept = layer.objects[77];
    for (size_t i = 0; i < OBJECTS; i++)
        if (i != 77) weft_object_destroy(scene, writer, layer.objects[i]);
    end_frame();
    pass_quiet_frames();
    CHECK(heap.live_bytes < before + 2 * OBJECTS * SLOT_BYTES + (512 << 10));
    CHECK_EQ(weft_get(scene, kept, Note)->value, 77);
    CHECK_TEXT(weft_object_name(scene, kept), "thing");
    weft_scene_destroy(scene);
}

// What each of a few objects should have of each of a few types, oldest first.
enum { OBJECTS = 40, TYPES = 3, MOST = 64 };
static struct Expected {
    size_t count;
    uint32_t values[MOST];
} expected[OBJECTS][TYPES];

static void change_at_random(uint64_t *state, weft_object object, const weft_type *type,
                             struct Expected *has) {
    uint32_t choice = random_below(state, 20), value = (uint32_t)random_next(state);
    if (choice < 11 && has->count < MOST) {
        weft_object_add(scene, writer, object, (weft_part){type, &value});
        has->values[has->count++] = value;
    } else if (choice == 19) {
        weft_object_remove(scene, writer, object, type, 0);
        has->count = 0;
    } else if (has->count) {
        size_t nth = value % has->count;
        weft_component component = weft_object_first(scene, object, type);
        for (size_t i = 0; i < nth; i++) component = weft_component_next(component);
        weft_object_remove(scene, writer, object, type, component.id);
        memmove(&has->values[nth], &has->values[nth + 1], (--has->count - nth) * sizeof value);
    }
}

static size_t check_components(weft_object object, const weft_type *type,
                               const struct Expected *has) {
    weft_component component = weft_object_first(scene, object, type);
    for (size_t i = 0; i < has->count; i++, component = weft_component_next(component)) {
        CHECK(component.value);
        CHECK_EQ(*(uint32_t *)component.value, has->values[i]);
    }
    CHECK(!component.value);
    CHECK(weft_object_get(scene, object, type) == weft_object_first(scene, object, type).value);
    return has->count;
}

TEST(components, agree_with_plain_lists_through_random_changes) {
    weft_type *types[TYPES] = {weft_typeof(Note), weft_typeof(Other), weft_typeof(Alarm)};
    weft_object objects[OBJECTS];
    weft_scene_create(bus, &scene);
    for (size_t t = 0; t < TYPES; t++) weft_scene_register(scene, types[t]);
    for (size_t i = 0; i < OBJECTS; i++) objects[i] = spawn_many(1 + i % 16);
    uint64_t state = 1;
    for (int frame = 0; frame < 600; frame++) {
        for (size_t i = 0; i < OBJECTS; i++)
            for (size_t t = 0; t < TYPES; t++)
                change_at_random(&state, objects[i], types[t], &expected[i][t]);
        size_t doomed = random_below(&state, OBJECTS);
        weft_object_destroy(scene, writer, objects[doomed]);
        memset(expected[doomed], 0, sizeof expected[doomed]);
        objects[doomed] = spawn_many(1);
        for (size_t t = 0; t < TYPES; t++) {
            size_t total = 0;
            for (size_t i = 0; i < OBJECTS; i++)
                total += check_components(objects[i], types[t], &expected[i][t]);
            CHECK_EQ(weft_scene_components(scene, types[t]).count, total);
        }
    }
    weft_scene_destroy(scene);
}

static weft_result spawn_with(weft_type type) {
    weft_spawn(scene, writer,
               .parts =
                   WEFT_PARTS(WEFT_PART(Note, 1), {&type, (uint32_t[]){5, 6}}, WEFT_PART(Note, 2)));
    return end_frame().result;
}

TEST(components, a_part_of_another_layout_is_refused_and_changes_nothing) {
    const weft_field points[] = {{"points", WEFT_U32, 0, 4}, {0}};
    const weft_field shield[] = {{"shield", WEFT_F32, 0, 4}, {0}};
    weft_type health = {.name = "Health", .size = 4, .fields = points}, twin = health;
    weft_scene_create(bus, &scene);
    weft_scene_register(scene, &health);
    weft_scene_register(scene, weft_typeof(Note));
    CHECK_EQ(spawn_with((weft_type){.name = "Health", .size = 8, .fields = points}), WEFT_CONFLICT);
    CHECK_EQ(spawn_with((weft_type){.name = "Health", .size = 4, .fields = shield}), WEFT_CONFLICT);
    CHECK_EQ(rig_take_logged(WEFT_CONFLICT, "weft_spawn", "Health"), 2);
    CHECK_EQ(weft_scene_layer(scene, 0).count, 0);
    CHECK_OK(spawn_with(twin)); // Another descriptor of the same layout need not be registered.
    CHECK_EQ(*(uint32_t *)weft_scene_components(scene, &health).values, 5);
    CHECK_EQ(weft_scene_components(scene, weft_typeof(Note)).count, 2);
    weft_scene_destroy(scene);
}

TEST(components, no_object_comes_or_goes_without_its_event_whichever_allocation_fails) {
    do {
        rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
        weft_scene_create(bus, &scene);
        weft_subscribe(bus, weft_object_created, .handler = mark_handled);
        weft_spawn(scene, writer, .name = "thing");
        heap.fail_at = heap.calls + ++rig_seed;
        end_frame();
        end_frame();
        CHECK_EQ(weft_scene_layer(scene, 0).count, seen.count);
        weft_scene_destroy(scene);
    } while (heap.calls >= heap.fail_at);
    CHECK(rig_seed > 5);
}
