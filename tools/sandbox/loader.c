// A background job makes the floor's texture, and publishes it whenever it is done.
#include "game.h"

#include <stb/stb_perlin.h>

static void load(weft_writer *writer, void *user) {
    FloorLoaded floor;
    for (int y = 0; y < FLOOR_SIDE; y++) {
        for (int x = 0; x < FLOOR_SIDE; x++) {
            float shade = x == 0 || y == 0 ? 235.0F : x % 32 == 0 || y % 32 == 0 ? 165.0F : 135.0F;
            for (int period = 2; period <= 32;
                 period *= 2) // Each octave wraps, so the floor tiles.
                shade +=
                    50 / (float)period *
                    stb_perlin_noise3((float)(x * period) / FLOOR_SIDE,
                                      (float)(y * period) / FLOOR_SIDE, 0.5F, period, period, 0);
            floor.pixels[y * FLOOR_SIDE + x] = (uint8_t)fminf(shade, 255);
        }
    }
    weft_publish_value(writer, FloorLoaded, &floor);
}

static weft_verdict lay_floor(const FloorLoaded *event, weft_writer *writer, void *user) {
    Game *game = user;
    game->floor = *event;
    game->has_floor = true;
    return WEFT_HANDLED;
}
WEFT_HANDLER(FloorLoaded, lay_floor);

bool loader_start(Game *game) {
    return !LISTEN(game, lay_floor) &&
           !weft_job_start(game->jobs, weft_bus_writer(game->bus), .run = load, .id = &game->loader,
                           .background = true);
}
