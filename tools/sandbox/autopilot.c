// Plays with the events that a keyboard and a mouse would post, chosen by the seed and the frame.
#include "game.h"

#include <xxhash.h>

void autopilot_play(const Game *game) {
    static const int32_t keys[] = {WEFT_KEY_W, WEFT_KEY_A, WEFT_KEY_S, WEFT_KEY_D};
    weft_bus *bus = game->bus;
    uint64_t frame = weft_bus_frame(bus), choice = XXH64(&frame, sizeof frame, game->seed);
    if (frame == 0) weft_post(bus, weft_mouse_pressed, .button = WEFT_MOUSE_LEFT);
    for (int i = 0; i < 4 && frame % 30 == 0; i++) {
        if (choice >> i & 1)
            weft_post(bus, weft_key_pressed, .key = keys[i]);
        else
            weft_post(bus, weft_key_released, .key = keys[i]);
    }
    Vector mouse = plus(game->window_centre, times(heading((float)(frame % 6283) * 0.06F), 200));
    weft_post(bus, weft_mouse_moved, .x = mouse.x, .y = mouse.y);
}

// It holds each choice for some frames, as a person would.
Pad autopilot_pad(const Game *game, uint32_t player, uint64_t frame) {
    uint64_t turn = (frame + 5 * (uint64_t)player) / 12,
             choice = XXH64(&turn, sizeof turn, game->seed + player);
    return (Pad){heading((float)(choice >> 32 & 0xff) * 0.0245F), (int8_t)((int)(choice % 3) - 1),
                 (int8_t)((int)(choice / 3 % 3) - 1), 1};
}
