#include "encoder.h"

enum {
    EVENT_BYTES = 64,      // At most, without the payload.
    PIECE_BYTES = 1 << 20, // A frame is cut when it has grown so large.
    MOST_FRAME_BYTES = MAX_CHUNK_BYTES - (1 << 20),
};

#define PUT(at, T, value) put(at, &(T){(T)(value)}, sizeof(T))

static inline unsigned char *put(unsigned char *at, const void *bytes, size_t size) {
    return (unsigned char *)memcpy(at, bytes, size) + size;
}

static unsigned char *put_name(unsigned char *at, const char *name) {
    return put(at, name, strlen(name) + 1);
}

// The end of the bytes, with `more` free behind it, or NULL.
static inline unsigned char *room(Encoder *encoder, Bytes *bytes, size_t more) {
    if (bytes->count + more > bytes->room.capacity)
        encoder->failed = encoder->failed || bytes->count + more > MAX_CHUNK_BYTES ||
                          !array_make_room(encoder->allocator, bytes, more);
    room_holds(&bytes->room, bytes->count + more); // For the next trim.
    return encoder->failed ? NULL : bytes->at + bytes->count;
}

static void took(Bytes *bytes, const unsigned char *end) {
    bytes->count = (size_t)(end - bytes->at);
    assert(bytes->count <= bytes->room.capacity);
}

static void describe_type(Encoder *encoder, Known *known, const weft_type *type) {
    *known =
        (Known){encoder->type_count, true, !encoder->filter || encoder->filter(type, encoder->user),
                weft_type_is_dense_(type)};
    if (!known->wanted) return;
    size_t bytes = 2 * (WEFT_MAX_NAME_BYTES + 8);
    for (const weft_field *field = type->fields; field && field->name; field++)
        bytes += strlen(field->name) + 6;
    unsigned char *at = room(encoder, &encoder->glossary, bytes);
    known->met = at;
    if (!at) return;
    at = PUT(put_name(PUT(at, uint16_t, RECORD_TYPE), type->name), uint16_t, type->size);
    for (const weft_field *field = type->fields; field && field->name; field++) {
        if (field->kind == WEFT_SKIPPED) continue;
        at = PUT(put_name(at, field->name), uint8_t, field->kind);
        at = PUT(PUT(at, uint16_t, field->offset), uint16_t, field->size);
    }
    at = PUT(at, uint8_t, 0);
    if (type->key.size)
        at = PUT(PUT(PUT(at, uint16_t, RECORD_KEY), uint16_t, type->key.offset), uint8_t,
                 type->key.size);
    took(&encoder->glossary, at);
    encoder->type_count++;
}

static inline Known meet(Encoder *encoder, const weft_type *type) {
    Known *known = &encoder->known[type->id_];
    if (!known->met) describe_type(encoder, known, type);
    return *known;
}

static void name_agents(Encoder *encoder) {
    uint32_t count = weft_bus_agent_count_(encoder->life.bus);
    for (uint32_t number = 1; count != encoder->agent_count && number < WEFT_AGENTS_; number++) {
        weft_agent_ agent =
            encoder->named[number] ? (weft_agent_){0} : weft_bus_agent_(encoder->life.bus, number);
        if (!agent.name) continue;
        unsigned char *at = room(encoder, &encoder->glossary, 2 * (WEFT_MAX_NAME_BYTES + 8));
        if (!at) return;
        at = PUT(PUT(at, uint16_t, RECORD_AGENT), uint16_t, number);
        took(&encoder->glossary, put_name(put_name(at, agent.name), agent.handles));
        encoder->named[number] = true;
    }
    encoder->agent_count = count;
}

static void begin_part(Encoder *encoder) {
    if (encoder->in_part) return;
    encoder->in_part = true;
    encoder->place = (Place){0};
    encoder->agent = 0;
    if (room(encoder, &encoder->chunk.bytes, PART_HEADER_BYTES))
        encoder->chunk.bytes.count += PART_HEADER_BYTES;
}

// Writes the header of the part at hand, and notes that in `chunk`.
static void head_part(Encoder *encoder, Chunk *chunk, PartHeader header) {
    header.number = encoder->frame;
    header.record_bytes = chunk->bytes.count - encoder->part_start - PART_HEADER_BYTES;
    move_part_header(
        &(Stream){.out = chunk->bytes.at + encoder->part_start, .end = PART_HEADER_BYTES}, &header,
        FORMAT_VERSION);
    weft_chunk_note(chunk, header.number, header.number, 1U << header.ending);
}

