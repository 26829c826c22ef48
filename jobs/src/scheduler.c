// Seats, the search for work, and sleep. The protocol is in scheduler.h.
#include "scheduler.h"

// Looks for work this many times before sleeping, which bridges the gaps within a frame.
#ifndef WEFT_JOBS_SPINS
#define WEFT_JOBS_SPINS 1000
#endif

// Chains of successors grow ever deeper, so depth alone would let them pile up on a waiter.
enum { MOST_THEFTS = 3, MOST_DETOURS = 8 };

static _Thread_local Scope *innermost;

// The caller holds the mutex. A waiter who is woken for a job may not want it, so with any asleep
// all are woken. Relaxed: a waiter counts itself there before it takes the mutex.
static void wake_locked(weft_jobs *jobs, bool all) {
    add_release(&jobs->wake_count, 1); // Pairs with the acquire in doze.
    if (all || load_relaxed(&jobs->sleeping_waiters))
        condition_broadcast(&jobs->wake);
    else
        condition_signal(&jobs->wake);
}

static void wake(weft_jobs *jobs, bool all) {
    mutex_lock(&jobs->mutex);
    wake_locked(jobs, all);
    mutex_unlock(&jobs->mutex);
}

// The backlog is relaxed throughout. The mutex orders it, and for a sleeper's last look the count
// of wake-ups does.
static void add_to_backlog(weft_jobs *jobs, uint32_t number) {
    mutex_lock(&jobs->mutex);
    uint32_t first = load_relaxed(&jobs->backlog);
    // Loads should start in the order in which they were asked for.
    bool at_end = first == NO_JOB || jobs->front;
    jobs->pool[number].next = at_end ? NO_JOB : first;
    if (at_end && first != NO_JOB)
        jobs->pool[jobs->backlog_last].next = number;
    else
        store_relaxed(&jobs->backlog, number);
    if (at_end) jobs->backlog_last = number;
    wake_locked(jobs, false);
    mutex_unlock(&jobs->mutex);
}

static Seat *borrow_seat(weft_jobs *jobs) {
    for (uint32_t i = jobs->worker_count; i < jobs->seat_count; i++)
        // Pairs with the release in leave_seat: the deque passes from guest to guest.
        if (!swap_acquire(&jobs->seats[i].taken, true)) return &jobs->seats[i];
    return NULL;
}

// A nested job must not stay behind: its waiter might not be able to steal the ones above it.
static void leave_seat(Seat *seat) {
    for (uint32_t job; (job = deque_pop_above(&seat->deque, seat->nested_floor)) != NO_JOB;)
        add_to_backlog(seat->jobs, job);
    seat->nested_floor = INT64_MAX;
    store_release(&seat->taken, false);
}

static Scope *find_scope(Scope *scope, const weft_jobs *jobs) {
    while (scope && scope->jobs != jobs) scope = scope->outer;
    return scope;
}

weft_jobs *weft_scope_system(weft_jobs *jobs) {
    return innermost && innermost->jobs->front == jobs ? innermost->jobs : jobs;
}

void weft_scope_enter(weft_jobs *jobs, Scope *scope) {
    Scope *same = find_scope(innermost, jobs);
    *scope = same ? *same : (Scope){.jobs = jobs, .seat = borrow_seat(jobs)};
    scope->outer = innermost;
    innermost = scope;
}

void weft_scope_leave(Scope *scope) {
    assert(innermost == scope);
    innermost = scope->outer;
    if (scope->seat && !find_scope(scope->outer, scope->jobs)) leave_seat(scope->seat);
}

bool weft_scheduler_offer(Scope *scope, Job *job) {
    weft_jobs *jobs = scope->jobs;
    if (!scope->seat || !deque_push(&scope->seat->deque, number_of(jobs, job))) return false;
    if (load_seq_cst(&jobs->sleepers)) wake(jobs, false);
    return true;
}

void weft_scheduler_push(Scope *scope, Job *job) {
    Seat *seat = scope->seat;
    if (seat && deque_bottom(&seat->deque) < seat->nested_floor)
        seat->nested_floor = deque_bottom(&seat->deque);
    if (!weft_scheduler_offer(scope, job)) add_to_backlog(scope->jobs, number_of(scope->jobs, job));
}

void weft_scheduler_notify(weft_jobs *jobs) {
    if (load_seq_cst(&jobs->sleeping_waiters)) wake(jobs, true);
}

// A thread that looks for work. The reads of other jobs below are relaxed: they are stale only if
// the job has been taken, and then this thread's attempt fails, or the goal is reached.
typedef struct Seeker {
    Scope *scope;
    uint32_t awaited; // The order of the task's own job that it waits for, or UINT32_MAX.
} Seeker;

// How much deeper than the task a job is, if they are of one family.
static int32_t depth_below(const Task *task, Job *job) {
    Level level = load_relaxed(&job->level);
    return level >> 32 == task->level >> 32 ? (int32_t)(uint32_t)(level - task->level) : 0;
}

// A job never needs a sibling that was started after it.
static bool is_detour(const Seeker *seeker, Job *job) {
    return depth_below(seeker->scope->task, job) == 1 &&
           load_relaxed(&job->order) > seeker->awaited;
}

// Whether a job may run on top of what the thread is in the middle of.
static bool may_nest(const void *context, uint32_t number) {
    const Seeker *seeker = context;
    const Task *task = seeker->scope->task;
    Job *job = &seeker->scope->jobs->pool[number];
    return !task || (depth_below(task, job) > 0 &&
                     (task->burden.detours < MOST_DETOURS || !is_detour(seeker, job)));
}

