// Writes an event as one line of text that is safe to print.
#include "../../include/weft/text.h"

#include "record.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Text {
    char *buffer;
    size_t capacity, length;
} Text;

// A piece goes in whole or not at all, so a character is never cut in two.
static void write_bytes(Text *text, const void *bytes, size_t size) {
    if (text->length + size < text->capacity) {
        memcpy(text->buffer + text->length, bytes, size);
        text->buffer[text->length + size] = '\0';
    }
    text->length += size;
}

static void put_text(Text *text, const char *piece) {
    write_bytes(text, piece, strlen(piece));
}

// The length of the character here, or zero if it is a control character or not UTF-8.
static size_t printable_bytes(const unsigned char *at, size_t left) {
    static const uint32_t least[] = {0, 0x20, 0xa0, 0x800, 0x10000};
    size_t size = *at < 0x7f ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    if (size == 0 || size > left) return 0;
    uint32_t code = size == 1 ? *at : *at & 0xffU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code >= least[size] && code <= 0x10ffff && code >> 11 != 0x1b ? size : 0;
}

static void put_escaped(Text *text, const void *bytes, size_t left) {
    for (const unsigned char *at = bytes; left;) {
        size_t size = printable_bytes(at, left);
        if (size && *at != '"' && *at != '\\') {
            write_bytes(text, at, size);
        } else {
            char escape[8];
            snprintf(escape, sizeof escape, size ? "\\%c" : "\\x%02x", *at);
            put_text(text, escape);
            size = 1;
        }
        at += size;
        left -= size;
    }
}

// With as few digits as give the value back, and a point in every locale.
static void print_float(char digits[32], double value, bool single) {
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, 32, "%.*g", precision, value);
        if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value) break;
    }
    char *comma = strchr(digits, ',');
    if (comma) *comma = '.';
}

static void put_value(Text *text, weft_kind kind, const unsigned char *bytes) {
    char digits[32];
    size_t size = weft_kind_size(kind);
    uint64_t bits = read_unsigned(bytes, size), sign = UINT64_C(1) << (8 * size - 1);
    float single;
    double wide;
    if (kind == WEFT_BOOL)
        snprintf(digits, sizeof digits, "%s", bits ? "true" : "false");
    else if (kind == WEFT_F32)
        print_float(digits, *(float *)memcpy(&single, bytes, sizeof single), true);
    else if (kind == WEFT_F64)
        print_float(digits, *(double *)memcpy(&wide, bytes, sizeof wide), false);
    else if (kind <= WEFT_I64)
        snprintf(digits, sizeof digits, "%lld", (long long)((bits ^ sign) - sign));
    else
        snprintf(digits, sizeof digits, "%llu", (unsigned long long)bits);
    put_text(text, digits);
}

static void put_field(Text *text, const weft_field *field, const unsigned char *bytes,
                      size_t used) {
    size_t each = weft_kind_size(field->kind);
    put_escaped(text, field->name, strlen(field->name));
    if (!each) return; // It is skipped, so only its name is known.
    if (field->kind == WEFT_TEXT) {
        put_text(text, "=\"");
        put_escaped(text, bytes, used);
        put_text(text, "\"");
        return;
    }
    put_text(text, field->size == each ? "=" : "=[");
    for (size_t at = 0; at < used; at += each) {
        if (at) put_text(text, ", ");
        put_value(text, field->kind, bytes + at);
    }
    if (field->size != each) put_text(text, "]");
}

size_t weft_payload_text(const weft_type *type, const void *payload, size_t size, char *buffer,
                         size_t capacity) {
    Text text = {buffer, capacity, 0};
    if (capacity) buffer[0] = '\0';
    put_escaped(&text, weft_type_name(type), strlen(weft_type_name(type)));
    char bytes[32];
    weft_values_ at;
    if (!weft_fields_first_(&at.fields, type)) {
        snprintf(bytes, sizeof bytes, "(%zu bytes)", size);
        put_text(&text, bytes);
        return text.length;
    }
    const char *before = "{";
    WEFT_FOR_VALUES_ (&at, type, payload, size) {
        put_text(&text, before);
        before = ", ";
        if (at.field) {
            put_field(&text, at.field, at.bytes, at.size);
        } else {
            snprintf(bytes, sizeof bytes, "%zu bytes more", at.size);
            put_text(&text, bytes);
        }
    }
    put_text(&text, "}");
    return text.length;
}

size_t weft_event_text(const weft_bus *bus, const weft_event *event, char *buffer,
                       size_t capacity) {
    return weft_payload_text(weft_event_type(bus, event), event_bytes(event), event->size_, buffer,
                             capacity);
}
