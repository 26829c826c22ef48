// From the bytes of a file to checked chunks; see chunks.h.
#include "chunks.h"

#include "columns.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

static bool read_bytes(Chunks *chunks, void *into, size_t size) {
    size_t count = weft_file_read(chunks->file, into, size);
    chunks->offset += count;
    return count == size;
}

weft_result weft_chunks_open(Chunks *chunks, FILE *file) {
    *chunks = (Chunks){.file = file, .most_wanted = UINT64_MAX};
    unsigned char bytes[FILE_HEADER_BYTES] = {0};
    bool whole = file && read_bytes(chunks, bytes, sizeof bytes);
    if (!file && errno == ENOMEM) return SAY(chunks, WEFT_NO_MEMORY, "out of memory");
    if (!file || ferror(file))
        return SAY(chunks, WEFT_UNAVAILABLE, "cannot read it: %s", strerror(errno));
    if (chunks->offset == 0) return SAY(chunks, WEFT_DAMAGED, "the file is empty");
    if (memcmp(bytes, FILE_MAGIC, smaller_of((size_t)chunks->offset, strlen(FILE_MAGIC))) != 0)
        return SAY(chunks, WEFT_DAMAGED, "it is not a Weft recording, or is damaged at byte 0");
    FileHeader header = {0};
    bool sound = move_file_header(&(Stream){.in = bytes, .end = sizeof bytes}, &header);
    if (header.version > FORMAT_VERSION)
        return SAY(chunks, WEFT_NEWER,
                   "its format version is %u, newer than the %d that this release reads",
                   (unsigned)header.version, FORMAT_VERSION);
    if (!whole || !sound || !header.version)
        return SAY(chunks, WEFT_DAMAGED, "its header is %s",
                   whole ? "damaged, at byte 8" : "cut short");
    chunks->version = header.version;
    chunks->filtered = header.flags & FILE_FILTERED;
    return WEFT_OK;
}

bool weft_chunks_seek(Chunks *chunks, uint64_t offset) {
    if (!weft_file_seek(chunks->file, (int64_t)offset)) return false;
    chunks->offset = offset;
    chunks->sequence = 0;
    chunks->resynchronised = offset != FILE_HEADER_BYTES;
    chunks->ended = chunks->has_header = false;
    return true;
}

static Step damage(Chunks *chunks, uint64_t offset, const char *what) {
    return SAY(chunks, STEP_DAMAGE, "damaged at byte %" PRIu64 ": %s", offset, what);
}

static Step no_memory(Chunks *chunks) {
    chunks->ended = true;
    return SAY(chunks, STEP_NO_MEMORY, "out of memory");
}

static Step cut_short(Chunks *chunks) {
    chunks->ended = true;
    if (ferror(chunks->file)) return damage(chunks, chunks->offset, strerror(errno));
    return SAY(chunks, STEP_CUT_SHORT, "cut short at byte %" PRIu64 ", with no end mark",
               chunks->offset);
}

static bool is_header(Chunks *chunks, const unsigned char *bytes) {
    return move_chunk_header(&(Stream){.in = bytes, .end = CHUNK_HEADER_BYTES}, &chunks->header);
}

static Step read_header(Chunks *chunks) {
    unsigned char bytes[CHUNK_HEADER_BYTES];
    uint64_t start = chunks->offset;
    if (!read_bytes(chunks, bytes, sizeof bytes)) return cut_short(chunks);
    chunks->has_header = true;
    if (is_header(chunks, bytes)) return STEP_FRAME;
    while (!chunks->ended && !is_header(chunks, bytes)) {
        memmove(bytes, bytes + 1, sizeof bytes - 1);
        chunks->ended = !read_bytes(chunks, bytes + sizeof bytes - 1, 1);
    }
    chunks->resynchronised = true;
    return damage(chunks, start, "a chunk's header fails its checksum");
}

static bool restore_rows(Contents *contents, size_t row_bytes) {
    unsigned char *rows = malloc(contents->size + 1);
    if (!rows) return false;
    transpose(rows, contents->bytes, contents->size, row_bytes, contents->size / row_bytes);
    free(contents->bytes);
    contents->bytes = rows;
    return true;
}

