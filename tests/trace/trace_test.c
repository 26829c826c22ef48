#include "rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weft/trace.h>

typedef struct Padded {
    uint8_t small;
    uint32_t value;
    char text[8];
} Padded;
WEFT_DECLARE(Padded);
WEFT_DEFINE(Padded, .fields = WEFT_FIELDS(Padded, small, value, text));

static char path[64];

static void remove_file(void) {
    unlink(path);
}

static void make_path(void) {
    sprintf(path, "trace \xc3\xa9 %d.weft", (int)getpid());
    atexit(remove_file);
}

static uint32_t bias;

static weft_verdict echo(const weft_event *event, weft_writer *out, void *user) {
    uint32_t value = *(const uint32_t *)weft_event_payload(event, NULL);
    Padded *padded = weft_emplace(out, Padded, sizeof(Padded));
    memset(padded, (int)(uintptr_t)user, sizeof *padded);
    padded->small = 1;
    padded->value = value + bias;
    memcpy(padded->text, "\x1b\"", 3);
    see(value);
    return WEFT_HANDLED;
}

static void open_world(uint8_t padding) {
    rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20}); // Sanitizers pay for each byte.
    weft_register(bus, Padded);
    weft_subscribe(bus, Note, .handler = echo, .user = TAG(padding));
    weft_subscribe(bus, Spark, .handler = echo, .user = TAG(padding));
    weft_subscribe(bus, Other, .handler = echo, .user = TAG(padding));
    weft_bus_set_cosmetic(bus, weft_typeof(Other), true);
}

static uint64_t hash_of(uint8_t padding, uint32_t value, uint32_t cosmetic) {
    open_world(padding);
    weft_bus_set_cosmetic(bus, weft_typeof(Ash), true);
    weft_hasher *hasher;
    CHECK_OK(weft_hasher_create(bus, &hasher));
    while (cosmetic--) weft_post(bus, Ash, cosmetic);
    weft_publish(writer, Note, value);
    end_frame();
    uint64_t hash = weft_hasher_value(hasher);
    weft_hasher_destroy(hasher);
    return hash;
}

TEST(hasher, sees_fields_but_no_padding_and_nothing_cosmetic) {
    CHECK_EQ(hash_of(0, 1, 0), hash_of(0xee, 1, 3));
    CHECK(hash_of(0, 1, 0) != hash_of(0, 2, 0));
}

// Two dispatches a frame. Unless `live`, nothing comes from outside but noise.
static void play_frame(bool live, double dt) {
    uint32_t frame = (uint32_t)weft_bus_frame(bus);
    weft_writer outside = weft_writer_open(bus);
    weft_publish(&outside, Spark, live ? 100 + frame : 999);
    weft_writer_flush(&outside);
    weft_publish(writer, Note, frame);
    weft_dispatch(bus);
    if (live) weft_publish(&outside, Other, 200);
    if (live) weft_delay(&outside, weft_in_frames(2, frame + 1), Note, 300 + frame);
    if (live && frame == 1) weft_cancel(&outside, 1);
    weft_writer_end(&outside);
    weft_end_frame(bus, dt);
}

#define STORY "0 100 200 1 101 200 2 102 200 301 3 103 200"

static void record(weft_recorder_desc desc) {
    open_world(1);
    weft_recorder *recorder;
    CHECK_OK(weft_recorder_create(bus, &desc, &recorder));
    for (int frame = 0; frame < 4; frame++) play_frame(true, frame);
    CHECK_SEEN(STORY);
    if (desc.last_frames) CHECK_OK(weft_recorder_save(recorder, path));
    CHECK_OK(weft_recorder_destroy(recorder));
}

static weft_result replay(const char *file) {
    weft_replay *replay;
    weft_result result = weft_replay_create(bus, file, &replay);
    for (double dt; !result && weft_replay_next(replay, &dt);) play_frame(false, dt);
    if (!result) result = weft_replay_result(replay);
    weft_replay_destroy(replay);
    return result;
}

TEST(replay, feeds_the_outside_in_at_its_places_and_holds_the_live_back) {
    make_path();
    record((weft_recorder_desc){.path = path});
    const char *files[] = {path, DATA "format-1.weft"};
    for (size_t i = 0; i < COUNT(files); i++) {
        open_world(2);
        CHECK_OK(replay(files[i]));
        CHECK_SEEN(STORY);
        CHECK(weft_bus_time(bus) == 6);
    }
}

