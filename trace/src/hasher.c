// Each event's name and field values are appended to a buffer, which is folded into the hash when
// it is full and when a frame ends. Where that happens depends only on the bytes.
#include "catalog.h"

struct weft_hasher {
    weft_bus *bus;
    uint64_t hash;
    size_t used;
    unsigned char buffer[2 * WEFT_MAX_PAYLOAD_BYTES];
    Catalog catalog;
};

static void fold(weft_hasher *hasher) {
    hasher->hash = weft_hasher_value(hasher);
    hasher->used = 0;
}

static inline void append(weft_hasher *hasher, const void *bytes, size_t size) {
    if (size > sizeof hasher->buffer - hasher->used) fold(hasher);
    memcpy(hasher->buffer + hasher->used, bytes, size);
    hasher->used += size;
}

static void hash_event(const weft_observation *seen, void *user) {
    weft_hasher *hasher = user;
    if (seen->cosmetic) return;
    const Known *known = catalog_find(&hasher->catalog, seen->type);
    const unsigned char *payload = seen->payload;
    append(hasher, &known->name_hash, sizeof known->name_hash);
    if (known->dense) append(hasher, payload, seen->type->size);
    for (const weft_field *field = seen->type->fields; !known->dense && field && field->name;
         field++) {
        uint32_t size = (uint32_t)weft_field_bytes(field, payload, seen->size);
        if (!field->size || field->kind == WEFT_TEXT) append(hasher, &size, sizeof size);
        append(hasher, payload + field->offset, size);
    }
}

static void hash_frame(uint64_t frame, double dt, const weft_report *report, void *hasher) {
    (void)frame, (void)dt, (void)report;
    fold(hasher);
}

weft_result weft_hasher_create(weft_bus *bus, weft_hasher **hasher) {
    weft_hasher *made = *hasher = weft_trace_allocate(bus, sizeof *made, "weft_hasher_create");
    if (!made) return WEFT_NO_MEMORY;
    made->bus = bus;
    weft_result result = weft_bus_observe(
        bus, &(weft_observer_desc){
                 .event = hash_event, .frame = hash_frame, .user = made, .owner = made});
    if (result != WEFT_OK) {
        weft_hasher_destroy(made);
        *hasher = NULL;
    }
    return result;
}

void weft_hasher_destroy(weft_hasher *hasher) {
    if (!hasher) return;
    weft_unsubscribe_owner(hasher->bus, hasher);
    weft_free(weft_bus_allocator(hasher->bus), hasher, sizeof *hasher);
}

uint64_t weft_hasher_value(const weft_hasher *hasher) {
    return XXH3_64bits_withSeed(hasher->buffer, hasher->used, hasher->hash);
}

const weft_type *weft_hasher_left_out(const weft_hasher *hasher, size_t nth) {
    for (size_t i = 0; i < hasher->catalog.count; i++) {
        const weft_type *type = hasher->catalog.types[i].type;
        if (weft_fields_leave_out_(type->fields, type->size, type->alignment) && nth-- == 0)
            return type;
    }
    return NULL;
}