// Returns what is wrong, or NULL.
static const char *unpack(const ChunkHeader *header, const void *packed, Contents *contents) {
    const char *undone = "a chunk cannot be decompressed";
    size_t packed_bytes = (size_t)header->packed_bytes;
    if (ZSTD_getFrameContentSize(packed, packed_bytes) != contents->size) return undone;
    contents->bytes = malloc(contents->size + 1);
    ZSTD_DCtx *context = contents->bytes ? ZSTD_createDCtx() : NULL;
    if (!context) return weft_contents_no_memory;
    size_t size =
        ZSTD_decompressDCtx(context, contents->bytes, contents->size, packed, packed_bytes);
    ZSTD_freeDCtx(context);
    if (size != contents->size) return undone;
    if (header->row_bytes && !restore_rows(contents, (size_t)header->row_bytes))
        return weft_contents_no_memory;
    return weft_contents_check(contents);
}

static Step load(Chunks *chunks, void *packed, Contents **loaded) {
    const ChunkHeader *header = &chunks->header;
    if (!read_bytes(chunks, packed, (size_t)header->packed_bytes)) return cut_short(chunks);
    if (XXH3_64bits(packed, (size_t)header->packed_bytes) != header->data_checksum)
        return SAY(chunks, STEP_DAMAGE,
                   "damaged at byte %" PRIu64 ": the chunk of frames %" PRIu64 " to %" PRIu64
                   " fails its checksum",
                   chunks->chunk_offset, header->least_frame, header->most_frame);
    if (header->most_frame < chunks->least_wanted || header->least_frame > chunks->most_wanted)
        return STEP_FRAME;
    Contents *contents = calloc(1, sizeof *contents);
    if (!contents) return no_memory(chunks);
    *contents = (Contents){.size = (size_t)header->raw_bytes, .version = chunks->version};
    const char *flaw = unpack(header, packed, contents);
    if (!flaw) {
        *loaded = contents;
        return STEP_FRAME;
    }
    weft_contents_free(contents);
    return flaw == weft_contents_no_memory ? no_memory(chunks)
                                           : damage(chunks, chunks->chunk_offset, flaw);
}

static Step read_frames(Chunks *chunks, Contents **contents) {
    const ChunkHeader *header = &chunks->header;
    if (header->raw_bytes > MAX_CHUNK_BYTES ||
        header->packed_bytes > ZSTD_compressBound((size_t)header->raw_bytes))
        return damage(chunks, chunks->chunk_offset, "a chunk is past the limit of 256 MiB");
    if (chunks->endings && !(chunks->endings & header->endings)) {
        chunks->offset += header->packed_bytes;
        return weft_file_seek(chunks->file, (int64_t)chunks->offset) ? STEP_FRAME
                                                                     : cut_short(chunks);
    }
    void *packed = malloc((size_t)header->packed_bytes + 1);
    Step step = packed ? load(chunks, packed, contents) : no_memory(chunks);
    free(packed);
    return step;
}

// Reports what the header says about the stream first, one thing a call, and then reads its chunk.
static Step follow_header(Chunks *chunks, Contents **contents) {
    ChunkHeader *header = &chunks->header;
    uint64_t start = chunks->chunk_offset = chunks->offset - CHUNK_HEADER_BYTES;
    uint64_t lost = header->lost_frames;
    bool in_sequence = header->sequence == chunks->sequence || chunks->resynchronised;
    chunks->sequence = header->sequence;
    chunks->resynchronised = false;
    if (!in_sequence) return damage(chunks, start, "chunks are missing or out of order");
    header->lost_frames = 0;
    if (lost)
        return SAY(chunks, STEP_GAP,
                   "a gap at byte %" PRIu64 ": %" PRIu64 " frames were not recorded", start, lost);
    chunks->has_header = false;
    chunks->sequence++;
    if (header->kind == CHUNK_FRAMES) return read_frames(chunks, contents);
    if (header->kind == CHUNK_OPEN) return cut_short(chunks);
    if (header->kind != CHUNK_END) return damage(chunks, start, "a chunk is of an unknown kind");
    chunks->ended = true;
    return !weft_file_read(chunks->file, &(char){0}, 1)
               ? STEP_END
               : damage(chunks, chunks->offset, "bytes follow the end mark");
}

Step weft_chunks_next(Chunks *chunks, Contents **contents) {
    Step step = STEP_FRAME;
    for (*contents = NULL; step == STEP_FRAME && !*contents;)
        step = chunks->ended        ? STEP_END
               : chunks->has_header ? follow_header(chunks, contents)
                                    : read_header(chunks);
    return step;
}
