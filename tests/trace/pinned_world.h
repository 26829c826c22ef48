// The game that the version 2 files in tests/data were made from.
#pragma once

#include <weft/scene.h>
#include <weft/trace.h>

typedef struct Coin {
    uint32_t value;
} Coin;
WEFT_DECLARE(Coin);
WEFT_DEFINE(Coin, .fields = WEFT_FIELDS(Coin, value));

typedef struct World {
    weft_scene *scene;
    weft_reader *coins;
    weft_hasher *hasher;
} World;

static inline World open_pinned_world(weft_bus *on) {
    World world;
    weft_scene_create(on, &world.scene);
    weft_scene_register(world.scene, weft_typeof(Coin));
    weft_reader_create(on, weft_typeof(Coin), &(weft_reader_desc){.name = "coins"}, &world.coins);
    weft_hasher_create(on, &world.hasher);
    return world;
}

static inline void close_pinned_world(World world) {
    weft_hasher_destroy(world.hasher);
    weft_scene_destroy(world.scene);
}
