// Creating and destroying the job system.
#include "../../bus/src/base/memory.h"
#include "../../port/spawn.h"
#include "cores.h"
#include "scheduler.h"

#include <stdio.h>

#define CREATE_CALL "weft_jobs_create"

uint32_t weft_jobs_forks;

static void count_fork(void) {
    weft_jobs_forks++;
}

// Relaxed: a second thread that comes before the first has registered was racing with the fork.
static void watch_forks(void) {
    static _Atomic(bool) watching;
    if (!swap_relaxed(&watching, true)) on_fork_in_child(count_fork);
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
    jobs->stack_bytes = desc->stack_bytes;
    jobs->thread_hooks = desc->thread_hooks;
    jobs->forks = weft_jobs_forks;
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

static bool start_worker(weft_jobs *jobs, uint32_t number) {
    Seat *seat = &jobs->seats[number - 1];
    seat->thread = (Thread){.run = weft_scheduler_work,
                            .argument = seat,
                            .worker = jobs->front ? 0 : number,
                            .stack_bytes = jobs->stack_bytes,
                            .hooks = jobs->thread_hooks};
    snprintf(seat->thread.name, sizeof seat->thread.name,
             jobs->front ? "weft-bg-%u" : "weft-job-%u", (unsigned)(number % 10000));
    return thread_start(&seat->thread);
}

// Frees the system if it fails.
static bool start_workers(weft_jobs *jobs) {
    bool has_mutex = mutex_init(&jobs->mutex);
    if (!has_mutex || !condition_init(&jobs->wake)) {
        if (has_mutex) mutex_destroy(&jobs->mutex);
        free_jobs(jobs);
        return false;
    }
    for (; jobs->started_count < jobs->worker_count; jobs->started_count++) {
        if (start_worker(jobs, jobs->started_count + 1)) continue;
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
    if (!full.threads) full.threads = weft_cores_count();
    if (!full.max_jobs) full.max_jobs = 4096;
    if (!full.background_threads) full.background_threads = full.threads < 8 ? 1 : full.threads / 4;
    if (full.threads > WEFT_MAX_THREADS || full.background_threads > WEFT_MAX_THREADS ||
        full.max_jobs > MOST_JOBS)
        return weft_log(
            &full.logger, WEFT_INVALID, CREATE_CALL, NULL,
            "threads and background_threads must be at most %d, and max_jobs at most 2^24",
            WEFT_MAX_THREADS);
    if (!full.allocator.allocate != !full.allocator.free)
        return weft_log(&full.logger, WEFT_INVALID, CREATE_CALL, NULL,
                        "an allocator needs both allocate and free");
    if (full.stack_bytes > 1 << 30)
        return weft_log(&full.logger, WEFT_INVALID, CREATE_CALL, NULL, "stack_bytes is past 1 GiB");
    watch_forks();
    return make_system(&full, NULL, CREATE_CALL, jobs);
}

weft_jobs *weft_jobs_background(weft_jobs *jobs) {
    if (is_orphan(jobs)) return jobs->background;
    mutex_lock(&jobs->mutex);
    weft_jobs *background = jobs->background;
    mutex_unlock(&jobs->mutex);
    return background;
}

weft_result weft_jobs_need_background(weft_jobs *jobs, weft_jobs **background) {
    weft_jobs_desc desc = {.threads = jobs->background_threads + 1,
                           .max_jobs = (uint32_t)smaller_of(jobs->pool_size, MOST_JOBS - 1),
                           .allocator = jobs->allocator,
                           .logger = jobs->logger,
                           .stack_bytes = jobs->stack_bytes,
                           .thread_hooks = jobs->thread_hooks};
    if (is_orphan(jobs))
        return weft_log(&jobs->logger, WEFT_UNAVAILABLE, "weft_job_start", NULL,
                        "a forked child has no background threads; create a weft_jobs of its own");
    mutex_lock(&jobs->mutex);
    weft_result result =
        jobs->background ? WEFT_OK : make_system(&desc, jobs, "weft_job_start", &jobs->background);
    *background = jobs->background;
    mutex_unlock(&jobs->mutex);
    return result;
}

void weft_jobs_destroy(weft_jobs *jobs) {
    if (!jobs) return;
    if (is_orphan(jobs)) {
        if (jobs->background) free_jobs(jobs->background);
        free_jobs(jobs);
        return;
    }
    Scope scope;
    weft_scope_enter(jobs, &scope);
    weft_scheduler_wait(&scope, (Goal){.job = &jobs->root});
    weft_scope_leave(&scope);
    weft_jobs_destroy(weft_jobs_background(jobs));
    weft_scheduler_stop(jobs);
    for (uint32_t i = 0; i < jobs->started_count; i++) thread_join(&jobs->seats[i].thread);
    condition_destroy(&jobs->wake);
    mutex_destroy(&jobs->mutex);
    free_jobs(jobs);
}

uint32_t weft_jobs_threads(const weft_jobs *jobs) {
    return jobs->worker_count + 1;
}
