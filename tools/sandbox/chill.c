// A turret's bullet slows its victim. The debuff comes from a pool, and a delayed event ends it,
// tagged with the victim so that another hit can put it off.
#include "game.h"

static weft_verdict chill(const Damage *damage, weft_writer *writer, void *user) {
    Game *game = user;
    Body *body = weft_get(game->scene, damage->target, Body);
    if (!body || damage->by_player || body->kind == KIND_PLAYER) return WEFT_IGNORED;
    if (!body->chilled) {
        Debuff *debuff = weft_pool_take(game->debuff_pool);
        if (!debuff) return WEFT_IGNORED;
        debuff->speed_factor = 0.4F;
        weft_object_add(game->scene, writer, damage->target, WEFT_PART(Chill, debuff));
    }
    body->chilled = true;
    weft_cancel(writer, damage->target);
    weft_delay(writer, weft_in_seconds(1.5, damage->target), Thaw, damage->target);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Damage, chill);

static weft_verdict thaw(const Thaw *event, weft_writer *writer, void *user) {
    Game *game = user;
    weft_object who = event->who;
    Chill *held = weft_get(game->scene, who, Chill);
    if (!held) return WEFT_IGNORED;
    weft_pool_return(game->debuff_pool, held->debuff);
    held->debuff = NULL;
    weft_get(game->scene, who, Body)->chilled = false;
    weft_object_remove(game->scene, writer, who, weft_typeof(Chill), 0);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Thaw, thaw);

// The object can still be read here.
static weft_verdict release(const weft_object_destroyed *event, weft_writer *writer, void *user) {
    Game *game = user;
    weft_object who = event->object;
    const Chill *held = weft_get(game->scene, who, Chill);
    if (held && held->debuff) {
        weft_pool_return(game->debuff_pool, held->debuff);
        weft_cancel(writer, who);
    }
    return WEFT_HANDLED;
}
WEFT_HANDLER(weft_object_destroyed, release);

bool chill_start(Game *game) {
    weft_pool_desc desc = {.size = sizeof(Debuff),
                           .capacity = game->crowd / 4,
                           .allocator = *weft_bus_allocator(game->bus)};
    return !weft_pool_create(&desc, &game->debuff_pool) && !LISTEN(game, chill, .priority = -1) &&
           !LISTEN(game, thaw) && !LISTEN(game, release);
}
