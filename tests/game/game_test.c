#include "game.h"
#include "rig.h"

static weft_jobs *jobs;
static Game *game;

static void start(uint32_t threads, uint32_t crowd) {
    rig_open(NULL);
    jobs = make_jobs(threads);
    game = game_create(bus, jobs, 1, crowd, 1);
}

static weft_report step(void) {
    autopilot_play(game);
    return game_step(game);
}

static uint64_t finish(void) {
    uint64_t hash = game_hash(game);
    game_destroy(game);
    weft_jobs_destroy(jobs);
    return hash;
}

// These two hold the bumps back for a wave, and then apply them in either order.
static Bump held[4096];
static size_t held_count;
static bool releasing;

static weft_verdict hold(const weft_event *event, weft_writer *out, void *user) {
    if (releasing) return WEFT_IGNORED;
    if (held_count == 0) weft_publish(out, Ping);
    held[held_count++] = *weft_payload(event, Bump);
    return WEFT_CONSUMED;
}

static weft_verdict release(const weft_event *event, weft_writer *out, void *reversed) {
    releasing = true;
    for (size_t i = 0; i < held_count; i++) {
        Bump bump = held[reversed ? held_count - 1 - i : i];
        weft_send(bus, Bump, bump.a, bump.b);
    }
    held_count = releasing = false;
    return WEFT_HANDLED;
}

static uint64_t play_bumps(bool reversed) {
    start(2, 1000);
    weft_subscribe(bus, Bump, .handler = hold, .priority = 1);
    weft_subscribe(bus, Ping, .handler = release, .user = TAG(reversed));
    for (int frame = 0; frame < 60; frame++) step();
    return finish();
}

TEST(game, the_hash_changes_when_events_are_applied_in_another_order) {
    uint64_t hash = play_bumps(false);
    CHECK(play_bumps(false) == hash);
    CHECK(play_bumps(true) != hash);
}

static size_t from_jobs;

static void count_from_jobs(const weft_observation *seen_event, void *user) {
    from_jobs += seen_event->origin == WEFT_FROM_FRAME && seen_event->wave == 0;
}

TEST(game, a_large_crowd_lasts_and_is_busy_with_nothing_dropped_and_no_allocation_once_warm) {
    uint32_t crowd = (uint32_t)rig_setting("CROWD", 20000), busy_frames = 0;
    start(3, crowd);
    weft_bus_observe(bus, &(weft_observer_desc){.event = count_from_jobs});
    for (int frame = 0; frame < 800; frame++, from_jobs = 0) {
        size_t calls_before = heap.calls, bytes_before = heap.live_bytes;
        weft_report report = step();
        // The second trim gives back what only the start needed, by moving to smaller arrays.
        if (frame == 511) CHECK(heap.live_bytes <= bytes_before);
        if (frame != 511 && frame >= 400) CHECK_EQ(heap.calls, calls_before);
        CHECK(report.result == WEFT_OK);
        CHECK(!report.dropped);
        CHECK(!report.late);
        CHECK(weft_scene_layer(game->scene, LAYER_ENEMIES).count > crowd * 9 / 10);
        CHECK_EQ(weft_pool_active(game->debuff_pool),
                 weft_scene_components(game->scene, weft_typeof(Chill)).count);
        busy_frames += from_jobs >= crowd / 4;
    }
    CHECK(busy_frames > 400);
    CHECK(game->players[0].shots > 0);
    CHECK(game->sounds > 0);
    finish();
}
