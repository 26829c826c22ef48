// The bus thread fills a ring of chunks. With a path, a thread writes them out: the chunks from
// `written` up to `filled` are that thread's, and the mutex guards both counts but never the disk.
// With `last_frames`, each chunk is one frame and the ring simply wraps.
#include "../../port/thread.h"
#include "encoder.h"

enum { QUEUED_CHUNKS = 64, CHUNK_BYTES = 512 << 10 };

#define CHUNK_SECONDS 0.25 // A crash loses the open chunk, and any not yet written.
#define CALL "weft_recorder_create"

struct weft_recorder {
    Encoder encoder; // First, so that it shares the observer's `user`.
    bool lossless, threaded, wakes;
    double chunk_started;
    uint64_t lost;     // Frames that no chunk has marked yet,
    uint64_t dropped;  // all that never reached the thread,
    uint64_t reported; // and how many of all losses have been logged.
    Output output;
    thrd_t thread;
    mtx_t mutex;
    cnd_t changed;
    uint64_t filled, written, unwritten;
    int error;
    bool stopping;
    size_t chunk_count;
    Chunk chunks[];
};

static int write_chunks(void *user) {
    weft_recorder *recorder = user;
    weft_system_serve_in_background();
    mtx_lock(&recorder->mutex); // Which its creator holds until the file is open.
    mtx_unlock(&recorder->mutex);
    if (!recorder->threaded) return 0;
    weft_output_begin(&recorder->output, recorder->encoder.filter);
    mtx_lock(&recorder->mutex);
    while (recorder->written != recorder->filled || !recorder->stopping) {
        if (recorder->written == recorder->filled) {
            cnd_wait(&recorder->changed, &recorder->mutex);
            continue;
        }
        mtx_unlock(&recorder->mutex);
        weft_output_write(&recorder->output,
                          &recorder->chunks[recorder->written % recorder->chunk_count]);
        mtx_lock(&recorder->mutex);
        recorder->written++;
        recorder->unwritten = recorder->output.unwritten;
        recorder->error = recorder->output.error;
        cnd_broadcast(&recorder->changed);
    }
    mtx_unlock(&recorder->mutex);
    weft_output_close(&recorder->output, recorder->lost);
    return 0;
}

static void report_losses(weft_recorder *recorder, uint64_t unwritten, int error) {
    uint64_t count = recorder->dropped + unwritten - recorder->reported;
    recorder->reported += count;
    if (count)
        weft_bus_fail(recorder->encoder.bus, WEFT_FULL, "weft_recorder", NULL,
                      "%llu frames are missing from the recording: %s", (unsigned long long)count,
                      error ? strerror(error)
                            : "the disk is too slow, or a frame too large for memory");
}

static void hand_over(weft_recorder *recorder, bool last) {
    Chunk *chunk = recorder->encoder.chunk;
    chunk->lost_before = recorder->lost;
    mtx_lock(&recorder->mutex);
    while (recorder->lossless && recorder->filled + 1 - recorder->written == recorder->chunk_count)
        cnd_wait(&recorder->changed, &recorder->mutex);
    bool accepted = last || recorder->filled + 1 - recorder->written < recorder->chunk_count;
    recorder->filled += accepted;
    recorder->lost = accepted ? 0 : recorder->lost + chunk->frames;
    recorder->dropped += accepted ? 0 : chunk->frames;
    recorder->stopping = last;
    // The chunk written last is still in the cache, and taking it again leaves most untouched.
    Chunk *next = &recorder->chunks[recorder->filled % recorder->chunk_count];
    if (accepted && !last && recorder->written) {
        Chunk *warm = &recorder->chunks[(recorder->written - 1) % recorder->chunk_count],
              cold = *next;
        *next = *warm;
        *warm = cold;
    }
    uint64_t unwritten = recorder->unwritten;
    int error = recorder->error;
    recorder->wakes = true;
    if (last) cnd_broadcast(&recorder->changed);
    mtx_unlock(&recorder->mutex);
    report_losses(recorder, unwritten, error);
}