static void end_part(Encoder *encoder, PartHeader header) {
    Chunk *chunk = &encoder->chunk;
    begin_part(encoder);
    name_agents(encoder);
    encoder->failed |= chunk->bytes.count + encoder->glossary.count >
                       MAX_CHUNK_BYTES - CHUNK_BYTES - PART_HEADER_BYTES;
    if (!encoder->failed) head_part(encoder, chunk, header);
    encoder->part_start = chunk->bytes.count;
    encoder->frame = weft_bus_frame(encoder->life.bus);
    encoder->in_part = false;
}

// Passes the whole parts on. What follows them needs them, if that is the rest of their events.
static void pass_parts_on(Encoder *encoder) {
    assert(!encoder->in_part);
    if (!encoder->spool || encoder->failed) return;
    encoder->failed = !weft_spool_put(encoder->spool, &encoder->glossary, &encoder->chunk);
    chunk_empty(&encoder->chunk);
    encoder->chunk.begins_midway = encoder->eventful;
    encoder->part_start = 0;
}

// For when no event has a verdict to come.
static void cut_if_large(Encoder *encoder) {
    encoder->awaiting[0].count = encoder->awaiting[1].count = 0;
    if (!encoder->spool || encoder->chunk.bytes.count < PIECE_BYTES) return;
    end_part(encoder, (PartHeader){.ending = ENDS_IN_SAVE});
    pass_parts_on(encoder);
}

static unsigned char *put_place(Encoder *encoder, unsigned char *at) {
    Stream stream = {.out = PUT(at, uint16_t, RECORD_PLACE), .end = EVENT_BYTES};
    move_place(&stream, &encoder->place);
    return stream.out + stream.at;
}

// Returns whether a replay can feed the copy.
static bool put_values(Encoder *encoder, unsigned char *at, const weft_type *type,
                       const void *payload, size_t size, bool all_chars) {
    bool whole = weft_bus_copy_values_(encoder->life.bus, type, at, payload, size, all_chars);
    if (!whole) weft_bus_check_described_(encoder->life.bus, type, payload, size, "weft_recorder");
    return whole;
}

// What the records of some events have in front of their payloads. It is built in words, since
// reading back many small stores is slow.
typedef struct Head {
    uint64_t words[2];
    size_t size;
} Head;

static inline Head make_head(const Encoder *encoder, Known known, const weft_sighting_ *seen,
                             weft_cause cause) {
    bool sized = seen->size != seen->type->size;
    uint64_t flags = seen->origin | seen->cosmetic * EVENT_COSMETIC | cause.known * EVENT_CAUSE |
                     sized * EVENT_SIZE | WEFT_HANDLED << EVENT_VERDICT_SHIFT;
    uint64_t start = known.number | flags << 16, size = seen->size;
    if (!cause.known) return (Head){{start | size << 24, 0}, sized ? 5 : 3};
    uint64_t age = (uint32_t)(encoder->frame - cause.frame), index = cause.index;
    uint64_t kind = cause.batch * CAUSE_BATCH | cause.cosmetic * CAUSE_COSMETIC;
    return (Head){{start | age << 24 | index << 56, index >> 8 | kind << 24 | size << 32},
                  sized ? 14 : 12};
}

static inline void put_events(Encoder *encoder, const weft_sightings_ *all,
                              const weft_sighting_ *seen, Known known) {
    Bytes *bytes = &encoder->chunk.bytes;
    Place *place = &encoder->place;
    const size_t size = seen->size, stride = seen->stride, count = seen->count;
    Awaiting *awaiting = &encoder->awaiting[seen->cosmetic];
    encoder->failed |= !array_make_room(encoder->allocator, awaiting, 1);
    unsigned char *at = room(encoder, bytes, EVENT_BYTES + count * (sizeof(uint64_t[2]) + size));
    if (!at) return;
    if (place->indexes[seen->cosmetic] != seen->index || place->dispatch != all->dispatch ||
        place->wave != all->wave) {
        place->indexes[seen->cosmetic] = seen->index;
        place->dispatch = all->dispatch;
        place->wave = all->wave;
        at = put_place(encoder, at);
    }
    place->indexes[seen->cosmetic] += count;
    uint32_t agent = 0;
    weft_cause cause =
        seen->cause ? weft_cause_of_(seen->cause, encoder->frame, &agent) : (weft_cause){0};
    if (encoder->agent != agent)
        at = PUT(PUT(at, uint16_t, RECORD_BY), uint16_t, encoder->agent = agent);
    const Head head = make_head(encoder, known, seen, cause);
    const unsigned char *payload = seen->payloads;
    const bool dense = known.dense && size == seen->type->size;
    awaiting->at[awaiting->count++] = (Written){
        seen->index, seen->count, (uint32_t)(at - bytes->at), (uint32_t)(head.size + size)};
    for (size_t left = count; left--; at += size, payload += stride) {
        PUT(PUT(at, uint64_t, head.words[0]), uint64_t, head.words[1]);
        at += head.size;
        if (dense)
            copy_small(at, payload, size);
        else
            put_values(encoder, at, seen->type, payload, size, false);
    }
    chunk_vote(&encoder->chunk, head.size + size, (int64_t)count);
    encoder->eventful = true;
    took(bytes, at);
}

