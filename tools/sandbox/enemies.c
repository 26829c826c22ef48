// Enemies come in waves, circle the turret of their district, and chase a player who is near.
#include "game.h"

const Kind KINDS[] = {[KIND_DART] = {8, 1.9F, 10, 0xff5d8fff, 10},
                      [KIND_DRONE] = {10, 1.2F, 30, 0xffb454ff, 20},
                      [KIND_TANK] = {15, 0.7F, 60, 0xb18cffff, 50},
                      [KIND_PLAYER] = {13, 4, PLAYER_HEALTH, 0x7dffd9ff, 0}};

Vector district_centre(const Game *game, size_t district) {
    size_t row = district / game->districts, column = district % game->districts;
    return (Vector){((float)column + 0.5F) * DISTRICT - game->reach,
                    ((float)row + 0.5F) * DISTRICT - game->reach};
}

static float nearest_centre(const Game *game, float coordinate) {
    return ((float)(int)((coordinate + game->reach) / DISTRICT) + 0.5F) * DISTRICT - game->reach;
}

static Vector course(const Game *game, const Body *body) {
    Vector to_player = minus(nearest_player(game, body->at), body->at);
    if (squared(to_player) < 160 * 160)
        return times(unit(to_player), squared(to_player) < 24 * 24 ? -3 : 1);
    Vector inward = minus(
        (Vector){nearest_centre(game, body->at.x), nearest_centre(game, body->at.y)}, body->at);
    float pull = sqrtf(squared(inward)) / (185 - 25 * (float)body->kind) - 1;
    return unit(plus((Vector){-inward.y, inward.x}, times(inward, 1.2F * pull)));
}

static void move(weft_writer *writer, size_t begin, size_t end, void *user) {
    const Game *game = user;
    weft_view view = weft_scene_components(game->scene, weft_typeof(Body));
    for (size_t i = begin; i < end; i++) {
        Body *body = (Body *)view.values + i;
        if (body->flash) body->flash--;
        if (body->kind == KIND_PLAYER) continue;
        const Chill *chill = weft_get(game->scene, view.objects[i], Chill);
        float speed = KINDS[body->kind].speed * (chill ? chill->debuff->speed_factor : 1);
        body->velocity =
            plus(times(body->velocity, 0.92F), times(course(game, body), 0.08F * speed));
        body->at = (Vector){within(body->at.x + body->velocity.x, game->reach - 16),
                            within(body->at.y + body->velocity.y, game->reach - 16)};
    }
}

void enemies_move(Game *game, weft_writer *writer) {
    size_t count = weft_scene_components(game->scene, weft_typeof(Body)).count;
    weft_parallel_for(game->jobs, writer, .count = count, .run = move, .name = "move",
                      .user = game);
}

static void collide(weft_writer *writer, size_t begin, size_t end, void *user) {
    const Game *game = user;
    for (size_t i = begin; i < end; i++) {
        const Occupant *self = &game->grid.occupants[i];
        const Occupant *other = grid_touching(game, self->at, self->radius + 2, i + 1);
        if (other) weft_publish(writer, Bump, self->object, other->object);
    }
}

void enemies_collide(Game *game, weft_writer *writer) {
    weft_parallel_for(game->jobs, writer, .count = game->grid.count, .run = collide,
                      .name = "collide", .user = game);
}

// Each push starts from where the ones before it left off, so their order matters.
static weft_verdict push_apart(const Bump *bump, weft_writer *writer, void *user) {
    const Game *game = user;
    Body *a = weft_get(game->scene, bump->a, Body), *b = weft_get(game->scene, bump->b, Body);
    if (!a || !b) return WEFT_IGNORED;
    Vector gap = minus(b->at, a->at);
    float overlap = KINDS[a->kind].radius + KINDS[b->kind].radius - sqrtf(squared(gap));
    Vector push = times(unit(gap), overlap > 0 ? overlap * 0.4F : 0);
    a->at = minus(a->at, push);
    b->at = plus(b->at, push);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Bump, push_apart);

static void spawn(Game *game, weft_writer *writer, size_t district) {
    float roll = game_roll(game);
    uint8_t kind = roll < 0.1F ? KIND_DART : roll < 0.8F ? KIND_DRONE : KIND_TANK;
    Vector around = heading(game_roll(game) * 3.1416F);
    Vector at = plus(district_centre(game, district), times(around, 170 + 50 * game_roll(game)));
    if (squared(minus(at, nearest_player(game, at))) < 150 * 150)
        at = minus(at, times(around, 300));
    weft_part body =
        WEFT_PART(Body, .at = at, .health = KINDS[kind].health, .kind = kind, .flash = 8);
    weft_part shield = WEFT_PART(Shield, .strength = 30);
    weft_spawn(game->scene, writer, .layer = LAYER_ENEMIES,
               .parts = kind == KIND_TANK ? WEFT_PARTS(body, shield) : WEFT_PARTS(body));
}

// A wave makes up the crowd's losses, and orders the next wave.
static weft_verdict spawn_wave(const SpawnWave *event, weft_writer *writer, void *user) {
    Game *game = user;
    uint32_t number = event->number;
    size_t missing = game->crowd - weft_scene_layer(game->scene, LAYER_ENEMIES).count;
    size_t districts = (size_t)game->districts * game->districts;
    for (size_t i = 0; i < missing; i++)
        spawn(game, writer, (number + i * districts / missing) % districts);
    weft_delay(writer, weft_in_seconds(0.5, 0), SpawnWave, number + 1);
    return WEFT_HANDLED;
}
WEFT_HANDLER(SpawnWave, spawn_wave);

bool enemies_start(Game *game) {
    return !LISTEN(game, push_apart) && !LISTEN(game, spawn_wave) &&
           !weft_publish(weft_bus_writer(game->bus), SpawnWave, .number = 0);
}
