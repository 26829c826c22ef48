// Bullets come from a pool. Turrets and the player ask for them with a Shot.
#include "game.h"

#include <stdlib.h>

static void fire_turrets(weft_writer *writer, size_t begin, size_t end, void *user) {
    const Game *game = user;
    for (size_t i = begin; i < end; i++)
        if ((game->steps + i) % 9 == 0)
            weft_publish(writer, Shot, .from = district_centre(game, i),
                         .direction = heading((float)(game->steps % 6283) * -0.03F + (float)i));
}

static void fly(weft_writer *writer, size_t begin, size_t end, void *user) {
    const Game *game = user;
    for (size_t i = begin; i < end; i++) {
        Bullet *bullet = game->bullets[i];
        bullet->at = plus(bullet->at, bullet->velocity);
        bullet->life--;
        const Occupant *victim = grid_touching(game, bullet->at, 5, 0);
        if (victim) weft_publish(writer, Hit, .target = victim->object, .bullet = (uint32_t)i);
    }
}

void bullets_step(Game *game, weft_writer *writer) {
    size_t kept = 0;
    for (size_t i = 0; i < game->bullet_count; i++) {
        if (game->bullets[i]->life)
            game->bullets[kept++] = game->bullets[i];
        else
            weft_pool_return(game->bullet_pool, game->bullets[i]);
    }
    game->bullet_count = kept;
    weft_parallel_for(game->jobs, writer, .count = kept, .run = fly, .name = "fly", .user = game,
                      .grain = 64);
    weft_parallel_for(game->jobs, writer, .count = (size_t)game->districts * game->districts,
                      .run = fire_turrets, .name = "fire_turrets", .user = game, .grain = 256);
}

static weft_verdict add_bullet(const Shot *shot, weft_writer *writer, void *user) {
    Game *game = user;
    Bullet *bullet =
        game->bullet_count < game->max_bullets ? weft_pool_take(game->bullet_pool) : NULL;
    if (!bullet) return WEFT_IGNORED;
    *bullet = (Bullet){.at = plus(shot->from, times(shot->direction, 14)),
                       .velocity = times(shot->direction, shot->by_player ? 13 : 6),
                       .life = 50,
                       .by_player = shot->by_player};
    game->bullets[game->bullet_count++] = bullet;
    if (shot->by_player) weft_publish(writer, Sound, SOUND_SHOT);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Shot, add_bullet);

static weft_verdict spend_bullet(const Hit *hit, weft_writer *writer, void *user) {
    Game *game = user;
    Bullet *bullet = game->bullets[hit->bullet];
    bullet->life = 0;
    weft_publish(writer, Damage, .target = hit->target, .amount = bullet->by_player ? 15 : 6,
                 .by_player = bullet->by_player);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Hit, spend_bullet);

bool bullets_start(Game *game) {
    game->max_bullets = (size_t)game->districts * game->districts * 8 + 64;
    game->bullets = calloc(game->max_bullets, sizeof *game->bullets);
    weft_pool_desc desc = {.size = sizeof(Bullet),
                           .capacity = game->max_bullets,
                           .allocator = *weft_bus_allocator(game->bus)};
    return game->bullets && !weft_pool_create(&desc, &game->bullet_pool) &&
           !LISTEN(game, add_bullet) && !LISTEN(game, spend_bullet);
}
