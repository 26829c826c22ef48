// The pause menu gets input before the game does, and keeps it while it is open.
#include "game.h"

static weft_verdict guard(const weft_event *event, weft_writer *writer, void *user) {
    Game *game = user;
    const weft_key_pressed *key = weft_payload(event, weft_key_pressed);
    if (key && !key->repeat && (key->key == WEFT_KEY_ESCAPE || key->key == WEFT_KEY_P)) {
        game->paused = !game->paused;
        game->input = (weft_input){0}; // What was held before a pause is not after it.
        return WEFT_CONSUMED;
    }
    if (key && game->paused && key->key == WEFT_KEY_Q)
        weft_publish(writer, weft_window_closing, key->window);
    return game->paused ? WEFT_CONSUMED : WEFT_IGNORED;
}

bool menu_start(Game *game) {
    return !weft_subscribe_categories(game->bus, WEFT_CATEGORY_INPUT, HANDLER(guard),
                                      .priority = 100);
}
