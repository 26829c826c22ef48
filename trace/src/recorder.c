// A recorder gives each frame that its encoder has made to a spool, or keeps it in a ring.
#include "encoder.h"

#include <errno.h>

#define CALL "weft_recorder_create"

struct weft_recorder {
    Encoder encoder; // First, so that it shares the observer's `user`.
    Spool spool;
    bool has_gap;
    uint64_t filled; // Frames that the ring has taken.
    size_t ring_count;
    Chunk ring[];
};

static void end_frame(uint64_t frame, double dt, const weft_report *report, void *user) {
    (void)frame;
    weft_recorder *recorder = user;
    Encoder *encoder = &recorder->encoder;
    weft_encoder_end_frame(encoder, dt, report);
    if (encoder->failed) {
        recorder->has_gap = true;
        weft_bus_fail(encoder->life.bus, WEFT_FULL, "weft_recorder", NULL,
                      "a frame is missing from the recording: it is too large for memory");
        if (encoder->spool) weft_spool_skip(encoder->spool);
        chunk_empty(&encoder->chunk);
        encoder->chunk.lost_before = 1;
    }
    if (!encoder->spool)
        chunk_swap(&encoder->chunk, &recorder->ring[recorder->filled++ % recorder->ring_count]);
    weft_encoder_start(encoder);
}

// A ring may be long, so each trim takes only the frames since the one before.
static void trim_recorder(void *user) {
    weft_recorder *recorder = user;
    size_t count = smaller_of(TRIM_FRAMES, recorder->ring_count);
    for (uint64_t i = recorder->filled; i-- && count--;)
        array_trim(recorder->encoder.allocator, &recorder->ring[i % recorder->ring_count].bytes);
    if (recorder->encoder.spool) weft_spool_trim(&recorder->spool);
    weft_encoder_trim(&recorder->encoder);
}

static void cut_recorder(weft_tether_ *tether) {
    weft_recorder_destroy((weft_recorder *)tether);
}

weft_result weft_recorder_create(weft_bus *bus, const weft_recorder_desc *desc,
                                 weft_recorder **recorder) {
    *recorder = NULL;
    if (!desc || !desc->path == !desc->last_frames || desc->last_frames > 1 << 20)
        return weft_bus_fail(bus, WEFT_INVALID, CALL, NULL,
                             "set either a path or last_frames, at most 2^20");
    weft_recorder *made =
        weft_life_begin(bus, sizeof *made + desc->last_frames * sizeof(Chunk), cut_recorder, CALL);
    if (!made) return WEFT_NO_MEMORY;
    made->encoder.allocator = weft_bus_allocator(bus);
    made->encoder.filter = desc->filter;
    made->encoder.user = desc->user;
    made->ring_count = desc->last_frames;
    weft_encoder_start(&made->encoder);
    weft_observer_desc observer = {
        .frame = end_frame, .witness_ = &weft_encoder_witness, .user = made, .owner = made};
    weft_result result = weft_bus_keep_agents_(bus) ? weft_bus_observe(bus, &observer)
                                                    : weft_bus_fail(bus, WEFT_NO_MEMORY, CALL, NULL,
                                                                    "the allocator failed");
    if (result == WEFT_OK) result = weft_bus_on_trim(bus, trim_recorder, made, made);
    if (result == WEFT_OK && desc->path)
        result = weft_spool_open(&made->spool, bus, desc->path, desc->filter);
    if (result != WEFT_OK) {
        weft_recorder_destroy(made);
        return result;
    }
    made->encoder.spool = desc->path ? &made->spool : NULL;
    *recorder = made;
    return WEFT_OK;
}

weft_result weft_recorder_checkpoint(weft_recorder *recorder, const void *bytes, size_t size) {
    if (!bytes && size)
        return weft_bus_fail(recorder->encoder.life.bus, WEFT_INVALID, "weft_recorder_checkpoint",
                             NULL, "the bytes are NULL");
    return weft_encoder_checkpoint(&recorder->encoder, bytes, size);
}

static void write_ring(weft_recorder *recorder, Output *output) {
    const weft_allocator *allocator = recorder->encoder.allocator;
    Chunk chunk = {0}, last = weft_encoder_so_far(&recorder->encoder);
    uint64_t end = recorder->filled;
    for (uint64_t i = end > recorder->ring_count ? end - recorder->ring_count : 0;
         i <= end && !output->error; i++) {
        const Chunk *frame = i == end ? &last : &recorder->ring[i % recorder->ring_count];
        if (chunk.bytes.count >= CHUNK_BYTES || frame->lost_before) {
            weft_output_write(output, &chunk);
            chunk_empty(&chunk);
            chunk.lost_before = frame->lost_before;
        }
        if (!weft_chunk_append(&chunk, allocator, &recorder->encoder.glossary, frame))
            output->error = ENOMEM;
    }
    weft_output_write(output, &chunk);
    array_free(allocator, &chunk.bytes);
}

weft_result weft_recorder_save(weft_recorder *recorder, const char *path) {
    const char *call = "weft_recorder_save";
    weft_bus *bus = recorder->encoder.life.bus;
    if (recorder->encoder.spool || !path)
        return weft_bus_fail(bus, WEFT_INVALID, call, NULL, "it needs last_frames and a path");
    Replacement replacement;
    Output output;
    FILE *file = weft_file_begin_replacing(&replacement, path);
    weft_result failure = file ? WEFT_FULL : WEFT_UNAVAILABLE;
    if (weft_output_open(&output, file, recorder->encoder.filter)) {
        write_ring(recorder, &output);
        weft_output_close(&output, 0);
    }
    int error = weft_file_end_replacing(&replacement, output.error);
    return error ? weft_bus_fail(bus, failure, call, NULL, "cannot write %s: %s", path,
                                 strerror(error))
                 : WEFT_OK;
}

weft_result weft_recorder_destroy(weft_recorder *recorder) {
    if (!recorder) return WEFT_OK;
    Encoder *encoder = &recorder->encoder;
    weft_bus *bus = encoder->life.bus;
    weft_result result = WEFT_OK;
    if (encoder->spool && !spool_is_parents(encoder->spool)) { // Whose thread may own anything.
        Chunk last = weft_encoder_so_far(encoder);
        bool kept = weft_spool_put(encoder->spool, &encoder->glossary, &last) && !encoder->failed;
        if (!encoder->failed) encoder->chunk = last; // It may have been moved.
        result = weft_spool_close(encoder->spool);
        if (!kept && !result)
            weft_bus_fail(bus, WEFT_FULL, "weft_recorder", NULL,
                          "there is no memory for the last frame");
        if (!kept || recorder->has_gap) result = WEFT_FULL;
    }
    weft_unsubscribe_owner(bus, recorder);
    for (size_t i = 0; i < recorder->ring_count; i++)
        array_free(weft_bus_allocator(bus), &recorder->ring[i].bytes);
    weft_encoder_free(encoder);
    weft_life_end(&encoder->life);
    return result;
}