// The thread is woken as a dispatch begins, when the game's workers have nothing to do.
static void begin_dispatch(uint32_t number, void *user) {
    (void)number;
    weft_recorder *recorder = user;
    if (recorder->wakes) cnd_broadcast(&recorder->changed);
    recorder->wakes = false;
}

static void end_frame(uint64_t frame, double dt, const weft_report *report, void *user) {
    (void)frame;
    weft_recorder *recorder = user;
    Chunk *chunk = recorder->encoder.chunk;
    bool kept = weft_encoder_end_frame(&recorder->encoder, dt, report);
    recorder->dropped += !kept;
    if (!recorder->threaded) {
        chunk->lost_before = !kept;
        recorder->filled++;
        report_losses(recorder, 0, 0);
    } else if (!kept || chunk->bytes.count >= CHUNK_BYTES ||
               weft_system_seconds() - recorder->chunk_started >= CHUNK_SECONDS) {
        hand_over(recorder, false);
        recorder->lost += !kept;
        recorder->chunk_started = weft_system_seconds();
    } else {
        return;
    }
    weft_encoder_start(&recorder->encoder,
                       &recorder->chunks[recorder->filled % recorder->chunk_count]);
}

// A ring of last frames may be long, so each trim takes only the chunks filled since the one
// before.
static void trim_chunks(void *user) {
    weft_recorder *recorder = user;
    uint64_t first = recorder->filled > TRIM_FRAMES ? recorder->filled - TRIM_FRAMES : 0;
    uint64_t end = first + smaller_of(TRIM_FRAMES, recorder->chunk_count);
    if (recorder->threaded) {
        mtx_lock(&recorder->mutex);
        first = recorder->filled;
        end = recorder->written + recorder->chunk_count;
        mtx_unlock(&recorder->mutex);
    }
    for (uint64_t i = first; i < end; i++) {
        Bytes *bytes = &recorder->chunks[i % recorder->chunk_count].bytes;
        if (recorder->threaded && i != first) bytes->count = 0; // It has been written.
        array_trim(weft_bus_allocator(recorder->encoder.bus), bytes);
    }
    weft_encoder_trim(&recorder->encoder);
}

static weft_result cannot_write(weft_bus *bus, weft_result code, const char *call, const char *path,
                                int error) {
    return weft_bus_fail(bus, code, call, NULL, "cannot write %s: %s", path, strerror(error));
}

// The file is opened last, since that empties it.
static weft_result start_thread(weft_recorder *recorder, const char *path) {
    weft_bus *bus = recorder->encoder.bus;
    bool has_mutex = mtx_init(&recorder->mutex, mtx_plain) == thrd_success;
    bool has_condition = cnd_init(&recorder->changed) == thrd_success, has_thread = false;
    recorder->chunk_started = weft_system_seconds();
    if (has_mutex && has_condition) {
        mtx_lock(&recorder->mutex);
        has_thread = thrd_create(&recorder->thread, write_chunks, recorder) == thrd_success;
        recorder->threaded = has_thread && weft_output_open(&recorder->output, path);
        mtx_unlock(&recorder->mutex);
    }
    if (recorder->threaded) return WEFT_OK;
    if (has_thread) thrd_join(recorder->thread, NULL);
    if (has_mutex) mtx_destroy(&recorder->mutex);
    if (has_condition) cnd_destroy(&recorder->changed);
    return has_thread ? cannot_write(bus, WEFT_UNAVAILABLE, CALL, path, recorder->output.error)
                      : weft_bus_fail(bus, WEFT_UNAVAILABLE, CALL, NULL,
                                      "the system would not start a thread");
}