static void put_sightings(const weft_sightings_ *all, void *user) {
    Encoder *encoder = user;
    if (all->after_verdicts) cut_if_large(encoder);
    begin_part(encoder);
    for (const weft_sighting_ *seen = all->at; seen != all->at + all->count; seen++) {
        Known known = meet(encoder, seen->type);
        if (known.wanted) put_events(encoder, all, seen, known);
    }
}

static void put_verdict(uint32_t index, bool cosmetic, weft_verdict verdict, void *user) {
    Encoder *encoder = user;
    const Awaiting *awaiting = &encoder->awaiting[cosmetic];
    size_t low = 0, high = awaiting->count;
    if (high && awaiting->at[high - 1].index <= index) low = high - 1;
    while (high - low > 1)
        *(awaiting->at[(low + high) / 2].index <= index ? &low : &high) = (low + high) / 2;
    if (encoder->failed || !high || index - awaiting->at[low].index >= awaiting->at[low].count)
        return;
    Written written = awaiting->at[low];
    unsigned char *flags = encoder->chunk.bytes.at + written.offset +
                           (size_t)(index - written.index) * written.stride + 2;
    *flags = (uint8_t)(*flags % (1 << EVENT_VERDICT_SHIFT) | verdict << EVENT_VERDICT_SHIFT);
}

static void put_dispatch(unsigned admits, void *user) {
    Encoder *encoder = user;
    bool after_work = admits & WEFT_ADMIT_OWN_ && weft_bus_has_acted_(encoder->life.bus, true);
    if (encoder->spool) weft_spool_wake(encoder->spool);
    cut_if_large(encoder);
    begin_part(encoder);
    unsigned char *at = room(encoder, &encoder->chunk.bytes, EVENT_BYTES);
    if (at && admits & WEFT_AFTER_SLEEP_) at = PUT(at, uint16_t, RECORD_SLEEP);
    if (at)
        took(&encoder->chunk.bytes, PUT(at, uint16_t, after_work ? RECORD_WORK : RECORD_DISPATCH));
}

// An array of chars that comes from outside may be a packet, and not text.
static void put_arrival(const weft_arrival_ *arrival, void *user) {
    Encoder *encoder = user;
    cut_if_large(encoder);
    begin_part(encoder);
    Known known = arrival->type ? meet(encoder, arrival->type) : (Known){.wanted = true};
    unsigned char *at =
        known.wanted ? room(encoder, &encoder->chunk.bytes, EVENT_BYTES + arrival->size) : NULL;
    if (!at) return;
    unsigned char *flags = PUT(at, uint16_t, RECORD_ARRIVAL);
    Stream stream = {
        .out = PUT(flags, uint8_t,
                   arrival->kind | arrival->late * ARRIVAL_LATE | arrival->fed * ARRIVAL_FED),
        .end = EVENT_BYTES};
    weft_when when = arrival->when;
    if (arrival->kind != WEFT_ARRIVES_EVENT_) move_when(&stream, &when);
    at = stream.out + stream.at;
    if (arrival->type) {
        at = PUT(PUT(at, uint16_t, known.number), uint16_t, arrival->size);
        if (!put_values(encoder, at, arrival->type, arrival->payload, arrival->size, true))
            *flags |= ARRIVAL_PARTIAL;
        at += arrival->size;
    }
    encoder->eventful = true;
    took(&encoder->chunk.bytes, at);
}

