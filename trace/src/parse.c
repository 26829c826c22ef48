// Walks a chunk's records: once to check them, and then for the caller.
#include "parse.h"

#include "../../bus/src/base/number.h"

#include <stdlib.h>

const char weft_contents_no_memory[] = "out of memory";

// Whatever is wrong with a record, the stream is left as if it had run out.
static void spoil(Stream *stream) {
    stream->at = SIZE_MAX;
}

static uint32_t take_u32(Stream *stream, size_t size) {
    return (uint32_t)take_number(stream, size);
}

static const char *take_name(Stream *stream) {
    size_t left = stream_ran_out(stream) ? 0 : stream->end - stream->at;
    const unsigned char *at = left ? stream->in + stream->at : NULL;
    const unsigned char *zero =
        at ? memchr(at, 0, smaller_of(left, WEFT_MAX_NAME_BYTES + 1)) : NULL;
    stream_fits(stream, zero ? (size_t)(zero - at) + 1 : SIZE_MAX);
    return zero ? (const char *)at : "";
}

// While a chunk is being checked, the type is added to `into`. Later it is only passed over.
// Returns false if memory ran out.
static bool read_type(Stream *stream, Contents *into) {
    weft_field fields[WEFT_MAX_FIELDS + 1];
    weft_type type = {.name = take_name(stream)};
    type.size = take_u32(stream, 2);
    size_t count = 0;
    for (const char *text; (text = take_name(stream))[0]; count++) {
        weft_field *field = &fields[count];
        *field = (weft_field){.name = text, .kind = (weft_kind)take_u32(stream, 1)};
        field->offset = take_u32(stream, 2);
        field->size = take_u32(stream, 2);
        size_t each = weft_kind_size(field->kind);
        if (count == WEFT_MAX_FIELDS || !each || field->size % each ||
            field->offset + field->size > type.size)
            spoil(stream);
    }
    if (into && into->types.count == WEFT_MAX_TYPES) spoil(stream);
    if (!into || stream_ran_out(stream)) return true;
    if (!array_make_room(HEAP, &into->types, 1)) return false;
    weft_field *copy = count ? calloc(count + 1, sizeof *copy) : NULL;
    if (count && !copy) return false;
    type.fields = count ? memcpy(copy, fields, count * sizeof *copy) : NULL;
    into->types.at[into->types.count++] = type;
    return true;
}

// These two work as read_type does.
static bool read_agent(Stream *stream, Contents *into) {
    uint32_t number = take_u32(stream, 2);
    weft_agent_ agent = {.name = take_name(stream)};
    agent.handles = take_name(stream);
    if (!number || number >= WEFT_AGENTS_) spoil(stream);
    if (!into || stream_ran_out(stream)) return true;
    if (!into->agents) into->agents = calloc(WEFT_AGENTS_, sizeof agent);
    if (into->agents) into->agents[number] = agent;
    return into->agents != NULL;
}

static void read_key(Stream *stream, Contents *into) {
    uint32_t offset = take_u32(stream, 2), size = take_u32(stream, 1);
    if (!into) return;
    weft_type *type = into->types.count ? &into->types.at[into->types.count - 1] : NULL;
    if (!type || size > sizeof(uint64_t) || offset + size > type->size)
        spoil(stream);
    else
        type->key = (weft_key){.offset = offset, .size = size};
}

static void read_payload(Frame *frame, weft_observation *seen, uint32_t type, bool sized) {
    Stream *stream = &frame->records;
    const Contents *contents = frame->part->contents;
    if (type >= contents->types.count) {
        spoil(stream);
        return;
    }
    seen->type = &contents->types.at[type];
    seen->size = sized ? take_u32(stream, 2) : seen->type->size;
    if (seen->size < seen->type->size || seen->size > WEFT_MAX_PAYLOAD_BYTES) spoil(stream);
    seen->payload = take_bytes(stream, seen->size);
}

