// Running a job or a loop's range, and finishing it.
#include "scheduler.h"

// Relaxed throughout: the parent cannot finish while the caller runs, and a push publishes the job.
Job *weft_job_take_child(Scope *scope, weft_fork fork) {
    Job *job = take_job(scope->jobs);
    if (!job) return NULL;
    job->parent = scope->task ? scope->task->owner : &scope->jobs->root;
    add_relaxed(&job->parent->unfinished, 1);
    store_relaxed(&job->unfinished, 1);
    job->fork = fork;
    return job;
}

static void release_followers(Scope *scope, Job *job) {
    weft_jobs *jobs = scope->jobs;
    uint64_t state = load_relaxed(&job->state); // Only the generation matters, and it is ours.
    // Pairs with the swap in follow, and with goal_reached.
    state = swap_seq_cst(&job->state, with_low(state + (UINT64_C(1) << 32), NO_JOB));
    for (uint32_t next = (uint32_t)state; next != NO_JOB;) {
        Job *link = &jobs->pool[next], *follower = link->parent;
        next = link->next;
        give_job(jobs, link);
        if (unblock(follower)) weft_scheduler_push(scope, follower);
    }
}

// A loop's job and the root keep a count of one for themselves, so the climb stops at them. Their
// owner may return as soon as the count is lowered, so it is the last thing touched.
static void finish(Scope *scope, Job *job) {
    while (add_seq_cst(&job->unfinished, UINT32_MAX) == 1) {
        Job *parent = job->parent;
        release_followers(scope, job);
        give_job(scope->jobs, job);
        job = parent;
    }
    weft_scheduler_notify(scope->jobs);
}

// Offers the upper half of a range, and returns its new end. If nobody wanted this range, the other
// threads are busy, so it offers only an eighth and splits less often.
static size_t split(Scope *scope, Job *range, size_t begin, size_t end) {
    size_t grain = range->loop->grain, calls = (end - begin - 1) / grain + 1;
    Job *half = weft_job_take_child(scope, range->fork);
    if (!half) return end;
    size_t offered =
        (calls - 1) / (range->offered_at == scope->seat && begin == range->begin ? 8 : 2) + 1;
    size_t middle = begin + (calls - offered) * grain;
    assert(begin < middle && middle < end);
    store_relaxed(&half->level, scope->task->level); // Published by the push.
    store_relaxed(&half->order, 0);
    half->anonymous = false;
    half->float_mode = range->float_mode;
    half->offered_at = scope->seat;
    half->loop = range->loop;
    half->begin = middle;
    half->end = end;
    weft_scheduler_push(scope, half);
    return middle;
}

// Splits only when the last half has been stolen. What it keeps is contiguous, so one writer
// serves.
static void run_range(Scope *scope, Job *range) {
    const weft_loop_desc loop = *range->loop;
    Deque *deque = scope->seat && scope->jobs->worker_count ? &scope->seat->deque : NULL;
    weft_writer writer = weft_writer_begin(range->fork, range->begin);
    weft_writer *before = weft_writer_use(&writer);
    size_t begin = range->begin, end = range->end;
    for (; end - begin > loop.grain; begin += loop.grain) {
        if (deque && deque_looks_empty(deque)) end = split(scope, range, begin, end);
        loop.run(&writer, begin, begin + loop.grain, loop.user);
    }
    if (begin != end) loop.run(&writer, begin, end, loop.user);
    weft_writer_end(&writer);
    weft_writer_use(before);
}

static void run_single(weft_fork fork, void (*run)(weft_writer *writer, void *user), void *user) {
    weft_writer writer = weft_writer_begin(fork, 0);
    weft_writer *before = weft_writer_use(&writer);
    run(&writer, user);
    weft_writer_end(&writer);
    weft_writer_use(before);
}

static uint64_t next_task_id(const Scope *scope) {
    return scope->seat ? scope->seat->last_task += scope->jobs->seat_count : UINT64_MAX;
}

// The caller has set the task's level, anchor and burden.
static void run_task(Scope *scope, Task *task, Job *job) {
    Level level = task->level;
    task->id = next_task_id(scope);
    task->job = job;
    task->owner = job->anonymous ? job->parent : job;
    task->floor = scope->seat ? deque_bottom(&scope->seat->deque) : 0;
    task->started = task->first_successor = task->end_successor = 0;
    scope->task = task;
    uint32_t own_mode = use_float_mode(job->float_mode);
    if (job->loop)
        run_range(scope, job);
    else
        run_single(job->fork, job->run, job->user);
    while (task->first_successor != task->end_successor) {
        Successor next = task->successors[task->first_successor++ % SUCCESSORS];
        if (!next.run) continue;
        task->id = next_task_id(scope);
        task->level = level_below(task, job);
        use_float_mode(next.float_mode);
        run_single(next.fork, next.run, next.user);
    }
    use_float_mode(own_mode);
    task->level = level;
}

void weft_job_run(weft_jobs *jobs, Job *job, Burden burden) {
    Scope scope;
    weft_scope_enter(jobs, &scope);
    Task task;
    task.anchor = job;
    task.level = load_relaxed(&job->level); // The job is ours.
    task.burden = burden;
    run_task(&scope, &task, job);
    finish(&scope, job);
    weft_scope_leave(&scope);
}

void weft_job_run_here(weft_jobs *jobs, Job *job) {
    Scope scope;
    weft_scope_enter(jobs, &scope);
    const Task *outer = scope.task;
    Task task;
    task.anchor = outer ? outer->anchor : NULL;
    task.level = level_below(outer, job);
    task.burden = outer ? outer->burden : (Burden){0};
    task.burden.unpooled += !job->loop;
    atomic_init(&job->unfinished, 1);
    run_task(&scope, &task, job);
    // The other ranges of a loop are at the level of this one, and it must be able to take them.
    if (job->loop) task.level = with_low(task.level, (uint32_t)task.level - 1);
    weft_scheduler_wait(&scope, (Goal){.job = job});
    weft_scope_leave(&scope);
}
