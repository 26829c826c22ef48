// Carries out requests, on the bus thread. Each is checked, and room is made for all of it, before
// anything changes. The layout is in request.h.
#include "request.h"

WEFT_DEFINE(weft_object_created, .categories = WEFT_CATEGORY_OBJECT,
            .fields = WEFT_FIELDS(weft_object_created, object, tag, layer),
            .key = WEFT_KEY(weft_object_created, object, WEFT_OBJECT_SPACE));
WEFT_DEFINE(weft_object_destroyed, .categories = WEFT_CATEGORY_OBJECT,
            .fields = WEFT_FIELDS(weft_object_destroyed, object, layer),
            .key = WEFT_KEY(weft_object_destroyed, object, WEFT_OBJECT_SPACE));

// A request as the handler reads it.
typedef struct Change {
    weft_scene *scene;
    const Request *request;
    const char *call, *name, *parts, *end;
} Change;

static const weft_type *component_named(const Change *change, const char *name) {
    weft_bus *bus = change->scene->bus;
    const weft_type *type = weft_bus_find_type(bus, name);
    if (store_of(change->scene, type)) return type;
    weft_bus_fail(bus, WEFT_UNREGISTERED, change->call, name,
                  "the type is not a component of this scene");
    return NULL;
}

// A request that was saved may be from before the component gained fields.
static bool lists_only_its_fields(const weft_type *part, const weft_type *type) {
    const weft_field *field = part->fields;
    for (const weft_field *own = type->fields; own && own->name && field->name; own++)
        field += own->kind == field->kind && own->offset == field->offset &&
                 own->size == field->size &&
                 (type->found_names_ || strcmp(own->name, field->name) == 0);
    return part->size == type->size && !field->name;
}

// Reads a part's description and name. If the layouts differ, the bus names the difference.
static const weft_type *read_described(const Change *change, const char **at) {
    weft_field fields[WEFT_MAX_FIELDS + 1] = {{0}};
    weft_type part = {0};
    read_description(at, change->end, &part, fields);
    const weft_type *type = component_named(change, read_name(at, change->end));
    if (!type || lists_only_its_fields(&part, type)) return type;

    weft_bus *bus = change->scene->bus;
    weft_type described = *type;
    described.size = part.size;
    described.fields = fields;
    if (part.size % type->alignment) described.alignment = 0;
    weft_bus_register(bus, &described, part.size, described.alignment);
    weft_bus_fail(bus, WEFT_CONFLICT, change->call, type->name,
                  "the part has another layout than the component, so nothing changed");
    return NULL;
}

// Moves `*at` to the value of the part that it is at, and returns its type. Or says what is wrong.
static const weft_type *read_part(const Change *change, const char **at) {
    const weft_type *type = *at != change->end && !**at
                                ? read_described(change, at)
                                : component_named(change, read_name(at, change->end));
    if (!type || type->size <= (size_t)(change->end - *at)) return type;
    weft_bus_fail(change->scene->bus, WEFT_CONFLICT, change->call, type->name,
                  "the part is smaller than the component");
    return NULL;
}

static bool no_memory(const Change *change) {
    weft_bus_fail(change->scene->bus, WEFT_NO_MEMORY, change->call, NULL,
                  "the allocator failed, so nothing changed");
    return false;
}

static bool reserve_parts(const Change *change) {
    const char *at = change->parts;
    uint32_t count = change->request->part_count;
    const weft_type *type = NULL;
    for (uint32_t i = 0; i < count; i++, at += type->size) {
        type = read_part(change, &at);
        if (!type) return false;
        if (!weft_store_reserve(store_of(change->scene, type), change->scene->allocator, i + 1))
            return no_memory(change);
    }
    if (!type || at == change->end) return true;
    weft_bus_fail(change->scene->bus, WEFT_CONFLICT, change->call, type->name,
                  "the part is larger than the component");
    return false;
}

static void add_parts(const Change *change, Slot *slot) {
    const char *at = change->parts;
    for (uint32_t i = 0; i < change->request->part_count; i++) {
        const weft_type *type = read_part(change, &at);
        weft_slot_add(change->scene, slot, type->id_, at);
        at += type->size;
    }
}

