// Feeds a bus and a scene the bytes of a saved state, behind a valid checksum, and then uses them.
#include "../../scene/src/saved.h"
#include "pinned_world.h"

#include <stdlib.h>

static void stay_quiet(const weft_diagnostic *diagnostic, void *user) {
    (void)diagnostic, (void)user;
}

static void use_scene(weft_bus *bus, weft_scene *scene) {
    static unsigned char again[1 << 18];
    size_t size;
    if (weft_scene_save(scene, again, sizeof again, &size) != WEFT_OK ||
        weft_scene_restore(scene, again, size) != WEFT_OK)
        abort();
    for (uint32_t layer = 0; layer < WEFT_MAX_LAYERS; layer++) {
        weft_view view = weft_scene_layer(scene, layer);
        for (size_t i = 0; i < view.count; i++)
            weft_object_destroy(scene, weft_bus_writer(bus), view.objects[i]);
    }
    weft_spawn(scene, weft_bus_writer(bus), .parts = WEFT_PARTS(WEFT_PART(Coin, 1)));
}

void fuzz_states(const unsigned char *bytes, size_t size) {
    bool is_scene = size > 16 && memcmp(bytes, SCENE_MAGIC, 8) == 0;
    if (size <= 16 || (!is_scene && memcmp(bytes, "WEFTSAVE", 8) != 0)) return;
    unsigned char *sealed = memcpy(malloc(size), bytes, size);
    put_number(&(Stream){.out = sealed, .at = size - 8, .end = size},
               !is_scene && bytes[8] == 1 ? hash_bytes(HASH_START, bytes, size - 8)
                                          : hash_words(bytes, size - 8),
               8);
    weft_bus *bus;
    weft_bus_create(&(weft_bus_desc){.memory_bytes = 1 << 20, .logger.log = stay_quiet}, &bus);
    World world = open_pinned_world(bus);
    if (is_scene && weft_scene_restore(world.scene, sealed, size) == WEFT_OK)
        use_scene(bus, world.scene);
    if (!is_scene) weft_bus_rewind(bus, sealed, size);
    for (int frame = 0; frame < 3; frame++) weft_end_frame(bus, 1);
    close_pinned_world(world);
    weft_bus_destroy(bus);
    free(sealed);
}
