// Puts frames together from the parts that no rewind has abandoned.
#include "reader.h"

weft_result weft_recording_open_(Reader *reader, FILE *file) {
    weft_result result = weft_chunks_open(&reader->chunks, file);
    if (result != WEFT_OK) return result;
    reader->can_seek = weft_file_tell(file) >= 0;
    if (!reader->can_seek) return WEFT_OK;
    if (reader->chunks.version > 1 && !weft_timeline_index(reader))
        return SAY(&reader->chunks, WEFT_NO_MEMORY, "out of memory");
    weft_recording_seek_(reader, FIRST_POSITION);
    return WEFT_OK;
}

static void free_chain(Contents **first) {
    for (Contents *next; *first; *first = next) {
        next = (*first)->next;
        weft_contents_free(*first);
    }
}

void weft_recording_close_(Reader *reader) {
    if (reader->chunks.file) fclose(reader->chunks.file);
    free_chain(&reader->contents);
    array_free(HEAP, &reader->abandoned);
    array_free(HEAP, &reader->parts);
}

bool weft_recording_seek_(Reader *reader, Position position) {
    if (!reader->can_seek || !weft_chunks_seek(&reader->chunks, position >> POSITION_SHIFT))
        return false;
    reader->parts.count = 0;
    free_chain(&reader->contents);
    reader->position = 0;
    reader->start = position;
    return true;
}

static Step load_chunk(Reader *reader) {
    Contents *old = reader->contents, *fresh;
    const Part *last = reader->parts.count ? &reader->parts.at[reader->parts.count - 1] : NULL;
    if (old && (!last || last->contents != old)) {
        reader->contents = old->next;
        reader->at = old->next ? old->next->size : 0;
        weft_contents_free(old);
    }
    Step step = weft_chunks_next(&reader->chunks, &fresh);
    // A gap before the chunk that a seek went to is none of its concern.
    if (step == STEP_GAP && reader->start > FIRST_POSITION &&
        reader->chunks.chunk_offset == reader->start >> POSITION_SHIFT)
        return STEP_FRAME;
    if (step != STEP_FRAME) return step;
    fresh->next = reader->contents;
    reader->contents = fresh;
    reader->at = 0;
    reader->position = reader->chunks.chunk_offset << POSITION_SHIFT;
    return STEP_FRAME;
}

Step weft_recording_next_part(Reader *reader, Part *part, Position *position) {
    do {
        while (!reader->contents || reader->at == reader->contents->size) {
            Step step = load_chunk(reader);
            if (step != STEP_FRAME) return step;
        }
        *part = weft_contents_part(reader->contents, &reader->at);
        *position = reader->position++;
    } while (*position < reader->start);
    return STEP_FRAME;
}

// Whether the parts so far are given as a frame, now that this one has come.
static bool ends_frame(const Reader *reader, const Part *part) {
    if (part->header.ending == ENDS_FRAME || part->header.ending >= ENDS_UNDER_WAY) return true;
    if (!reader->parts.count) return false;
    if (part->header.ending == ENDS_IN_RESTORE) return !reader->joins_restores;
    return part->header.ending == ENDS_IN_REWIND;
}

static Step gather_frame(Reader *reader, Frame *frame) {
    Chunks *chunks = &reader->chunks;
    for (;;) {
        Part part;
        Position position;
        size_t at = reader->at;
        Step step = weft_recording_next_part(reader, &part, &position);
        if (step != STEP_FRAME) return step;
        if (part.header.ending == ENDS_GLOSSARY) continue;
        if (part.header.ending == ENDS_IN_REWIND && !reader->can_seek && !reader->with_abandoned) {
            chunks->ended = true;
            reader->at = reader->contents->size;
            return SAY(chunks, STEP_DAMAGE, "it has rewinds, so it must be a file that can seek");
        }
        bool abandoned = weft_timeline_abandons(reader, position);
        if (abandoned && !reader->with_abandoned) {
            frame->abandoned_before += part.header.ending == ENDS_FRAME;
            continue;
        }
        // The frame at hand may have ended in a chunk that was passed over.
        bool renumbered = part.header.number != frame->header.number && !reader->joins_restores;
        if (reader->parts.count && (abandoned != frame->abandoned || renumbered)) {
            reader->at = position % (1 << POSITION_SHIFT) ? at : 0;
            reader->position--; // This part starts the next one.
            return STEP_FRAME;
        }
        if (part.header.ending == ENDS_CHECKPOINT) continue;
        frame->header = part.header;
        frame->abandoned = abandoned;
        // A replay needs every number that the frame has had.
        bool kept = part.header.record_bytes ||
                    (reader->joins_restores && part.header.ending == ENDS_IN_RESTORE);
        if (kept && !array_make_room(HEAP, &reader->parts, 1))
            return SAY(chunks, STEP_NO_MEMORY, "out of memory");
        if (kept) reader->parts.at[reader->parts.count++] = part;
        if (ends_frame(reader, &part)) return STEP_FRAME;
    }
}

Step weft_recording_next_(Reader *reader, Frame *frame) {
    reader->parts.count = 0;
    if (reader->contents) free_chain(&reader->contents->next);
    *frame = (Frame){0};
    Step step = gather_frame(reader, frame);
    frame->part = frame->parts_end = reader->parts.at;
    if (step == STEP_FRAME && reader->parts.count) frame->parts_end += reader->parts.count;
    return step;
}
