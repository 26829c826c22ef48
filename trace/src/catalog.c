// Finds what is known of a type by the address of the bus's copy.
#include "catalog.h"

static bool is_dense(const weft_type *type) {
    size_t end = 0;
    for (const weft_field *field = type->fields; field && field->name; field++) {
        if (field->offset != end || !field->size || field->kind == WEFT_TEXT) return false;
        end += field->size;
    }
    return end == type->size;
}

Known *weft_catalog_add(Catalog *catalog, const weft_type *type) {
    size_t i = (size_t)((uintptr_t)type * UINT64_C(0x9e3779b97f4a7c15) >> 40) % CATALOG_SLOTS;
    while (catalog->slots[i] && catalog->types[catalog->slots[i] - 1].type != type)
        i = (i + 1) % CATALOG_SLOTS;
    if (!catalog->slots[i]) {
        catalog->types[catalog->count++] =
            (Known){.type = type,
                    .name_hash = XXH3_64bits(type->name, strlen(type->name)),
                    .dense = is_dense(type)};
        catalog->slots[i] = (uint16_t)catalog->count;
    }
    return catalog->last = &catalog->types[catalog->slots[i] - 1];
}

void *weft_trace_allocate(weft_bus *bus, size_t size, const char *call) {
    void *memory = weft_allocate(weft_bus_allocator(bus), size, 8);
    if (memory) return memset(memory, 0, size);
    weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    return NULL;
}
