// The players. WASD or the arrows move, and the mouse aims and fires.
#include "game.h"

#include <stdlib.h>

static int8_t axis(const weft_input *input, int less, int also_less, int more, int also_more) {
    return (int8_t)((input->keys[more].down || input->keys[also_more].down) -
                    (input->keys[less].down || input->keys[also_less].down));
}

Pad player_pad(const Game *game, Vector aim) {
    const weft_input *input = &game->input;
    weft_button trigger = input->mouse[WEFT_MOUSE_LEFT];
    return (Pad){aim, axis(input, WEFT_KEY_A, WEFT_KEY_LEFT, WEFT_KEY_D, WEFT_KEY_RIGHT),
                 axis(input, WEFT_KEY_W, WEFT_KEY_UP, WEFT_KEY_S, WEFT_KEY_DOWN),
                 (int8_t)(trigger.down || trigger.pressed)};
}

bool pad_is_sound(const Pad *pad) {
    return squared(pad->aim) < 2 && abs(pad->right) <= 1 && abs(pad->down) <= 1;
}

Vector nearest_player(const Game *game, Vector to) {
    Vector first = game->players[0].at, last = game->players[game->player_count - 1].at;
    return game->player_count > 1 && squared(minus(last, to)) < squared(minus(first, to)) ? last
                                                                                          : first;
}

static void fire(Game *game, Player *player, weft_writer *writer) {
    player->ready_at = game->steps + 4;
    player->shots++;
    Vector from = player->at, aim = player->aim, side = {-aim.y, aim.x};
    if (game->steps >= game->bug_step) from.x += 1;
    for (int i = -1; i <= 1; i++)
        weft_publish(writer, Shot, from, unit(plus(aim, times(side, 0.09F * (float)i))),
                     .by_player = true);
}

void player_step(Game *game, Player *player, const Pad *pad, weft_writer *writer) {
    Body *body = weft_get(game->scene, player->object, Body);
    Shield *shield = weft_get(game->scene, player->object, Shield);
    if (!body || !shield) return;
    if (squared(pad->aim) > 0) player->aim = pad->aim;
    Vector wish = {pad->right, pad->down};
    body->velocity =
        plus(times(body->velocity, 0.8F), times(unit(wish), 0.2F * KINDS[KIND_PLAYER].speed));
    player->at = body->at = (Vector){within(body->at.x + body->velocity.x, game->reach - 16),
                                     within(body->at.y + body->velocity.y, game->reach - 16)};
    if (grid_touching(game, body->at, KINDS[KIND_PLAYER].radius, 0))
        weft_publish(writer, Damage, .target = player->object, .amount = 0.5F);
    if (game->steps > player->hurt_at + 90)
        shield->strength = fminf(shield->strength + 0.3F, PLAYER_SHIELD);
    if (pad->fires && game->steps >= player->ready_at) fire(game, player, writer);
}

static Player *player_of(Game *game, weft_object object) {
    return &game->players[game->players[0].object != object];
}

static weft_verdict note_hurt(const Damage *event, weft_writer *writer, void *user) {
    Game *game = user;
    player_of(game, event->target)->hurt_at = game->steps;
    return WEFT_IGNORED;
}
WEFT_HANDLER(Damage, note_hurt);

// A player is never buried, but pays half the score for a new life.
static weft_verdict revive(const Death *event, weft_writer *writer, void *user) {
    Game *game = user;
    effects_burst(game, player_of(game, event->who)->at, KINDS[KIND_PLAYER].colour, 120);
    game->score /= 2;
    weft_get(game->scene, event->who, Body)->health = PLAYER_HEALTH;
    weft_get(game->scene, event->who, Shield)->strength = PLAYER_SHIELD;
    return WEFT_CONSUMED;
}
WEFT_HANDLER(Death, revive);

// A checkpoint can hold players that this process has never spawned.
void player_listen(Game *game) {
    for (uint32_t i = 0; i < game->player_count && game->players[i].object; i++) {
        weft_object player = game->players[i].object;
        weft_unsubscribe_key(game->bus, WEFT_OBJECT_SPACE, player);
        LISTEN(game, note_hurt, .key = player, .priority = 20);
        LISTEN(game, revive, .key = player, .priority = 10);
    }
}

static weft_verdict meet(const weft_object_created *created, weft_writer *writer, void *user) {
    Game *game = user;
    if (created->layer != LAYER_PLAYER) return WEFT_HANDLED;
    player_of(game, 0)->object = created->object;
    player_listen(game);
    return WEFT_HANDLED;
}
WEFT_HANDLER(weft_object_created, meet);

// The aim depends on the window's size, which a replay may not share. So it enters the simulation
// as an outside event of its own, or in a match as a part of the pad.
static weft_verdict point(const weft_event *event, weft_writer *writer, void *user) {
    Game *game = user;
    const weft_window_resized *size = weft_payload(event, weft_window_resized);
    const weft_mouse_moved *mouse = weft_payload(event, weft_mouse_moved);
    if (size) game->window_centre = (Vector){(float)size->width / 2, (float)size->height / 2};
    if (mouse)
        weft_post(game->bus, Aim, unit(minus((Vector){mouse->x, mouse->y}, game->window_centre)));
    return WEFT_HANDLED;
}

static weft_verdict take_aim(const Aim *event, weft_writer *writer, void *user) {
    Game *game = user;
    if (squared(event->direction) > 0)
        *(game->in_match ? &game->aim : &game->players[0].aim) = event->direction;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Aim, take_aim);

bool player_start(Game *game) {
    weft_bus *bus = game->bus;
    for (uint32_t i = 0; i < game->player_count; i++) {
        game->players[i].aim = (Vector){1, 0};
        weft_part body =
            WEFT_PART(Body, .at = {60 * (float)i, 0}, .health = PLAYER_HEALTH, .kind = KIND_PLAYER);
        if (weft_spawn(game->scene, weft_bus_writer(bus), .layer = LAYER_PLAYER, .name = "player",
                       .parts = WEFT_PARTS(body, WEFT_PART(Shield, PLAYER_SHIELD))))
            return false;
    }
    return !weft_input_follow(bus, &game->input) &&
           !weft_subscribe(bus, weft_window_resized, HANDLER(point)) &&
           !weft_subscribe(bus, weft_mouse_moved, HANDLER(point)) && !LISTEN(game, take_aim) &&
           !LISTEN(game, meet);
}
