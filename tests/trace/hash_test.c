#include "rig.h"

#include <weft/scene.h>
#include <weft/trace.h>

typedef struct Blow {
    uint8_t kind;
    uint64_t amount;
    void *body;
    char name[8];
    uint16_t steps[];
} Blow;
WEFT_DECLARE(Blow);
WEFT_DEFINE(Blow,
            .fields = WEFT_FIELDS(Blow, kind, amount, WEFT_SKIP(body), name, WEFT_REST(steps)));

static weft_hasher *hasher;

static uint64_t hash_of(void (*play)(uint32_t), uint32_t value) {
    rig_open(NULL);
    weft_register(bus, Blow);
    CHECK_OK(weft_hasher_create(bus, &hasher));
    play(value);
    CHECK_OK(end_frame().result);
    return weft_hasher_value(hasher); // The bus ends it.
}

static bool matters(void (*play)(uint32_t)) {
    CHECK_EQ(hash_of(play, 1), hash_of(play, 1));
    return hash_of(play, 1) != hash_of(play, 2);
}

static Blow *emplace_blow(int rubbish, size_t steps) {
    Blow *blow =
        memset(weft_emplace(writer, Blow, sizeof *blow + 2 * steps), rubbish, sizeof *blow);
    blow->kind = 1;
    blow->amount = 2;
    memcpy(blow->name, "axe", 4);
    memset(blow->steps, 0, 2 * steps);
    return blow;
}

static void with_rubbish(uint32_t value) {
    emplace_blow((int)value, 0);
}

static void with_amount(uint32_t value) {
    emplace_blow(0, 0)->amount = (uint64_t)value << 62;
}

static void with_step(uint32_t value) {
    emplace_blow(0, 3)->steps[2] = (uint16_t)value;
}

static void with_length(uint32_t value) {
    emplace_blow(0, value);
}

TEST(hash, it_covers_fields_and_tails_but_no_padding_skipped_member_or_end_of_text) {
    CHECK(!matters(with_rubbish));
    CHECK(matters(with_amount));
    CHECK(matters(with_step));
    CHECK(matters(with_length));
}

// It makes the payload `user`, and may send first.
static weft_verdict overwrite(const weft_event *event, weft_writer *out, void *user) {
    (void)out;
    weft_send(bus, Other, 5);
    *(uint32_t *)weft_event_amend(event, NULL) = (uint32_t)(uintptr_t)user;
    return WEFT_HANDLED;
}

static const weft_type *amended;
static bool by_send;

static void amend(uint32_t published, uint32_t value) {
    weft_bus_subscribe(bus, amended,
                       &(weft_subscription_desc){.handler = overwrite, .user = TAG(value)});
    for (int i = 0; i < 2; i++) {
        if (by_send)
            weft_bus_send(bus, amended, &published, sizeof published);
        else
            weft_writer_publish(writer, amended, &published, sizeof published);
    }
}

static void amend_to(uint32_t value) {
    amend(9, value);
}

static void amend_from(uint32_t value) {
    amend(value, 9);
}

TEST(hash, it_covers_a_value_as_published_and_as_amended) {
    for (int way = 0; way < 4; way++) {
        amended = way % 2 ? weft_typeof(Spark) : weft_typeof(Note);
        by_send = way / 2;
        CHECK(matters(amend_to));
        CHECK(matters(amend_from));
    }
}

static void delay_by(uint32_t value) {
    weft_delay(writer, weft_in_seconds(value, 0), Note, 1);
}

static void delay_value(uint32_t value) {
    weft_delay(writer, weft_in_frames(9, 0), Note, value);
}

static void delay_or_repeat(uint32_t value) {
    (value == 1 ? weft_writer_delay : weft_writer_repeat)(writer, weft_in_frames(9, 0),
                                                          weft_typeof(Note), &(Note){1}, 4);
}

static void delay_under_tag(uint32_t value) {
    weft_delay(writer, weft_in_frames(9, value), Note, 1);
    weft_cancel(writer, value);
}