TEST(replay, stops_at_the_first_difference_and_shows_both) {
    open_world(1);
    bias = 5;
    CHECK_EQ(replay(DATA "format-1.weft"), WEFT_DIVERGED);
    CHECK(strstr(last_message, "0:2 differs in value: recorded Padded{small=1, value=0, "
                               "text=\"\\x1b\\\"\"}, replayed Padded{small=1, value=5"));
    CHECK_EQ(weft_bus_frame(bus), 1);
}

TEST(replay, names_a_type_and_field_whose_layout_has_changed) {
    weft_typeof(Padded)->fields = WEFT_FIELDS(Padded, small, WEFT_SKIP(value), text);
    open_world(1);
    CHECK_EQ(replay(DATA "format-1.weft"), WEFT_CONFLICT);
    CHECK(strstr(last_message, "(Padded): the field value has changed"));
}

typedef struct Pair {
    uint32_t a, b;
} Pair;
WEFT_DECLARE(Pair);
WEFT_DEFINE(Pair, .fields = WEFT_FIELDS(Pair, a, b));

static void publish_pairs(void) {
    weft_register(bus, Pair);
    for (uint32_t i = 0; i < 1000; i++) weft_publish(writer, Pair, i, i * i);
}

static uint16_t first_row_bytes(const char *file) {
    uint16_t row_bytes = 0;
    int descriptor = open(file, O_RDONLY);
    CHECK_EQ(pread(descriptor, &row_bytes, 2, 24 + 6), 2);
    close(descriptor);
    return row_bytes;
}

TEST(replay, reads_a_regular_chunk_that_was_stored_by_columns) {
    make_path();
    weft_recorder *recorder;
    CHECK_OK(weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder));
    publish_pairs();
    end_frame();
    CHECK_OK(weft_recorder_destroy(recorder));
    const char *files[] = {path, DATA "format-1-columns.weft"};
    for (size_t i = 0; i < COUNT(files); i++) {
        CHECK_EQ(first_row_bytes(files[i]), 3 + sizeof(Pair));
        rig_open(NULL);
        weft_replay *replay;
        CHECK_OK(weft_replay_create(bus, files[i], &replay));
        for (double dt; weft_replay_next(replay, &dt); weft_end_frame(bus, dt)) publish_pairs();
        CHECK(weft_replay_result(replay) == WEFT_OK);
        CHECK(weft_bus_frame(bus) == 1);
        weft_replay_destroy(replay);
    }
}

// Ties arrive in one order when recorded, and in the other when replayed.
static void publish_contacts(bool backwards) {
    weft_register(bus, Pair);
    weft_fork fork = weft_writer_fork(writer);
    for (uint32_t i = 0; i < 100; i++)
        weft_publish_at(fork, (backwards ? 99 - i : i) % 7, Pair, backwards ? 99 - i : i, 0);
}

TEST(replay, agrees_on_events_at_keys_whichever_came_first) {
    make_path();
    weft_recorder *recorder;
    CHECK_OK(weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder));
    publish_contacts(false);
    end_frame();
    CHECK_OK(weft_recorder_destroy(recorder));
    rig_open(NULL);
    weft_replay *replay;
    CHECK_OK(weft_replay_create(bus, path, &replay));
    for (double dt; weft_replay_next(replay, &dt); weft_end_frame(bus, dt)) publish_contacts(true);
    CHECK_OK(weft_replay_result(replay));
    CHECK_EQ(weft_bus_frame(bus), 1);
    weft_replay_destroy(replay);
}

static bool only_notes(const weft_type *type, void *user) {
    (void)user;
    return strcmp(type->name, "Note") == 0;
}

TEST(recorder, keeps_the_last_frames_or_only_some_types) {
    make_path();
    record((weft_recorder_desc){.last_frames = 4});
    open_world(1);
    CHECK_OK(replay(path));
    record((weft_recorder_desc){.last_frames = 1});
    open_world(1);
    CHECK_EQ(replay(path), WEFT_DIVERGED);
    CHECK(strstr(last_message, "the recording is at frame 3"));
    record((weft_recorder_desc){.path = path, .filter = only_notes});
    CHECK_EQ(replay(path), WEFT_INVALID);
}

