// Who runs what, and when threads sleep.
//
// Each thread that runs jobs sits at a seat and owns its deque. Workers keep theirs; any other
// thread borrows a guest seat for the length of one call. What fits no deque, or would be stranded
// in one, goes to the backlog, a list under the mutex.
//
// A thread that waits inside a job runs others on top of it, and cannot return before they do. So
// it takes only jobs that are nested deeper under the same outermost job, and the stack follows the
// program's own depth. What it waits for is always among those, and is either running, in the
// backlog, or in the deque of a thread that will come to it.
//
// To sleep, a thread counts itself in `sleepers` and looks once more. Whoever pushes work, or
// finishes a job that somebody waits for, does that first and then reads `sleepers`. All of it is
// seq_cst, so one of the two sees the other. Wake-ups are counted under the mutex, so none is lost
// between the last look and the sleep.
//
// The background is a second system of the same kind. Only its own workers sit at its seats, so any
// other thread can start its jobs and wait for them, but never runs one.
#pragma once

#include "../../bus/src/base/stack.h"
#include "../include/weft/jobs.h"
#include "deque.h"
#include "float_mode.h"

#include <assert.h>

enum { GUEST_SEATS = 8, SUCCESSORS = 16, MOST_JOBS = 1 << 24 };

/// How a job is nested: something that stands for its outermost job in the high half, and its depth
/// below that in the low half.
typedef uint64_t Level;

/// A single job, a range of a loop, or a link in a list of followers. Its plain members belong to
/// whoever has taken it from the pool, a deque or a list.
typedef struct Job {
    // The generation in the high half, which changes when the job finishes. In the low half, the
    // first link to a job that starts after this one.
    _Alignas(CACHE_LINE) _Atomic(uint64_t) state;
    _Atomic(uint64_t) starter;    // The id of the Task that started it.
    _Atomic(Level) level;         // Thieves read it before they know that the job is theirs.
    _Atomic(uint32_t) order;      // As they do this: how many jobs its starter had started before.
    _Atomic(uint32_t) blockers;   // Unfinished jobs that it starts after.
    _Atomic(uint32_t) unfinished; // Itself, and the jobs that it answers for.
    uint32_t next;                // In a list of followers, or in the backlog.
    // Nobody can wait for an anonymous job, so its parent answers for the jobs that it starts, and
    // a chain of successors takes no more of the pool than one link.
    bool anonymous;
    uint32_t float_mode; // Its starter's.
    struct Job *parent;  // In a link: the follower.
    weft_fork fork;
    void (*run)(weft_writer *writer, void *user);
    void *user;
    const weft_loop_desc *loop;
    size_t begin, end;
    struct Seat *offered_at;
} Job;

/// Belongs to the thread that sits at it, except for the top of its deque.
typedef struct Seat {
    Deque deque;
    _Alignas(CACHE_LINE) _Atomic(bool) taken;
    weft_jobs *jobs;
    uint64_t last_task;   // Its id. Seats count in steps, so no two ids are equal.
    int64_t nested_floor; // Below this, the deque holds only jobs that were started outside any.
    uint32_t victim;
    Thread thread;
} Seat;

/// The tasks on a stack that the program's own depth does not account for.
typedef struct Burden {
    uint32_t thefts;   // Stolen during a wait.
    uint32_t detours;  // Run during a wait for an older sibling.
    uint32_t unpooled; // Run by their starter, since the pool was empty.
} Burden;

/// A job that found the pool empty. Its `run` is NULL once it has been taken.
typedef struct Successor {
    void (*run)(weft_writer *writer, void *user);
    void *user;
    weft_fork fork;
    uint32_t float_mode;
} Successor;

/// A job's function that a thread is in the middle of. It lives on that thread's stack.
typedef struct Task {
    uint64_t id;
    Job *job;
    Job *owner;  // Who answers for the jobs that it starts.
    Job *anchor; // The nearest job of the pool that cannot finish before it, or NULL.
    Level level;
    int64_t floor;    // The deque below this was there before.
    uint32_t started; // Jobs, so far.
    Burden burden;
    // A ring of jobs that it has started, to be run in its place when it returns.
    uint32_t first_successor, end_successor;
    Successor successors[SUCCESSORS];
} Task;

/// A thread's call into the job system. It lives on that thread's stack.
typedef struct Scope {
    weft_jobs *jobs;
    Seat *seat; // NULL if every guest seat was taken.
    Task *task; // NULL outside a job.
    struct Scope *outer;
} Scope;

/// Its members are grouped by who writes them.
struct weft_jobs {
    // Set at creation.
    Job *pool;
    Seat *seats; // Workers, then guests.
    uint32_t pool_size, worker_count, seat_count, started_count;
    weft_allocator allocator;
    weft_logger logger;
    weft_jobs *front;            // In the background: the system that it belongs to.
    uint32_t background_threads; // In the front.
    uint32_t forks;              // weft_jobs_forks, when it was made.
    size_t stack_bytes;
    weft_thread_hooks thread_hooks;

