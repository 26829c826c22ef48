// Turns chunks into the bytes of a file, and keeps the file readable whatever fails.
#include "output.h"

#include "columns.h"

#include <errno.h>
#include <stdlib.h>

// The game needs the cores more than the disk needs the room. This level skips quickly over noise,
// and still finds the columns that hardly change.
enum { COMPRESSION_LEVEL = -50 };

static bool write_all(Output *output, const void *bytes, size_t size) {
    if (weft_file_write(output->file, bytes, size) == size) return true;
    output->error = errno;
    clearerr(output->file);
    return false;
}

static bool write_header(Output *output, ChunkHeader header) {
    unsigned char bytes[CHUNK_HEADER_BYTES];
    move_chunk_header(&(Stream){.out = bytes, .end = sizeof bytes}, &header);
    return write_all(output, bytes, sizeof bytes);
}

// Writes the last header of the file, and cuts off whatever a failed write left behind it.
static void mark(Output *output, uint16_t kind) {
    if (output->end < 0 && kind == CHUNK_OPEN) return;
    if (output->end >= 0) weft_file_seek(output->file, output->end);
    write_header(
        output,
        (ChunkHeader){.kind = kind, .sequence = output->sequence, .lost_frames = output->lost});
    if (output->end < 0) return;
    if (output->error) weft_file_cut(output->file, output->end + CHUNK_HEADER_BYTES);
    weft_file_seek(output->file, output->end);
}

bool weft_output_open(Output *output, FILE *file, bool filtered) {
    *output = (Output){.file = file, .error = file ? 0 : errno};
    if (!file) return false;
    unsigned char bytes[FILE_HEADER_BYTES];
    move_file_header(&(Stream){.out = bytes, .end = sizeof bytes},
                     &(FileHeader){FORMAT_VERSION, filtered ? FILE_FILTERED : 0});
    write_all(output, bytes, sizeof bytes);
    output->end = weft_file_tell(file);
    if (!output->error) mark(output, CHUNK_OPEN);
    if (output->error) fclose(file);
    return !output->error;
}

static size_t row_bytes_of(const Chunk *chunk) {
    bool regular = chunk->row_bytes <= 256 && chunk->votes >= 256 &&
                   (size_t)chunk->votes * chunk->row_bytes >= chunk->bytes.count / 2;
    return regular ? chunk->row_bytes : 0;
}

static size_t pack(Output *output, const Chunk *chunk) {
    size_t row_bytes = row_bytes_of(chunk), capacity = output->packed_capacity;
    unsigned char *raw = row_bytes ? output->packed + capacity : chunk->bytes.at;
    if (row_bytes)
        transpose(raw, chunk->bytes.at, chunk->bytes.count, chunk->bytes.count / row_bytes,
                  row_bytes);
    return ZSTD_compressCCtx(output->compressor, output->packed, capacity, raw, chunk->bytes.count,
                             COMPRESSION_LEVEL);
}

// Like the compressor, this takes memory from the C library: the bus's allocator is the bus
// thread's.
static size_t compress(Output *output, const Chunk *chunk) {
    if (!output->compressor) output->compressor = ZSTD_createCCtx();
    size_t needed = ZSTD_compressBound(chunk->bytes.count);
    if (output->packed_capacity < needed || output->packed_capacity > 8 * needed + (1 << 20)) {
        free(output->packed);
        output->packed = malloc(2 * room_for(needed, 1));
        output->packed_capacity = output->packed ? room_for(needed, 1) : 0;
    }
    size_t size = output->compressor && output->packed ? pack(output, chunk) : 0;
    if (size && !ZSTD_isError(size)) return size;
    output->error = ENOMEM;
    return 0;
}

void weft_output_write(Output *output, const Chunk *chunk) {
    output->lost += chunk->lost_before;
    if (!chunk->bytes.count) return;
    size_t size = output->lost && chunk->begins_midway ? 0 : compress(output, chunk);
    ChunkHeader header = {.kind = CHUNK_FRAMES,
                          .endings = chunk->endings,
                          .row_bytes = row_bytes_of(chunk),
                          .sequence = output->sequence,
                          .lost_frames = output->lost,
                          .least_frame = chunk->least_frame,
                          .most_frame = chunk->most_frame,
                          .raw_bytes = chunk->bytes.count,
                          .packed_bytes = size,
                          .data_checksum = XXH3_64bits(output->packed, size)};
    ChunkHeader open = {.kind = CHUNK_OPEN, .sequence = output->sequence + 1};
    if (size && write_header(output, header) && write_all(output, output->packed, size) &&
        (output->end < 0 || write_header(output, open))) {
        if (output->end >= 0) {
            output->end += (int64_t)(CHUNK_HEADER_BYTES + size);
            weft_file_seek(output->file, output->end);
        }
        output->sequence++;
        output->lost = 0;
    } else {
        output->lost += larger_of((size_t)chunk->frames, 1); // A lost rewind is a gap too.
        output->failures++;
        mark(output, CHUNK_OPEN);
    }
}

void weft_output_close(Output *output, uint64_t lost) {
    output->lost += lost;
    mark(output, CHUNK_END);
    if (fclose(output->file) != 0) output->error = errno;
    ZSTD_freeCCtx(output->compressor);
    free(output->packed);
}
