// The format of a saved scene, which docs/formats.md describes.
#pragma once

#include "../../bus/src/base/stream.h"
#include "scene.h"

#define SCENE_MAGIC "WEFTSCNE"
enum { SCENE_VERSION = 1, SCENE_MAGIC_BYTES = 8, SCENE_CHECKSUM_BYTES = 8 };

// Every slot is in one list: that of a layer, or one of these.
enum { LIST_FREE = WEFT_MAX_LAYERS, LIST_RETIRED, LISTS };

typedef struct SavedStore {
    Blob name;
    uint64_t fingerprint, last_id, count;
} SavedStore;

static inline void move_store(Stream *stream, SavedStore *store) {
    move_blob(stream, &store->name, 1);
    move_number(stream, &store->fingerprint, 8);
    move_number(stream, &store->last_id, 8);
    move_number(stream, &store->count, 4);
}

typedef struct SavedComponent {
    uint64_t entry, slot, id;
    const unsigned char *value;
} SavedComponent;

static inline void move_component(Stream *stream, SavedComponent *component, size_t value_bytes) {
    move_number(stream, &component->entry, 4);
    move_number(stream, &component->slot, 4);
    move_number(stream, &component->id, 8);
    move_bytes(stream, &component->value, value_bytes);
}