    // Any thread's.
    _Alignas(CACHE_LINE) Stack free_jobs;
    _Alignas(CACHE_LINE) Job root; // The parent of jobs started outside any.
    _Alignas(CACHE_LINE) _Atomic(uint32_t) sleepers;
    _Atomic(uint32_t) sleeping_waiters;
    Job life; // Workers wait for it to finish.

    // Written under the mutex.
    _Atomic(uint32_t) wake_count;
    _Atomic(uint32_t) backlog; // Its first job,
    uint32_t backlog_last;     // and its last.
    weft_jobs *background;     // NULL until it is needed.
    Mutex mutex;
    Condition wake;
};

/// How many forks have led to this process. It changes only in a child, before that has threads.
extern uint32_t weft_jobs_forks;

/// Whether a system was made in an ancestor of this process, where its threads are. Its mutex may
/// be locked for ever, so it acts as if its pool were empty: all new work runs on the thread that
/// starts it.
static inline bool is_orphan(const weft_jobs *jobs) {
    return jobs->forks != weft_jobs_forks;
}

static inline uint32_t number_of(const weft_jobs *jobs, const Job *job) {
    assert(job >= jobs->pool && job < jobs->pool + jobs->pool_size);
    return (uint32_t)(job - jobs->pool);
}

static inline uint64_t with_low(uint64_t word, uint32_t low) {
    return word >> 32 << 32 | low;
}

/// The level of a job that `task`, which may be NULL, starts.
static inline Level level_below(const Task *task, const Job *job) {
    return task ? with_low(task->level, (uint32_t)task->level + 1) : (Level)(uintptr_t)job << 32;
}

/// Whether a thread may only look on.
static inline bool is_visitor(const Scope *scope) {
    return scope->jobs->front && !scope->seat;
}

/// Something to wait for: a job's generation to pass, or else only the job itself to be unfinished.
typedef struct Goal {
    Job *job;
    bool by_generation;
    uint32_t generation;
} Goal;

static inline bool goal_reached(Goal goal) {
    // Pairs with the updates in job.c: all that the job did is visible.
    return goal.by_generation ? (uint32_t)(load_seq_cst(&goal.job->state) >> 32) != goal.generation
                              : load_seq_cst(&goal.job->unfinished) == 1;
}

// In jobs.c.

/// The background of a system, or NULL if it has none yet.
weft_jobs *weft_jobs_background(weft_jobs *jobs);

/// The same, which creates it if need be.
weft_result weft_jobs_need_background(weft_jobs *jobs, weft_jobs **background);

// In scheduler.c.

/// The system whose work the calling thread starts: the background, if it is in one of its jobs.
weft_jobs *weft_scope_system(weft_jobs *jobs);

/// Makes `scope` the thread's innermost, at its seat or at a borrowed one.
void weft_scope_enter(weft_jobs *jobs, Scope *scope);
void weft_scope_leave(Scope *scope);

/// Offers a job to all threads through the seat's deque. Returns false if that has no room.
bool weft_scheduler_offer(Scope *scope, Job *job);

/// Offers a job that a waiter inside another may need, one way or another.
void weft_scheduler_push(Scope *scope, Job *job);

/// Runs jobs, or sleeps, until the goal is reached.
void weft_scheduler_wait(Scope *scope, Goal goal);

/// Lets sleeping waiters look at their goals again.
void weft_scheduler_notify(weft_jobs *jobs);

/// A worker thread, which runs until weft_scheduler_stop.
void weft_scheduler_work(void *seat);
void weft_scheduler_stop(weft_jobs *jobs);

// In job.c.

/// A job or a link from the pool, or NULL.
static inline Job *take_job(weft_jobs *jobs) {
    uint32_t number = is_orphan(jobs) ? STACK_EMPTY : stack_pop(&jobs->free_jobs);
    return number == STACK_EMPTY ? NULL : &jobs->pool[number];
}

static inline void give_job(weft_jobs *jobs, Job *job) {
    stack_push(&jobs->free_jobs, number_of(jobs, job));
}

/// Returns true for the one caller who removed the last blocker, and has seen all the others' work.
static inline bool unblock(Job *job) {
    return add_acq_rel(&job->blockers, UINT32_MAX) == 1;
}

/// A job from the pool for which the scope's task answers, or NULL.
Job *weft_job_take_child(Scope *scope, weft_fork fork);

/// Runs a job of the pool, and finishes it unless it has to wait for jobs that it started.
void weft_job_run(weft_jobs *jobs, Job *job, Burden burden);

/// Runs a job that lives on the caller's stack, and waits for the jobs that it starts.
void weft_job_run_here(weft_jobs *jobs, Job *job);