static void read_event(Frame *frame, weft_observation *seen, uint32_t type) {
    Stream *stream = &frame->records;
    uint32_t flags = take_u32(stream, 1);
    seen->origin = (weft_origin)(flags % EVENT_COSMETIC);
    seen->verdict = (weft_verdict)(flags >> EVENT_VERDICT_SHIFT);
    seen->cosmetic = flags & EVENT_COSMETIC;
    seen->agent_ = frame->agent;
    seen->index = (uint32_t)frame->place.indexes[seen->cosmetic]++;
    if (flags & EVENT_CAUSE) {
        seen->cause = (weft_cause){.frame = seen->frame - take_u32(stream, 4), .known = true};
        seen->cause.index = take_u32(stream, 4);
        uint32_t kind = take_u32(stream, 1);
        seen->cause.batch = kind & CAUSE_BATCH;
        seen->cause.cosmetic = kind & CAUSE_COSMETIC;
    }
    if (seen->origin > WEFT_FROM_SENT) spoil(stream);
    read_payload(frame, seen, type, flags & EVENT_SIZE);
}

static void read_arrival(Frame *frame, Entry *entry, uint32_t flags) {
    Stream *stream = &frame->records;
    entry->arrival = (weft_arrival_){.kind = (weft_arrival_kind_)(flags % ARRIVAL_LATE),
                                     .late = flags & ARRIVAL_LATE,
                                     .fed = flags & ARRIVAL_FED};
    entry->partial = flags & ARRIVAL_PARTIAL;
    if (entry->arrival.kind != WEFT_ARRIVES_EVENT_) move_when(stream, &entry->arrival.when);
    if (entry->arrival.kind != WEFT_ARRIVES_CANCEL_)
        read_payload(frame, &entry->seen, take_u32(stream, 2), true);
}

static void read_entry(Frame *frame, Entry *entry, uint32_t code) {
    weft_observation *seen = &entry->seen;
    *seen = (weft_observation){.frame = frame->part->header.number,
                               .dispatch = (uint32_t)frame->place.dispatch,
                               .wave = (uint32_t)frame->place.wave,
                               .origin = WEFT_FROM_OUTSIDE};
    entry->is_dispatch = entry->partial = false;
    entry->is_event = code < RECORD_TYPE;
    entry->is_arrival = !entry->is_event;
    entry->abandoned = frame->abandoned;
    if (entry->is_event)
        read_event(frame, seen, code);
    else if (code == RECORD_ARRIVAL)
        read_arrival(frame, entry, take_u32(&frame->records, 1));
    else if (code == RECORD_OLD_DELAY || code == RECORD_OLD_CANCEL)
        read_arrival(frame, entry,
                     ARRIVAL_FED |
                         (code == RECORD_OLD_DELAY ? WEFT_ARRIVES_DELAY_ : WEFT_ARRIVES_CANCEL_));
    else
        spoil(&frame->records);
    entry->dispatches = frame->dispatches;
    // Version 1 has no records for the start of a dispatch or for an event's arrival.
    if (frame->part->contents->version == 1) {
        entry->dispatches = seen->dispatch + (seen->origin != WEFT_FROM_SENT);
        if (entry->is_event && seen->origin == WEFT_FROM_OUTSIDE) {
            entry->is_arrival = true;
            entry->arrival = (weft_arrival_){0};
        }
    }
    if (!entry->is_arrival) return;
    entry->arrival.type = seen->type;
    entry->arrival.payload = seen->payload;
    entry->arrival.size = seen->size;
}

typedef enum Found { FOUND_ENTRY, FOUND_END, FOUND_FLAW, FOUND_NO_MEMORY } Found;

