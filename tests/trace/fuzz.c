// Feeds the reader a file as it is, and then the same bytes as a chunk behind valid checksums.
#include "../../trace/src/compare.h"
#include "../../trace/src/reader.h"

#include <stdlib.h>
#include <weft/text.h>
#include <zstd.h>

static Reader reader;

static void use_frame(Frame frame) {
    char text[PRINTABLE_BYTES];
    Entry previous = {0};
    for (Entry entry; weft_frame_next_(&frame, &entry);) {
        if (entry.kind == ENTRY_CANCEL) continue;
        weft_payload_text(entry.seen.type, entry.seen.payload, entry.seen.size, text, sizeof text);
        if (strchr(text, '\x1b') || strchr(weft_printable_(entry.seen.type->name, text), '\n'))
            abort();
        if (previous.seen.payload &&
            !weft_changed_field_(previous.seen.type, entry.seen.type, false))
            weft_differing_field_(&previous, &entry);
        previous = entry;
    }
}

static void read_file(const void *bytes, size_t size) {
    memset(&reader, 0, offsetof(Reader, types));
    if (weft_recording_open_(&reader, fmemopen((void *)bytes, size, "rb")) == WEFT_OK) {
        Frame frame;
        for (Step step; (step = weft_recording_next_(&reader, &frame)) != STEP_END;)
            if (step == STEP_FRAME) use_frame(frame);
    }
    weft_recording_close_(&reader);
}

static void read_as_chunk(const void *bytes, size_t size, uint16_t row_bytes) {
    static struct {
        FileHeader file;
        ChunkHeader chunk;
        unsigned char data[1 << 17];
    } whole = {.file = {FILE_MAGIC, FORMAT_VERSION, 0, 0}};
    size_t packed = ZSTD_compress(whole.data, sizeof whole.data, bytes, size, -9);
    if (ZSTD_isError(packed)) return;
    whole.chunk = (ChunkHeader){.magic = CHUNK_MAGIC,
                                .kind = CHUNK_FRAMES,
                                .row_bytes = row_bytes,
                                .raw_bytes = (uint32_t)size,
                                .packed_bytes = (uint32_t)packed,
                                .data_checksum = XXH3_64bits(whole.data, packed)};
    whole.file.checksum = HEADER_CHECKSUM(&whole.file);
    whole.chunk.checksum = HEADER_CHECKSUM(&whole.chunk);
    read_file(&whole, sizeof whole.file + sizeof whole.chunk + packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static unsigned char framed[sizeof(FrameHeader) + (1 << 16)];
    if (size == 0 || size > 1 << 16) return 0;
    read_file(bytes, size);
    read_as_chunk(bytes, size, bytes[0] < 128 ? 0 : bytes[size - 1]);
    // And as the records of one frame, whose length a mutation would otherwise have to match.
    memcpy(framed, &(FrameHeader){.record_bytes = size}, sizeof(FrameHeader));
    memcpy(framed + sizeof(FrameHeader), bytes, size);
    read_as_chunk(framed, sizeof(FrameHeader) + size, 0);
    return 0;
}
