// `--where`: compares a field with what a person typed, by value and not by spelling.
// page/filter.js does the same in the viewer, and a test holds the two together.
#include "program.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static bool word_is(const char *text, size_t length, const char *word) {
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

// `shown` is one value as `dump` writes it, and `typed` has `length` bytes.
static bool number_holds(weft_kind kind, const char *shown, const char *typed, size_t length) {
    char *end;
    if (kind == WEFT_BOOL) {
        if (word_is(typed, length, "true") || word_is(typed, length, "false"))
            return word_is(typed, length, shown);
        shown = shown[0] == 't' ? "1" : "0";
    }
    if (kind == WEFT_F32 || kind == WEFT_F64) {
        double has = kind == WEFT_F32 ? strtof(shown, NULL) : strtod(shown, NULL);
        double wanted = kind == WEFT_F32 ? strtof(typed, &end) : strtod(typed, &end);
        return length && end == typed + length && (has == wanted || (isnan(has) && isnan(wanted)));
    }
    // A whole number may be too long for a double, so it is compared as a sign and a size.
    bool negative = typed[0] == '-', has_negative = shown[0] == '-';
    const char *digits = typed + (negative || typed[0] == '+');
    unsigned long long has = strtoull(shown + has_negative, NULL, 10);
    errno = 0;
    unsigned long long wanted = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
    if (digits[0] < '0' || digits[0] > '9' || errno) return false;
    if (end == typed + length) return has == wanted && (negative == has_negative || !has);
    return strtod(typed, &end) == strtod(shown, NULL) && end == typed + length; // Such as 5.0.
}

static bool field_holds(const Entry *entry, const weft_field *field, const char *value) {
    size_t bytes = weft_field_bytes(field, entry->seen.payload, entry->seen.size);
    if (field->kind == WEFT_TEXT)
        return strcmp(field_text(entry, field), value) == 0 ||
               (strlen(value) == bytes &&
                memcmp((const char *)entry->seen.payload + field->offset, value, bytes) == 0);
    uint32_t each = (uint32_t)weft_kind_size(field->kind);
    value += strspn(value, "[ \t");
    for (uint32_t at = 0; at < bytes; at += each) {
        size_t length = strcspn(value, ",] \t");
        const char *shown =
            field_text(entry, &(weft_field){"", field->kind, field->offset + at, each});
        if (!number_holds(field->kind, shown, value, length)) return false;
        value += length + strspn(value + length, ", \t");
    }
    return !value[strspn(value, "] \t")];
}

static bool has_value(const Entry *entry, const char *word) {
    for (const weft_field *field = entry->seen.type->fields; field && field->name; field++)
        if (field->kind == WEFT_TEXT ? strcasestr(field_text(entry, field), word) != NULL
                                     : field_holds(entry, field, word))
            return true;
    return false;
}

static bool holds(const Entry *entry, const char *where) {
    const weft_type *type = entry->seen.type;
    size_t length = strcspn(where, "=");
    if (!where[length]) return strcasecmp(where, type->name) == 0 || has_value(entry, where);
    const char *value = where + length + 1;
    const weft_field *key = NULL;
    for (const weft_field *field = type->fields; field && field->name; field++) {
        if (strlen(field->name) == length && memcmp(field->name, where, length) == 0)
            return field_holds(entry, field, value);
        if (type->key.size && field->offset == type->key.offset && field->size == type->key.size)
            key = field;
    }
    if (word_is(where, length, "key")) return key && field_holds(entry, key, value);
    return word_is(where, length, "type") && strcasecmp(value, type->name) == 0;
}

bool passes_filters(const Entry *entry, const Options *options) {
    bool wanted = !options->types;
    for (const char **type = options->types; type && *type; type++)
        wanted |= strcmp(*type, entry->seen.type->name) == 0;
    for (const char **where = options->wheres; where && *where && wanted; where++)
        wanted = holds(entry, *where);
    return wanted;
}