enum { FILE_HEADER_BYTES = 24, VERSION_AT = 8, CHUNK_HEADER_BYTES = 64 };

// Records the story, and opens the file to spoil it.
static int open_recording(off_t *size) {
    make_path();
    record((weft_recorder_desc){.path = path});
    int file = open(path, O_RDWR);
    *size = lseek(file, 0, SEEK_END);
    CHECK(*size > FILE_HEADER_BYTES + 2 * CHUNK_HEADER_BYTES);
    return file;
}

static void flip(int file, off_t at) {
    unsigned char byte;
    CHECK_EQ(pread(file, &byte, 1, at), 1);
    CHECK_EQ(pwrite(file, &(char){(char)~byte}, 1, at), 1);
}

TEST(recorder, every_flipped_byte_stops_the_replay_and_is_named) {
    off_t size;
    int file = open_recording(&size);
    for (off_t at = 0; at < size; at++) {
        rig_seed = (uint64_t)at;
        flip(file, at);
        open_world(1);
        bool in_version = at >= VERSION_AT && at < VERSION_AT + 4;
        CHECK_EQ(replay(path), in_version ? WEFT_NEWER : WEFT_DAMAGED);
        CHECK_EQ(logged_count, 1);
        CHECK(strstr(last_message, in_version ? "format version" : "damaged"));
        CHECK_EQ(weft_bus_frame(bus) == 4, at >= size - CHUNK_HEADER_BYTES);
        flip(file, at);
    }
    open_world(1);
    CHECK_OK(replay(path));
    close(file);
}

TEST(recorder, every_cut_is_named_and_leaves_the_whole_chunks_before_it) {
    off_t size;
    int file = open_recording(&size);
    for (off_t at = size; at--;) {
        rig_seed = (uint64_t)at;
        CHECK_EQ(ftruncate(file, at), 0);
        open_world(1);
        CHECK_EQ(replay(path), at < FILE_HEADER_BYTES ? WEFT_DAMAGED : WEFT_OK);
        CHECK_EQ(logged_count, 1);
        CHECK(strstr(last_message, at ? "cut short" : "empty"));
        CHECK_EQ(weft_bus_frame(bus) == 4, at >= size - CHUNK_HEADER_BYTES);
    }
    close(file);
}

static void record_frames(int count) {
    weft_recorder *recorder;
    make_path();
    CHECK_OK(weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder));
    while (count--) end_frame();
    CHECK_OK(weft_recorder_destroy(recorder));
}

static weft_result replay_all(void) {
    weft_replay *replay;
    CHECK_OK(weft_replay_create(bus, path, &replay));
    for (double dt; weft_replay_next(replay, &dt);) weft_end_frame(bus, dt);
    weft_result result = weft_replay_result(replay);
    weft_replay_destroy(replay);
    return result;
}

TEST(replay, a_repeat_from_outside_comes_again) {
    open_world(0);
    weft_writer outside = weft_writer_open(bus);
    weft_repeat(&outside, weft_in_frames(3, 1), Note, 7);
    weft_writer_end(&outside);
    record_frames(10);
    CHECK_SEEN("7 7 7");
    open_world(0);
    CHECK_OK(replay_all());
    CHECK_SEEN("7 7 7");
}

static void release_nothing(void *payload, void *user) {
    (void)payload, (void)user;
}

TEST(replay, only_from_outside_can_a_payload_that_owns_memory_not_be_replayed) {
    for (int outside = 0; outside < 2; outside++) {
        for (int replaying = 0; replaying < 2; replaying++) {
            open_world(0);
            weft_bus_on_release(bus, weft_typeof(Padded), release_nothing, NULL, NULL);
            outside ? weft_post(bus, Padded, .value = 1) : weft_publish(writer, Padded, .value = 1);
            if (!replaying) record_frames(2);
        }
        CHECK_EQ(replay_all(), outside ? WEFT_CONFLICT : WEFT_OK);
    }
    CHECK_LOGGED(WEFT_CONFLICT, "weft_replay", "Padded");
}
