// The game as a match of weft::rollback. However its input comes, each frame must have the hash
// that it has in lockstep on one thread.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/rollback.h>

// A match takes no posts, and the rest need the game's own say in when to save and load.
enum { NOT_IN_A_MATCH = 1 << POSTS | 1 << OWNING | 1 << SWAPS | 1 << RESTORES, PLAYERS = 2 };

typedef struct Choice {
    uint32_t value;
} Choice;
WEFT_DECLARE(Choice);
WEFT_DEFINE(Choice, .fields = WEFT_FIELDS(Choice, value));

static void step(weft_bus *bus, const void *inputs, void *user) {
    Game *game = user;
    const Choice *choices = inputs;
    game->step = (uint32_t)weft_bus_frame(bus);
    while (game->outlet && weft_outlet_poll(game->outlet)) continue;
    rules_work(game, 4 * choices[0].value + choices[1].value);
}

static size_t save(void *buffer, size_t capacity, void *user) {
    Game *game = user;
    rules_settle(game);
    if (capacity >= sizeof game->world) memcpy(buffer, &game->world, sizeof game->world);
    return sizeof game->world;
}

static bool load(const void *bytes, size_t size, void *user) {
    Game *game = user;
    rules_before_load(game);
    rules_settle(game);
    memcpy(&game->world, bytes, size);
    rules_after_load(game);
    return true;
}

static uint64_t checksum(void *game) {
    return ((Game *)game)->world.hash;
}

static weft_rollback *start(Game *game, weft_rollback_desc desc) {
    desc.players = PLAYERS;
    desc.input = weft_typeof(Choice);
    desc.dt = 1.0 / 60;
    desc.step = step, desc.save = save, desc.load = load, desc.checksum = checksum;
    desc.user = game;
    desc.scenes[0] = game->scene;
    game->came_late = desc.replay || desc.snapshot;
    weft_rollback *match;
    REQUIRE(!weft_rollback_create(game->bus, &desc, &match));
    return match;
}

static void give(const Game *game, weft_rollback *match, uint32_t player, uint64_t frame) {
    Choice choice = {(uint32_t)(mix(game->script.seed + player, frame / 3) >> 32) % 4};
    if (frame < STEPS) REQUIRE(!weft_rollback_input(match, player, frame, &choice));
}

static void advance(weft_rollback *match) {
    weft_result result = weft_rollback_advance(match);
    REQUIRE(result == WEFT_OK || result == WEFT_BUSY || result == WEFT_CARRIED);
}

static void finish(Game *game, weft_rollback *match) {
    game->world.fuel = 0;
    REQUIRE(!weft_rollback_destroy(match));
    game_close(game);
}

// Another hash is logged, which fails the game.
static void play_until(Game *game, weft_rollback *match, uint64_t end, const uint64_t *hashes,
                       uint64_t *dice) {
    for (uint64_t at; (at = weft_rollback_progress(match).confirmed) < end; advance(match)) {
        for (int i = 0; i < 4; i++) give(game, match, roll(dice, PLAYERS), at + roll(dice, 4));
        uint64_t frame = at + roll(dice, 4), hash;
        if (frame < STEPS) REQUIRE(!weft_rollback_compare(match, frame, hashes[frame]));
        if (at && !weft_rollback_hash(match, at - 1, &hash)) REQUIRE(hash == hashes[at - 1]);
    }
}

static void play_with_a_spectator(Script script, uint64_t *dice, const uint64_t *hashes,
                                  const char *path) {
    static unsigned char snapshot[4 << 20];
    size_t size;
    Game *game = game_open(script, roll_machine(dice));
    uint32_t sync_test = roll(dice, 4) ? 0 : 1 + roll(dice, 2);
    weft_rollback *match =
        start(game, (weft_rollback_desc){
                        .max_guesses = 1 + roll(dice, 4), .sync_test = sync_test, .record = path});
    play_until(game, match, roll(dice, STEPS), hashes, dice);
    REQUIRE(!weft_rollback_snapshot(match, snapshot, sizeof snapshot, &size));
    play_until(game, match, STEPS, hashes, dice);
    finish(game, match);

    game = game_open(script, roll_machine(dice));
    match = start(
        game, (weft_rollback_desc){.max_guesses = 2, .snapshot = snapshot, .snapshot_bytes = size});
    play_until(game, match, STEPS, hashes, dice);
    finish(game, match);
}

void play_as_matches(Script script) {
    script.features &= ~(uint32_t)NOT_IN_A_MATCH;
    uint64_t hashes[STEPS], dice = mix(script.seed, 3);
    Game *game = game_open(script, (Machine){.threads = 1});
    weft_rollback *match = start(game, (weft_rollback_desc){.lockstep = true});
    for (uint64_t frame = 0; frame < STEPS; frame++) {
        for (uint32_t player = 0; player < PLAYERS; player++) give(game, match, player, frame);
        advance(match);
        REQUIRE(!weft_rollback_hash(match, frame, &hashes[frame]));
    }
    finish(game, match);

    char path[32];
    int file = open_scratch_file(path);
    play_with_a_spectator(script, &dice, hashes, path);
    game = game_open(script, roll_machine(&dice));
    match = start(game, (weft_rollback_desc){.replay = path});
    play_until(game, match, roll(&dice, STEPS), hashes, &dice);
    REQUIRE(!weft_rollback_seek(match, roll(&dice, STEPS)));
    play_until(game, match, STEPS, hashes, &dice);
    finish(game, match);
    close(file);
}
