#include "described.h"

#include <stdio.h>

// The members that are listed so far, each followed by a comma. A struct's come as one.
static void list_members(const weft_type *type, char *text, size_t capacity) {
    const char *last = "";
    size_t used = 0;
    text[0] = '\0';
    for (const weft_field *field = type->fields; field && field->name && used < capacity; field++) {
        size_t length = strcspn(field->name, ".[");
        if (field->name[0] <= '9' || strncmp(last, field->name, length + 1) == 0) continue;
        used += (size_t)snprintf(text + used, capacity - used,
                                 field->kind == WEFT_SKIPPED ? "WEFT_SKIP(%.*s), " : "%.*s, ",
                                 (int)length, field->name);
        last = field->name;
    }
}

static weft_result fail_undescribed(Reporter *reporter, const Type *type, const char *call) {
    const char *name = type->desc.name, *symbol = type->symbol;
    if (type->described)
        return weft_fail(reporter, WEFT_UNDESCRIBED, call, name,
                         "no field says what its tail holds; %s",
                         type->from_cpp ? "add .tail<Item>() to its options"
                                        : "end the struct with an array such as `int items[]`, and "
                                          "its list with WEFT_REST(items)");
    char members[200];
    list_members(&type->desc, members, sizeof members);
    return weft_fail(reporter, WEFT_UNDESCRIBED, call, name,
                     "its fields do not account for every member; list each, and a pointer as "
                     "WEFT_SKIP(member): %s(%s, .fields%sWEFT_FIELDS(%s, %s...)%s);",
                     type->from_cpp ? "WEFT_EVENT" : "WEFT_DEFINE", symbol,
                     type->from_cpp ? "(" : " = ", symbol, members, type->from_cpp ? ")" : "");
}

static void note_undescribed(const weft_type *type, const void *bytes, size_t size, bool count,
                             void *found) {
    (void)bytes, (void)count;
    const Type *known = (const Type *)type;
    if (known && !known->cosmetic && !describes(known, size)) *(const Type **)found = known;
}

weft_result weft_check_described(Reporter *reporter, const Types *types, const Type *type,
                                 const void *payload, size_t size, const char *call) {
    const Type *found = NULL;
    note_undescribed(&type->desc, payload, size, true, &found);
    if (type->desc.walk_rest_ && !type->cosmetic)
        type->desc.walk_rest_(bus_of(types), payload, size, note_undescribed, &found);
    return found ? fail_undescribed(reporter, found, call) : WEFT_OK;
}
