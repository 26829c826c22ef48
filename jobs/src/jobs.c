// Creating and destroying the job system.
#if defined(__linux__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE
#endif

#include "../../bus/src/base/memory.h"
#include "scheduler.h"

#if defined(_WIN32)
#include <windows.h>
#else
#include <sched.h>
#include <unistd.h>
#endif

#define CALL "weft_jobs_create"

static uint32_t core_count(void) {
#if defined(_WIN32)
    long count = (long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
#elif defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
    long count = 1;
#elif defined(__linux__)
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) ? WEFT_MAX_THREADS : CPU_COUNT(&cores);
#else
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count < 1 ? 1 : count > WEFT_MAX_THREADS ? WEFT_MAX_THREADS : (uint32_t)count;
}

static size_t total_bytes(uint32_t pool_size, uint32_t seat_count) {
    return sizeof(weft_jobs) + pool_size * (sizeof(Job) + sizeof(uint32_t)) +
           seat_count * sizeof(Seat);
}

static void free_jobs(weft_jobs *jobs) {
    weft_allocator allocator = jobs->allocator;
    weft_free(&allocator, jobs, total_bytes(jobs->pool_size, jobs->seat_count));
}

static weft_jobs *allocate_jobs(const weft_jobs_desc *desc, weft_jobs *front) {
    uint32_t seat_count = desc->threads - 1 + (front ? 0 : GUEST_SEATS);
    size_t bytes = total_bytes(desc->max_jobs, seat_count);
    weft_jobs *jobs = weft_allocate(&desc->allocator, bytes, CACHE_LINE);
    if (!jobs) return NULL;
    memset(jobs, 0, bytes);
    jobs->pool = (Job *)(jobs + 1);
    jobs->seats = (Seat *)(jobs->pool + desc->max_jobs);
    jobs->pool_size = desc->max_jobs;
    jobs->worker_count = desc->threads - 1;
    jobs->seat_count = seat_count;
    jobs->allocator = desc->allocator;
    jobs->logger = desc->logger;
    jobs->front = front;
    jobs->background_threads = desc->background_threads;
    atomic_init(&jobs->root.unfinished, 1);
    atomic_init(&jobs->life.unfinished, 2);
    atomic_init(&jobs->backlog, NO_JOB);
    stack_init(&jobs->free_jobs, (_Atomic(uint32_t) *)(jobs->seats + seat_count), 0,
               jobs->pool_size);
    for (uint32_t i = 0; i < jobs->pool_size; i++) atomic_init(&jobs->pool[i].state, NO_JOB);
    for (uint32_t i = 0; i < seat_count; i++) {
        jobs->seats[i].jobs = jobs;
        jobs->seats[i].last_task = i;
        jobs->seats[i].nested_floor = INT64_MAX;
    }
    return jobs;
}

// Frees the system if it fails.
static bool start_workers(weft_jobs *jobs) {
    bool has_mutex = mtx_init(&jobs->mutex, mtx_plain) == thrd_success;
    if (!has_mutex || cnd_init(&jobs->wake) != thrd_success) {
        if (has_mutex) mtx_destroy(&jobs->mutex);
        free_jobs(jobs);
        return false;
    }
    for (; jobs->started_count < jobs->worker_count; jobs->started_count++) {
        Seat *seat = &jobs->seats[jobs->started_count];
        if (thrd_create(&seat->thread, weft_scheduler_work, seat) == thrd_success) continue;
        weft_jobs_destroy(jobs);
        return false;
    }
    return true;
}

static weft_result make_system(const weft_jobs_desc *desc, weft_jobs *front, const char *call,
                               weft_jobs **jobs) {
    weft_jobs *made = allocate_jobs(desc, front);
    if (!made) return weft_log(&desc->logger, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    if (!start_workers(made))
        return weft_log(&desc->logger, WEFT_UNAVAILABLE, call, NULL,
                        "the system would not start %u worker threads",
                        (unsigned)desc->threads - 1);
    *jobs = made;
    return WEFT_OK;
}

weft_result weft_jobs_create(const weft_jobs_desc *desc, weft_jobs **jobs) {
    weft_jobs_desc full = desc ? *desc : (weft_jobs_desc){0};
    *jobs = NULL;
    if (!full.threads) full.threads = core_count();
    if (!full.max_jobs) full.max_jobs = 4096;
    if (!full.background_threads) full.background_threads = full.threads < 8 ? 1 : full.threads / 4;
    if (full.threads > WEFT_MAX_THREADS || full.background_threads > WEFT_MAX_THREADS ||
        full.max_jobs > MOST_JOBS)
        return weft_log(
            &full.logger, WEFT_INVALID, CALL, NULL,
            "threads and background_threads must be at most %d, and max_jobs at most 2^24",
            WEFT_MAX_THREADS);
    if (!full.allocator.allocate != !full.allocator.free)
        return weft_log(&full.logger, WEFT_INVALID, CALL, NULL,
                        "an allocator needs both allocate and free");
    return make_system(&full, NULL, CALL, jobs);
}

weft_jobs *weft_jobs_background(weft_jobs *jobs) {
    mtx_lock(&jobs->mutex);
    weft_jobs *background = jobs->background;
    mtx_unlock(&jobs->mutex);
    return background;
}

weft_result weft_jobs_need_background(weft_jobs *jobs, weft_jobs **background) {
    weft_jobs_desc desc = {.threads = jobs->background_threads + 1,
                           .max_jobs = (uint32_t)smaller_of(jobs->pool_size, MOST_JOBS - 1),
                           .allocator = jobs->allocator,
                           .logger = jobs->logger};
    mtx_lock(&jobs->mutex);
    weft_result result =
        jobs->background ? WEFT_OK : make_system(&desc, jobs, "weft_job_start", &jobs->background);
    *background = jobs->background;
    mtx_unlock(&jobs->mutex);
    return result;
}

void weft_jobs_destroy(weft_jobs *jobs) {
    if (!jobs) return;
    Scope scope;
    weft_scope_enter(jobs, &scope);
    weft_scheduler_wait(&scope, (Goal){.job = &jobs->root});
    weft_scope_leave(&scope);
    weft_jobs_destroy(weft_jobs_background(jobs));
    weft_scheduler_stop(jobs);
    for (uint32_t i = 0; i < jobs->started_count; i++) thrd_join(jobs->seats[i].thread, NULL);
    cnd_destroy(&jobs->wake);
    mtx_destroy(&jobs->mutex);
    free_jobs(jobs);
}

uint32_t weft_jobs_threads(const weft_jobs *jobs) {
    return jobs->worker_count + 1;
}
