// A scene's objects and their components. The bus thread changes them, through object.c, when a
// request is dispatched. Jobs read them between dispatches.
//
// A handle is the scene's number in 16 bits, a generation in 24 and a slot in 24.
#pragma once

#include "../../bus/seams/library.h"
#include "../../bus/src/base/atomics.h"
#include "../include/weft/pool.h"
#include "store.h"

/// An object's place in the scene. Slots stay, since they remember the handles that are stale.
typedef struct Slot {
    weft_object object; // Its handle, or while it is free the next one.
    char *name;
    union {
        uint32_t place;     // In its layer.
        uint32_t next_free; // Counted from one.
    };
    uint16_t first_store; // The id of a type that it has components of; see Neighbours.
    uint8_t layer;
    bool used : 1;
    bool retired : 1; // Its generations are used up.
} Slot;

struct weft_scene {
    weft_tether_ tether; // So that it ends with the bus at the latest.
    weft_bus *bus;
    const weft_allocator *allocator;
    uint32_t number;
    weft_subscription requests;
    bool changing;
    bool saved; // Ever, so that an object which is gone may come back.
    ARRAY(Slot) slots;
    uint32_t first_free;
    ARRAY(Store *) stores; // By type id.
    weft_pool *names;
    ARRAY(weft_object) layers[WEFT_MAX_LAYERS];

    // For a restore; see restore.c.
    ARRAY(weft_object) incoming;
    ARRAY(bool) filled;
    ARRAY(char *) spare_names;

    // A bit for each type id that has a store. Any thread that asks for a change reads it.
    _Atomic(uint32_t) components[(WEFT_MAX_TYPES + 1) / 32];
};

static inline Store *store_of(const weft_scene *scene, const weft_type *type) {
    return type && type->id_ < scene->stores.count ? scene->stores.at[type->id_] : NULL;
}

static inline Slot *find_slot(const weft_scene *scene, weft_object object) {
    Slot *slot = slot_of(object) < scene->slots.count ? &scene->slots.at[slot_of(object)] : NULL;
    return slot && slot->used && slot->object == object ? slot : NULL;
}

// In object.c. None of these can fail: the caller has made room.

/// Makes an object with no components. It takes `name`, which is from the scene's pool or NULL.
Slot *weft_slot_open(weft_scene *scene, uint32_t layer, char *name);
void weft_slot_close(weft_scene *scene, Slot *slot);
void weft_slot_add(weft_scene *scene, Slot *slot, uint32_t type, const void *value);

/// Chains a store that has just got its first component of the object.
void weft_slot_join(weft_scene *scene, Slot *slot, uint32_t type);

/// Removes the object's component with this id, or with zero all of the type.
void weft_slot_remove(weft_scene *scene, Slot *slot, uint32_t type, uint64_t id);

// In change.c.

/// Ends the subscriptions to an object that is going, or suspends them if it may come back.
void weft_changes_silence(weft_scene *scene, weft_object object);

/// Gives the scene a number that no other has, and with it the requests that carry that number.
weft_result weft_changes_subscribe(weft_scene *scene, uint32_t number);
bool weft_changes_number_is_taken(const weft_bus *bus, uint64_t number);

/// Refuses a call in a handler of the scene's own events.
weft_result weft_changes_fail_busy(const weft_scene *scene, const char *call);
