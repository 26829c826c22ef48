#include "rig.h"

#include <weft/scene.h>

static weft_scene *scene;
static weft_object born[1 << 16]; // By tag.

static weft_verdict note_birth(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    const weft_object_created *created = weft_payload(event, weft_object_created);
    if (created) born[created->tag] = created->object;
    return WEFT_HANDLED;
}

static void open_scene(void) {
    CHECK_OK(weft_scene_create(bus, &scene));
    CHECK_OK(weft_scene_register(scene, weft_typeof(Note)));
    CHECK_OK(weft_scene_register(scene, weft_typeof(Other)));
    CHECK_OK(weft_scene_register(scene, weft_typeof(Ping)));
    weft_subscribe_categories(bus, WEFT_CATEGORY_OBJECT, .handler = note_birth);
}

static weft_verdict read_the_dying(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    see(weft_get(scene, weft_payload(event, weft_object_destroyed)->object, Note)->value);
    CHECK_EQ(weft_scene_destroy(scene), WEFT_BUSY);
    return WEFT_HANDLED;
}

TEST(scene, an_object_lives_from_its_dispatch_to_its_one_destroyed_event) {
    open_scene();
    weft_spawn(scene, writer, .layer = 3, .name = "hero",
               .parts = WEFT_PARTS(WEFT_PART(Note, 7), WEFT_PART(Ping)));
    CHECK_EQ(weft_scene_layer(scene, 3).count, 0);
    end_frame();
    weft_object hero = born[0];
    CHECK(weft_object_layer(scene, hero) == 3);
    CHECK(weft_get(scene, hero, Ping));
    CHECK(!weft_get(scene, hero, Other));
    CHECK_TEXT(weft_object_name(scene, hero), "hero");
    weft_subscription id;
    weft_subscribe(bus, weft_object_destroyed, .handler = read_the_dying, .key = hero, .id = &id);
    weft_object_destroy(scene, writer, hero);
    weft_object_destroy(scene, writer, hero);
    weft_spawn(scene, writer, .parts = WEFT_PARTS(WEFT_PART(Note, 8)));
    end_frame();
    CHECK_SEEN("7");
    CHECK_EQ(weft_unsubscribe(bus, id), WEFT_STALE);
    CHECK(born[0] != hero);
    CHECK(!weft_object_exists(scene, hero));
    CHECK(!weft_get(scene, hero, Note));
    CHECK(!weft_object_name(scene, born[0]));
    CHECK(weft_object_layer(scene, hero) == -1);
    CHECK(!weft_object_exists(scene, 0));
    weft_scene_destroy(scene);
}

TEST(scene, handles_of_scenes_on_one_bus_never_collide) {
    weft_scene *scenes[3];
    for (uint64_t i = 0; i < 3; i++) {
        if (i == 2) weft_scene_destroy(scenes[0]);
        open_scene();
        weft_spawn(scenes[i] = scene, writer, .tag = i);
        end_frame();
    }
    for (size_t i = 0; i < 6; i++)
        CHECK_EQ(weft_object_exists(scenes[1 + i / 3], born[i % 3]), i % 3 == 1 + i / 3);
    weft_scene_destroy(scenes[1]);
    weft_scene_destroy(scenes[2]);
}

TEST(scene, a_bad_spawn_is_reported_and_changes_nothing) {
    open_scene();
    weft_spawn(scene, writer, .layer = WEFT_MAX_LAYERS);
    weft_spawn(scene, writer, .parts = WEFT_PARTS(WEFT_PART(Note, 1), WEFT_PART(Stranger, 1)));
    end_frame();
    CHECK_LOGGED(WEFT_LIMIT, "weft_spawn", "");
    CHECK_LOGGED(WEFT_UNREGISTERED, "weft_spawn", "Stranger");
    CHECK(!born[0]);
    CHECK(!weft_scene_components(scene, weft_typeof(Note)).count);
    weft_scene_destroy(scene);
}

// The reference: for each tag, whether it lives and the values of its Notes.
enum { CHANGES = 100, FRAMES = 40, OBJECTS = CHANGES * FRAMES };
static struct Model {
    bool alive;
    uint32_t count, values[CHANGES * 4];
} model[OBJECTS];
static struct Change {
    uint32_t action, tag, value;
    uint64_t id;
} changes[CHANGES];

