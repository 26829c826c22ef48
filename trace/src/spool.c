#include "spool.h"

#include "../../port/spawn.h"

#include <errno.h>

// A chunk waits at most so long. The game waits while the two hold so many bytes.
enum { SPOOL_MILLISECONDS = 250, SPOOL_BYTES = 8 << 20 };

static void write_waiting(Spool *spool) {
    chunk_swap(&spool->waiting, &spool->writing);
    chunk_empty(&spool->waiting);
    spool->busy = true;
    mutex_unlock(&spool->mutex);
    weft_output_write(&spool->output, &spool->writing);
    mutex_lock(&spool->mutex);
    spool->busy = false;
    spool->failures = spool->output.failures;
    spool->error = spool->output.error;
    condition_broadcast(&spool->changed);
}

// Every write is made here, where no signal can end the game.
static void run_spool(void *user) {
    Spool *spool = user;
    weft_system_serve_in_background();
    mutex_lock(&spool->mutex); // Which its creator holds until it has the file.
    FILE *file = spool->output.file;
    bool opened = file && weft_output_open(&spool->output, file, spool->filtered);
    spool->phase = opened ? SPOOL_RUNS : SPOOL_STOPS;
    condition_broadcast(&spool->changed);
    while (spool->phase == SPOOL_RUNS || spool->waiting.bytes.count) {
        if (spool->phase == SPOOL_RUNS && !spool->urgent &&
            spool->waiting.bytes.count < CHUNK_BYTES)
            condition_wait_for(&spool->changed, &spool->mutex, SPOOL_MILLISECONDS);
        spool->urgent = false;
        if (spool->waiting.bytes.count) write_waiting(spool);
    }
    mutex_unlock(&spool->mutex);
    if (opened) weft_output_close(&spool->output, spool->waiting.lost_before);
}

// The file is opened last, since that empties it.
weft_result weft_spool_open(Spool *spool, weft_bus *bus, const char *path, bool filtered) {
    const char *call = "weft_recorder_create";
    bool has_mutex = mutex_init(&spool->mutex);
    bool has_condition = condition_init(&spool->changed), has_thread = false, runs = false;
    spool->bus = bus;
    spool->filtered = filtered;
    spool->process = process_id();
    spool->thread =
        (Thread){run_spool, spool, "weft-recorder", .hooks = *weft_bus_thread_hooks_(bus)};
    if (has_mutex && has_condition) {
        mutex_lock(&spool->mutex);
        has_thread = thread_start(&spool->thread);
        spool->output.file = has_thread ? weft_file_open(path, true) : NULL;
        spool->output.error = errno;
        while (has_thread && spool->phase == SPOOL_OPENS)
            condition_wait(&spool->changed, &spool->mutex);
        runs = spool->phase == SPOOL_RUNS;
        mutex_unlock(&spool->mutex);
    }
    if (runs) return WEFT_OK;
    if (has_thread) thread_join(&spool->thread);
    if (has_mutex) mutex_destroy(&spool->mutex);
    if (has_condition) condition_destroy(&spool->changed);
    if (!has_thread)
        return weft_bus_fail(bus, WEFT_UNAVAILABLE, call, NULL,
                             "the system would not start a thread");
    return weft_bus_fail(bus, spool->output.file ? WEFT_FULL : WEFT_UNAVAILABLE, call, NULL,
                         "cannot write %s: %s", path, strerror(spool->output.error));
}

// Waits until no more than so many bytes are queued.
static void wait_for_room(Spool *spool, size_t most) {
    while (spool->waiting.bytes.count + (spool->busy ? spool->writing.bytes.count : 0) > most) {
        spool->urgent = spool->waiting.bytes.count;
        condition_broadcast(&spool->changed);
        condition_wait(&spool->changed, &spool->mutex);
    }
}

// What is too large for the queue is not copied, but written from where it lies.
static bool lend_chunk(Spool *spool, const Bytes *glossary, Chunk *more) {
    if (!weft_chunk_explain(more, weft_bus_allocator(spool->bus), glossary, 0)) return false;
    more->lost_before = spool->waiting.lost_before;
    chunk_swap(&spool->waiting, more);
    wait_for_room(spool, 0);
    chunk_swap(&spool->writing, more);
    return true;
}

static bool report_failures(Spool *spool, uint64_t failures, int error) {
    if (failures == spool->reported) return false;
    spool->reported = failures;
    return weft_bus_fail(spool->bus, WEFT_FULL, "weft_recorder", NULL,
                         "frames are missing from the recording: %s",
                         strerror(error ? error : ENOMEM));
}

bool weft_spool_put(Spool *spool, const Bytes *glossary, Chunk *more) {
    size_t bytes = more->bytes.count;
    if (spool_is_parents(spool)) {
        weft_bus_fail(spool->bus, WEFT_UNAVAILABLE, "weft_recorder", NULL,
                      "a forked child cannot add to its parent's recording; destroy the recorder");
        return true;
    }
    mutex_lock(&spool->mutex);
    wait_for_room(spool, SPOOL_BYTES - smaller_of(bytes, SPOOL_BYTES));
    uint64_t failures = spool->failures;
    int error = spool->error;
    bool kept =
        !(failures != spool->reported && more->begins_midway) &&
        (bytes > SPOOL_BYTES
             ? lend_chunk(spool, glossary, more)
             : weft_chunk_append(&spool->waiting, weft_bus_allocator(spool->bus), glossary, more));
    spool->wakes = spool->waiting.bytes.count >= CHUNK_BYTES;
    mutex_unlock(&spool->mutex);
    if (!more->frames) weft_spool_wake(spool); // More of the same frame will follow soon.
    report_failures(spool, failures, error);
    return kept;
}

void weft_spool_skip(Spool *spool) {
    if (spool_is_parents(spool)) return;
    mutex_lock(&spool->mutex);
    wait_for_room(spool, 0);
    spool->waiting.lost_before++;
    mutex_unlock(&spool->mutex);
}

void weft_spool_wake(Spool *spool) {
    if (spool->wakes && !spool_is_parents(spool)) condition_broadcast(&spool->changed);
    spool->wakes = false;
}

void weft_spool_trim(Spool *spool) {
    if (spool_is_parents(spool)) return;
    mutex_lock(&spool->mutex);
    array_trim(weft_bus_allocator(spool->bus), &spool->waiting.bytes);
    if (!spool->busy) {
        chunk_empty(&spool->writing);
        array_trim(weft_bus_allocator(spool->bus), &spool->writing.bytes);
    }
    mutex_unlock(&spool->mutex);
}

weft_result weft_spool_close(Spool *spool) {
    mutex_lock(&spool->mutex);
    spool->phase = SPOOL_STOPS;
    condition_broadcast(&spool->changed);
    mutex_unlock(&spool->mutex);
    thread_join(&spool->thread);
    condition_destroy(&spool->changed);
    mutex_destroy(&spool->mutex);
    array_free(weft_bus_allocator(spool->bus), &spool->waiting.bytes);
    array_free(weft_bus_allocator(spool->bus), &spool->writing.bytes);
    const Output *output = &spool->output;
    report_failures(spool, output->failures ? output->failures : output->error != 0, output->error);
    return spool->reported ? WEFT_FULL : WEFT_OK;
}
