// A scene's life, and reading it.
#include "scene.h"

static void log_through_bus(const weft_diagnostic *diagnostic, void *bus) {
    weft_bus_fail(bus, diagnostic->code, "weft_spawn", NULL, "there is no memory for names");
}

static void trim_scene(void *user) {
    weft_scene *scene = user;
    for (size_t i = 0; i < scene->stores.count; i++)
        if (scene->stores.at[i]) weft_store_trim(scene->stores.at[i], scene->allocator);
    for (size_t i = 0; i < WEFT_MAX_LAYERS; i++) array_trim(scene->allocator, &scene->layers[i]);
    array_trim(scene->allocator, &scene->incoming);
    array_trim(scene->allocator, &scene->filled);
    array_trim(scene->allocator, &scene->spare_names);
}

static void cut_scene(weft_tether_ *tether) {
    weft_scene_destroy((weft_scene *)tether);
}

weft_result weft_scene_create(weft_bus *bus, weft_scene **scene) {
    const char *call = "weft_scene_create";
    const weft_allocator *allocator = weft_bus_allocator(bus);
    *scene = NULL;
    uint64_t number; // A rewind or a restore may have given the next one to a scene that lives.
    do number = weft_bus_next_library_id_(bus);
    while (weft_changes_number_is_taken(bus, number));
    if (number > WEFT_MAX_SCENES)
        return weft_bus_fail(bus, WEFT_LIMIT, call, NULL, "a bus serves at most %d scenes",
                             WEFT_MAX_SCENES);
    weft_scene *made = weft_allocate(allocator, sizeof *made, 8);
    if (!made) return weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    *made = (weft_scene){.tether.cut = cut_scene, .bus = bus, .allocator = allocator};
    weft_bus_tie_(bus, &made->tether);
    weft_pool_desc names = {.size = WEFT_MAX_NAME_BYTES + 1,
                            .max_idle = 1, // Idle ones would pin their chunks.
                            .allocator = *allocator,
                            .logger = {log_through_bus, bus}};
    weft_result result = weft_pool_create(&names, &made->names);
    if (result == WEFT_OK) result = weft_changes_subscribe(made, (uint32_t)number);
    if (result == WEFT_OK) result = weft_bus_on_trim(bus, trim_scene, made, &made->number);
    if (result == WEFT_OK)
        *scene = made;
    else
        weft_scene_destroy(made);
    return result;
}

weft_result weft_scene_destroy(weft_scene *scene) {
    if (!scene) return WEFT_OK;
    if (scene->changing) return weft_changes_fail_busy(scene, "weft_scene_destroy");
    weft_scene_clear(scene);
    weft_tether_untie_(&scene->tether);
    weft_unsubscribe_owner(scene->bus, &scene->number);
    for (size_t i = 0; i < scene->slots.count; i++)
        weft_unsubscribe_key(scene->bus, WEFT_OBJECT_SPACE, scene->slots.at[i].object);
    weft_bus_end_suspended_(scene->bus, scene);
    for (size_t i = 0; i < scene->stores.count; i++) {
        if (!scene->stores.at[i]) continue;
        weft_bus_need_type_(scene->bus, scene->stores.at[i]->type, NULL);
        weft_store_free(scene->stores.at[i], scene->allocator);
        weft_free(scene->allocator, scene->stores.at[i], sizeof(Store));
    }
    for (size_t i = 0; i < WEFT_MAX_LAYERS; i++) array_free(scene->allocator, &scene->layers[i]);
    weft_pool_destroy(scene->names);
    array_free(scene->allocator, &scene->incoming);
    array_free(scene->allocator, &scene->filled);
    array_free(scene->allocator, &scene->spare_names);
    array_free(scene->allocator, &scene->stores);
    array_free(scene->allocator, &scene->slots);
    weft_free(scene->allocator, scene, sizeof *scene);
    return WEFT_OK;
}

weft_result weft_scene_register(weft_scene *scene, weft_type *type) {
    if (type && type->owning_)
        return weft_bus_fail(scene->bus, WEFT_INVALID, "weft_scene_register", weft_type_name(type),
                             "a component is moved as bytes, so it cannot have a destructor");
    weft_result result =
        weft_bus_register(scene->bus, type, type ? type->size : 0, type ? type->alignment : 0);
    if (result != WEFT_OK || !type || store_of(scene, type)) return result;
    size_t id = type->id_, more = id < scene->stores.count ? 0 : id + 1 - scene->stores.count;
    Store *store = NULL;
    if (array_make_room(scene->allocator, &scene->stores, more))
        store = weft_allocate(scene->allocator, sizeof *store, 8);
    if (!store)
        return weft_bus_fail(scene->bus, WEFT_NO_MEMORY, "weft_scene_register",
                             weft_type_name(type), "the allocator failed");
    *store = (Store){.type = weft_bus_find_type(scene->bus, weft_type_name(type)),
                     .value_bytes = type->size};
    while (more--) scene->stores.at[scene->stores.count++] = NULL;
    scene->stores.at[id] = store;
    weft_bus_need_type_(scene->bus, type, "it is a component of a scene");
    add_relaxed(&scene->components[id / 32], UINT32_C(1) << id % 32); // The bit is clear.
    return WEFT_OK;
}

bool weft_object_exists(const weft_scene *scene, weft_object object) {
    return find_slot(scene, object);
}

int weft_object_layer(const weft_scene *scene, weft_object object) {
    const Slot *slot = find_slot(scene, object);
    return slot ? slot->layer : -1;
}

const char *weft_object_name(const weft_scene *scene, weft_object object) {
    const Slot *slot = find_slot(scene, object);
    return slot ? slot->name : NULL;
}

void *weft_object_get(const weft_scene *scene, weft_object object, const weft_type *type) {
    const Store *store = store_of(scene, type);
    uint32_t first = store_find(store, object);
    return first ? store_value(store, first) : NULL;
}

weft_component weft_object_first(const weft_scene *scene, weft_object object,
                                 const weft_type *type) {
    const Store *store = store_of(scene, type);
    return weft_component_next(
        (weft_component){.store_ = store, .next_ = store_find(store, object)});
}

weft_component weft_component_next(weft_component component) {
    const Store *store = component.store_;
    if (!component.next_) return (weft_component){0};
    const Link *link = store_link(store, component.next_);
    return (weft_component){store_value(store, component.next_), link->id, store, link->next};
}

weft_view weft_scene_components(const weft_scene *scene, const weft_type *type) {
    const Store *store = store_of(scene, type);
    return store ? (weft_view){store->count, store->objects, store->values} : (weft_view){0};
}

weft_view weft_scene_layer(const weft_scene *scene, uint32_t layer) {
    if (layer >= WEFT_MAX_LAYERS) return (weft_view){0};
    return (weft_view){scene->layers[layer].count, scene->layers[layer].at, NULL};
}
