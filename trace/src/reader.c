// Reads a file chunk by chunk, checks each, and finds its way again after damage.
#include "reader.h"

#include "columns.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

#define SAY(reader, outcome, ...) \
    (snprintf((reader)->message, sizeof(reader)->message, __VA_ARGS__), outcome)

static bool read_bytes(Reader *reader, void *into, size_t size) {
    size_t count = fread(into, 1, size, reader->file);
    reader->offset += count;
    return count == size;
}

weft_result weft_recording_open_(Reader *reader, FILE *file) {
    reader->file = file;
    reader->most_wanted = UINT64_MAX;
    FileHeader header = {0};
    bool whole = file && read_bytes(reader, &header, sizeof header);
    if (!file || ferror(file))
        return SAY(reader, WEFT_UNAVAILABLE, "cannot read it: %s", strerror(errno));
    if (reader->offset == 0) return SAY(reader, WEFT_DAMAGED, "the file is empty");
    if (memcmp(header.magic, FILE_MAGIC, reader->offset < 8 ? (size_t)reader->offset : 8) != 0)
        return SAY(reader, WEFT_DAMAGED, "it is not a Weft recording, or is damaged at byte 0");
    if (header.version > FORMAT_VERSION)
        return SAY(reader, WEFT_NEWER,
                   "its format version is %u, newer than the %d that this release reads",
                   (unsigned)header.version, FORMAT_VERSION);
    if (!whole || header.checksum != HEADER_CHECKSUM(&header))
        return SAY(reader, WEFT_DAMAGED, "its header is %s",
                   whole ? "damaged, at byte 8" : "cut short");
    reader->filtered = header.flags & FILE_FILTERED;
    return WEFT_OK;
}

void weft_recording_close_(Reader *reader) {
    if (reader->file) fclose(reader->file);
    weft_chunk_forget(&reader->types);
    free(reader->packed);
    free(reader->raw);
}

bool weft_recording_rewind_(Reader *reader) {
    reader->offset = sizeof(FileHeader);
    reader->sequence = 0;
    reader->ended = reader->resynchronised = reader->has_header = false;
    reader->at = reader->end = NULL;
    return fseeko(reader->file, sizeof(FileHeader), SEEK_SET) == 0;
}

static Step damage(Reader *reader, uint64_t offset, const char *what) {
    return SAY(reader, STEP_DAMAGE, "damaged at byte %" PRIu64 ": %s", offset, what);
}

static Step cut_short(Reader *reader) {
    reader->ended = true;
    if (ferror(reader->file)) return damage(reader, reader->offset, strerror(errno));
    return SAY(reader, STEP_CUT_SHORT, "cut short at byte %" PRIu64 ", with no end mark",
               reader->offset);
}

static bool is_header(const ChunkHeader *header) {
    return memcmp(header->magic, CHUNK_MAGIC, 4) == 0 &&
           header->checksum == HEADER_CHECKSUM(header);
}

// STEP_FRAME here and below means only that nothing is wrong so far.
static Step read_header(Reader *reader) {
    ChunkHeader *header = &reader->header;
    uint64_t start = reader->offset;
    if (!read_bytes(reader, header, sizeof *header)) return cut_short(reader);
    reader->has_header = true;
    if (is_header(header)) return STEP_FRAME;
    while (!reader->ended && !is_header(header)) {
        unsigned char *bytes = memmove(header, (char *)header + 1, sizeof *header - 1);
        reader->ended = !read_bytes(reader, bytes + sizeof *header - 1, 1);
    }
    reader->resynchronised = true;
    return damage(reader, start, "a chunk's header fails its checksum");
}

static bool resize(unsigned char **buffer, size_t size) {
    unsigned char *resized = realloc(*buffer, size + 1);
    if (resized) *buffer = resized;
    return resized;
}

// The packed bytes are no longer needed, so the two buffers change places.
static bool restore_rows(Reader *reader, size_t size, size_t row_bytes) {
    if (!resize(&reader->packed, size)) return false;
    unsigned char *columns = reader->raw;
    reader->raw = reader->packed;
    reader->packed = columns;
    transpose(reader->raw, columns, size, row_bytes, size / row_bytes);
    return true;
}

static Step read_frames(Reader *reader, uint64_t start) {
    const ChunkHeader *header = &reader->header;
    size_t packed = header->packed_bytes, raw = header->raw_bytes;
    if (raw > MAX_CHUNK_BYTES || packed > ZSTD_compressBound(raw))
        return damage(reader, start, "a chunk is past the limit of 256 MiB");
    if (!resize(&reader->packed, packed))
        return damage(reader, start, "there is no memory for a chunk");
    if (!read_bytes(reader, reader->packed, packed)) return cut_short(reader);
    if (XXH3_64bits(reader->packed, packed) != header->data_checksum)
        return SAY(reader, STEP_DAMAGE,
                   "damaged at byte %" PRIu64 ": the chunk of frames %" PRIu64 " to %" PRIu64
                   " fails its checksum",
                   start, header->least_frame, header->most_frame);
    if (header->most_frame < reader->least_wanted || header->least_frame > reader->most_wanted)
        return STEP_FRAME;
    if (ZSTD_getFrameContentSize(reader->packed, packed) != raw || !resize(&reader->raw, raw) ||
        ZSTD_decompress(reader->raw, raw, reader->packed, packed) != raw ||
        (header->row_bytes && !restore_rows(reader, raw, header->row_bytes)))
        return damage(reader, start, "a chunk cannot be decompressed");
    const char *flaw = weft_chunk_check(reader->raw, raw, &reader->types);
    if (flaw) return damage(reader, start, flaw);
    reader->at = reader->raw;
    reader->end = reader->raw + raw;
    return STEP_FRAME;
}

// Reports what the header says about the stream first, one thing a call, and then reads its chunk.
static Step follow_header(Reader *reader) {
    ChunkHeader *header = &reader->header;
    uint64_t start = reader->offset - sizeof *header, lost = header->lost_frames;
    bool in_sequence = header->sequence == reader->sequence || reader->resynchronised;
    reader->sequence = header->sequence;
    reader->resynchronised = false;
    if (!in_sequence) return damage(reader, start, "chunks are missing or out of order");
    header->lost_frames = 0;
    if (lost)
        return SAY(reader, STEP_GAP,
                   "a gap at byte %" PRIu64 ": %" PRIu64 " frames were not recorded", start, lost);
    reader->has_header = false;
    reader->sequence++;
    if (header->kind == CHUNK_FRAMES) return read_frames(reader, start);
    if (header->kind == CHUNK_OPEN) return cut_short(reader);
    if (header->kind != CHUNK_END) return damage(reader, start, "a chunk is of an unknown kind");
    reader->ended = true;
    return getc(reader->file) == EOF ? STEP_END
                                     : damage(reader, reader->offset, "bytes follow the end mark");
}

Step weft_recording_next_(Reader *reader, Frame *frame) {
    while (reader->at == reader->end) {
        Step step = reader->ended        ? STEP_END
                    : reader->has_header ? follow_header(reader)
                                         : read_header(reader);
        if (step != STEP_FRAME) return step;
    }
    *frame = weft_chunk_frame(reader->at, &reader->types);
    reader->at = frame->end;
    return STEP_FRAME;
}
