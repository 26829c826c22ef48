// Hashes a scene, for a match. Padding and skipped members do not count.
#include "../seams/hash.h"
#include "scene.h"

#include "../../bus/src/base/hash.h"

#include "../../bus/seams/witness.h"

static uint64_t fold(uint64_t hash, const void *bytes, size_t size) {
    return scatter(hash) + hash_words(bytes, size);
}

static uint64_t fold_store(uint64_t hash, const weft_bus *bus, const Store *store) {
    const weft_type *type = store->type;
    hash = fold(hash_text(hash, type->name), store->objects, store->count * sizeof(weft_object));
    if (!type->size) return hash;
    if (weft_type_is_dense_(type)) return fold(hash, store->values, store->count * type->size);
    unsigned char values[WEFT_MAX_PAYLOAD_BYTES];
    for (uint32_t entry = 1; entry <= store->count; entry++) {
        weft_bus_copy_values_(bus, type, values, store_value(store, entry), type->size, false);
        hash = fold(hash, values, type->size);
    }
    return hash;
}

uint64_t weft_scene_hash_(const weft_scene *scene) {
    uint64_t hash = HASH_START;
    for (size_t layer = 0; layer < WEFT_MAX_LAYERS; layer++)
        hash =
            fold(hash, scene->layers[layer].at, scene->layers[layer].count * sizeof(weft_object));
    const weft_type *type;
    for (size_t i = 0; (type = weft_bus_type_at(scene->bus, i)); i++) {
        const Store *store = store_of(scene, type);
        if (store && store->count) hash = fold_store(hash, scene->bus, store);
    }
    return hash;
}