static Found next_in_part(Frame *frame, Entry *entry, Contents *into) {
    Stream *stream = &frame->records;
    while (stream->at < stream->end) {
        uint32_t code = take_u32(stream, 2);
        if (code == RECORD_TYPE) {
            if (!read_type(stream, into)) return FOUND_NO_MEMORY;
        } else if (code == RECORD_AGENT) {
            if (!read_agent(stream, into)) return FOUND_NO_MEMORY;
        } else if (code == RECORD_KEY) {
            read_key(stream, into);
        } else if (code == RECORD_BY) {
            if ((frame->agent = take_u32(stream, 2)) >= WEFT_AGENTS_) spoil(stream);
        } else if (code == RECORD_PLACE) {
            move_place(stream, &frame->place);
        } else if (code == RECORD_SLEEP) {
            frame->slept = true;
        } else if (code == RECORD_DISPATCH || code == RECORD_WORK) {
            *entry = (Entry){.is_dispatch = true,
                             .after_work = code == RECORD_WORK,
                             .dispatches = ++frame->dispatches};
            return stream_ran_out(stream) ? FOUND_FLAW : FOUND_ENTRY;
        } else {
            read_entry(frame, entry, code);
            const weft_agent_ *agents = into ? NULL : frame->part->contents->agents;
            entry->publisher = agents ? agents[entry->seen.agent_].name : NULL;
            return stream_ran_out(stream) ? FOUND_FLAW : FOUND_ENTRY;
        }
    }
    return stream_ran_out(stream) ? FOUND_FLAW : FOUND_END;
}

static void enter_part(Frame *frame) {
    const Part *part = frame->part;
    frame->records = (Stream){.in = part->records, .end = (size_t)part->header.record_bytes};
    frame->place = (Place){0};
    frame->agent = 0;
}

bool weft_frame_next_(Frame *frame, Entry *entry) {
    for (; frame->part != frame->parts_end; frame->part++, frame->records.in = NULL) {
        if (!frame->records.in) enter_part(frame);
        if (next_in_part(frame, entry, NULL) == FOUND_ENTRY) return true;
        if (frame->part->contents->version == 1)
            frame->dispatches = (uint32_t)frame->place.dispatch + 1;
    }
    return false;
}

bool weft_frame_next_event_(Frame *frame, Entry *entry) {
    while (weft_frame_next_(frame, entry))
        if (entry->is_event) return true;
    return false;
}

bool weft_frame_next_simulated_(Frame *frame, Entry *entry) {
    while (weft_frame_next_event_(frame, entry))
        if (!entry->seen.cosmetic) return true;
    return false;
}

Part weft_contents_part(const Contents *contents, size_t *at) {
    Stream stream = {.in = contents->bytes, .at = *at, .end = contents->size};
    Part part = {.contents = contents};
    move_part_header(&stream, &part.header, contents->version);
    if (part.header.record_bytes <= contents->size)
        part.records = take_bytes(&stream, (size_t)part.header.record_bytes);
    *at = stream.at;
    return part;
}

static const char *check_part(Contents *contents, const Part *part) {
    if (!part->records) return "a frame runs past its chunk";
    if (!is_duration(part->header.dt)) return "a frame's dt is impossible";
    if (part->header.ending >= ENDINGS) return "a frame ends in an unknown way";
    Frame frame = {.part = part};
    enter_part(&frame);
    if (part->header.ending == ENDS_CHECKPOINT) {
        move_blob(&frame.records, &(Blob){0}, 8);
        return stream_ran_out(&frame.records) ? "a checkpoint is malformed" : NULL;
    }
    Found found;
    for (Entry entry; (found = next_in_part(&frame, &entry, contents)) == FOUND_ENTRY;) continue;
    return found == FOUND_END    ? NULL
           : found == FOUND_FLAW ? "a record is malformed or past a limit"
                                 : weft_contents_no_memory;
}

const char *weft_contents_check(Contents *contents) {
    const char *flaw = NULL;
    for (size_t at = 0; !flaw && at != contents->size;) {
        Part part = weft_contents_part(contents, &at);
        flaw = check_part(contents, &part);
    }
    return flaw;
}

void weft_contents_free(Contents *contents) {
    if (!contents) return;
    for (size_t i = 0; i < contents->types.count; i++) free((void *)contents->types.at[i].fields);
    array_free(HEAP, &contents->types);
    free(contents->agents);
    free(contents->bytes);
    free(contents);
}