static struct Change choose(uint64_t *state, uint32_t *spawned, uint32_t known) {
    struct Change change = {known ? random_below(state, 8) : 0, 0, (uint32_t)random_next(state), 0};
    change.tag =
        change.action < 2 ? (*spawned)++ : known - 1 - random_below(state, known < 40 ? known : 40);
    struct Model *object = &model[change.tag];
    weft_component first = weft_object_first(scene, born[change.tag], weft_typeof(Note));
    weft_component doomed = change.value % 2 ? first : weft_component_next(first);
    if (change.action < 2) object->alive = true;
    if (change.action == 2) object->alive = false;
    if (change.action < 6) object->values[object->count++] = change.value;
    if (change.action == 7 && doomed.value) change.id = doomed.id;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < object->count; i++)
        if (change.action < 6 || (change.id && object->values[i] != ((Note *)doomed.value)->value))
            object->values[kept++] = object->values[i];
    object->count = kept;
    return change;
}

static void ask(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (const struct Change *at = changes + begin; at != changes + end; at++) {
        weft_part part = WEFT_PART(Note, at->value);
        if (at->action < 2)
            weft_spawn(scene, out, .layer = at->tag % 2, .tag = at->tag, .parts = WEFT_PARTS(part));
        else if (at->action == 2)
            weft_object_destroy(scene, out, born[at->tag]);
        else if (at->action < 6)
            weft_object_add(scene, out, born[at->tag], part);
        else
            weft_object_remove(scene, out, born[at->tag], weft_typeof(Note), at->id);
    }
}

static void compare(uint32_t spawned) {
    size_t alive = 0, notes = 0;
    for (uint32_t tag = 0; tag < spawned; tag++) {
        uint32_t count = model[tag].alive ? model[tag].count : 0, nth = 0;
        CHECK_EQ(weft_object_exists(scene, born[tag]), model[tag].alive);
        CHECK_EQ(weft_get(scene, born[tag], Note) != NULL, count > 0);
        for (weft_component at = weft_object_first(scene, born[tag], weft_typeof(Note)); at.value;
             at = weft_component_next(at))
            CHECK_EQ(((Note *)at.value)->value, model[tag].values[nth++]);
        CHECK_EQ(nth, count);
        alive += model[tag].alive && tag % 2;
        notes += count;
    }
    CHECK_EQ(weft_scene_layer(scene, 1).count, alive);
    CHECK_EQ(weft_scene_components(scene, weft_typeof(Note)).count, notes);
}

// Returns a hash of the handles, in the order of the views.
static uint64_t run_changes(uint32_t threads) {
    rig_open(NULL);
    open_scene();
    memset(model, 0, sizeof model);
    weft_jobs *jobs = make_jobs(threads);
    uint64_t state = rig_seed, hash = 0;
    for (uint32_t frame = 0, spawned = 0; frame < FRAMES; frame++) {
        for (uint32_t i = 0, known = spawned; i < CHANGES; i++)
            changes[i] = choose(&state, &spawned, known);
        weft_parallel_for(jobs, writer, .count = CHANGES, .run = ask, .grain = 1);
        CHECK_OK(end_frame().result);
        compare(spawned);
    }
    weft_view views[] = {weft_scene_layer(scene, 0),
                         weft_scene_components(scene, weft_typeof(Note))};
    for (size_t v = 0; v < 2; v++)
        for (size_t i = 0; i < views[v].count; i++) hash = hash * 31 + views[v].objects[i];
    weft_jobs_destroy(jobs);
    weft_scene_destroy(scene);
    return hash;
}

TEST(scene, random_changes_match_a_reference_with_the_same_handles_at_any_thread_count) {
    for (rig_seed = 1; rig_seed <= 10; rig_seed++) CHECK_EQ(run_changes(8), run_changes(1));
}

TEST(scene, numbers_are_apart_from_the_programs_ids) {
    for (int i = 0; i < WEFT_MAX_SCENES; i++) weft_bus_next_id(bus);
    weft_scene *first;
    CHECK_OK(weft_scene_create(bus, &first));
    CHECK_EQ(weft_bus_next_id(bus), WEFT_MAX_SCENES + 1);
    weft_scene_destroy(first);
}

TEST(scene, destroying_it_or_its_bus_announces_each_object) {
    for (int with_bus = 0; with_bus < 2; with_bus++) {
        weft_scene *level;
        CHECK_OK(weft_scene_create(bus, &level));
        weft_subscribe(bus, weft_object_destroyed, .handler = mark_handled, .user = TAG(1));
        for (int i = 0; i < 2; i++) weft_spawn(level, writer, .name = "crate");
        end_frame();
        CHECK_OK(with_bus ? weft_bus_destroy(bus) : weft_scene_destroy(level));
        if (with_bus) bus = NULL;
        CHECK_SEEN("1 1");
        rig_open(NULL);
    }
}
