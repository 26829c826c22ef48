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