void weft_encoder_end_frame(Encoder *encoder, double dt, const weft_report *report) {
    end_part(encoder, (PartHeader){.dt = dt,
                                   .dropped = report->dropped,
                                   .carried = report->carried,
                                   .coalesced = report->coalesced,
                                   .discarded = report->discarded});
    encoder->chunk.frames = 1;
    pass_parts_on(encoder);
}

Chunk weft_encoder_so_far(Encoder *encoder) {
    bool in_handler = weft_bus_catch_up_(encoder->life.bus);
    if (encoder->eventful) begin_part(encoder);
    name_agents(encoder);
    Chunk chunk = encoder->failed ? (Chunk){0} : encoder->chunk;
    if (encoder->eventful && !encoder->failed)
        head_part(encoder, &chunk,
                  (PartHeader){.dt = weft_bus_dt(encoder->life.bus),
                               .ending = in_handler ? ENDS_IN_HANDLER : ENDS_UNDER_WAY});
    else if (!encoder->failed)
        chunk.bytes.count = encoder->part_start;
    return chunk;
}

static void end_in_save(uint64_t checksum, void *user) {
    Encoder *encoder = user;
    if (!encoder->in_checkpoint)
        end_part(encoder, (PartHeader){.ending = ENDS_IN_SAVE, .state = checksum});
}

static void end_in_restore(const weft_past_ *past, void *encoder) {
    (void)past;
    end_part(encoder, (PartHeader){.ending = ENDS_IN_RESTORE});
    ((Encoder *)encoder)->eventful = false;
}

static void end_in_rewind(const weft_past_ *past, void *encoder) {
    end_part(encoder, (PartHeader){.ending = ENDS_IN_REWIND, .state = past->checksum});
    ((Encoder *)encoder)->eventful = false;
}

const weft_witness_ weft_encoder_witness = {.sightings = put_sightings,
                                            .verdict = put_verdict,
                                            .dispatch = put_dispatch,
                                            .arrival = put_arrival,
                                            .saved = end_in_save,
                                            .restored = end_in_restore,
                                            .rewound = end_in_rewind};

weft_result weft_encoder_checkpoint(Encoder *encoder, const void *bytes, size_t size) {
    const char *call = "weft_recorder_checkpoint";
    weft_bus *bus = encoder->life.bus;
    Bytes *chunk = &encoder->chunk.bytes;
    size_t state_bytes;
    weft_result result = weft_bus_save(bus, NULL, 0, &state_bytes);
    if (result != WEFT_OK) return result;
    if (size > MOST_FRAME_BYTES || state_bytes > MOST_FRAME_BYTES - size)
        return weft_bus_fail(bus, WEFT_TOO_LARGE, call, NULL, "a checkpoint has at most 255 MiB");
    if (!array_make_room(encoder->allocator, chunk, 2 * PART_HEADER_BYTES + 8 + state_bytes + size))
        return weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    if (encoder->in_part) end_part(encoder, (PartHeader){.ending = ENDS_IN_SAVE});
    unsigned char *at = PUT(chunk->at + chunk->count + PART_HEADER_BYTES, uint64_t, state_bytes);
    encoder->in_checkpoint = true;
    result = weft_bus_save(bus, at, state_bytes, &state_bytes);
    encoder->in_checkpoint = false;
    if (result != WEFT_OK) return result;
    begin_part(encoder);
    took(chunk, size ? put(at + state_bytes, bytes, size) : at + state_bytes);
    end_part(encoder, (PartHeader){.ending = ENDS_CHECKPOINT});
    pass_parts_on(encoder);
    return WEFT_OK;
}

void weft_encoder_start(Encoder *encoder) {
    chunk_empty(&encoder->chunk);
    encoder->awaiting[0].count = encoder->awaiting[1].count = 0;
    encoder->failed = encoder->eventful = false;
    encoder->part_start = 0;
    encoder->frame = weft_bus_frame(encoder->life.bus);
}

void weft_encoder_trim(Encoder *encoder) {
    array_trim(encoder->allocator, &encoder->chunk.bytes);
    for (int i = 0; i < 2; i++) array_trim(encoder->allocator, &encoder->awaiting[i]);
}

void weft_encoder_free(Encoder *encoder) {
    array_free(encoder->allocator, &encoder->chunk.bytes);
    array_free(encoder->allocator, &encoder->glossary);
    for (int i = 0; i < 2; i++) array_free(encoder->allocator, &encoder->awaiting[i]);
}
