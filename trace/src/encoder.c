// Writes observations as the records of docs/formats.md.
#include "encoder.h"

#include <weft/release.h>

enum {
    EVENT_BYTES = 64, // At most, without the payload.
};

#define PUT(at, T, value) put(at, &(T){(T)(value)}, sizeof(T))

static inline unsigned char *put(unsigned char *at, const void *bytes, size_t size) {
    return (unsigned char *)memcpy(at, bytes, size) + size;
}

static bool grow(Encoder *encoder, Bytes *bytes, size_t more) {
    encoder->failed = encoder->failed || bytes->count + more > MAX_CHUNK_BYTES ||
                      !array_make_room(weft_bus_allocator(encoder->bus), bytes, more);
    return !encoder->failed;
}

// The end of the bytes, with `more` free behind it, or NULL.
static inline unsigned char *room(Encoder *encoder, Bytes *bytes, size_t more) {
    if (bytes->count + more > bytes->room.capacity && !grow(encoder, bytes, more)) return NULL;
    return bytes->at + bytes->count;
}

static void took(Encoder *encoder, const unsigned char *end) {
    encoder->chunk->bytes.count = (size_t)(end - encoder->chunk->bytes.at);
}

static void begin_frame(Encoder *encoder) {
    encoder->in_frame = true;
    encoder->frame_start = encoder->chunk->bytes.count;
    encoder->place = (Place){0};
    encoder->last.flags_at = 0;
    encoder->flags_at[0].count = encoder->flags_at[1].count = 0;
    if (room(encoder, &encoder->chunk->bytes, sizeof(FrameHeader)))
        encoder->chunk->bytes.count += sizeof(FrameHeader);
}

static void describe(Encoder *encoder, Known *known) {
    const weft_type *type = known->type;
    if (!known->chunk) known->wanted = !encoder->filter || encoder->filter(type, encoder->user);
    known->chunk = encoder->chunk_number;
    size_t bytes = 2 * (WEFT_MAX_NAME_BYTES + 8);
    for (const weft_field *field = type->fields; field && field->name; field++)
        bytes += strlen(field->name) + 6;
    unsigned char *at = known->wanted ? room(encoder, &encoder->chunk->bytes, bytes) : NULL;
    if (!at) return;
    known->number = encoder->type_count++;
    at = put(PUT(at, uint16_t, RECORD_TYPE), type->name, strlen(type->name) + 1);
    at = PUT(at, uint16_t, type->size);
    for (const weft_field *field = type->fields; field && field->name; field++) {
        at = PUT(put(at, field->name, strlen(field->name) + 1), uint8_t, field->kind);
        at = PUT(PUT(at, uint16_t, field->offset), uint16_t, field->size);
    }
    took(encoder, PUT(at, uint8_t, 0));
}

static inline const Known *meet(Encoder *encoder, const weft_type *type) {
    if (!encoder->in_frame) begin_frame(encoder);
    Known *known = catalog_find(&encoder->catalog, type);
    if (known->chunk != encoder->chunk_number) describe(encoder, known);
    return known;
}

static unsigned char *put_place(Encoder *encoder, unsigned char *at) {
    return put(PUT(at, uint16_t, RECORD_PLACE), &encoder->place, sizeof(Place));
}

// Bytes outside the fields may be stale, so they are kept only where a replay will need them.
static unsigned char *put_fields(unsigned char *at, const weft_type *type,
                                 const unsigned char *payload, size_t size) {
    memset(at, 0, size);
    for (const weft_field *field = type->fields; field && field->name; field++)
        memcpy(at + field->offset, payload + field->offset, weft_field_bytes(field, payload, size));
    return at + size;
}

// Keeps the place of the last event's flags, whose verdict has not come before the next event.
static void defer_verdict(Encoder *encoder) {
    Bytes *table = &encoder->flags_at[encoder->last.cosmetic];
    size_t at = (size_t)encoder->last.index * sizeof(uint32_t);
    if (at < table->count || !room(encoder, table, at + sizeof(uint32_t) - table->count)) return;
    memset(table->at + table->count, 0, at - table->count);
    table->count = (size_t)(PUT(table->at + at, uint32_t, encoder->last.flags_at) - table->at);
}

