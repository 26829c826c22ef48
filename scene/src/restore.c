// Reads a saved scene, twice. The first pass checks it and makes room, and only the second changes
// anything. It may come from a file, so nothing in it is trusted.
#include "saved.h"

static const char restore_call[] = "weft_scene_restore";

// What the scene's `incoming` has for a slot that is listed, but holds no object. Else it has the
// handle, or zero if the slot has not been listed yet.
enum { VACANT = 1 };

static weft_result fail_damaged_scene(const weft_scene *scene, const char *how) {
    return weft_bus_fail(scene->bus, WEFT_DAMAGED, restore_call, NULL, "the buffer is %s", how);
}

static weft_result fail_memory(const weft_scene *scene) {
    return weft_bus_fail(scene->bus, WEFT_NO_MEMORY, restore_call, NULL, "the allocator failed");
}

static weft_result open_saved(const weft_scene *scene, Stream *stream) {
    const unsigned char *magic = stream->in ? take_bytes(stream, SCENE_MAGIC_BYTES) : NULL;
    if (!magic || memcmp(magic, SCENE_MAGIC, SCENE_MAGIC_BYTES) != 0)
        return fail_damaged_scene(scene, "no saved scene");
    uint64_t version = take_number(stream, 4);
    if (version > SCENE_VERSION)
        return weft_bus_fail(scene->bus, WEFT_NEWER, restore_call, NULL,
                             "the buffer has format %u, but this release reads up to %d",
                             (unsigned)version, SCENE_VERSION);
    Stream tail = {.in = stream->in, .at = stream->end - SCENE_CHECKSUM_BYTES, .end = stream->end};
    stream->end = tail.at;
    return take_number(&tail, SCENE_CHECKSUM_BYTES) == hash_words(stream->in, stream->end)
               ? WEFT_OK
               : fail_damaged_scene(scene, "cut short or changed");
}

// Takes as many names from the pool as the scene's own will not cover.
static bool reserve_names(weft_scene *scene, size_t wanted) {
    size_t held = 0;
    for (size_t i = 0; i < scene->slots.count; i++)
        held += scene->slots.at[i].used && scene->slots.at[i].name;
    if (!array_reserve(scene->allocator, &scene->spare_names, larger_of(held, wanted)))
        return false;
    for (; held < wanted; held++) {
        char *name = weft_pool_take(scene->names);
        if (!name) return false;
        scene->spare_names.at[scene->spare_names.count++] = name;
    }
    return true;
}

static weft_result check_slots(weft_scene *scene, Stream *stream, uint64_t number) {
    const weft_allocator *allocator = scene->allocator;
    size_t total = (size_t)take_number(stream, 4), left = total, named = 0;
    if (!number || total > smaller_of(WEFT_MAX_OBJECTS, stream->end / sizeof(weft_object)))
        return fail_damaged_scene(scene, "malformed");
    if (!array_reserve(allocator, &scene->incoming, total) ||
        !array_reserve(allocator, &scene->slots, total))
        return fail_memory(scene);
    scene->incoming.count = total;
    if (total) memset(scene->incoming.at, 0, total * sizeof(weft_object));
    for (size_t list = 0; list < LISTS; list++) {
        size_t count = (size_t)take_number(stream, 4);
        if (count > left) return fail_damaged_scene(scene, "malformed");
        if (list < LIST_FREE && !array_reserve(allocator, &scene->layers[list], count))
            return fail_memory(scene);
        for (left -= count; count--;) {
            weft_object object = take_number(stream, 8);
            Blob name = {0};
            if (list < LIST_FREE) move_blob(stream, &name, 1);
            if (object >> 48 != number || slot_of(object) >= total ||
                scene->incoming.at[slot_of(object)] || name.size > WEFT_MAX_NAME_BYTES)
                return fail_damaged_scene(scene, "malformed");
            scene->incoming.at[slot_of(object)] = list < LIST_FREE ? object : VACANT;
            named += name.size != 0;
        }
    }
    if (left || stream_ran_out(stream)) return fail_damaged_scene(scene, "malformed");
    return reserve_names(scene, named) ? WEFT_OK : fail_memory(scene);
}

// `name` has that of the store before, since they come in order.
static weft_result check_store(weft_scene *scene, Stream *stream, char *name) {
    SavedStore saved = {0};
    char before[WEFT_MAX_NAME_BYTES + 1];
    memcpy(before, name, sizeof before);
    move_store(stream, &saved);
    if (!blob_to_text(saved.name, name, sizeof before) || strcmp(before, name) >= 0 ||
        saved.count > stream->end / 16)
        return fail_damaged_scene(scene, "malformed");
    Store *store = store_of(scene, weft_bus_find_type(scene->bus, name));
    if (!store)
        return weft_bus_fail(scene->bus, WEFT_UNREGISTERED, restore_call, name,
                             "the type is not a component of this scene");
    if (!weft_type_matches_(store->type, saved.fingerprint))
        return weft_bus_fail(scene->bus, WEFT_CONFLICT, restore_call, name,
                             "it was saved with another size or other fields");
    uint32_t count = (uint32_t)saved.count;
    if (!array_reserve(scene->allocator, &scene->filled, count) ||
        !weft_store_reserve(store, scene->allocator,
                            count > store->count ? count - store->count : 0))
        return fail_memory(scene);
    if (count) memset(scene->filled.at, 0, count);
    for (uint32_t i = 0; i < count; i++) {
        SavedComponent component = {0};
        move_component(stream, &component, store->value_bytes);
        if (component.entry >= count || scene->filled.at[component.entry] ||
            component.slot >= scene->incoming.count ||
            scene->incoming.at[component.slot] == VACANT || !component.id ||
            component.id > saved.last_id)
            return fail_damaged_scene(scene, "malformed");
        scene->filled.at[component.entry] = true;
    }
    return stream_ran_out(stream) ? fail_damaged_scene(scene, "malformed") : WEFT_OK;
}

