// Writes a scene into a buffer.
#include "saved.h"

static void save_slots(const weft_scene *scene, Stream *stream) {
    size_t listed = 0;
    put_number(stream, scene->slots.count, 4);
    for (size_t layer = 0; layer < WEFT_MAX_LAYERS; layer++) {
        put_number(stream, scene->layers[layer].count, 4);
        listed += scene->layers[layer].count;
        for (size_t i = 0; i < scene->layers[layer].count; i++) {
            const Slot *slot = &scene->slots.at[slot_of(scene->layers[layer].at[i])];
            Blob name = blob_of_text(slot->name);
            put_number(stream, slot->object, 8);
            move_blob(stream, &name, 1);
        }
    }
    size_t retired = 0;
    for (size_t i = 0; i < scene->slots.count; i++) retired += scene->slots.at[i].retired;
    put_number(stream, scene->slots.count - listed - retired, 4);
    for (uint32_t at = scene->first_free; at; at = scene->slots.at[at - 1].next_free)
        put_number(stream, scene->slots.at[at - 1].object, 8);
    put_number(stream, retired, 4);
    for (size_t i = 0; retired && i < scene->slots.count; i++)
        if (scene->slots.at[i].retired) put_number(stream, scene->slots.at[i].object, 8);
}

// An object's components come oldest first, and each says where it lies in the arrays.
static void save_store(const Store *store, Stream *stream) {
    move_store(stream,
               &(SavedStore){blob_of_text(store->type->name), weft_type_fingerprint_(store->type),
                             store->last_id, store->count});
    for (uint32_t first = 1; first <= store->count; first++) {
        if (!store_is_first(store, first)) continue;
        for (uint32_t entry = first; entry; entry = store_link(store, entry)->next)
            move_component(stream,
                           &(SavedComponent){entry - 1, slot_of(store->objects[entry - 1]),
                                             store_link(store, entry)->id,
                                             store_value(store, entry)},
                           store->value_bytes);
    }
}

weft_result weft_scene_save(const weft_scene *scene, void *buffer, size_t capacity, size_t *size) {
    const char *call = "weft_scene_save";
    *size = 0;
    if (scene->changing) return weft_changes_fail_busy(scene, call);
    for (size_t id = 0; id < scene->stores.count; id++) {
        const Store *store = scene->stores.at[id];
        if (store && store->count &&
            weft_bus_check_described_(scene->bus, store->type, store->values, store->type->size,
                                      call))
            return WEFT_UNDESCRIBED;
    }
    Stream stream = {.out = buffer, .end = buffer ? capacity : 0};
    put_bytes(&stream, SCENE_MAGIC, SCENE_MAGIC_BYTES);
    put_number(&stream, SCENE_VERSION, 4);
    put_number(&stream, scene->number, 2);
    save_slots(scene, &stream);
    const weft_type *type;
    for (size_t i = 0; (type = weft_bus_type_at(scene->bus, i)); i++) {
        const Store *store = store_of(scene, type);
        if (store && store->last_id) save_store(store, &stream);
    }
    *size = stream.at + SCENE_CHECKSUM_BYTES;
    if (!buffer) return WEFT_OK;
    if (*size > capacity)
        return weft_bus_fail(scene->bus, WEFT_FULL, call, NULL,
                             "it needs %zu bytes, but the buffer has %zu", *size, capacity);
    put_number(&stream, hash_words(buffer, stream.at), SCENE_CHECKSUM_BYTES);
    ((weft_scene *)scene)->saved = true;
    return WEFT_OK;
}
