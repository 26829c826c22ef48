// How many bytes a field holds.
#include "../../include/weft/field.h"

#include <string.h>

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
