// Events as text and as JSON.
#include "program.h"

#include <ctype.h>
#include <stdlib.h>
#include <weft/weft.h>

static const char *const ORIGINS[] = {"frame", "outside", "late", "carried", "delayed", "sent"};
static const char *const VERDICTS[] = {"unhandled", "handled", "consumed", "outlet"};

static char *text_of(const weft_type *type, const Entry *entry) {
    static char *text;
    static size_t capacity;
    for (size_t length; (length = weft_payload_text(type, entry->seen.payload, entry->seen.size,
                                                    text, capacity)) >= capacity;)
        text = need(realloc(text, capacity = 2 * length + 1));
    return text;
}

const char *payload_text(const Entry *entry) {
    return text_of(entry->seen.type, entry);
}

const char *field_text(const Entry *entry, const weft_field *field) {
    weft_field alone[] = {{"", field->kind, field->offset, field->size}, {0}};
    char *text =
        text_of(&(weft_type){.size = entry->seen.size, .fields = alone}, entry) + strlen("{=");
    size_t quote = field->kind == WEFT_TEXT;
    text[strlen(text) - strlen("}") - quote] = '\0';
    return text + quote;
}

void print_entry(FILE *out, const Entry *entry) {
    const weft_observation *seen = &entry->seen;
    fprintf(out, ID_FORMAT " %s  wave %" PRIu32 ", %s, %s", ID_PARTS(*seen), payload_text(entry),
            seen->wave, ORIGINS[seen->origin], VERDICTS[seen->verdict]);
    char name[PRINTABLE_BYTES];
    if (entry->publisher) fprintf(out, ", from %s", weft_printable_(entry->publisher, name));
    if (seen->cause.known)
        fprintf(out, ", caused by %s" ID_FORMAT, seen->cause.batch ? "the batch at " : "",
                ID_PARTS(seen->cause));
    fputs(entry->abandoned ? ", abandoned\n" : "\n", out);
}

// JSON holds only UTF-8, so other bytes are written as the escapes of the text form.
json_t *name_json(const char *name) {
    char text[PRINTABLE_BYTES];
    json_t *string = json_string(name);
    return string ? string : json_string(weft_printable_(name, text));
}

// Building a tree for each event would take most of a command's time. So the punctuation is printed
// here, and only text that needs escaping goes through the library.
static void print_string(json_t *string) {
    if (json_dumpf(need(string), stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) != 0 &&
        !ferror(stdout))
        die("out of memory");
    json_decref(string);
}

void print_name_json(const char *name) {
    const char *at = name;
    while (isalnum((unsigned char)*at) || *at == '_' || *at == '.') at++;
    if (*at) {
        print_string(name_json(name));
        return;
    }
    putchar('"');
    fputs(name, stdout);
    putchar('"');
}

// What JSON has no number for becomes a string: NaN, the infinities, and integers from 2^63.
static void print_value(const Entry *entry, const weft_field *value) {
    const char *text = field_text(entry, value);
    bool real = value->kind >= WEFT_F32;
    if (real ? !isdigit((unsigned char)text[text[0] == '-'])
             : value->kind == WEFT_U64 && strtoull(text, NULL, 10) > INT64_MAX) {
        print_string(json_string(text));
        return;
    }
    fputs(text, stdout);
    if (real && !strpbrk(text, ".e")) fputs(".0", stdout);
}

static void print_field(const Entry *entry, const weft_field *field) {
    size_t bytes = weft_field_bytes(field, entry->seen.payload, entry->seen.size);
    uint32_t each = (uint32_t)weft_kind_size(field->kind);
    if (field->kind == WEFT_TEXT) {
        json_t *string = json_stringn((const char *)entry->seen.payload + field->offset, bytes);
        print_string(string ? string : json_string(field_text(entry, field)));
    } else if (field->size == each) {
        print_value(entry, field);
    } else {
        putchar('[');
        for (uint32_t at = 0; at < bytes; at += each) {
            if (at) putchar(',');
            print_value(entry, &(weft_field){"", field->kind, field->offset + at, each});
        }
        putchar(']');
    }
}

void print_entry_json(const Entry *entry) {
    const weft_observation *seen = &entry->seen;
    printf("{\"id\":\"" ID_FORMAT "\",\"frame\":%" PRId64 ",\"index\":%" PRIu32
           ",\"cosmetic\":%s,\"type\":",
           ID_PARTS(*seen), (int64_t)seen->frame, seen->index, seen->cosmetic ? "true" : "false");
    print_name_json(seen->type->name);
    printf(",\"size\":%zu,\"fields\":{", seen->size);
    for (const weft_field *field = seen->type->fields; field && field->name; field++) {
        if (field != seen->type->fields) putchar(',');
        print_name_json(field->name);
        putchar(':');
        print_field(entry, field);
    }
    printf("},\"dispatch\":%" PRIu32 ",\"wave\":%" PRIu32
           ",\"origin\":\"%s\",\"verdict\":\"%s\",\"cause\":",
           seen->dispatch, seen->wave, ORIGINS[seen->origin], VERDICTS[seen->verdict]);
    if (seen->cause.known)
        printf("\"" ID_FORMAT "\"", ID_PARTS(seen->cause));
    else
        fputs("null", stdout);
    fputs(",\"publisher\":", stdout);
    if (entry->publisher)
        print_name_json(entry->publisher);
    else
        fputs("null", stdout);
    fputs(entry->abandoned ? ",\"abandoned\":true}" : "}", stdout);
}
