#include "match.h"

#include <weft/weft.h>

// A replay finds these in the first frame's last run, so each run needs them.
static void describe_run(const Game *game) {
    weft_writer fed = weft_writer_feed(game->bus);
    weft_publish(&fed, Setup, game->seed, game->crowd);
    weft_publish(&fed, Match, game->player_count);
    weft_writer_end(&fed);
}

static void step(weft_bus *bus, const void *pads, void *game) {
    if (weft_bus_frame(bus) == 0) describe_run(game);
    game_work(game, pads);
}

static size_t save(void *buffer, size_t capacity, void *user) {
    Game *game = user;
    world_save(game, &game->saved);
    if (game->saved.size <= capacity) memcpy(buffer, game->saved.bytes, game->saved.size);
    return game->saved.size;
}

// The devices and the menu are this machine's, and do not go back.
static bool load(const void *bytes, size_t size, void *user) {
    Game *game = user;
    weft_input input = game->input;
    bool paused = game->paused, loaded = world_load(game, bytes, size);
    game->input = input;
    game->paused = paused;
    return loaded;
}

static uint64_t checksum(void *game) {
    return game_hash(game);
}

static void keep_report(uint64_t frame, double dt, const weft_report *report, void *game) {
    ((Game *)game)->report = *report;
}

weft_rollback *match_start(Game *game, weft_rollback_desc desc) {
    desc.players = game->player_count;
    desc.input = weft_typeof(Pad);
    desc.dt = STEP_SECONDS;
    desc.step = step;
    desc.user = game;
    desc.save = save;
    desc.load = load;
    desc.checksum = checksum;
    game->in_match = true;
    weft_bus *bus = game->bus;
    weft_rollback *match;
    bool failed =
        weft_register(bus, Match) || weft_bus_set_cosmetic(bus, weft_typeof(Setup), true) ||
        weft_bus_set_cosmetic(bus, weft_typeof(Aim), true) ||
        weft_bus_set_cosmetic(bus, weft_typeof(Match), true) ||
        weft_bus_observe(
            bus, &(weft_observer_desc){.frame = keep_report, .user = game, .owner = game}) ||
        weft_rollback_create(bus, &desc, &match);
    return failed ? NULL : match;
}