weft_result weft_recorder_create(weft_bus *bus, const weft_recorder_desc *desc,
                                 weft_recorder **recorder) {
    *recorder = NULL;
    if (!desc || !desc->path == !desc->last_frames || desc->last_frames > 1 << 20)
        return weft_bus_fail(bus, WEFT_INVALID, CALL, NULL,
                             "set either a path or last_frames, at most 2^20");
    size_t count = desc->path ? QUEUED_CHUNKS : desc->last_frames + 1;
    weft_recorder *made = weft_trace_allocate(bus, sizeof *made + count * sizeof(Chunk), CALL);
    if (!made) return WEFT_NO_MEMORY;
    made->encoder.bus = bus;
    made->encoder.filter = desc->filter;
    made->encoder.user = desc->user;
    made->lossless = desc->lossless;
    made->chunk_count = count;
    weft_encoder_start(&made->encoder, made->chunks);
    weft_observer_desc observer = {.event = weft_encoder_event,
                                   .verdict = weft_encoder_verdict,
                                   .dispatch = begin_dispatch,
                                   .frame = end_frame,
                                   .witness_ = &weft_encoder_witness,
                                   .user = made,
                                   .owner = made};
    weft_result result = weft_bus_keep_agents_(bus)
                             ? weft_bus_observe(bus, &observer)
                             : weft_bus_fail(bus, WEFT_NO_MEMORY, "weft_recorder_create", NULL,
                                             "the allocator failed");
    if (result == WEFT_OK) result = weft_bus_on_trim(bus, trim_chunks, made, made);
    if (result == WEFT_OK && desc->path) result = start_thread(made, desc->path);
    if (result == WEFT_OK)
        *recorder = made;
    else
        weft_recorder_destroy(made);
    return result;
}

weft_result weft_recorder_checkpoint(weft_recorder *recorder, const void *bytes, size_t size) {
    if (!bytes && size)
        return weft_bus_fail(recorder->encoder.bus, WEFT_INVALID, "weft_recorder_checkpoint", NULL,
                             "the bytes are NULL");
    return weft_encoder_checkpoint(&recorder->encoder, bytes, size);
}

weft_result weft_recorder_save(weft_recorder *recorder, const char *path) {
    const char *call = "weft_recorder_save";
    weft_bus *bus = recorder->encoder.bus;
    if (recorder->threaded || !path)
        return weft_bus_fail(bus, WEFT_INVALID, call, NULL, "it needs last_frames and a path");
    Output output;
    if (!weft_output_open(&output, path))
        return cannot_write(bus, WEFT_UNAVAILABLE, call, path, output.error);
    weft_output_begin(&output, recorder->encoder.filter);
    uint64_t kept = recorder->chunk_count - 1;
    for (uint64_t i = recorder->filled > kept ? recorder->filled - kept : 0; i < recorder->filled;
         i++)
        weft_output_write(&output, &recorder->chunks[i % recorder->chunk_count]);
    Chunk unfinished = *recorder->encoder.chunk; // It may hold a rewind or a checkpoint.
    unfinished.bytes.count = encoder_whole_bytes(&recorder->encoder);
    weft_output_write(&output, &unfinished);
    weft_output_close(&output, 0);
    return output.error ? cannot_write(bus, WEFT_FULL, call, path, output.error) : WEFT_OK;
}

weft_result weft_recorder_destroy(weft_recorder *recorder) {
    if (!recorder) return WEFT_OK;
    Encoder *encoder = &recorder->encoder;
    weft_unsubscribe_owner(encoder->bus, recorder);
    if (recorder->threaded) {
        encoder->chunk->bytes.count = encoder_whole_bytes(encoder);
        hand_over(recorder, true);
        thrd_join(recorder->thread, NULL);
        report_losses(recorder, recorder->output.unwritten, recorder->output.error);
        if (recorder->output.error && !recorder->reported)
            cannot_write(encoder->bus, WEFT_FULL, "weft_recorder", "the recording",
                         recorder->output.error);
        cnd_destroy(&recorder->changed);
        mtx_destroy(&recorder->mutex);
    }
    weft_result result =
        recorder->threaded && (recorder->reported || recorder->output.error) ? WEFT_FULL : WEFT_OK;
    const weft_allocator *allocator = weft_bus_allocator(encoder->bus);
    for (size_t i = 0; i < recorder->chunk_count; i++)
        array_free(allocator, &recorder->chunks[i].bytes);
    weft_encoder_free(encoder);
    weft_free(allocator, recorder, sizeof *recorder + recorder->chunk_count * sizeof(Chunk));
    return result;
}
