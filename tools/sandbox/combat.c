// The cascade from damage to death to score.
#include "game.h"

// Runs first, and keeps the damage from every later handler while the shield lasts.
static weft_verdict absorb(const Damage *damage, weft_writer *writer, void *user) {
    Game *game = user;
    Shield *shield = weft_get(game->scene, damage->target, Shield);
    if (!shield || shield->strength <= 0) return WEFT_IGNORED;
    shield->strength -= damage->amount;
    weft_publish(writer, Sound, SOUND_SHIELD);
    return WEFT_CONSUMED;
}
WEFT_HANDLER(Damage, absorb);

static weft_verdict wound(const Damage *damage, weft_writer *writer, void *user) {
    Game *game = user;
    Body *body = weft_get(game->scene, damage->target, Body);
    if (!body || body->health <= 0) return WEFT_HANDLED;
    body->health -= damage->amount;
    body->flash = 4;
    if (body->health <= 0) weft_publish(writer, Death, damage->target, damage->by_player);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Damage, wound);

static weft_verdict bury(const Death *death, weft_writer *writer, void *user) {
    Game *game = user;
    const Body *body = weft_get(game->scene, death->who, Body);
    if (!body) return WEFT_IGNORED;
    effects_burst(game, body->at, KINDS[body->kind].colour, death->by_player ? 22 : 10);
    weft_publish(writer, Sound, SOUND_DEATH);
    if (death->by_player) weft_publish(writer, Score, KINDS[body->kind].points);
    weft_object_destroy(game->scene, writer, death->who);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Death, bury);

static weft_verdict add_score(const Score *event, weft_writer *writer, void *user) {
    ((Game *)user)->score += event->points;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Score, add_score);

bool combat_start(Game *game) {
    return !LISTEN(game, absorb, .priority = 10) && !LISTEN(game, wound) && !LISTEN(game, bury) &&
           !LISTEN(game, add_score);
}
