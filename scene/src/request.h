// A request for a change to a scene: an event that anyone writes (request.c), and that the scene's
// handler carries out (change.c). Requests can be saved and recorded, so this layout must stay.
//
// Behind a request lie the object's name and then each part's type name and value. Names end in a
// zero, and nothing is aligned.
//
// A name does not prove a layout. So a part whose descriptor is not known to be a component's has a
// description in front: an empty name, its size, and each field as a FieldPlace and a name. A
// FieldPlace of zeros ends it.
#pragma once

#include "scene.h"

enum { SPAWN, DESTROY, ADD, REMOVE };

typedef struct weft_scene_request {
    uint32_t scene, action;
    weft_object object;
    uint64_t tag; // Or the id of the component to remove.
    uint32_t layer, part_count;
} weft_scene_request;
typedef weft_scene_request Request;

typedef struct FieldPlace {
    uint32_t kind, offset, size;
} FieldPlace;

extern weft_type weft_scene_request_type;

// A request may come from a file, so nothing in it is trusted. These move `*at` on, and the first
// two give NULL or false if it ends too soon.

static inline const char *read_name(const char **at, const char *end) {
    const char *name = *at, *zero = memchr(name, '\0', (size_t)(end - name));
    if (zero) *at = zero + 1;
    return zero ? name : NULL;
}

static inline bool read_into(void *into, size_t size, const char **at, const char *end) {
    if (size > (size_t)(end - *at)) return false;
    memcpy(into, *at, size);
    *at += size;
    return true;
}

/// Gives `type` the size and the fields. `fields` is zeros, with room for the most.
static inline void read_description(const char **at, const char *end, weft_type *type,
                                    weft_field *fields) {
    uint32_t size = 0;
    size_t count = 0;
    read_name(at, end);
    read_into(&size, sizeof size, at, end);
    for (FieldPlace place;
         read_into(&place, sizeof place, at, end) && place.kind && count < WEFT_MAX_FIELDS;)
        fields[count++] =
            (weft_field){read_name(at, end), (weft_kind)place.kind, place.offset, place.size};
    type->size = size;
    type->fields = fields;
}
