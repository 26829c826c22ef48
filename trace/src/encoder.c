// Writes observations as the records of docs/formats.md.
#include "encoder.h"

#include <weft/release.h>
#include <weft/state.h>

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

static void begin_part(Encoder *encoder) {
    encoder->in_part = true;
    encoder->place = (Place){0};
    encoder->agent = 0;
    encoder->last.flags_at = 0;
    encoder->flags_at[0].count = encoder->flags_at[1].count = 0;
    if (room(encoder, &encoder->chunk->bytes, PART_HEADER_BYTES))
        encoder->chunk->bytes.count += PART_HEADER_BYTES;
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
    at = PUT(at, uint8_t, 0);
    if (type->key.size)
        at = PUT(PUT(PUT(at, uint16_t, RECORD_KEY), uint16_t, type->key.offset), uint8_t,
                 type->key.size);
    took(encoder, at);
}

static inline const Known *meet(Encoder *encoder, const weft_type *type) {
    if (!encoder->in_part) begin_part(encoder);
    Known *known = catalog_find(&encoder->catalog, type);
    if (known->chunk != encoder->chunk_number) describe(encoder, known);
    return known;
}

static unsigned char *put_place(Encoder *encoder, unsigned char *at) {
    Stream stream = {.out = PUT(at, uint16_t, RECORD_PLACE), .end = EVENT_BYTES};
    move_place(&stream, &encoder->place);
    return stream.out + stream.at;
}

// Bytes outside the fields may be stale, so they are kept only where a replay will need them.
static unsigned char *put_fields(unsigned char *at, const weft_type *type,
                                 const unsigned char *payload, size_t size) {
    memset(at, 0, size);
    for (const weft_field *field = type->fields; field && field->name; field++)
        memcpy(at + field->offset, payload + field->offset, weft_field_bytes(field, payload, size));
    return at + size;
}