static bool prepare_spawn(const Change *change) {
    weft_scene *scene = change->scene;
    uint32_t layer = change->request->layer;
    if (layer >= WEFT_MAX_LAYERS || strlen(change->name) > WEFT_MAX_NAME_BYTES ||
        (!scene->first_free && scene->slots.count == WEFT_MAX_OBJECTS)) {
        weft_bus_fail(scene->bus, WEFT_LIMIT, change->call, NULL,
                      "a scene has 64 layers, names of at most 127 bytes and at most 2^24 objects");
        return false;
    }
    if (!array_make_room(scene->allocator, &scene->slots, !scene->first_free) ||
        !array_make_room(scene->allocator, &scene->layers[layer], 1))
        return no_memory(change);
    return reserve_parts(change);
}

// The sends below cannot fail: their payloads are small, and a request is not sent but dispatched.

static void spawn(const Change *change) {
    weft_scene *scene = change->scene;
    const Request *request = change->request;
    if (!prepare_spawn(change)) return;
    char *name = change->name[0] ? weft_pool_take(scene->names) : NULL;
    if (change->name[0] && !name) return;
    if (name) memcpy(name, change->name, strlen(change->name) + 1);
    Slot *slot = weft_slot_open(scene, request->layer, name);
    add_parts(change, slot);
    if (scene->saved) weft_bus_resume_key_(scene->bus, WEFT_OBJECT_SPACE, slot->object, false);
    weft_send(scene->bus, weft_object_created, slot->object, request->tag, request->layer);
}

void weft_changes_silence(weft_scene *scene, weft_object object) {
    if (scene->saved)
        weft_bus_suspend_key_(scene->bus, WEFT_OBJECT_SPACE, object, scene);
    else
        weft_unsubscribe_key(scene->bus, WEFT_OBJECT_SPACE, object);
}

static void destroy(weft_scene *scene, Slot *slot) {
    weft_send(scene->bus, weft_object_destroyed, slot->object, slot->layer);
    weft_changes_silence(scene, slot->object);
    weft_slot_close(scene, slot);
}

weft_result weft_scene_clear(weft_scene *scene) {
    if (scene->changing) return weft_changes_fail_busy(scene, "weft_scene_clear");
    scene->changing = true;
    for (size_t i = 0; i < scene->slots.count; i++)
        if (scene->slots.at[i].used) destroy(scene, &scene->slots.at[i]);
    scene->changing = false;
    return WEFT_OK;
}

static weft_verdict carry_out(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    static const char *const calls[] = {"weft_spawn", "weft_object_destroy", "weft_object_add",
                                        "weft_object_remove"};
    weft_scene *scene = user;
    const Request *request = weft_event_payload(event, NULL);
    const char *at = (const char *)(request + 1),
               *end = (const char *)request + weft_event_size(event), *name = read_name(&at, end);
    if (!name || request->action > REMOVE) return WEFT_IGNORED;
    Change change = {scene, request, calls[request->action], name, at, end};
    Slot *slot = find_slot(scene, request->object);
    scene->changing = true;
    if (request->action == SPAWN) spawn(&change);
    if (slot && request->action == DESTROY) destroy(scene, slot);
    if (slot && request->action == ADD && reserve_parts(&change)) add_parts(&change, slot);
    if (slot && request->action == REMOVE) {
        const weft_type *type = component_named(&change, name);
        if (type) weft_slot_remove(scene, slot, type->id_, request->tag);
    }
    scene->changing = false;
    return WEFT_HANDLED;
}

bool weft_changes_number_is_taken(const weft_bus *bus, uint64_t number) {
    return weft_bus_has_key_listener_(bus, &weft_scene_request_type, number);
}

weft_result weft_changes_fail_busy(const weft_scene *scene, const char *call) {
    return weft_bus_fail(scene->bus, WEFT_BUSY, call, NULL,
                         "not allowed in a handler of the scene's own events");
}

weft_result weft_changes_subscribe(weft_scene *scene, uint32_t number) {
    weft_bus *bus = scene->bus;
    weft_subscription id;
    weft_result result = weft_bus_register(bus, &weft_scene_request_type, sizeof(Request), 0);
    if (result == WEFT_OK) result = weft_register(bus, weft_object_created);
    if (result == WEFT_OK) result = weft_register(bus, weft_object_destroyed);
    weft_subscription_desc desc = {.handler = carry_out,
                                   .user = scene,
                                   .id = &id,
                                   .key = number,
                                   .owner = &scene->number,
                                   .name = "weft_scene"};
    if (result == WEFT_OK) result = weft_bus_subscribe(bus, &weft_scene_request_type, &desc);
    if (result != WEFT_OK) return result;
    if (scene->number) weft_unsubscribe(bus, scene->requests);
    scene->requests = id;
    scene->number = number;
    return WEFT_OK;
}
