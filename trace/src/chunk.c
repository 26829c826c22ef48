#include "chunk.h"

void weft_chunk_note(Chunk *chunk, uint64_t least_frame, uint64_t most_frame, unsigned endings) {
    if (!chunk->endings || least_frame < chunk->least_frame) chunk->least_frame = least_frame;
    if (most_frame > chunk->most_frame) chunk->most_frame = most_frame;
    chunk->endings |= endings;
}

bool weft_chunk_explain(Chunk *chunk, const weft_allocator *allocator, const Bytes *glossary,
                        size_t offset) {
    assert(offset <= chunk->bytes.count && chunk->glossary_bytes <= glossary->count);
    size_t news = glossary->count - chunk->glossary_bytes, bytes = PART_HEADER_BYTES + news;
    if (!news) return true;
    if (!array_make_room(allocator, &chunk->bytes, bytes)) return false;
    unsigned char *at = chunk->bytes.at + offset;
    memmove(at + bytes, at, chunk->bytes.count - offset);
    move_part_header(&(Stream){.out = at, .end = PART_HEADER_BYTES},
                     &(PartHeader){.record_bytes = news, .ending = ENDS_GLOSSARY}, FORMAT_VERSION);
    memcpy(at + PART_HEADER_BYTES, glossary->at + chunk->glossary_bytes, news);
    chunk->bytes.count += bytes;
    chunk->glossary_bytes = glossary->count;
    return true;
}

bool weft_chunk_append(Chunk *chunk, const weft_allocator *allocator, const Bytes *glossary,
                       const Chunk *more) {
    assert(!more->glossary_bytes && !more->endings == !more->bytes.count);
    if (!more->bytes.count) return true;
    size_t most = PART_HEADER_BYTES + glossary->count - chunk->glossary_bytes + more->bytes.count;
    if (!array_make_room(allocator, &chunk->bytes, most)) return false;
    if (!chunk->bytes.count) chunk->begins_midway = more->begins_midway;
    weft_chunk_explain(chunk, allocator, glossary, chunk->bytes.count);
    memcpy(chunk->bytes.at + chunk->bytes.count, more->bytes.at, more->bytes.count);
    chunk->bytes.count += more->bytes.count;
    chunk->frames += more->frames;
    weft_chunk_note(chunk, more->least_frame, more->most_frame, more->endings);
    chunk_vote(chunk, more->row_bytes, more->votes);
    return true;
}
