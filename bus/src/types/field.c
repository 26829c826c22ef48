// Reads lists of fields: how many bytes each holds, and the members of structs.
#include "../../seams/library.h"

#include "../base/memory.h"

#include <stdio.h>

size_t weft_kind_size(weft_kind kind) {
    static const unsigned char sizes[] = {0, 1, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return (size_t)kind < sizeof sizes ? sizes[kind] : 0;
}

size_t weft_field_bytes(const weft_field *field, const void *payload, size_t payload_size) {
    size_t bytes = field->size ? field->size : payload_size - field->offset;
    if (field->kind != WEFT_TEXT) return bytes & (0 - weft_kind_size(field->kind));
    const char *text = (const char *)payload + field->offset, *end = memchr(text, '\0', bytes);
    return end ? (size_t)(end - text) : bytes;
}

static bool is_sound_struct(const weft_field *entry) {
    return entry[1].name && entry[1].kind == WEFT_MEMBERS_ && entry[1].size &&
           entry->size % entry[1].size == 0;
}

static const weft_field *take_tail(weft_field_walk_ *walk) {
    walk->field = walk->tail;
    walk->tail.kind = 0;
    return walk->field.kind ? &walk->field : NULL;
}

const weft_field *weft_fields_next_(weft_field_walk_ *walk) {
    for (;;) {
        uint32_t depth = walk->depth, offset = walk->levels[depth].offset;
        uint32_t *item = &walk->levels[depth].item, used = walk->levels[depth].name_bytes;
        const weft_field *at = walk->levels[depth].at;
        if (!at || !at->name) {
            walk->forgets |= at && at->size == WEFT_FORGETS_;
            if (depth == 0) return take_tail(walk);
            walk->depth--;
            continue;
        }
        char *name = walk->name + used;
        size_t room = sizeof walk->name - used;
        if (at->kind != WEFT_STRUCT_ || depth == WEFT_MAX_NESTING_ || !is_sound_struct(at)) {
            walk->levels[depth].at++;
            if (depth == 0) return at;
            snprintf(name, room, "%s", at->name);
            walk->field = (weft_field){walk->name, at->kind, offset + at->offset, at->size};
            return &walk->field;
        }
        uint32_t each = at[1].size;
        if (*item == at->size / each) {
            *item = 0;
            walk->levels[depth].at += 2;
            continue;
        }
        int added = at->size == each ? snprintf(name, room, "%s.", at->name)
                                     : snprintf(name, room, "%s[%u].", at->name, (unsigned)*item);
        depth = ++walk->depth;
        const weft_members_ *members = (const void *)at[1].name;
        walk->levels[depth].at = members->find ? members->find() : members->fields;
        walk->levels[depth].offset = offset + at->offset + (*item)++ * each;
        walk->levels[depth].item = 0;
        walk->levels[depth].name_bytes = used + (uint32_t)smaller_of((size_t)added, room - 1);
    }
}

const weft_field *weft_fields_first_(weft_field_walk_ *walk, const weft_type *type) {
    walk->depth = walk->levels[0].offset = walk->levels[0].item = walk->levels[0].name_bytes = 0;
    walk->levels[0].at = !type->fields && type->find_fields_ ? type->find_fields_() : type->fields;
    walk->forgets = false;
    walk->tail = (weft_field){"tail", type->tail_, (uint32_t)type->size, 0};
    return weft_fields_next_(walk);
}

static bool enter_values(weft_values_ *at, const weft_field *field) {
    size_t offset = field ? field->offset : at->covered;
    at->field = field;
    at->bytes = at->payload + offset;
    at->size =
        field ? weft_field_bytes(field, at->payload, at->payload_size) : at->payload_size - offset;
    if (!field || !field->size) at->covered = at->payload_size;
    return field || at->size;
}

bool weft_values_next_(weft_values_ *at) {
    return enter_values(at, weft_fields_next_(&at->fields));
}

bool weft_values_first_(weft_values_ *at, const weft_type *type, const void *payload, size_t size) {
    at->payload = payload;
    at->payload_size = size;
    at->covered = smaller_of(type->size, size);
    return enter_values(at, weft_fields_first_(&at->fields, type));
}