static uint32_t take_own(const Seeker *seeker) {
    Scope *scope = seeker->scope;
    int64_t floor = scope->task ? scope->task->floor : INT64_MIN;
    uint32_t job = NO_JOB;
    // What may not run here is left to others: a detour too many, or an unrelated follower.
    while (scope->seat && (job = deque_pop_above(&scope->seat->deque, floor)) != NO_JOB &&
           !may_nest(seeker, job))
        add_to_backlog(scope->jobs, job);
    return job;
}

// Looks only at the first job, unless it is `thorough`. Those that it passes over go to the end, so
// that the next look does not pass them again.
static uint32_t take_from_backlog(const Seeker *seeker, bool thorough) {
    weft_jobs *jobs = seeker->scope->jobs;
    uint32_t job = load_relaxed(&jobs->backlog), before = NO_JOB;
    if (job == NO_JOB || (!thorough && !may_nest(seeker, job))) return NO_JOB;
    mutex_lock(&jobs->mutex);
    uint32_t first = load_relaxed(&jobs->backlog);
    for (job = first; job != NO_JOB && !may_nest(seeker, job); job = jobs->pool[job].next)
        before = job;
    if (job != NO_JOB && before != NO_JOB) {
        jobs->pool[jobs->backlog_last].next = first;
        jobs->pool[before].next = NO_JOB;
        jobs->backlog_last = before;
    }
    if (job != NO_JOB) store_relaxed(&jobs->backlog, jobs->pool[job].next);
    mutex_unlock(&jobs->mutex);
    return job;
}

static uint32_t steal(const Seeker *seeker) {
    Scope *scope = seeker->scope;
    if (scope->task && scope->task->burden.thefts >= MOST_THEFTS) return NO_JOB;
    weft_jobs *jobs = scope->jobs;
    uint32_t job = NO_JOB, victim = scope->seat ? scope->seat->victim : 0;
    for (uint32_t i = 0; job == NO_JOB && i < jobs->seat_count; i++) {
        job = deque_steal(&jobs->seats[victim].deque, may_nest, seeker);
        if (job == NO_JOB && ++victim == jobs->seat_count) victim = 0;
    }
    if (scope->seat) scope->seat->victim = victim;
    return job;
}

static uint32_t find_elsewhere(const Seeker *seeker, bool thorough) {
    if (is_visitor(seeker->scope)) return NO_JOB;
    uint32_t job = take_from_backlog(seeker, thorough);
    return job == NO_JOB ? steal(seeker) : job;
}

// Sleeps until woken, unless a last look finds the goal reached or a job to return.
static uint32_t doze(const Seeker *seeker, Goal goal) {
    weft_jobs *jobs = seeker->scope->jobs;
    bool waiter = goal.job != &jobs->life;
    // If this wake-up has already been counted, the look below sees what it announced.
    uint32_t wakes = load_acquire(&jobs->wake_count), job = NO_JOB;
    if (waiter) add_seq_cst(&jobs->sleeping_waiters, 1);
    add_seq_cst(&jobs->sleepers, 1);
    if (!goal_reached(goal) && (job = find_elsewhere(seeker, true)) == NO_JOB) {
        mutex_lock(&jobs->mutex);
        while (load_relaxed(&jobs->wake_count) == wakes) condition_wait(&jobs->wake, &jobs->mutex);
        mutex_unlock(&jobs->mutex);
    }
    // Relaxed: a count that is too high costs only a needless wake-up.
    add_relaxed(&jobs->sleepers, UINT32_MAX);
    if (waiter) add_relaxed(&jobs->sleeping_waiters, UINT32_MAX);
    return job;
}

static void run_on_top(const Seeker *seeker, Job *job, bool stolen) {
    const Task *task = seeker->scope->task;
    Burden burden = task ? task->burden : (Burden){0};
    burden.thefts += task && stolen;
    burden.detours += task && is_detour(seeker, job);
    weft_job_run(seeker->scope->jobs, job, burden);
}

void weft_scheduler_wait(Scope *scope, Goal goal) {
    const Seeker *seeker =
        &(Seeker){scope, goal.by_generation ? load_relaxed(&goal.job->order) : UINT32_MAX};
    for (int spins = 0; !goal_reached(goal);) {
        uint32_t job = take_own(seeker);
        bool stolen = job == NO_JOB;
        if (job == NO_JOB) job = find_elsewhere(seeker, spins == 0);
        if (job == NO_JOB && spins++ >= WEFT_JOBS_SPINS) job = doze(seeker, goal);
        if (job == NO_JOB) {
            // A yield is a system call, which takes longer than most waits for a thief to finish.
            if (spins % 16 == 0 || spins >= WEFT_JOBS_SPINS) thread_yield();
        } else {
            run_on_top(seeker, &scope->jobs->pool[job], stolen);
            spins = 0;
        }
    }
}

void weft_scheduler_work(void *seat) {
    Scope scope = {.jobs = ((Seat *)seat)->jobs, .seat = seat};
    innermost = &scope;
    weft_scheduler_wait(&scope, (Goal){.job = &scope.jobs->life});
    innermost = NULL;
}

void weft_scheduler_stop(weft_jobs *jobs) {
    store_relaxed(&jobs->life.unfinished, 1); // Published by the wake-up.
    wake(jobs, true);
}
