// Turns Weft's own events and the game's into the game's Score.
#include "game.h"

WEFT_DEFINE(Thanks);

static weft_verdict score(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    const weft_key_pressed *key = weft_payload(event, weft_key_pressed);
    const weft_object_created *created = weft_payload(event, weft_object_created);
    if (key || created) weft_publish(writer, Score, key ? key->key : (int)created->tag);
    return WEFT_HANDLED;
}

// It goes on after a refusal, as a careless one would.
EXPORT weft_result start(weft_bus *bus) {
    weft_result result = weft_register(bus, Thanks);
    weft_subscribe(bus, Thanks, .handler = score);
    weft_subscribe(bus, weft_key_pressed, .handler = score);
    weft_subscribe(bus, weft_object_created, .handler = score);
    weft_post(bus, Score, 4000);
    weft_publish(weft_bus_writer(bus), Score, 50000);
    return result;
}

EXPORT void cheer(void) {
    weft_emit(Score, 1);
}