static void cancel_one(uint32_t value) {
    for (uint32_t i = 1; i < 3; i++) weft_delay(writer, weft_in_frames(9, i), Note, i);
    weft_cancel(writer, value);
}

static void cancel_nothing_of_the_simulation(uint32_t value) {
    weft_bus_set_cosmetic(bus, weft_typeof(Other), true);
    weft_delay(writer, weft_in_frames(value, 1), Other, value);
    weft_cancel(writer, value);
}

TEST(hash, it_covers_delays_at_once_and_a_cancel_by_what_it_stops) {
    CHECK(matters(delay_by));
    CHECK(matters(delay_value));
    CHECK(matters(delay_or_repeat));
    CHECK(matters(cancel_one));
    CHECK(!matters(delay_under_tag));
    CHECK(!matters(cancel_nothing_of_the_simulation));
}

static void spawn(const char *name, uint32_t value, uint32_t rubbish, bool early) {
    weft_scene *scene;
    Blow blow;
    memset(&blow, (int)rubbish, sizeof blow);
    blow.kind = 0;
    blow.name[0] = 0;
    blow.amount = value;
    weft_scene_create(bus, &scene);
    if (early) weft_scene_register(scene, weft_typeof(Blow));
    weft_spawn(scene, writer, .name = name, .parts = WEFT_PARTS({weft_typeof(Blow), &blow}));
    weft_scene_register(scene, weft_typeof(Blow));
}

static void spawn_value(uint32_t value) {
    spawn("a", value, 0, true);
}

static void spawn_name(uint32_t value) {
    spawn(value == 1 ? "a" : "b", 0, 0, true);
}

static void spawn_with_rubbish(uint32_t value) {
    spawn("a", 0, value, value == 1);
}

TEST(hash, it_covers_the_name_and_the_values_of_a_spawn) {
    CHECK(matters(spawn_value));
    CHECK(matters(spawn_name));
    CHECK(!matters(spawn_with_rubbish));
}

static weft_verdict look_at_hash(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out;
    if (user) weft_hasher_value(hasher);
    return WEFT_HANDLED;
}

static void watch_in_another_way(uint32_t value) {
    weft_subscribe(bus, Note, .handler = look_at_hash, .user = TAG(value - 1));
    weft_subscribe(bus, Note, .handler = overwrite, .user = TAG(3));
    if (value == 2) weft_bus_profile(bus, &(weft_profile_desc){0});
    for (uint32_t i = 0; i < 9000; i++) {
        weft_publish(writer, Note, i % 5);
        if (value == 2 && i % 7 == 0) weft_writer_flush(writer);
    }
}

TEST(hash, it_does_not_depend_on_blocks_the_profiler_or_being_looked_at) {
    CHECK(!matters(watch_in_another_way));
}

TEST(hash, an_undescribed_event_is_delivered_but_fails_the_frame_unless_it_is_cosmetic) {
    weft_register(bus, Stranger);
    WATCH(Stranger);
    weft_hasher_create(bus, &hasher);
    weft_publish(writer, Stranger, 1);
    CHECK_EQ(end_frame().result, WEFT_UNDESCRIBED);
    CHECK(strstr(last_message, "WEFT_DEFINE(Stranger, .fields = WEFT_FIELDS(Stranger, ...));"));
    weft_delay(writer, weft_in_frames(9, 0), Stranger, 2);
    CHECK_EQ(end_frame().result, WEFT_UNDESCRIBED);
    memset(weft_emplace(writer, Note, 8), 0, 8);
    CHECK_EQ(end_frame().result, WEFT_UNDESCRIBED);
    CHECK(strstr(last_message, "weft_hasher(Note): no field says what its tail holds"));
    weft_bus_set_cosmetic(bus, weft_typeof(Stranger), true);
    weft_publish(writer, Stranger, 3);
    CHECK_OK(end_frame().result);
    CHECK_SEEN("1 3");
}
