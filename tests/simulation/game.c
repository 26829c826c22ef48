// A game on its machine: its memory, its threads, and saving and loading it.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

static void *allocate(size_t size, size_t alignment, void *user) {
    Game *game = user;
    void *memory = NULL;
    if (game->allocations_fail && roll(&game->machine.character, 3)) return NULL;
    REQUIRE(posix_memalign(&memory, alignment < 8 ? 8 : alignment, size) == 0);
    game->live_bytes += size;
    return memory;
}

static void deallocate(void *memory, size_t size, void *user) {
    ((Game *)user)->live_bytes -= size;
    free(memory);
}

static void hear_diagnostic(const weft_diagnostic *diagnostic, void *user) {
    const Game *game = user;
    // A save that runs out of memory is not made, so a starved machine may meet anything.
    if (game->machine.starved || diagnostic->code == WEFT_CARRIED) return;
    if (game->misled && diagnostic->code == WEFT_DIVERGED) return;
    fail("step %u logged %s", game->step, diagnostic->message);
}

Game *game_open(Script script, Machine machine) {
    Game *game = calloc(1, sizeof *game);
    REQUIRE(game);
    game->script = script;
    game->machine = machine;
    game->posts_unaccounted = machine.replays;
    game->world.hash = script.seed;
    weft_bus_desc desc = {.memory_bytes = machine.starved ? 1 << 20 : 16 << 20,
                          .max_waves = has(game, FEW_WAVES) ? 1 + (uint32_t)script.seed % 3 : 0,
                          .allocator = {allocate, deallocate, game},
                          .logger = {hear_diagnostic, game}};
    REQUIRE(!weft_bus_create(&desc, &game->bus));
    REQUIRE(!weft_jobs_create(&(weft_jobs_desc){machine.threads, .max_jobs = 64}, &game->jobs));
    if (machine.hashes) REQUIRE(!weft_hasher_create(game->bus, &game->hasher));
    rules_begin(game);
    return game;
}

static void check_accounts(Game *game) {
    game->world.fuel = 0;
    REQUIRE(!weft_bus_discard(game->bus, NULL));
    rules_settle(game);
    for (Kind kind = 0; kind < ACCOUNTED; kind++)
        if (game->world.owed[kind] && !(kind == INPUT && game->posts_unaccounted))
            fail("%lld events of kind %d were accepted, but neither delivered nor counted",
                 (long long)game->world.owed[kind], kind);
}

void game_close(Game *game) {
    weft_jobs_destroy(game->jobs);
    game->jobs = NULL;
    game->allocations_fail = false;
    check_accounts(game);
    rules_stray(game); // The bus must release what waits, with or without memory.
    game->allocations_fail = game->machine.starved;
    weft_hasher_destroy(game->hasher);
    weft_scene_destroy(game->scene);
    game->scene = NULL;
    game->loading = true;
    REQUIRE(!weft_bus_destroy(game->bus));
    for (uint32_t token = 0; token < MOST_OWNED; token++) REQUIRE(!game->unreleased[token]);
    REQUIRE(game->live_bytes == 0);
    save_free(&game->retry);
    free(game);
}

void bytes_set(Bytes *bytes, const void *from, size_t size) {
    free(bytes->at);
    *bytes = (Bytes){malloc(size + 1), size};
    REQUIRE(bytes->at);
    if (from) memcpy(bytes->at, from, size);
}

void save_copy(Save *to, const Save *from) {
    to->world = from->world;
    bytes_set(&to->scene, from->scene.at, from->scene.size);
    bytes_set(&to->bus, from->bus.at, from->bus.size);
}

void save_free(Save *save) {
    free(save->scene.at);
    free(save->bus.at);
    *save = (Save){0};
}

bool game_save(Game *game, Save *save) {
    static unsigned char buffer[4 << 20];
    size_t size;
    if (weft_bus_save(game->bus, buffer, sizeof buffer, &size)) return false;
    bytes_set(&save->bus, buffer, size);
    rules_settle(game);
    save->world = game->world;
    if (!game->scene) return true;
    REQUIRE(!weft_scene_save(game->scene, buffer, sizeof buffer, &size));
    bytes_set(&save->scene, buffer, size);
    return true;
}

void game_enter(Game *game, const Save *save) {
    if (game->scene) weft_scene_restore(game->scene, save->scene.at, save->scene.size);
    rules_settle(game);
    game->world = save->world;
    rules_after_load(game);
}

bool game_load(Game *game, const Save *save,
               weft_result (*load)(weft_bus *, const void *, size_t)) {
    // A post that found no memory waits across the load, and the saved world does not owe it.
    game->posts_unaccounted |= game->machine.starved;
    rules_before_load(game);
    bool loaded = load(game->bus, save->bus.at, save->bus.size) == WEFT_OK;
    if (loaded)
        game_enter(game, save);
    else
        rules_after_load(game);
    return loaded;
}
