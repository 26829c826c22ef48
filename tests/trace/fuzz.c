// Feeds the reader a file as it is, and then the same bytes as a chunk behind valid checksums.
#include "../../trace/src/compare.h"
#include "../../trace/src/reader.h"

#include <stdlib.h>
#include <weft/weft.h>
#include <zstd.h>

void fuzz_states(const unsigned char *bytes, size_t size); // In fuzz_states.c.

static void use_frame(Frame frame) {
    char text[PRINTABLE_BYTES];
    Entry previous = {0};
    for (Entry entry; weft_frame_next_(&frame, &entry);) {
        if (!entry.seen.type) continue;
        weft_payload_text(entry.seen.type, entry.seen.payload, entry.seen.size, text, sizeof text);
        if (strchr(text, '\x1b') || strchr(weft_printable_(entry.seen.type->name, text), '\n'))
            abort();
        if (previous.seen.payload && !weft_changed_field_(previous.seen.type, entry.seen.type))
            weft_differing_field_(&previous, &entry);
        previous = entry;
    }
}

// The size picks how it is read.
static void read_file(const void *bytes, size_t size) {
    Reader reader = {.with_abandoned = size % 3 == 1, .joins_restores = size % 3 == 2};
    if (weft_recording_open_(&reader, fmemopen((void *)bytes, size, "rb")) == WEFT_OK) {
        Position checkpoint;
        if (size % 2 && weft_timeline_find_checkpoint(&reader, size % 7, &checkpoint) == STEP_FRAME)
            weft_recording_seek_(&reader, checkpoint);
        else
            weft_recording_seek_(&reader, FIRST_POSITION);
        Frame frame;
        for (Step step; (step = weft_recording_next_(&reader, &frame)) != STEP_END;)
            if (step == STEP_FRAME) use_frame(frame);
    }
    weft_recording_close_(&reader);
}

// Twice over, so that a frame can begin in one chunk and end in the next.
static void read_as_chunks(const void *bytes, size_t size, uint64_t version, uint64_t row_bytes) {
    static unsigned char file[1 << 18], data[1 << 17];
    size_t packed = ZSTD_compress(data, sizeof data / 2, bytes, size, -9), at = FILE_HEADER_BYTES;
    if (ZSTD_isError(packed)) return;
    move_file_header(&(Stream){.out = file, .end = at}, &(FileHeader){version, 0});
    for (uint64_t sequence = 0; sequence < 2; sequence++, at += CHUNK_HEADER_BYTES + packed) {
        move_chunk_header(&(Stream){.out = file + at, .end = CHUNK_HEADER_BYTES},
                          &(ChunkHeader){.kind = CHUNK_FRAMES,
                                         .endings = 0xff,
                                         .row_bytes = row_bytes,
                                         .sequence = sequence,
                                         .raw_bytes = size,
                                         .packed_bytes = packed,
                                         .data_checksum = XXH3_64bits(data, packed)});
        memcpy(file + at + CHUNK_HEADER_BYTES, data, packed);
    }
    read_file(file, at);
}

// As the records of some parts, whose lengths a mutation would otherwise have to match. Each has
// three bytes in front: its length, its ending, and its frame and state.
static void read_as_parts(const unsigned char *bytes, size_t size, uint64_t version) {
    static unsigned char raw[1 << 16];
    Stream in = {.in = bytes, .end = size}, out = {.out = raw, .end = sizeof raw};
    while (in.at + 3 <= size) {
        PartHeader header = {.record_bytes = take_number(&in, 1)};
        header.ending = take_number(&in, 1) % ENDINGS;
        header.state = header.number = take_number(&in, 1);
        header.record_bytes = smaller_of((size_t)header.record_bytes, size - in.at);
        move_part_header(&out, &header, version);
        put_bytes(&out, take_bytes(&in, (size_t)header.record_bytes), (size_t)header.record_bytes);
    }
    if (!stream_ran_out(&out)) read_as_chunks(raw, out.at, version, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size == 0 || size > 1 << 16) return 0;
    uint64_t version = bytes[size - 1] % 4 ? FORMAT_VERSION : 1;
    read_file(bytes, size);
    read_as_chunks(bytes, size, version, bytes[0] < 128 ? 0 : bytes[size - 1]);
    read_as_parts(bytes, size, version);
    fuzz_states(bytes, size);
    return 0;
}