// A vote for the chunk's usual length of a record. One that breaks a run outweighs many in it.
static void vote(Chunk *chunk, size_t bytes) {
    chunk->votes += bytes == chunk->row_bytes ? 1 : -16;
    if (chunk->votes >= 0) return;
    chunk->row_bytes = bytes;
    chunk->votes = 0;
}

// Writes an event's type and flags, and notes where its verdict goes.
static inline unsigned char *put_head(Encoder *encoder, unsigned char *at, const Known *known,
                                      const weft_observation *seen, unsigned flags) {
    encoder->place.indexes[seen->cosmetic]++;
    encoder->last =
        (Awaiting){seen->index, (uint32_t)(at + 2 - encoder->chunk->bytes.at), seen->cosmetic};
    flags |= seen->origin | (seen->cosmetic ? EVENT_COSMETIC : 0U);
    return PUT(PUT(at, uint16_t, known->number), uint8_t, flags);
}

static inline bool is_next(const Place *place, const weft_observation *seen) {
    return place->dispatch == seen->dispatch && place->wave == seen->wave &&
           place->indexes[seen->cosmetic] == seen->index;
}

static __attribute__((noinline)) void put_any_event(Encoder *encoder,
                                                    const weft_observation *seen) {
    const Known *known = meet(encoder, seen->type);
    size_t size = seen->size;
    unsigned char *start =
        known->wanted ? room(encoder, &encoder->chunk->bytes, EVENT_BYTES + size) : NULL;
    unsigned char *at = start;
    encoder->plain = start && known->dense ? known : NULL;
    if (!start) return;
    if (!is_next(&encoder->place, seen)) {
        encoder->place.dispatch = seen->dispatch;
        encoder->place.wave = seen->wave;
        encoder->place.indexes[seen->cosmetic] = seen->index;
        at = put_place(encoder, at);
    }
    if (encoder->last.flags_at) defer_verdict(encoder);
    bool sized = size != seen->type->size;
    at = put_head(encoder, at, known, seen,
                  (seen->cause.known ? EVENT_CAUSE : 0U) | (sized ? EVENT_SIZE : 0U));
    if (seen->cause.known) {
        at = PUT(PUT(at, uint32_t, seen->frame - seen->cause.frame), uint32_t, seen->cause.index);
        at = PUT(at, uint8_t,
                 (seen->cause.batch ? CAUSE_BATCH : 0) |
                     (seen->cause.cosmetic ? CAUSE_COSMETIC : 0));
    }
    if (sized) at = PUT(at, uint16_t, size);
    bool whole =
        (known->dense && !sized) || ((!seen->type->fields || seen->origin == WEFT_FROM_OUTSIDE) &&
                                     !weft_bus_is_owning(encoder->bus, seen->type));
    at = whole ? put(at, seen->payload, size) : put_fields(at, seen->type, seen->payload, size);
    vote(encoder->chunk, (size_t)(at - start));
    took(encoder, at);
}

// Most events come from jobs, in runs of one type, and need nothing but a head and a copy.
void weft_encoder_event(const weft_observation *seen, void *user) {
    Encoder *encoder = user;
    const Known *known = encoder->plain;
    Chunk *chunk = encoder->chunk;
    size_t bytes = 3 + seen->size;
    if (known && known->type == seen->type && seen->size == seen->type->size &&
        !seen->cause.known && !encoder->last.flags_at && is_next(&encoder->place, seen) &&
        chunk->bytes.count + bytes <= chunk->bytes.room.capacity) {
        unsigned char *at = chunk->bytes.at + chunk->bytes.count;
        chunk->bytes.count += bytes;
        vote(chunk, bytes);
        memcpy(put_head(encoder, at, known, seen, 0), seen->payload, bytes - 3);
    } else {
        put_any_event(encoder, seen);
    }
}

