// Makes and unmakes objects and their components. Each object chains the stores that it is in, so
// destroying it visits no others.
#include "scene.h"

#include <assert.h>

static Neighbours *neighbours_in(const weft_scene *scene, uint32_t type, weft_object object) {
    const Store *store = scene->stores.at[type];
    uint32_t first = store_find(store, object);
    assert(first);
    return &store_link(store, first)->stores;
}

void weft_slot_add(weft_scene *scene, Slot *slot, uint32_t type, const void *value) {
    if (weft_store_add(scene->stores.at[type], slot->object, value))
        weft_slot_join(scene, slot, type);
}

void weft_slot_join(weft_scene *scene, Slot *slot, uint32_t type) {
    neighbours_in(scene, type, slot->object)->next = slot->first_store;
    if (slot->first_store)
        neighbours_in(scene, slot->first_store, slot->object)->previous = (uint16_t)type;
    slot->first_store = (uint16_t)type;
}

void weft_slot_remove(weft_scene *scene, Slot *slot, uint32_t type, uint64_t id) {
    Store *store = scene->stores.at[type];
    weft_object object = slot->object;
    uint32_t entry = id ? weft_store_find_id(store, object, id) : store_find(store, object);
    if (!entry) return;
    Neighbours was = *neighbours_in(scene, type, object);
    do {
        weft_store_remove(store, entry);
        entry = store_find(store, object);
    } while (entry && !id);
    if (entry) return;
    if (was.next) neighbours_in(scene, was.next, object)->previous = was.previous;
    *(was.previous ? &neighbours_in(scene, was.previous, object)->next : &slot->first_store) =
        was.next;
}

Slot *weft_slot_open(weft_scene *scene, uint32_t layer, char *name) {
    size_t index = scene->first_free ? scene->first_free - 1 : scene->slots.count++;
    assert(index < scene->slots.room.capacity);
    Slot *slot = &scene->slots.at[index];
    weft_object object = scene->first_free ? slot->object : (uint64_t)scene->number << 48 | index;
    if (scene->first_free) scene->first_free = slot->next_free;
    *slot = (Slot){.object = object,
                   .name = name,
                   .place = (uint32_t)scene->layers[layer].count++,
                   .layer = (uint8_t)layer,
                   .used = true};
    scene->layers[layer].at[slot->place] = object;
    return slot;
}

void weft_slot_close(weft_scene *scene, Slot *slot) {
    weft_object object = slot->object, *layer = scene->layers[slot->layer].at;
    while (slot->first_store) weft_slot_remove(scene, slot, slot->first_store, 0);
    assert(layer[slot->place] == object);
    weft_object last = layer[slot->place] = layer[--scene->layers[slot->layer].count];
    scene->slots.at[slot_of(last)].place = slot->place;
    if (slot->name) weft_pool_return(scene->names, slot->name);
    slot->used = false;
    // A slot whose generations are used up is never used again, so no stale handle can match.
    slot->retired = (object + WEFT_MAX_OBJECTS) >> 48 != object >> 48;
    if (slot->retired) return;
    slot->object += WEFT_MAX_OBJECTS;
    slot->next_free = scene->first_free;
    scene->first_free = slot_of(object) + 1;
}
