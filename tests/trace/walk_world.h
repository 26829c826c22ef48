// A game whose moves add digits to a place, and the steps to record and replay it.
#pragma once

#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/trace.h>

typedef struct Move {
    uint32_t by;
} Move;
WEFT_DECLARE(Move);
WEFT_DEFINE(Move, .categories = WEFT_CATEGORY_INPUT, .fields = WEFT_FIELDS(Move, by));

typedef Move Aim, At, Flood, Quit;
WEFT_DECLARE(Aim);
WEFT_DEFINE(Aim, .keep_last = 1, .fields = WEFT_FIELDS(Aim, by));
WEFT_DECLARE(At);
WEFT_DEFINE(At, .fields = WEFT_FIELDS(At, by));
WEFT_DECLARE(Flood);
WEFT_DEFINE(Flood, .batched = true, .fields = WEFT_FIELDS(Flood, by));
WEFT_DECLARE(Quit);
WEFT_DEFINE(Quit, .critical = true, .categories = WEFT_CATEGORY_APPLICATION);

static char path[64];
static uint32_t place; // The world.
static weft_hasher *hasher;
static weft_recorder *recorder;
static weft_replay *replay;

static inline weft_verdict move(const Move *event, weft_writer *out, void *user) {
    (void)user;
    place = place * 10 + event->by;
    weft_publish(out, At, place);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Move, move);

static inline void remove_file(void) {
    unlink(path);
}

static inline void open_game(void) {
    rig_open(NULL);
    sprintf(path, "rollback-%d.weft", (int)getpid());
    atexit(remove_file);
    weft_type *types[] = {weft_typeof(Move), weft_typeof(Aim), weft_typeof(At), weft_typeof(Flood),
                          weft_typeof(Quit)};
    for (size_t i = 0; i < COUNT(types); i++) weft_bus_register(bus, types[i], sizeof(Move), 0);
    weft_bus_set_cosmetic(bus, weft_typeof(Quit), true);
    weft_listen(bus, move);
    place = 0;
    CHECK_OK(weft_hasher_create(bus, &hasher));
}

static inline void start_recording(uint32_t last_frames) {
    open_game();
    weft_recorder_desc desc = {last_frames ? NULL : path, last_frames, NULL, NULL};
    CHECK_OK(weft_recorder_create(bus, &desc, &recorder));
}

static inline void start_replay(void) {
    open_game();
    CHECK_OK(weft_replay_create(bus, path, &replay));
}

// Gives the hash.
static inline uint64_t finish(void) {
    uint64_t hash = weft_hasher_value(hasher);
    if (replay) CHECK_OK(weft_replay_result(replay));
    CHECK_OK(weft_recorder_destroy(recorder));
    weft_replay_destroy(replay);
    weft_hasher_destroy(hasher);
    recorder = NULL;
    replay = NULL;
    return hash;
}

static inline bool next_frame(void) {
    return !replay || weft_replay_next(replay, &(double){0});
}

// Plays a game twice, first recorded and then replayed.
static inline void check_replays(void (*game)(void)) {
    start_recording(0);
    game();
    uint64_t hash = finish();
    start_replay();
    game();
    CHECK(!next_frame());
    CHECK_EQ(finish(), hash);
}
