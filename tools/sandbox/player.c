// The player: WASD or the arrows move, and the mouse aims and fires.
#include "game.h"

static float axis(const weft_input *input, int less, int also_less, int more, int also_more) {
    return (float)((input->keys[more].down || input->keys[also_more].down) -
                   (input->keys[less].down || input->keys[also_less].down));
}

static void fire(Game *game, weft_writer *writer) {
    weft_button trigger = game->input.mouse[WEFT_MOUSE_LEFT];
    if (!(trigger.down || trigger.pressed) || game->steps < game->player.ready_at) return;
    game->player.ready_at = game->steps + 4;
    game->player.shots++;
    Vector aim = game->player.aim, side = {-aim.y, aim.x};
    for (int i = -1; i <= 1; i++)
        weft_publish(writer, Shot, game->player.at, unit(plus(aim, times(side, 0.09F * (float)i))),
                     .by_player = true);
}

void player_step(Game *game, weft_writer *writer) {
    Body *body = weft_get(game->scene, game->player.object, Body);
    Shield *shield = weft_get(game->scene, game->player.object, Shield);
    if (!body || !shield) return;
    Vector wish = {axis(&game->input, WEFT_KEY_A, WEFT_KEY_LEFT, WEFT_KEY_D, WEFT_KEY_RIGHT),
                   axis(&game->input, WEFT_KEY_W, WEFT_KEY_UP, WEFT_KEY_S, WEFT_KEY_DOWN)};
    body->velocity =
        plus(times(body->velocity, 0.8F), times(unit(wish), 0.2F * KINDS[KIND_PLAYER].speed));
    game->player.at = body->at = (Vector){within(body->at.x + body->velocity.x, game->reach - 16),
                                          within(body->at.y + body->velocity.y, game->reach - 16)};
    if (grid_touching(game, body->at, KINDS[KIND_PLAYER].radius, 0))
        weft_publish(writer, Damage, .target = game->player.object, .amount = 0.5F);
    if (game->steps > game->player.hurt_at + 90)
        shield->strength = fminf(shield->strength + 0.3F, PLAYER_SHIELD);
    fire(game, writer);
}

static weft_verdict note_hurt(const Damage *event, weft_writer *writer, void *user) {
    Game *game = user;
    game->player.hurt_at = game->steps;
    return WEFT_IGNORED;
}
WEFT_HANDLER(Damage, note_hurt);

// The player is never buried, but pays half the score for a new life.
static weft_verdict revive(const Death *event, weft_writer *writer, void *user) {
    Game *game = user;
    effects_burst(game, game->player.at, KINDS[KIND_PLAYER].colour, 120);
    game->score /= 2;
    weft_get(game->scene, game->player.object, Body)->health = PLAYER_HEALTH;
    weft_get(game->scene, game->player.object, Shield)->strength = PLAYER_SHIELD;
    return WEFT_CONSUMED;
}
WEFT_HANDLER(Death, revive);

void player_listen(Game *game) {
    weft_object player = game->player.object;
    if (!player) return;
    weft_unsubscribe_key(game->bus, WEFT_OBJECT_SPACE, player);
    LISTEN(game, note_hurt, .key = player, .priority = 20);
    LISTEN(game, revive, .key = player, .priority = 10);
}

static weft_verdict meet(const weft_object_created *created, weft_writer *writer, void *user) {
    Game *game = user;
    if (created->layer != LAYER_PLAYER) return WEFT_HANDLED;
    game->player.object = created->object;
    player_listen(game);
    return WEFT_HANDLED;
}
WEFT_HANDLER(weft_object_created, meet);

// The aim depends on the window's size, which a replay may not share. So it enters the simulation
// as an outside event of its own. A frame that is simulated again is given the one it had.
static weft_verdict point(const weft_event *event, weft_writer *writer, void *user) {
    Game *game = user;
    const weft_window_resized *size = weft_payload(event, weft_window_resized);
    const weft_mouse_moved *mouse = weft_payload(event, weft_mouse_moved);
    if (size) game->window_centre = (Vector){(float)size->width / 2, (float)size->height / 2};
    if (mouse && !weft_bus_is_resimulating(game->bus))
        weft_post(game->bus, Aim, unit(minus((Vector){mouse->x, mouse->y}, game->window_centre)));
    return WEFT_HANDLED;
}

static weft_verdict take_aim(const Aim *event, weft_writer *writer, void *user) {
    Vector direction = event->direction;
    if (squared(direction) > 0) ((Game *)user)->player.aim = direction;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Aim, take_aim);

bool player_start(Game *game) {
    weft_bus *bus = game->bus;
    game->player.aim = (Vector){1, 0};
    return !weft_input_follow(bus, &game->input) &&
           !weft_subscribe(bus, weft_window_resized, HANDLER(point)) &&
           !weft_subscribe(bus, weft_mouse_moved, HANDLER(point)) && !LISTEN(game, take_aim) &&
           !LISTEN(game, meet) &&
           !weft_spawn(game->scene, weft_bus_writer(bus), .layer = LAYER_PLAYER, .name = "player",
                       .parts =
                           WEFT_PARTS(WEFT_PART(Body, .health = PLAYER_HEALTH, .kind = KIND_PLAYER),
                                      WEFT_PART(Shield, PLAYER_SHIELD)));
}
