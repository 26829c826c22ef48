// A work-stealing job system in which every job gets a writer at its serial place.
//
// Any thread may start jobs and wait for them, jobs included, and runs other jobs while it waits.
// Inside a job or a loop, it takes only those that are nested deeper under the same outermost one,
// so the stack follows the program's own depth. Nothing is allocated after creation. When the job
// pool is full, work runs on the calling thread instead, and its events keep their order.
//
// Background jobs, such as loading and baking, have threads and a pool of their own, which the
// first one creates. So they never hold up a frame. All that they start is background work too.
//
// A job runs in the floating-point mode that its starter had. In a forked child, a system runs new
// work on the calling thread, and refuses with WEFT_UNAVAILABLE what needs the parent's threads.
#ifndef WEFT_JOBS_H
#define WEFT_JOBS_H

#include <weft/weft.h>

WEFT_BEGIN_C

enum { WEFT_MAX_THREADS = 1024 };

typedef struct weft_jobs weft_jobs;

/// Zero means the default, for each member.
typedef struct weft_jobs_desc {
    uint32_t threads;  ///< Workers plus the caller: one for each core that the process may use.
    uint32_t max_jobs; ///< Unfinished jobs plus their `after` entries: 4096. At most 2^24.
    weft_allocator allocator;
    weft_logger logger;          ///< Called on the thread that made the mistake.
    uint32_t background_threads; ///< One for every four `threads`, and at least one.
    size_t stack_bytes;          ///< Of each thread: 8 MiB, or on the web 1 MiB. At most 1 GiB.
    weft_thread_hooks thread_hooks;
} weft_jobs_desc;

/// Starts the workers, or sets `*jobs` to NULL. `desc` may be NULL.
/// Thread: any. Errors: WEFT_INVALID, WEFT_NO_MEMORY, WEFT_UNAVAILABLE.
WEFT_API weft_result weft_jobs_create(const weft_jobs_desc *desc, weft_jobs **jobs);

/// Finishes all jobs, stops the workers and frees the system. Ignores NULL.
/// Thread: any outside a job, once no other starts jobs or waits.
WEFT_API void weft_jobs_destroy(weft_jobs *jobs);

/// Workers plus one. Thread: any.
WEFT_API uint32_t weft_jobs_threads(const weft_jobs *jobs);

typedef struct weft_loop_desc {
    size_t count;
    /// Runs the items from `begin` up to `end`. `writer` is the call's until it returns.
    void (*run)(weft_writer *writer, size_t begin, size_t end, void *user);
    void *user;
    size_t grain; ///< The items in each call but the last. Zero: a 256th of `count`, rounded up.
    const char *name; ///< For recordings; see weft_fork_named.
} weft_loop_desc;

/// Runs a loop on all threads and returns when it is done, with every job that it started. Its
/// events appear at this place in `writer`'s order, by item.
/// Thread: the writer's owner. Errors: WEFT_INVALID.
WEFT_API weft_result weft_jobs_loop(weft_jobs *jobs, weft_writer *writer,
                                    const weft_loop_desc *desc);

/// Names a job. All zero names none, and counts as finished.
typedef struct weft_job {
    uint64_t id;
} weft_job;

typedef struct weft_job_desc {
    /// `writer` is the job's until it returns.
    void (*run)(weft_writer *writer, void *user);
    void *user;
    const weft_job *after; ///< Jobs that must finish first. Read during the call only.
    size_t after_count;
    weft_job *id; ///< Receives the id, if not NULL.
    /// Run it outside the frame. Its events are outside events, as if from weft_writer_open. It can
    /// follow only background jobs, and only those can follow it.
    bool background;
    const char *name; ///< For recordings; see weft_fork_named.
} weft_job_desc;

/// Starts a job whose events appear at this place in `writer`'s order, whenever it runs. It has
/// finished once its function has returned and the jobs that it started have finished.
/// Thread: the writer's owner. Errors: WEFT_INVALID, also for an `after` that weft_job_wait
/// refuses. For a background job also WEFT_NO_MEMORY and WEFT_UNAVAILABLE, and WEFT_LIMIT if
/// `max_jobs` of them are unfinished.
WEFT_API weft_result weft_jobs_start(weft_jobs *jobs, weft_writer *writer,
                                     const weft_job_desc *desc);

/// Returns once the job has finished. A job may wait only for jobs that it started itself, since
/// any other could be suspended beneath it on the same stack; order those with `after`. A thread
/// outside the background that waits for a background job only sleeps.
/// Thread: any. Errors: WEFT_INVALID for another's unfinished job.
WEFT_API weft_result weft_job_wait(weft_jobs *jobs, weft_job job);

/// Whether the job has finished, with no wait. If it has, all that it did is visible. Thread: any.
WEFT_API bool weft_job_finished(weft_jobs *jobs, weft_job job);

/// weft_parallel_for(jobs, writer, designators...) is weft_jobs_loop.
#define weft_parallel_for(jobs, writer, ...) \
    weft_jobs_loop(jobs, writer, &(weft_loop_desc){__VA_ARGS__})

/// weft_job_start(jobs, writer, designators...) is weft_jobs_start.
#define weft_job_start(jobs, writer, ...) \
    weft_jobs_start(jobs, writer, &(weft_job_desc){__VA_ARGS__})

WEFT_END_C
#endif
