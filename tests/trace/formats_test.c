// The files of format version 2 in tests/data must open in every later release.
#include "pinned_world.h"
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static weft_recorder *recorder;
static weft_replay *replay;

static size_t read_file(const char *name, void *bytes, size_t capacity) {
    FILE *file = fopen(name, "rb");
    CHECK(file != NULL);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

// The story of the version 2 files. With WRITE_PINNED set to a folder, this writes them there.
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

static void write_file(const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(name, "wb");
    CHECK_EQ(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

static void write_pinned(void) {
    static unsigned char state[4096], scene[4096];
    size_t state_size, scene_size;
    rig_open(NULL);
    World world = open_pinned_world(bus);
    weft_recorder_create(bus, &(weft_recorder_desc){.path = "format-2.weft"}, &recorder);
    for (int frame = 0; frame < 3; frame++) play_pinned_frame(world);
    weft_scene_save(world.scene, scene, sizeof scene, &scene_size);
    weft_recorder_checkpoint(recorder, scene, scene_size);
    weft_bus_save(bus, state, sizeof state, &state_size);
    write_file("state-2.bin", state, state_size);
    write_file("scene-1.bin", scene, scene_size);
    weft_post(bus, Coin, 666);
    play_pinned_frame(world);
    weft_scene_restore(world.scene, scene, scene_size);
    weft_bus_rewind(bus, state, state_size);
    for (int frame = 3; frame < 6; frame++) play_pinned_frame(world);
    weft_recorder_destroy(recorder);
    close_pinned_world(world);
}

static void check_pinned_ending(World world) {
    while (weft_bus_frame(bus) < 6 && (!replay || weft_replay_next(replay, &(double){0})))
        play_pinned_frame(world);
    weft_slice coins = weft_reader_take(world.coins);
    for (size_t i = 0; i < coins.count; i++) see(((const Coin *)coins.payloads)[i].value);
    CHECK_SEEN("100 9 101 9 7 102 9 8 103 9 7 104 9 105 9");
    CHECK_EQ(weft_scene_layer(world.scene, 0).count, 5);
    CHECK_EQ(weft_hasher_value(world.hasher), UINT64_C(0xac9e3e8e3c8395bf));
    if (replay) CHECK_OK(weft_replay_result(replay));
    weft_replay_destroy(replay);
    replay = NULL;
    close_pinned_world(world);
    rig_open(NULL);
}

TEST(formats, version_2_files_still_open) {
    static unsigned char bytes[4096];
    const char *folder = getenv("WRITE_PINNED");
    if (folder && chdir(folder) == 0) write_pinned();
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
