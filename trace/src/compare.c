// Compares types and events field by field, so that padding never matters.
#include "compare.h"

#include <ctype.h>

// C++17 gives a member a number in place of its name, and that stands for any.
static bool has_number(const char *name) {
    for (const char *part = name; part; part = strchr(part + 1, '.'))
        if (isdigit((unsigned char)part[*part == '.'])) return true;
    return false;
}

static bool are_alike(const weft_field *a, const weft_field *b) {
    return a->kind == b->kind && a->size == b->size &&
           (strcmp(a->name, b->name) == 0 || has_number(a->name) || has_number(b->name));
}

const weft_field *weft_changed_field_(const weft_type *a, const weft_type *b) {
    static const weft_field none = {0};
    const weft_field *x = a->fields ? a->fields : &none, *y = b->fields ? b->fields : &none;
    while (x->name && y->name && are_alike(x, y)) x++, y++;
    return x->name ? x : y->name ? y : NULL;
}

// Lists mostly keep their order, so each search starts where the last one ended.
const weft_field *weft_lost_field(const weft_type *old, const weft_type *now) {
    const weft_field *at = now->fields;
    for (const weft_field *field = old->fields; field && field->name; field++) {
        const weft_field *first = at;
        if (!at) return field;
        while (at->offset != field->offset || !are_alike(field, at)) {
            at = at[1].name ? at + 1 : now->fields;
            if (at == first) return field;
        }
    }
    return NULL;
}

const weft_field *weft_differing_field_(const Entry *a, const Entry *b) {
    const weft_field *y = b->seen.type->fields;
    for (const weft_field *x = a->seen.type->fields; x && x->name; x++, y++) {
        size_t size = weft_field_bytes(x, a->seen.payload, a->seen.size);
        if (size != weft_field_bytes(y, b->seen.payload, b->seen.size) ||
            memcmp((const char *)a->seen.payload + x->offset,
                   (const char *)b->seen.payload + y->offset, size) != 0)
            return x;
    }
    return NULL;
}

char *weft_printable_(const char *name, char text[PRINTABLE_BYTES]) {
    size_t length = weft_payload_text(&(weft_type){.name = name}, "", 0, text, PRINTABLE_BYTES);
    text[length - strlen("(0 bytes)")] = '\0';
    return text;
}