static weft_result check_saved(weft_scene *scene, Stream stream) {
    uint32_t number = (uint32_t)take_number(&stream, 2);
    char name[WEFT_MAX_NAME_BYTES + 1] = "";
    weft_result result = check_slots(scene, &stream, number);
    while (result == WEFT_OK && stream.at < stream.end) result = check_store(scene, &stream, name);
    if (result != WEFT_OK || number == scene->number) return result;
    if (weft_changes_number_is_taken(scene->bus, number))
        return weft_bus_fail(scene->bus, WEFT_CONFLICT, restore_call, NULL,
                             "another scene on this bus has the saved one's handles; restore into "
                             "that one, or destroy it first");
    return weft_changes_subscribe(scene, number);
}

static void empty_scene(weft_scene *scene) {
    for (size_t i = 0; i < scene->slots.count; i++) {
        const Slot *slot = &scene->slots.at[i];
        if (slot->used && (i >= scene->incoming.count || scene->incoming.at[i] != slot->object))
            weft_changes_silence(scene, slot->object);
    }
    for (size_t i = 0; scene->saved && i < scene->incoming.count; i++)
        if (scene->incoming.at[i] != VACANT && !find_slot(scene, scene->incoming.at[i]))
            weft_bus_resume_key_(scene->bus, WEFT_OBJECT_SPACE, scene->incoming.at[i], true);
    for (const Slot *slot = scene->slots.at; scene->slots.count; scene->slots.count--, slot++)
        if (slot->used && slot->name)
            scene->spare_names.at[scene->spare_names.count++] = slot->name;
    for (size_t i = 0; i < scene->stores.count; i++) {
        if (!scene->stores.at[i]) continue;
        weft_store_vacate(scene->stores.at[i], 0);
        scene->stores.at[i]->last_id = 0;
    }
}

static void load_slots(weft_scene *scene, Stream *stream) {
    scene->slots.count = (size_t)take_number(stream, 4);
    uint32_t *last_free = &scene->first_free;
    for (size_t list = 0; list < LISTS; list++) {
        uint32_t count = (uint32_t)take_number(stream, 4);
        if (list < LIST_FREE) scene->layers[list].count = count;
        for (uint32_t place = 0; place < count; place++) {
            weft_object object = take_number(stream, 8);
            Slot *slot = &scene->slots.at[slot_of(object)];
            *slot =
                (Slot){.object = object, .used = list < LIST_FREE, .retired = list == LIST_RETIRED};
            if (list == LIST_FREE) {
                *last_free = slot_of(object) + 1;
                last_free = &slot->next_free;
            }
            if (!slot->used) continue;
            scene->layers[list].at[place] = object;
            slot->place = place;
            slot->layer = (uint8_t)list;
            Blob name = {0};
            move_blob(stream, &name, 1);
            if (!name.size) continue;
            slot->name = scene->spare_names.at[--scene->spare_names.count];
            blob_to_text(name, slot->name, WEFT_MAX_NAME_BYTES + 1);
        }
    }
    *last_free = 0;
}

static void load_store(weft_scene *scene, Stream *stream) {
    SavedStore saved = {0};
    char name[WEFT_MAX_NAME_BYTES + 1];
    move_store(stream, &saved);
    blob_to_text(saved.name, name, sizeof name);
    Store *store = store_of(scene, weft_bus_find_type(scene->bus, name));
    weft_store_vacate(store, (uint32_t)saved.count);
    store->last_id = saved.last_id;
    for (uint32_t i = 0; i < store->count; i++) {
        SavedComponent component = {0};
        move_component(stream, &component, store->value_bytes);
        Slot *slot = &scene->slots.at[component.slot];
        if (weft_store_put(store, (uint32_t)component.entry + 1, slot->object, component.id,
                           component.value))
            weft_slot_join(scene, slot, store->type->id_);
    }
}

weft_result weft_scene_restore(weft_scene *scene, const void *buffer, size_t size) {
    if (scene->changing) return weft_changes_fail_busy(scene, restore_call);
    Stream stream = {.in = buffer, .end = size};
    weft_result result = open_saved(scene, &stream);
    if (result == WEFT_OK) result = check_saved(scene, stream);
    if (result == WEFT_OK) {
        scene->changing = true; // A subscription's `on_end` may run.
        empty_scene(scene);
        take_number(&stream, 2);
        load_slots(scene, &stream);
        while (stream.at < stream.end) load_store(scene, &stream);
        scene->changing = false;
    }
    while (scene->spare_names.count)
        weft_pool_return(scene->names, scene->spare_names.at[--scene->spare_names.count]);
    scene->incoming.count = 0;
    return result;
}
