// Walks a chunk's records: once to check them, and then for the caller.
#include "parse.h"

#include <float.h>
#include <stdlib.h>

// A read past the end gives zeros, and leaves `at` NULL.

static const unsigned char *skip(Frame *frame, size_t size) {
    const unsigned char *at =
        frame->at && size <= (size_t)(frame->end - frame->at) ? frame->at : NULL;
    frame->at = at ? at + size : NULL;
    return at;
}

static void take(Frame *frame, void *into, size_t size) {
    const unsigned char *at = skip(frame, size);
    if (at) memcpy(into, at, size);
}

static uint32_t number(Frame *frame, size_t size) {
    uint32_t value = 0;
    take(frame, &value, size);
    return value;
}

static const char *name(Frame *frame) {
    size_t left = frame->at ? (size_t)(frame->end - frame->at) : 0;
    size_t length = left ? strnlen((const char *)frame->at, left) : 0;
    const unsigned char *at = skip(frame, length <= WEFT_MAX_NAME_BYTES ? length + 1 : SIZE_MAX);
    return at ? (const char *)at : "";
}

// While a chunk is being checked, the type is added to `into`. Later it is only passed over.
static void read_type(Frame *frame, ChunkTypes *into) {
    weft_field fields[WEFT_MAX_FIELDS + 1];
    weft_type type = {.name = name(frame)};
    type.size = number(frame, 2);
    size_t count = 0;
    for (const char *text; (text = name(frame))[0]; count++) {
        weft_field *field = &fields[count];
        *field = (weft_field){.name = text, .kind = number(frame, 1)};
        field->offset = number(frame, 2);
        field->size = number(frame, 2);
        size_t each = weft_kind_size(field->kind);
        if (count == WEFT_MAX_FIELDS || !each || field->size % each ||
            field->offset + field->size > type.size)
            frame->at = NULL;
    }
    if (!into || !frame->at) return;
    weft_field *copy =
        count && into->count < WEFT_MAX_TYPES ? calloc(count + 1, sizeof *copy) : NULL;
    if (into->count == WEFT_MAX_TYPES || (count && !copy)) {
        frame->at = NULL;
        return;
    }
    type.fields = count ? memcpy(copy, fields, count * sizeof *copy) : NULL;
    into->at[into->count++] = type;
}

static void read_payload(Frame *frame, Entry *entry, uint32_t type, bool sized) {
    if (type >= frame->types->count) {
        frame->at = NULL;
        return;
    }
    entry->seen.type = &frame->types->at[type];
    entry->seen.size = sized ? number(frame, 2) : entry->seen.type->size;
    bool possible =
        entry->seen.size >= entry->seen.type->size && entry->seen.size <= WEFT_MAX_PAYLOAD_BYTES;
    entry->seen.payload = skip(frame, possible ? entry->seen.size : SIZE_MAX);
}

static void read_event(Frame *frame, Entry *entry, uint32_t type) {
    weft_observation *seen = &entry->seen;
    uint32_t flags = number(frame, 1);
    seen->origin = flags % EVENT_COSMETIC;
    seen->verdict = flags >> EVENT_VERDICT_SHIFT;
    seen->cosmetic = flags & EVENT_COSMETIC;
    seen->index = frame->place.indexes[seen->cosmetic]++;
    if (flags & EVENT_CAUSE) {
        seen->cause = (weft_cause){.frame = seen->frame - number(frame, 4), .known = true};
        seen->cause.index = number(frame, 4);
        uint32_t kind = number(frame, 1);
        seen->cause.batch = kind & CAUSE_BATCH;
        seen->cause.cosmetic = kind & CAUSE_COSMETIC;
    }
    if (seen->origin > WEFT_FROM_SENT || seen->verdict > WEFT_CONSUMED) frame->at = NULL;
    read_payload(frame, entry, type, flags & EVENT_SIZE);
}

static bool next(Frame *frame, Entry *entry, ChunkTypes *into) {
    while (frame->at && frame->at != frame->end) {
        uint32_t code = number(frame, 2);
        if (code == RECORD_TYPE) read_type(frame, into);
        if (code == RECORD_PLACE) take(frame, &frame->place, sizeof frame->place);
        if (code == RECORD_TYPE || code == RECORD_PLACE) continue;
        *entry = (Entry){.kind = code == RECORD_DELAY    ? ENTRY_DELAY
                                 : code == RECORD_CANCEL ? ENTRY_CANCEL
                                 : code == RECORD_REPEAT ? ENTRY_REPEAT
                                                         : ENTRY_EVENT,
                         .seen = {.frame = frame->header.number,
                                  .dispatch = frame->place.dispatch,
                                  .wave = frame->place.wave,
                                  .origin = WEFT_FROM_OUTSIDE}};
        if (entry->kind == ENTRY_EVENT)
            read_event(frame, entry, code);
        else
            take(frame, &entry->when, sizeof entry->when);
        if (entry->kind == ENTRY_DELAY || entry->kind == ENTRY_REPEAT)
            read_payload(frame, entry, number(frame, 2), true);
        return frame->at;
    }
    return false;
}

bool weft_frame_next_(Frame *frame, Entry *entry) {
    return next(frame, entry, NULL);
}

bool weft_frame_next_simulated_(Frame *frame, Entry *entry) {
    while (weft_frame_next_(frame, entry))
        if (entry->kind == ENTRY_EVENT && !entry->seen.cosmetic) return true;
    return false;
}

Frame weft_chunk_frame(const unsigned char *bytes, const ChunkTypes *types) {
    Frame frame = {.at = bytes + sizeof(FrameHeader), .types = types};
    memcpy(&frame.header, bytes, sizeof frame.header);
    frame.end = frame.at + frame.header.record_bytes;
    return frame;
}

const char *weft_chunk_check(const unsigned char *bytes, size_t size, ChunkTypes *types) {
    weft_chunk_forget(types);
    for (Frame chunk = {.at = bytes, .end = bytes + size}; chunk.at != chunk.end;) {
        const unsigned char *start = chunk.at;
        take(&chunk, &chunk.header, sizeof chunk.header);
        if (chunk.header.record_bytes > size || !skip(&chunk, (size_t)chunk.header.record_bytes))
            return "a frame runs past its chunk";
        if (!(chunk.header.dt >= 0 && chunk.header.dt <= DBL_MAX))
            return "a frame's dt is impossible";
        Frame frame = weft_chunk_frame(start, types);
        for (Entry entry; next(&frame, &entry, types);) continue;
        if (!frame.at) return "a record is malformed or past a limit";
    }
    return NULL;
}

void weft_chunk_forget(ChunkTypes *types) {
    while (types->count) free((void *)types->at[--types->count].fields);
}
