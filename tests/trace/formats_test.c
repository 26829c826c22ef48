// The files in tests/data must open in every later release.
#include "bare_world.h"
#include "menu_world.h"
#include "pinned_world.h"
#include "rig.h"

#include <stdio.h>

static weft_replay *replay;

static size_t read_file(const char *name, void *bytes, size_t capacity) {
    FILE *file = fopen(name, "rb");
    CHECK(file != NULL);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

// The story of the version 2 files.
static void play_pinned_frame(World world) {
    uint32_t frame = (uint32_t)weft_bus_frame(bus);
    weft_writer open = weft_writer_open(bus);
    weft_spawn(world.scene, writer, .name = "purse", .parts = WEFT_PARTS(WEFT_PART(Coin, frame)));
    weft_publish(&open, Coin, 100 + frame);
    if (frame == 0) weft_repeat(&open, weft_in_frames(2, 5), Coin, 7);
    if (frame == 1) weft_delay(&open, weft_in_seconds(1.5, 0), Coin, 8);
    if (frame == 2)
        weft_object_destroy(world.scene, writer, weft_scene_layer(world.scene, 0).objects[0]);
    if (frame == 4) weft_cancel(&open, 5);
    weft_writer_end(&open);
    weft_end_frame(bus, 1);
    weft_send(bus, Coin, 9);
}

// Frame 4 cancels a beat that is due in it, which release 1.1 still delivered. So its recording
// replays up to there, and says why it stops.
static void check_pinned_ending(World world) {
    while (weft_bus_frame(bus) < 6 && (!replay || weft_replay_next(replay, &(double){0})))
        play_pinned_frame(world);
    weft_slice coins = weft_reader_take(world.coins);
    for (size_t i = 0; i < coins.count; i++) see(((const Coin *)coins.payloads)[i].value);
    if (replay) {
        CHECK_SEEN("100 9 101 9 7 102 9 8 103 9 104 9");
        CHECK_EQ(weft_replay_result(replay), WEFT_DIVERGED);
        CHECK(strstr(last_message, "event 4:1 differs: recorded Coin{value=7}"));
        CHECK(strstr(last_message, "release 1.1 made the recording"));
    } else {
        CHECK_SEEN("100 9 101 9 7 102 9 8 103 9 104 9 105 9");
        CHECK_EQ(weft_scene_layer(world.scene, 0).count, 5);
    }
    weft_replay_destroy(replay);
    replay = NULL;
    close_pinned_world(world);
    rig_open(NULL);
}

TEST(formats, version_2_files_still_open) {
    static unsigned char bytes[4096];
    rig_open(NULL);
    World world = open_pinned_world(bus);
    CHECK_OK(weft_replay_create(bus, DATA "format-2.weft", &replay));
    check_pinned_ending(world);

    weft_checkpoint checkpoint;
    world = open_pinned_world(bus);
    CHECK_OK(weft_replay_create(bus, DATA "format-2.weft", &replay));
    CHECK_OK(weft_replay_seek(replay, 4, &checkpoint));
    CHECK_OK(weft_scene_restore(world.scene, checkpoint.bytes, checkpoint.size));
    check_pinned_ending(world);

    world = open_pinned_world(bus);
    CHECK_OK(
        weft_scene_restore(world.scene, bytes, read_file(DATA "scene-1.bin", bytes, sizeof bytes)));
    CHECK_OK(weft_bus_rewind(bus, bytes, read_file(DATA "state-2.bin", bytes, sizeof bytes)));
    check_pinned_ending(world);
}

TEST(formats, a_version_2_game_that_subscribes_between_dispatches_replays) {
    rig_open(NULL);
    weft_register(bus, Coin);
    WATCH(Coin);
    CHECK_OK(weft_replay_create(bus, DATA "menu-2.weft", &replay));
    while (weft_replay_next(replay, &(double){0})) play_menu_frame(bus);
    CHECK_OK(weft_replay_result(replay));
    CHECK_SEEN("1 2");
    replay = NULL;
}

WEFT_DEFINE(Gem, .fields = WEFT_FIELDS(Gem, value, weight));
WEFT_DEFINE(Ring, .fields = WEFT_FIELDS(Ring, size, value, WEFT_SKIP(owner)));

static weft_scene *open_bare_world(bool described) {
    weft_type gem = {.name = "Gem", .size = sizeof(Gem), .alignment = _Alignof(Gem)};
    weft_type ring = {.name = "Ring", .size = sizeof(Ring), .fields = WEFT_FIELDS(Ring, value)};
    weft_type *types[] = {described ? weft_typeof(Gem) : &gem,
                          described ? weft_typeof(Ring) : &ring};
    weft_scene *scene;
    weft_reader *reader;
    rig_open(NULL);
    weft_scene_create(bus, &scene);
    for (size_t i = 0; i < COUNT(types); i++) {
        CHECK_OK(weft_scene_register(scene, types[i]));
        note_down_all(types[i]);
    }
    weft_reader_create(bus, types[0], NULL, &reader);
    return scene;
}

TEST(formats, old_saves_of_undescribed_types_load_as_they_are_and_once_those_are_described) {
    static unsigned char bytes[4096];
    for (int way = 0; way < 4; way++) {
        weft_scene *scene = open_bare_world(way / 2);
        const char *state = way % 2 ? DATA "bare-state-2.bin" : DATA "bare-state-1.bin";
        CHECK_OK(weft_bus_restore(bus, bytes, read_file(state, bytes, sizeof bytes)));
        for (int frame = 0; frame < 2; frame++) CHECK_OK(end_frame().result);
        CHECK_SEEN("11 7 12");
        CHECK_OK(weft_scene_restore(scene, bytes,
                                    read_file(DATA "bare-scene-1.bin", bytes, sizeof bytes)));
        weft_view gems = weft_scene_components(scene, weft_bus_find_type(bus, "Gem"));
        CHECK(gems.count == 3 && ((const Gem *)gems.values)[2].value == 2);
    }
}

TEST(formats, old_recordings_replay_once_their_types_are_described) {
    const char *files[] = {DATA "bare-1.weft", DATA "bare-2.weft"};
    for (size_t i = 0; i < COUNT(files); i++) {
        weft_scene *scene = open_bare_world(true);
        CHECK_OK(weft_replay_create(bus, files[i], &replay));
        while (weft_replay_next(replay, &(double){0})) play_bare_frame(bus, scene, false);
        CHECK_OK(weft_replay_result(replay));
        CHECK_SEEN("100 101 10 102");
    }
    replay = NULL;
}
