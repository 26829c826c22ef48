// Turns the world around the player into a picture.
#include "game.h"

#define ICE 0x6fd3ff00U

typedef struct View {
    const Game *game;
    Picture *picture;
    float half_width;
} View;

static uint32_t faded(uint32_t colour, float alpha) {
    return (colour & ~0xffU) | (uint32_t)(255 * fminf(fmaxf(alpha, 0), 1));
}

static void put(const View *view, Shape shape, Vector at, Vector size, Vector facing,
                uint32_t colour) {
    at = minus(at, plus(own_player(view->game)->at, view->game->camera));
    float margin = size.x + size.y;
    if (fabsf(at.x) < view->half_width + margin && fabsf(at.y) < VIEW_HEIGHT / 2 + margin)
        picture_add(view->picture,
                    (Sprite){at.x, at.y, size.x, size.y, facing.x, facing.y, colour, shape});
}

static void put_round(const View *view, Shape shape, Vector at, float radius, uint32_t colour) {
    put(view, shape, at, (Vector){radius, radius}, (Vector){1, 0}, colour);
}

static void paint_arena(const View *view) {
    const Game *game = view->game;
    size_t districts = (size_t)game->districts * game->districts;
    for (size_t i = 0; i < districts; i++)
        put_round(view, game->has_floor ? SHAPE_FLOOR : SHAPE_BOX, district_centre(game, i),
                  DISTRICT / 2, 0x222d4dff);
    for (size_t i = 0; i < districts; i++) {
        Vector at = district_centre(game, i);
        put_round(view, SHAPE_GLOW, at, 70, faded(ICE, 0.4F));
        put_round(view, SHAPE_RING, at, 18, faded(ICE, 1));
        put_round(view, SHAPE_DISC, at, 8, faded(ICE, 1));
    }
}

static void paint_body(const View *view, const Body *body, const Shield *shield) {
    bool player = body->kind == KIND_PLAYER;
    float radius = KINDS[body->kind].radius;
    uint32_t colour = body->flash     ? 0xffffffff
                      : body->chilled ? faded(ICE, 1)
                                      : KINDS[body->kind].colour;
    const Body *second =
        player ? weft_get(view->game->scene, view->game->players[1].object, Body) : NULL;
    Vector facing = player ? view->game->players[body == second].aim
                           : unit(plus(body->velocity, (Vector){1e-3F, 0}));
    put_round(view, SHAPE_GLOW, body->at, radius * (player ? 6 : 2.6F), faded(colour, 0.3F));
    if (player || body->kind == KIND_DART) {
        put(view, SHAPE_DART, body->at, (Vector){radius * 1.3F, radius}, facing, colour);
    } else {
        put_round(view, SHAPE_DISC, body->at, radius * 0.85F, colour);
        put_round(view, SHAPE_DISC, plus(body->at, times(facing, radius / 4)), radius * 0.4F,
                  0x141a30ff);
    }
    if (shield && shield->strength > 0)
        put_round(view, SHAPE_RING, body->at, radius + (player ? 11.0F : 4.0F),
                  faded(0xd8f4ffff, shield->strength / 40));
}

void game_paint(Game *game, Picture *picture, float view_width) {
    View view = {game, picture, view_width / 2};
    picture->count = 0;
    picture->has_floor = game->has_floor;
    memcpy(picture->floor, game->floor.pixels, sizeof picture->floor);
    paint_arena(&view);
    weft_view bodies = weft_scene_components(game->scene, weft_typeof(Body));
    for (size_t i = bodies.count; i--;) // The players are the first, and go on top.
        paint_body(&view, (Body *)bodies.values + i,
                   weft_get(game->scene, bodies.objects[i], Shield));
    for (size_t i = 0; i < game->bullet_count; i++) {
        const Bullet *bullet = game->bullets[i];
        uint32_t colour = bullet->by_player ? 0xc8ffe8ff : faded(ICE, 1);
        put(&view, SHAPE_GLOW, bullet->at, (Vector){22, 10}, unit(bullet->velocity), colour);
        put(&view, SHAPE_DISC, bullet->at, (Vector){7, 2}, unit(bullet->velocity), colour);
    }
    for (const Particle *at = game->particles; at != game->particles + MAX_PARTICLES; at++)
        if (at->life > 0)
            put_round(&view, SHAPE_GLOW, at->at, 4 + 7 * at->life, faded(at->colour, 2 * at->life));
    overlay_paint(game, picture, view_width);
}
