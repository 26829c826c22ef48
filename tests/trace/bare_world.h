// The game that the `bare` files in tests/data were made from. Releases 1.0 and 1.1 ran it with no
// fields for Gem, with only one for Ring, and in 1.1 with a reader that has no name.
#pragma once

#include <weft/scene.h>

typedef struct Gem {
    uint32_t value;
    float weight;
} Gem;
WEFT_DECLARE(Gem);

typedef struct Ring {
    uint32_t size, value;
    void *owner;
} Ring;
WEFT_DECLARE(Ring);

static inline void play_bare_frame(weft_bus *on, const weft_scene *scene, bool live) {
    uint32_t frame = (uint32_t)weft_bus_frame(on);
    weft_writer *out = weft_bus_writer(on);
    if (live) weft_post(on, Gem, 100 + frame, 0.5F);
    weft_delay(out, weft_in_frames(2, 0), Ring, 10 + frame, 20 + frame, NULL);
    weft_spawn(scene, out,
               .parts = WEFT_PARTS(WEFT_PART(Gem, frame, 1), WEFT_PART(Ring, 1, 2, NULL)));
    weft_end_frame(on, 1);
}