static unsigned char *put_payload(const Encoder *encoder, unsigned char *at, const weft_type *type,
                                  const void *payload, size_t size, bool whole) {
    return (whole || !type->fields) && !weft_bus_is_owning(encoder->bus, type)
               ? put(at, payload, size)
               : put_fields(at, type, payload, size);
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
static void vote(Chunk *chunk, size_t bytes, size_t count) {
    chunk->votes += (bytes == chunk->row_bytes ? 1 : -4) * (int64_t)count;
    if (chunk->votes >= 0) return;
    chunk->row_bytes = bytes;
    chunk->votes = (int64_t)count - 1;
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

void weft_encoder_event(const weft_observation *seen, void *user) {
    Encoder *encoder = user;
    const Known *known = meet(encoder, seen->type);
    size_t size = seen->size;
    unsigned char *start =
        known->wanted ? room(encoder, &encoder->chunk->bytes, EVENT_BYTES + size) : NULL;
    unsigned char *at = start;
    if (!start) return;
    if (!is_next(&encoder->place, seen)) {
        encoder->place.dispatch = seen->dispatch;
        encoder->place.wave = seen->wave;
        encoder->place.indexes[seen->cosmetic] = seen->index;
        at = put_place(encoder, at);
    }
    if (encoder->agent != seen->agent_)
        at = PUT(PUT(at, uint16_t, RECORD_BY), uint16_t, encoder->agent = seen->agent_);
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
    at = known->dense && !sized ? put(at, seen->payload, size)
                                : put_payload(encoder, at, seen->type, seen->payload, size, false);
    vote(encoder->chunk, (size_t)(at - start), 1);
    took(encoder, at);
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

// Most events come from jobs, and after the first need nothing but a head and a copy.
static bool put_rest_plainly(Encoder *encoder, const weft_series_ *series) {
    const weft_observation *first = &series->first;
    const Known *known = catalog_find(&encoder->catalog, first->type);
    size_t size = first->size, count = series->count - 1;
    if (!known->wanted) return true;
    if (!known->dense || size != first->type->size || first->cause.known) return false;
    unsigned char *at = room(encoder, &encoder->chunk->bytes, count * (3 + size));
    if (!at) return true;
    const unsigned char *payload = first->payload;
    const unsigned flags = first->origin | (first->cosmetic ? EVENT_COSMETIC : 0U),
                   number = known->number;
    for (const uint8_t *verdict = series->verdicts, *last = verdict + count; verdict++ != last;
         at += size) {
        at = PUT(PUT(at, uint16_t, number), uint8_t,
                 flags | (unsigned)*verdict << EVENT_VERDICT_SHIFT);
        copy_small(at, payload += size, size);
    }
    encoder->place.indexes[first->cosmetic] += count;
    vote(encoder->chunk, 3 + size, count);
    took(encoder, at);
    return true;
}

static void put_series(const weft_series_ *series, void *encoder) {
    weft_observation seen = series->first;
    for (size_t i = 0; i < series->count && !(i == 1 && put_rest_plainly(encoder, series)); i++) {
        seen.verdict = (weft_verdict)series->verdicts[i];
        weft_encoder_event(&seen, encoder);
        weft_encoder_verdict(&seen, encoder);
        seen.index++;
        seen.payload = (const unsigned char *)seen.payload + seen.size;
    }
}

static void put_dispatch(unsigned admits, void *user) {
    Encoder *encoder = user;
    bool after_work = admits & WEFT_ADMIT_OWN_ && weft_bus_has_acted_(encoder->bus);
    if (!encoder->in_part) begin_part(encoder);
    unsigned char *at = room(encoder, &encoder->chunk->bytes, EVENT_BYTES);
    if (at) took(encoder, PUT(at, uint16_t, after_work ? RECORD_WORK : RECORD_DISPATCH));
}

static void put_arrival(const weft_arrival_ *arrival, void *user) {
    Encoder *encoder = user;
    if (!encoder->in_part) begin_part(encoder);
    const Known *known = arrival->type ? meet(encoder, arrival->type) : NULL;
    if (known && !known->wanted) return;
    Stream stream = {.out = room(encoder, &encoder->chunk->bytes, EVENT_BYTES + arrival->size),
                     .end = EVENT_BYTES};
    if (!stream.out) return;
    put_number(&stream, RECORD_ARRIVAL, 2);
    put_number(
        &stream,
        arrival->kind | (arrival->late ? ARRIVAL_LATE : 0U) | (arrival->fed ? ARRIVAL_FED : 0U), 1);
    weft_when when = arrival->when;
    if (arrival->kind != WEFT_ARRIVES_EVENT_) move_when(&stream, &when);
    unsigned char *at = stream.out + stream.at;
    if (known)
        at = put_payload(encoder, PUT(PUT(at, uint16_t, known->number), uint16_t, arrival->size),
                         arrival->type, arrival->payload, arrival->size, true);
    took(encoder, at);
}

// Each chunk names every agent, so that it stands alone.
static void name_agents(Encoder *encoder) {
    uint32_t count = weft_bus_agent_count_(encoder->bus);
    if (count == encoder->agent_count) return;
    encoder->agent_count = count;
    for (uint32_t number = 1; number < WEFT_AGENTS_; number++) {
        uint8_t *named = &encoder->named[number];
        weft_agent_ agent = *named ? (weft_agent_){0} : weft_bus_agent_(encoder->bus, number);
        unsigned char *at =
            agent.name ? room(encoder, &encoder->chunk->bytes, 2 * (WEFT_MAX_NAME_BYTES + 8))
                       : NULL;
        if (!at) continue;
        *named = true;
        at = put(PUT(PUT(at, uint16_t, RECORD_AGENT), uint16_t, number), agent.name,
                 strlen(agent.name) + 1);
        took(encoder, put(at, agent.handles, strlen(agent.handles) + 1));
    }
}

static void end_part(Encoder *encoder, PartHeader header) {
    if (!encoder->in_part) begin_part(encoder);
    if (header.ending == ENDS_FRAME || encoder->agent) name_agents(encoder);
    Chunk *chunk = encoder->chunk;
    header.number = encoder->frame;
    encoder->frame = weft_bus_frame(encoder->bus);
    encoder->in_part = false;
    // For the next trim. The appends above do not note how much they need.
    room_holds(&chunk->bytes.room, chunk->bytes.count);
    for (int i = 0; i < 2; i++) room_holds(&encoder->flags_at[i].room, encoder->flags_at[i].count);
    encoder->failed |= chunk->bytes.count > MAX_CHUNK_BYTES;
    if (encoder->failed) return;
    header.record_bytes = chunk->bytes.count - encoder->part_start - PART_HEADER_BYTES;
    move_part_header(
        &(Stream){.out = chunk->bytes.at + encoder->part_start, .end = PART_HEADER_BYTES}, &header,
        FORMAT_VERSION);
    encoder->part_start = chunk->bytes.count;
    if (!chunk->endings || header.number < chunk->least_frame) chunk->least_frame = header.number;
    if (header.number > chunk->most_frame) chunk->most_frame = header.number;
    chunk->endings |= 1U << header.ending;
}

bool weft_encoder_end_frame(Encoder *encoder, double dt, const weft_report *report) {
    end_part(encoder, (PartHeader){.dt = dt,
                                   .dropped = report->dropped,
                                   .carried = report->carried,
                                   .coalesced = report->coalesced,
                                   .discarded = report->discarded});
    encoder->chunk->bytes.count = encoder->frame_start = encoder_whole_bytes(encoder);
    encoder->chunk->frames += !encoder->failed;
    return !encoder->failed;
}

static void end_in_save(uint64_t checksum, void *user) {
    Encoder *encoder = user;
    if (!encoder->in_checkpoint)
        end_part(encoder, (PartHeader){.ending = ENDS_IN_SAVE, .state = checksum});
}

static void end_in_restore(void *encoder) {
    end_part(encoder, (PartHeader){.ending = ENDS_IN_RESTORE});
}

static void end_in_rewind(const weft_past_ *past, void *encoder) {
    end_part(encoder, (PartHeader){.ending = ENDS_IN_REWIND, .state = past->checksum});
}

const weft_witness_ weft_encoder_witness = {.series = put_series,
                                            .dispatch = put_dispatch,
                                            .arrival = put_arrival,
                                            .saved = end_in_save,
                                            .restored = end_in_restore,
                                            .rewound = end_in_rewind,
                                            .wants_agents = true};

weft_result weft_encoder_checkpoint(Encoder *encoder, const void *bytes, size_t size) {
    const char *call = "weft_recorder_checkpoint";
    const size_t most = MAX_CHUNK_BYTES - (1 << 20);
    weft_bus *bus = encoder->bus;
    Bytes *chunk = &encoder->chunk->bytes;
    size_t state_bytes;
    weft_result result = weft_bus_save(bus, NULL, 0, &state_bytes);
    if (result != WEFT_OK) return result;
    if (size > most || state_bytes > most - size)
        return weft_bus_fail(bus, WEFT_TOO_LARGE, call, NULL, "a checkpoint has at most 255 MiB");
    if (!array_make_room(weft_bus_allocator(bus), chunk,
                         2 * PART_HEADER_BYTES + 8 + state_bytes + size))
        return weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    if (encoder->in_part) end_part(encoder, (PartHeader){.ending = ENDS_IN_SAVE});
    unsigned char *at = PUT(chunk->at + chunk->count + PART_HEADER_BYTES, uint64_t, state_bytes);
    encoder->in_checkpoint = true;
    result = weft_bus_save(bus, at, state_bytes, &state_bytes);
    encoder->in_checkpoint = false;
    if (result != WEFT_OK) return result;
    begin_part(encoder);
    took(encoder, size ? put(at + state_bytes, bytes, size) : at + state_bytes);
    end_part(encoder, (PartHeader){.ending = ENDS_CHECKPOINT});
    return WEFT_OK;
}

void weft_encoder_start(Encoder *encoder, Chunk *chunk) {
    *chunk = (Chunk){.bytes = {.at = chunk->bytes.at, .room = chunk->bytes.room}};
    encoder->chunk = chunk;
    encoder->chunk_number++;
    encoder->type_count = 0;
    encoder->agent_count = 0;
    memset(encoder->named, 0, sizeof encoder->named);
    encoder->failed = false;
    encoder->frame_start = encoder->part_start = 0;
    encoder->frame = weft_bus_frame(encoder->bus);
}

void weft_encoder_trim(Encoder *encoder) {
    for (int i = 0; i < 2; i++) array_trim(weft_bus_allocator(encoder->bus), &encoder->flags_at[i]);
}

void weft_encoder_free(Encoder *encoder) {
    for (int i = 0; i < 2; i++) array_free(weft_bus_allocator(encoder->bus), &encoder->flags_at[i]);
}
