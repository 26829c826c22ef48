// Compares types and events field by field, so that padding never matters.
#include "compare.h"

#include <weft/text.h>

const weft_field *weft_changed_field_(const weft_type *a, const weft_type *b, bool exactly) {
    static const weft_field none = {0};
    const weft_field *x = a->fields ? a->fields : &none, *y = b->fields ? b->fields : &none;
    for (; x->name && y->name; x++, y++)
        if (strcmp(x->name, y->name) != 0 || x->kind != y->kind || x->size != y->size ||
            (exactly && x->offset != y->offset))
            break;
    return x->name ? x : y->name ? y : NULL;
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
