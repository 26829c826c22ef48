// Reads lists of fields: how many bytes each holds, the members of structs, and what is left out.
#include "../../include/weft/type.h"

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

const weft_field *weft_fields_next_(weft_field_walk_ *walk) {
    for (;;) {
        uint32_t depth = walk->depth, offset = walk->levels[depth].offset;
        uint32_t *item = &walk->levels[depth].item, used = walk->levels[depth].name_bytes;
        const weft_field *at = walk->levels[depth].at;
        if (!at || !at->name) {
            if (depth == 0) return NULL;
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
        walk->levels[depth].at = ((const weft_members_ *)(const void *)at[1].name)->fields;
        walk->levels[depth].offset = offset + at->offset + (*item)++ * each;
        walk->levels[depth].item = 0;
        walk->levels[depth].name_bytes = used + (uint32_t)smaller_of((size_t)added, room - 1);
    }
}

const weft_field *weft_fields_first_(weft_field_walk_ *walk, const weft_field *list) {
    walk->depth = walk->levels[0].offset = walk->levels[0].item = walk->levels[0].name_bytes = 0;
    walk->levels[0].at = list;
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
    return enter_values(at, weft_fields_first_(&at->fields, type->fields));
}

// How a struct that a field lies in may be aligned: as its widest member, or as the whole payload
// if that is more than any number needs.
static size_t struct_alignment(const weft_field *list, const weft_field *field, size_t alignment) {
    size_t length = strcspn(field->name, ".["), widest = 1;
    if (!field->name[length]) return 1;
    for (const weft_field *other = list; other->name; other++)
        if (strncmp(other->name, field->name, length + 1) == 0)
            widest = larger_of(widest, weft_kind_size(other->kind));
    return alignment > 8 ? alignment : widest;
}

bool weft_fields_leave_out_(const weft_field *list, size_t size, size_t alignment) {
    size_t end = 0, widest = alignment > 8 ? alignment : 1;
    const weft_field *last = NULL; // The one that reaches to `end`.
    for (bool advanced = true; advanced;) {
        advanced = false;
        for (const weft_field *field = list; field && field->name; field++) {
            size_t each = weft_kind_size(field->kind);
            size_t field_end = field->size ? field->offset + field->size : size;
            if (field_end <= end) continue;
            if (field->offset > round_up(end, each) &&
                field->offset >
                    round_up(end, larger_of(struct_alignment(list, field, alignment),
                                            last ? struct_alignment(list, last, alignment) : 1)))
                continue;
            end = field_end;
            last = field;
            widest = larger_of(widest, each);
            advanced = true;
        }
    }
    return round_up(end, widest) < size;
}
