// What a recording holds of an outside event, and what a replay does with it.
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/input.h>
#include <weft/scene.h>
#include <weft/trace.h>

typedef struct Packet {
    uint8_t kind;
    uint32_t value;
    char bytes[4];
} Packet;
WEFT_DECLARE(Packet);
WEFT_DEFINE(Packet, .fields = WEFT_FIELDS(Packet, kind, value, bytes));

typedef struct Call {
    uint32_t value;
    void *user;
} Call;
WEFT_DECLARE(Call);
WEFT_DEFINE(Call, .fields = WEFT_FIELDS(Call, value, WEFT_SKIP(user)));

static char path[64];
static weft_scene *scene;

static void remove_file(void) {
    unlink(path);
}

// Plays one frame and records it. Then it plays another as its replay.
static weft_result record_and_replay(void (*play)(bool replaying)) {
    weft_recorder *recorder;
    weft_replay *replay;
    sprintf(path, "feed %d.weft", (int)getpid());
    atexit(remove_file);
    rig_open(NULL);
    CHECK_OK(weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder));
    play(false);
    end_frame();
    rig_open(NULL);
    rig_take_seen();
    CHECK_OK(weft_replay_create(bus, path, &replay));
    CHECK(weft_replay_next(replay, &(double){0}));
    play(true);
    end_frame();
    return weft_replay_result(replay);
}

static weft_verdict see_bytes(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    for (size_t i = 0; i < weft_event_size(event); i++)
        see(((const uint8_t *)weft_event_payload(event, NULL))[i]);
    return WEFT_HANDLED;
}

static void post_packet(bool replaying) {
    Packet packet;
    memset(&packet, 9, sizeof packet);
    packet.value = 1;
    packet.bytes[1] = 0;
    weft_register(bus, Packet);
    weft_subscribe(bus, Packet, .handler = see_bytes);
    if (!replaying) weft_post_value(bus, Packet, &packet);
}

TEST(feeding, a_post_comes_back_with_all_its_chars_but_none_of_its_padding) {
    CHECK_OK(record_and_replay(post_packet));
    CHECK_SEEN("9 0 0 0 1 0 0 0 9 0 9 9");
}

static weft_type *posted;
static bool cosmetic;

static void post_one(bool replaying) {
    weft_bus_register(bus, posted, posted->size, posted->alignment);
    weft_bus_set_cosmetic(bus, posted, cosmetic);
    note_down_all(posted);
    weft_bus_post(bus, posted, &(Call){1 + replaying, path}, posted->size);
}

TEST(feeding, what_a_recording_cannot_hold_stays_live_if_it_is_cosmetic_and_else_fails_by_name) {
    for (int way = 0; way < 4; way++) {
        posted = way % 2 ? weft_typeof(Call) : weft_typeof(Stranger);
        cosmetic = way / 2;
        CHECK_EQ(record_and_replay(post_one), cosmetic ? WEFT_OK
                                              : way    ? WEFT_CONFLICT
                                                       : WEFT_UNDESCRIBED);
        CHECK_SEEN(cosmetic ? "2" : "");
        CHECK(cosmetic || strstr(last_message, weft_type_name(posted)));
    }
}

static void post_glow(bool replaying) {
    weft_type glow = {.name = "Glow",
                      .size = 4,
                      .fields = replaying ? WEFT_FIELDS(Packet, kind) : WEFT_FIELDS(Note, value)};
    glow.size -= replaying ? 3 : 0;
    weft_bus_register(bus, &glow, glow.size, 0);
    weft_bus_set_cosmetic(bus, &glow, true);
    WATCH(Note);
    weft_bus_post(bus, &glow, &(Note){1}, glow.size);
    weft_post(bus, Note, 2 + replaying);
}

TEST(feeding, a_cosmetic_type_may_have_changed_since) {
    CHECK_OK(record_and_replay(post_glow));
    CHECK_SEEN("2");
}

static weft_outlet *outlet;

static weft_verdict see_width(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    see((uint32_t)weft_payload(event, weft_window_resized)->width);
    return WEFT_HANDLED;
}

static void resize_and_close(bool replaying) {
    weft_input_register(bus);
    weft_outlet_create(bus, NULL, &outlet);
    weft_subscribe(bus, weft_window_resized, .handler = see_width);
    weft_subscribe(bus, weft_window_resized, .outlet = outlet, .key = 1);
    WATCH(weft_window_closing);
    weft_post(bus, weft_window_resized, 1, replaying ? 640 : 1920, 480);
    weft_post(bus, weft_window_closing, 7 + replaying);
}

TEST(feeding, handlers_get_the_recorded_size_and_the_live_close_and_outlets_the_live_size) {
    CHECK_OK(record_and_replay(resize_and_close));
    CHECK_SEEN("8 1920");
    CHECK_EQ(weft_payload(weft_outlet_poll(outlet), weft_window_resized)->width, 640);
    CHECK(!weft_outlet_poll(outlet));
}

static bool from_outside;

static void spawn_packet(bool replaying) {
    weft_writer open = weft_writer_open(bus);
    Packet packet;
    memset(&packet, 9, sizeof packet);
    packet.value = 1 + replaying;
    weft_scene_create(bus, &scene);
    weft_scene_register(scene, weft_typeof(Packet));
    weft_spawn(scene, from_outside ? &open : writer,
               .parts = WEFT_PARTS({weft_typeof(Packet), &packet}));
    weft_writer_end(&open);
}

TEST(feeding, the_parts_of_a_spawn_are_compared_and_fed_by_their_values) {
    CHECK_EQ(record_and_replay(spawn_packet), WEFT_DIVERGED);
    CHECK(strstr(last_message, "differs in its parts"));
    from_outside = true;
    CHECK_OK(record_and_replay(spawn_packet));
    const Packet *packet = weft_scene_components(scene, weft_typeof(Packet)).values;
    CHECK(packet->value == 1 && ((const uint8_t *)packet)[1] == 0);
}
