// Each event's name and field values are appended to a buffer, which is folded into the hash when
// it is full and when a frame ends. Where that happens depends only on the bytes.
#include "../../bus/src/base/memory.h"
#include "catalog.h"

struct weft_hasher {
    weft_bus *bus;
    uint64_t start; // Where in the game it began, as the key of its note in a saved state.
    size_t used;
    uint64_t hash; // With the used part of the buffer behind it, this is that note.
    unsigned char buffer[2 * WEFT_MAX_PAYLOAD_BYTES];
    Catalog catalog;
};

static uint64_t folded(const weft_hasher *hasher) {
    return XXH3_64bits_withSeed(hasher->buffer, hasher->used, hasher->hash);
}

static void fold(weft_hasher *hasher) {
    hasher->hash = folded(hasher);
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

static void hash_series(const weft_series_ *series, void *user) {
    weft_hasher *hasher = user;
    weft_observation seen = series->first;
    if (seen.cosmetic) return;
    const Known *known = catalog_find(&hasher->catalog, seen.type);
    const unsigned char *payload = seen.payload, *end = payload + series->count * seen.size;
    const uint64_t name_hash = known->name_hash;
    size_t size = seen.type->size, bytes = series->count * (sizeof name_hash + size);
    if (known->dense && size && bytes <= sizeof hasher->buffer - hasher->used) {
        for (unsigned char *at = hasher->buffer + hasher->used; payload != end;
             payload += seen.size) {
            memcpy(at, &name_hash, sizeof name_hash);
            copy_small(at + sizeof name_hash, payload, size);
            at += sizeof name_hash + size;
        }
        hasher->used += bytes;
        return;
    }
    for (size_t i = 0; i < series->count; i++) {
        seen.payload = payload + i * seen.size;
        hash_event(&seen, hasher);
    }
}

static void hash_frame(uint64_t frame, double dt, const weft_report *report, void *hasher) {
    (void)frame, (void)dt, (void)report;
    fold(hasher);
}

static void start_afresh(weft_hasher *hasher) {
    hasher->start = weft_bus_place_(hasher->bus) << 1;
    hasher->hash = hasher->used = 0;
}

static weft_note_ note_hash(void *user) {
    weft_hasher *hasher = user;
    return (weft_note_){hasher->start, &hasher->hash, sizeof hasher->hash + hasher->used};
}

static void rewind_hash(const weft_past_ *past, void *user) {
    weft_hasher *hasher = user;
    weft_note_ note = weft_past_note_(past, hasher->start);
    if (note.size < sizeof hasher->hash ||
        note.size - sizeof hasher->hash > sizeof hasher->buffer) {
        start_afresh(hasher);
        return;
    }
    Stream stream = {.in = note.bytes, .end = note.size};
    hasher->hash = take_number(&stream, sizeof hasher->hash);
    hasher->used = note.size - stream.at;
    memcpy(hasher->buffer, stream.in + stream.at, hasher->used);
}

weft_result weft_hasher_create(weft_bus *bus, weft_hasher **hasher) {
    weft_hasher *made = *hasher = weft_trace_allocate(bus, sizeof *made, "weft_hasher_create");
    if (!made) return WEFT_NO_MEMORY;
    made->bus = bus;
    start_afresh(made);
    static const weft_witness_ witness = {
        .series = hash_series, .note = note_hash, .rewound = rewind_hash};
    weft_result result = weft_bus_observe(bus, &(weft_observer_desc){.event = hash_event,
                                                                     .frame = hash_frame,
                                                                     .user = made,
                                                                     .owner = made,
                                                                     .witness_ = &witness});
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
    weft_bus_end_series_(hasher->bus);
    return folded(hasher);
}

const weft_type *weft_hasher_left_out(const weft_hasher *hasher, size_t nth) {
    weft_bus_end_series_(hasher->bus);
    for (size_t i = 0; i < hasher->catalog.count; i++) {
        const weft_type *type = hasher->catalog.types[i].type;
        if (weft_fields_leave_out_(type->fields, type->size, type->alignment) && nth-- == 0)
            return type;
    }
    return NULL;
}