void weft_encoder_verdict(const weft_observation *seen, void *user) {
    Encoder *encoder = user;
    const Bytes *table = &encoder->flags_at[seen->cosmetic];
    uint32_t offset = 0;
    if (encoder->last.flags_at && encoder->last.index == seen->index &&
        encoder->last.cosmetic == seen->cosmetic) {
        offset = encoder->last.flags_at;
        encoder->last.flags_at = 0;
    } else if (seen->index < table->count / sizeof offset)
        memcpy(&offset, table->at + seen->index * sizeof offset, sizeof offset);
    if (offset) encoder->chunk->bytes.at[offset] |= (uint8_t)(seen->verdict << EVENT_VERDICT_SHIFT);
}

void weft_encoder_dispatch(Encoder *encoder, uint32_t number) {
    if (!encoder->in_frame) begin_frame(encoder);
    unsigned char *at = number ? room(encoder, &encoder->chunk->bytes, EVENT_BYTES) : NULL;
    encoder->place.dispatch = at ? number : encoder->place.dispatch;
    if (at) took(encoder, put_place(encoder, at));
}

static void put_request(Encoder *encoder, unsigned code, weft_when when, const weft_event *event) {
    if (!encoder->in_frame) begin_frame(encoder);
    const Known *known = event ? meet(encoder, weft_event_type(encoder->bus, event)) : NULL;
    size_t size = event ? weft_event_size(event) : 0;
    unsigned char *at =
        !known || known->wanted ? room(encoder, &encoder->chunk->bytes, EVENT_BYTES + size) : NULL;
    if (!at) return;
    at = put(PUT(at, uint16_t, code), &when, sizeof when);
    if (known)
        at = put(PUT(PUT(at, uint16_t, known->number), uint16_t, size),
                 weft_event_payload(event, NULL), size);
    took(encoder, at);
}

void weft_encoder_delay(weft_when when, const weft_event *event, void *encoder) {
    put_request(encoder, event ? RECORD_DELAY : RECORD_CANCEL, when, event);
}

void weft_encoder_repeat(weft_when when, const weft_event *event, void *encoder) {
    put_request(encoder, RECORD_REPEAT, when, event);
}

bool weft_encoder_end_frame(Encoder *encoder, uint64_t frame, double dt,
                            const weft_report *report) {
    if (!encoder->in_frame) begin_frame(encoder);
    Chunk *chunk = encoder->chunk;
    encoder->in_frame = false;
    encoder->plain = NULL;
    // For the next trim. The appends above do not note how much they need.
    room_holds(&chunk->bytes.room, chunk->bytes.count);
    for (int i = 0; i < 2; i++) room_holds(&encoder->flags_at[i].room, encoder->flags_at[i].count);
    if (encoder->failed || chunk->bytes.count > MAX_CHUNK_BYTES) {
        chunk->bytes.count = encoder->frame_start;
        return false;
    }
    FrameHeader header = {frame,
                          dt,
                          report->dropped,
                          report->carried,
                          report->coalesced,
                          report->discarded,
                          chunk->bytes.count - encoder->frame_start - sizeof header};
    put(chunk->bytes.at + encoder->frame_start, &header, sizeof header);
    if (!chunk->frames++ || frame < chunk->least_frame) chunk->least_frame = frame;
    if (frame > chunk->most_frame) chunk->most_frame = frame;
    return true;
}

void weft_encoder_start(Encoder *encoder, Chunk *chunk) {
    *chunk = (Chunk){.bytes = {.at = chunk->bytes.at, .room = chunk->bytes.room}};
    encoder->chunk = chunk;
    encoder->chunk_number++;
    encoder->type_count = 0;
    encoder->failed = false;
}

void weft_encoder_trim(Encoder *encoder) {
    for (int i = 0; i < 2; i++) array_trim(weft_bus_allocator(encoder->bus), &encoder->flags_at[i]);
}

void weft_encoder_free(Encoder *encoder) {
    for (int i = 0; i < 2; i++) array_free(weft_bus_allocator(encoder->bus), &encoder->flags_at[i]);
}
