// Writes requests, on any thread. The layout is in request.h.
#include "request.h"

// Shows `visit` a name, and returns it. Gives NULL if the request ends too soon.
static const char *visit_name(const char **at, const char *end, weft_rest_visit_ *visit,
                              void *user) {
    const char *name = read_name(at, end);
    if (name) visit(NULL, name, (size_t)(*at - name), true, user);
    return name;
}

// Whether a part has a description depends on timing, so that does not count.
static void walk_request(const weft_bus *bus, const void *payload, size_t size,
                         weft_rest_visit_ *visit, void *user) {
    const char *at = (const char *)payload + sizeof(Request), *end = (const char *)payload + size;
    if (!visit_name(&at, end, visit, user)) return;
    while (at != end) {
        const char *start = at;
        if (!*at)
            read_description(&at, end, &(weft_type){0}, (weft_field[WEFT_MAX_FIELDS + 1]){{0}});
        visit(NULL, start, (size_t)(at - start), false, user);
        const weft_type *type = weft_bus_find_type(bus, visit_name(&at, end, visit, user));
        if (!type || type->walk_rest_ || type->size > (size_t)(end - at)) return;
        visit(type, at, type->size, true, user);
        at += type->size;
    }
}

weft_type weft_scene_request_type = {
    .name = "weft_scene_request",
    .size = sizeof(Request),
    .fields = WEFT_FIELDS(Request, scene, action, object, tag, layer, part_count),
    .key = WEFT_KEY(Request, scene, "weft_scene"),
    .addressed_ = true,
    .walk_rest_ = walk_request};

// Where the bytes of a request go. Without `bytes`, they are only counted.
typedef struct Draft {
    char *bytes;
    size_t size;
} Draft;

static void append(Draft *draft, const void *bytes, size_t size) {
    if (draft->bytes && bytes) memcpy(draft->bytes + draft->size, bytes, size);
    if (draft->bytes && !bytes) memset(draft->bytes + draft->size, 0, size);
    draft->size += size;
}

static void append_name(Draft *draft, const char *name) {
    append(draft, name, strlen(name) + 1);
}

static void append_description(Draft *draft, const weft_type *type) {
    append_name(draft, "");
    append(draft, &(uint32_t){(uint32_t)type->size}, sizeof(uint32_t));
    weft_field_walk_ walk;
    WEFT_FOR_FIELDS_ (field, &walk, type) {
        append(draft, &(FieldPlace){field->kind, field->offset, field->size}, sizeof(FieldPlace));
        append_name(draft, field->name);
    }
    append(draft, NULL, sizeof(FieldPlace));
}

static void append_request(Draft *draft, const Request *request, const char *name,
                           const weft_part *parts, bool described) {
    append(draft, request, sizeof *request);
    append_name(draft, name ? name : "");
    for (uint32_t i = 0; i < request->part_count; i++) {
        if (described) append_description(draft, parts[i].type);
        append_name(draft, weft_type_name(parts[i].type));
        append(draft, parts[i].value, parts[i].type->size);
    }
}

// Relaxed: a component that is missed is only described needlessly.
static bool is_component(const weft_scene *scene, const weft_type *type) {
    uint32_t id = type->id_;
    return id <= WEFT_MAX_TYPES &&
           load_relaxed(&((weft_scene *)scene)->components[id / 32]) >> id % 32 & 1;
}

static weft_result ask(const weft_scene *scene, weft_writer *writer, Request request,
                       const char *name, const weft_part *parts) {
    bool described = false;
    request.scene = scene->number;
    for (const weft_part *part = parts; part && part->type; part++, request.part_count++)
        described |= !is_component(scene, part->type);
    Draft draft = {0};
    append_request(&draft, &request, name, parts, described);
    draft = (Draft){.bytes = weft_writer_emplace(writer, &weft_scene_request_type, draft.size)};
    if (!draft.bytes) return weft_writer_failure(writer);
    append_request(&draft, &request, name, parts, described);
    return WEFT_OK;
}

weft_result weft_scene_spawn(const weft_scene *scene, weft_writer *writer,
                             const weft_spawn_desc *desc) {
    weft_spawn_desc full = desc ? *desc : (weft_spawn_desc){0};
    return ask(scene, writer, (Request){.action = SPAWN, .tag = full.tag, .layer = full.layer},
               full.name, full.parts);
}

weft_result weft_object_destroy(const weft_scene *scene, weft_writer *writer, weft_object object) {
    return ask(scene, writer, (Request){.action = DESTROY, .object = object}, NULL, NULL);
}

weft_result weft_object_add(const weft_scene *scene, weft_writer *writer, weft_object object,
                            weft_part part) {
    return ask(scene, writer, (Request){.action = ADD, .object = object}, NULL, WEFT_PARTS(part));
}

weft_result weft_object_remove(const weft_scene *scene, weft_writer *writer, weft_object object,
                               const weft_type *type, uint64_t id) {
    return ask(scene, writer, (Request){.action = REMOVE, .object = object, .tag = id},
               weft_type_name(type), NULL);
}
