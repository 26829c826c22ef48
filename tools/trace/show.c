// Events as text and as JSON.
#include "program.h"

#include <math.h>
#include <stdlib.h>
#include <weft/text.h>

static const char *const ORIGINS[] = {"frame", "outside", "late", "carried", "delayed", "sent"};
static const char *const VERDICTS[] = {"unhandled", "handled", "consumed"};

static char *text_of(const weft_type *type, const Entry *entry) {
    static char *text;
    static size_t capacity;
    for (size_t length; (length = weft_payload_text(type, entry->seen.payload, entry->seen.size,
                                                    text, capacity)) >= capacity;)
        text = need(realloc(text, capacity = 2 * length + 1));
    return text;
}

const char *field_text(const Entry *entry, const weft_field *field) {
    weft_field alone[] = {{"", field->kind, field->offset, field->size}, {0}};
    char *text = text_of(&(weft_type){.fields = alone}, entry) + strlen("{=");
    size_t quote = field->kind == WEFT_TEXT;
    text[strlen(text) - strlen("}") - quote] = '\0';
    return text + quote;
}

void print_entry(const Entry *entry) {
    const weft_observation *seen = &entry->seen;
    printf(ID_FORMAT " %s  wave %" PRIu32 ", %s, %s", ID_PARTS(*seen), text_of(seen->type, entry),
           seen->wave, ORIGINS[seen->origin], VERDICTS[seen->verdict]);
    if (seen->cause.known)
        printf(", caused by %s" ID_FORMAT, seen->cause.batch ? "the batch at " : "",
               ID_PARTS(seen->cause));
    puts(entry->abandoned ? ", abandoned" : "");
}

// JSON holds only UTF-8, so other bytes are written as the escapes of the text form.
static json_t *name_json(const char *name) {
    char text[PRINTABLE_BYTES];
    json_t *string = json_string(name);
    return string ? string : json_string(weft_printable_(name, text));
}

// What JSON has no number for becomes a string: NaN, the infinities, and integers from 2^63.
static json_t *value_json(const Entry *entry, const weft_field *value) {
    const char *text = field_text(entry, value);
    if (value->kind == WEFT_BOOL) return json_boolean(text[0] == 't');
    if (value->kind >= WEFT_F32)
        return isfinite(strtod(text, NULL)) ? json_real(strtod(text, NULL)) : json_string(text);
    bool fits = value->kind != WEFT_U64 || strtoull(text, NULL, 10) <= INT64_MAX;
    return fits ? json_integer(strtoll(text, NULL, 10)) : json_string(text);
}

static json_t *field_json(const Entry *entry, const weft_field *field) {
    size_t bytes = weft_field_bytes(field, entry->seen.payload, entry->seen.size);
    uint32_t each = (uint32_t)weft_kind_size(field->kind);
    if (field->kind == WEFT_TEXT) {
        json_t *string = json_stringn((const char *)entry->seen.payload + field->offset, bytes);
        return string ? string : json_string(field_text(entry, field));
    }
    if (field->size == each) return value_json(entry, field);
    json_t *array = json_array();
    for (uint32_t at = 0; at < bytes; at += each)
        json_array_append_new(
            array, value_json(entry, &(weft_field){"", field->kind, field->offset + at, each}));
    return array;
}

json_t *entry_json(const Entry *entry) {
    const weft_observation *seen = &entry->seen;
    json_t *fields = json_object();
    for (const weft_field *field = seen->type->fields; field && field->name; field++) {
        json_t *name = name_json(field->name);
        json_object_set_new(fields, json_string_value(name), field_json(entry, field));
        json_decref(name);
    }
    return need(json_pack("{so sI sI sb so sI so sI sI ss ss so? so*}", "id",
                          json_sprintf(ID_FORMAT, ID_PARTS(*seen)), "frame",
                          (json_int_t)seen->frame, "index", (json_int_t)seen->index, "cosmetic",
                          seen->cosmetic, "type", name_json(seen->type->name), "size",
                          (json_int_t)entry->seen.size, "fields", fields, "dispatch",
                          (json_int_t)seen->dispatch, "wave", (json_int_t)seen->wave, "origin",
                          ORIGINS[seen->origin], "verdict", VERDICTS[seen->verdict], "cause",
                          seen->cause.known ? json_sprintf(ID_FORMAT, ID_PARTS(seen->cause)) : NULL,
                          "abandoned", entry->abandoned ? json_true() : NULL));
}

void print_json(json_t *value) {
    if (json_dumpf(need(value), stdout, JSON_COMPACT | JSON_ENSURE_ASCII) != 0 && !ferror(stdout))
        die("out of memory");
    json_decref(value);
}
