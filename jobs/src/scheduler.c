// Seats, the search for work, and sleep. The protocol is in scheduler.h.
#include "scheduler.h"

// Looks for work this many times before sleeping, which bridges the gaps within a frame.
#ifndef WEFT_JOBS_SPINS
#define WEFT_JOBS_SPINS 1000
#endif

// Chains of successors grow ever deeper, so depth alone would let them pile up on a waiter.
enum { MOST_THEFTS = 3 };

static _Thread_local Scope *innermost;

// The caller holds the mutex. A waiter who is woken for a job may not want it, so with any asleep
// all are woken. Relaxed: a waiter counts itself there before it takes the mutex.
static void wake_locked(weft_jobs *jobs, bool all) {
    add_release(&jobs->wake_count, 1); // Pairs with the acquire in doze.
    if (all || load_relaxed(&jobs->sleeping_waiters))
        cnd_broadcast(&jobs->wake);
    else
        cnd_signal(&jobs->wake);
}

static void wake(weft_jobs *jobs, bool all) {
    mtx_lock(&jobs->mutex);
    wake_locked(jobs, all);
    mtx_unlock(&jobs->mutex);
}

// The backlog is relaxed throughout. The mutex orders it, and for a sleeper's last look the count
// of wake-ups does.
static void add_to_backlog(weft_jobs *jobs, uint32_t number) {
    mtx_lock(&jobs->mutex);
    jobs->pool[number].next = load_relaxed(&jobs->backlog);
    store_relaxed(&jobs->backlog, number);
    wake_locked(jobs, false);
    mtx_unlock(&jobs->mutex);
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

// Whether a job may run on top of what the thread is in the middle of. Relaxed: the level is stale
// only if the job has been taken, and then the theft fails.
static bool may_nest(const void *context, uint32_t number) {
    const Scope *scope = context;
    if (!scope->task) return true;
    Level level = load_relaxed(&scope->jobs->pool[number].level), own = scope->task->level;
    return level >> 32 == own >> 32 && (int32_t)(uint32_t)(level - own) > 0;
}

static uint32_t take_own(Scope *scope) {
    int64_t floor = scope->task ? scope->task->floor : INT64_MIN;
    uint32_t job = NO_JOB;
    // A job that was run here may have released an unrelated follower.
    while (scope->seat && (job = deque_pop_above(&scope->seat->deque, floor)) != NO_JOB &&
           !may_nest(scope, job))
        add_to_backlog(scope->jobs, job);
    return job;
}

// Looks only at the first job, unless it is `thorough`.
static uint32_t take_from_backlog(Scope *scope, bool thorough) {
    weft_jobs *jobs = scope->jobs;
    uint32_t job = load_relaxed(&jobs->backlog), before = NO_JOB;
    if (job == NO_JOB || (!thorough && !may_nest(scope, job))) return NO_JOB;
    mtx_lock(&jobs->mutex);
    for (job = load_relaxed(&jobs->backlog); job != NO_JOB && !may_nest(scope, job);
         job = jobs->pool[job].next)
        before = job;
    if (job != NO_JOB && before == NO_JOB) store_relaxed(&jobs->backlog, jobs->pool[job].next);
    if (job != NO_JOB && before != NO_JOB) jobs->pool[before].next = jobs->pool[job].next;
    mtx_unlock(&jobs->mutex);
    return job;
}

static uint32_t steal(Scope *scope) {
    if (scope->task && scope->task->thefts >= MOST_THEFTS) return NO_JOB;
    weft_jobs *jobs = scope->jobs;
    uint32_t job = NO_JOB, victim = scope->seat ? scope->seat->victim : 0;
    for (uint32_t i = 0; job == NO_JOB && i < jobs->seat_count; i++) {
        job = deque_steal(&jobs->seats[victim].deque, may_nest, scope);
        if (job == NO_JOB && ++victim == jobs->seat_count) victim = 0;
    }
    if (scope->seat) scope->seat->victim = victim;
    return job;
}

static uint32_t find_elsewhere(Scope *scope, bool thorough) {
    uint32_t job = take_from_backlog(scope, thorough);
    return job == NO_JOB ? steal(scope) : job;
}

// Sleeps until woken, unless a last look finds the goal reached or a job to return.
static uint32_t doze(Scope *scope, Goal goal) {
    weft_jobs *jobs = scope->jobs;
    bool waiter = goal.job != &jobs->life;
    // If this wake-up has already been counted, the look below sees what it announced.
    uint32_t wakes = load_acquire(&jobs->wake_count), job = NO_JOB;
    if (waiter) add_seq_cst(&jobs->sleeping_waiters, 1);
    add_seq_cst(&jobs->sleepers, 1);
    if (!goal_reached(goal) && (job = find_elsewhere(scope, true)) == NO_JOB) {
        mtx_lock(&jobs->mutex);
        while (load_relaxed(&jobs->wake_count) == wakes) cnd_wait(&jobs->wake, &jobs->mutex);
        mtx_unlock(&jobs->mutex);
    }
    // Relaxed: a count that is too high costs only a needless wake-up.
    add_relaxed(&jobs->sleepers, UINT32_MAX);
    if (waiter) add_relaxed(&jobs->sleeping_waiters, UINT32_MAX);
    return job;
}

void weft_scheduler_wait(Scope *scope, Goal goal) {
    for (int spins = 0; !goal_reached(goal);) {
        uint32_t job = take_own(scope);
        bool stolen = job == NO_JOB;
        if (job == NO_JOB) job = find_elsewhere(scope, false);
        if (job == NO_JOB && spins++ >= WEFT_JOBS_SPINS) job = doze(scope, goal);
        if (job == NO_JOB) {
            // A yield is a system call, which takes longer than most waits for a thief to finish.
            if (spins % 16 == 0 || spins >= WEFT_JOBS_SPINS) thrd_yield();
        } else {
            weft_job_run(scope->jobs, &scope->jobs->pool[job], stolen);
            spins = 0;
        }
    }
}

int weft_scheduler_work(void *seat) {
    Scope scope = {.jobs = ((Seat *)seat)->jobs, .seat = seat};
    innermost = &scope;
    weft_scheduler_wait(&scope, (Goal){.job = &scope.jobs->life});
    innermost = NULL;
    return 0;
}

void weft_scheduler_stop(weft_jobs *jobs) {
    store_relaxed(&jobs->life.unfinished, 1); // Published by the wake-up.
    wake(jobs, true);
}
