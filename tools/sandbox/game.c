// The game's life, and the order of its systems in a step.
#include "game.h"

#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

static weft_verdict acknowledge(const weft_event *event, weft_writer *writer, void *user) {
    return WEFT_HANDLED;
}

static bool announce(Game *game) {
    return !weft_subscribe(game->bus, Setup, HANDLER(acknowledge)) &&
           !weft_subscribe(game->bus, Begin, HANDLER(acknowledge)) &&
           !weft_subscribe(game->bus, Sound, HANDLER(acknowledge)) &&
           !weft_post(game->bus, Setup, game->seed, game->crowd) &&
           !weft_publish(weft_bus_writer(game->bus), Begin, game->seed, game->crowd);
}

Game *game_create(weft_bus *bus, weft_jobs *jobs, uint64_t seed, uint32_t crowd, uint32_t players) {
    Game *game = calloc(1, sizeof *game);
    if (game) {
        game->bus = bus;
        game->jobs = jobs;
        game->seed = seed;
        game->crowd = crowd;
        game->player_count = players;
        game->bug_step = UINT64_MAX;
        game->districts = (uint32_t)fmax(2, round(sqrt((double)crowd / CROWD_PER_DISTRICT)));
        game->reach = (float)game->districts * DISTRICT / 2;
        if (weft_scene_create(bus, &game->scene) == WEFT_OK && events_register(bus, game->scene) &&
            announce(game) && grid_create(game) && menu_start(game) && player_start(game) &&
            enemies_start(game) && bullets_start(game) && combat_start(game) && chill_start(game) &&
            effects_start(game) && loader_start(game))
            return game;
    }
    fprintf(stderr, "weft-sandbox: out of memory or threads\n");
    game_destroy(game);
    return NULL;
}

void game_destroy(Game *game) {
    if (!game) return;
    weft_job_wait(game->jobs, game->loader);
    weft_reader_destroy(game->new_particles);
    weft_outlet_destroy(game->speaker);
    weft_unsubscribe_owner(game->bus, game);
    weft_unsubscribe_owner(game->bus, &game->input);
    weft_scene_destroy(game->scene);
    weft_pool_destroy(game->bullet_pool);
    weft_pool_destroy(game->debuff_pool);
    free(game->bullets);
    free(game->saved.bytes);
    free(game->grid.ends);
    free(game->grid.occupants);
    free(game);
}

void game_work(Game *game, const Pad *pads) {
    weft_writer *writer = weft_bus_writer(game->bus);
    double start = clock_seconds();
    enemies_move(game, writer);
    grid_build(game);
    for (uint32_t i = 0; i < game->player_count; i++)
        player_step(game, &game->players[i], &pads[i], writer);
    enemies_collide(game, writer);
    bullets_step(game, writer);
    effects_step(game);
    game->steps++;
    game->jobs_seconds = clock_seconds() - start;
}

weft_report game_step(Game *game) {
    Pad pads[MAX_PLAYERS] = {player_pad(game, game->players[0].aim)};
    game->jobs_seconds = 0;
    if (!game->paused) game_work(game, pads);
    weft_input_next_frame(&game->input);
    double joined = clock_seconds();
    game->report = weft_end_frame(game->bus, game->paused ? 0 : STEP_SECONDS);
    game->dispatch_seconds = clock_seconds() - joined;
    game_hear_sounds(game);
    return game->report;
}

float game_roll(Game *game) {
    game->rolls++;
    return (float)(int16_t)XXH3_64bits_withSeed(&game->rolls, sizeof game->rolls, game->seed) /
           32768;
}

uint64_t game_hash(const Game *game) {
    uint64_t hash = XXH64(&game->score, sizeof game->score, game->rolls);
    weft_view view = weft_scene_components(game->scene, weft_typeof(Body));
    for (size_t i = 0; i < view.count; i++) // Up to where the padding could start.
        hash = XXH64((Body *)view.values + i, offsetof(Body, flash), hash ^ view.objects[i]);
    for (size_t i = 0; i < game->bullet_count; i++)
        hash = XXH64(game->bullets[i], offsetof(Bullet, by_player), hash);
    return hash;
}
