// The calls that start jobs and loops, and wait for them.
#include "scheduler.h"

// With the pool empty, a job runs inside the call that starts it. Past this depth it runs after its
// starter has returned instead, so that a chain of successors cannot overflow the stack.
enum { MOST_UNPOOLED = 8 };

// An id is a generation, and a job's number counted from one. Such a successor has no job of its
// own, so its id is that of its starter's anchor, with a flag and the low bits of its place in the
// ring.
#define ID_OF_SUCCESSOR (UINT64_C(1) << 31)
enum { SUCCESSOR_SHIFT = 25, SUCCESSOR_PLACES = 64 };
#define SUCCESSOR_BITS (ID_OF_SUCCESSOR | (SUCCESSOR_PLACES - 1) << SUCCESSOR_SHIFT)

weft_result weft_jobs_loop(weft_jobs *jobs, weft_writer *writer, const weft_loop_desc *desc) {
    if (!writer || !desc || !desc->run)
        return weft_log(&jobs->logger, WEFT_INVALID, "weft_parallel_for", NULL,
                        "it needs a writer and a run function");
    if (desc->count == 0) return WEFT_OK;
    weft_loop_desc loop = *desc;
    if (!loop.grain) loop.grain = (loop.count - 1) / ((size_t)16 * weft_jobs_threads(jobs)) + 1;
    weft_job_run_here(jobs,
                      &(Job){.fork = weft_writer_fork(writer), .loop = &loop, .end = loop.count});
    return WEFT_OK;
}

// Relaxed: the job cannot finish while the caller holds it or runs within it.
static weft_job id_of(weft_jobs *jobs, Job *job) {
    return (weft_job){with_low(load_relaxed(&job->state), number_of(jobs, job) + 1)};
}

static uint32_t number_in(weft_job job) {
    return (uint32_t)(job.id & ID_OF_SUCCESSOR ? job.id & ~SUCCESSOR_BITS : job.id) - 1;
}

static Goal goal_of(weft_jobs *jobs, weft_job job) {
    return (Goal){&jobs->pool[number_in(job)], true, (uint32_t)(job.id >> 32)};
}

static bool is_own_successor(const Scope *scope, weft_job job) {
    Job *anchor = scope->task ? scope->task->anchor : NULL;
    return anchor && job.id & ID_OF_SUCCESSOR &&
           (job.id & ~SUCCESSOR_BITS) == id_of(scope->jobs, anchor).id;
}

static weft_result check_wait(const Scope *scope, weft_job job, const char *call) {
    weft_jobs *jobs = scope->jobs;
    if (job.id == 0) return WEFT_OK;
    if (number_in(job) >= jobs->pool_size)
        return weft_log(&jobs->logger, WEFT_INVALID, call, NULL, "the id names no job");
    Goal goal = goal_of(jobs, job);
    // Pairs with the release in start: if the slot has been reused, the goal is seen as reached.
    if (!scope->task || load_acquire(&goal.job->starter) == scope->task->id || goal_reached(goal) ||
        is_own_successor(scope, job))
        return WEFT_OK;
    return weft_log(&jobs->logger, WEFT_INVALID, call, NULL,
                    "inside a job, only jobs that it started itself can be awaited or followed");
}

static void run_successor_now(Scope *scope, uint32_t place) {
    Successor *successor = &scope->task->successors[place % SUCCESSORS];
    Job job = {.fork = successor->fork, .run = successor->run, .user = successor->user};
    successor->run = NULL;
    if (job.run) weft_job_run_here(scope->jobs, &job);
}

// Blocks `job` until `first` has finished. Without a job or room for a link, it waits for that
// here.
static void follow(Scope *scope, Job *job, weft_job first) {
    if (first.id == 0) return;
    if (is_own_successor(scope, first)) {
        const Task *task = scope->task;
        for (uint32_t place = task->first_successor; place != task->end_successor; place++)
            if ((place ^ first.id >> SUCCESSOR_SHIFT) % SUCCESSOR_PLACES == 0)
                run_successor_now(scope, place);
        return;
    }
    weft_jobs *jobs = scope->jobs;
    Goal goal = goal_of(jobs, first);
    Job *link = job ? take_job(jobs) : NULL;
    if (!link) {
        weft_scheduler_wait(scope, goal);
        return;
    }
    link->parent = job;
    add_relaxed(&job->blockers, 1); // Published by the swap below.
    uint64_t state = with_low((uint64_t)goal.generation << 32, NO_JOB);
    while ((uint32_t)(state >> 32) == goal.generation) {
        link->next = (uint32_t)state;
        // Publishes the link to release_followers, or sees the work of a job that has finished.
        if (cas_acq_rel(&goal.job->state, &state, with_low(state, number_of(jobs, link)))) return;
    }
    add_relaxed(&job->blockers, UINT32_MAX); // Never the last: the starter holds one.
    give_job(jobs, link);
}

static weft_job start_unpooled(Scope *scope, weft_fork fork, const weft_job_desc *desc) {
    Task *task = scope->task;
    if (!task || task->burden.unpooled < MOST_UNPOOLED || (desc->id && !task->anchor)) {
        weft_job_run_here(scope->jobs, &(Job){.fork = fork, .run = desc->run, .user = desc->user});
        return (weft_job){0};
    }
    if (desc->id) task->owner = task->job; // So that the anchor outlasts all that follows.
    if (task->end_successor - task->first_successor == SUCCESSORS)
        run_successor_now(scope, task->first_successor++);
    uint64_t place = task->end_successor++;
    task->successors[place % SUCCESSORS] = (Successor){desc->run, desc->user, fork};
    if (!desc->id) return (weft_job){0};
    return (weft_job){id_of(scope->jobs, task->anchor).id | ID_OF_SUCCESSOR |
                      place % SUCCESSOR_PLACES << SUCCESSOR_SHIFT};
}

static weft_job start(Scope *scope, weft_fork fork, const weft_job_desc *desc) {
    Job *job = weft_job_take_child(scope, fork);
    if (job) store_relaxed(&job->blockers, 1); // Published by a link or a push, as is the level.
    for (size_t i = 0; i < desc->after_count; i++) follow(scope, job, desc->after[i]);
    if (!job) return start_unpooled(scope, fork, desc);
    job->run = desc->run;
    job->user = desc->user;
    job->loop = NULL;
    job->anonymous = !desc->id;
    store_relaxed(&job->level, level_below(scope->task, job));
    store_relaxed(&job->order, scope->task ? scope->task->started++ : 0);
    store_release(&job->starter, scope->task ? scope->task->id : 0);
    weft_job id = id_of(scope->jobs, job);
    if (!unblock(job)) return id;
    if (scope->task)
        weft_scheduler_push(scope, job);
    else if (!weft_scheduler_offer(scope, job))
        weft_job_run(scope->jobs, job, (Burden){0});
    return id;
}

weft_result weft_jobs_start(weft_jobs *jobs, weft_writer *writer, const weft_job_desc *desc) {
    const char *call = "weft_job_start";
    if (!writer || !desc || !desc->run || (desc->after_count && !desc->after))
        return weft_log(&jobs->logger, WEFT_INVALID, call, NULL,
                        "it needs a writer, a run function, and `after` if after_count is set");
    Scope scope;
    weft_scope_enter(jobs, &scope);
    weft_result result = WEFT_OK;
    for (size_t i = 0; i < desc->after_count && result == WEFT_OK; i++)
        result = check_wait(&scope, desc->after[i], call);
    weft_job id = result == WEFT_OK ? start(&scope, weft_writer_fork(writer), desc) : (weft_job){0};
    if (desc->id) *desc->id = id;
    weft_scope_leave(&scope);
    return result;
}

weft_result weft_job_wait(weft_jobs *jobs, weft_job job) {
    Scope scope;
    weft_scope_enter(jobs, &scope);
    weft_result result = check_wait(&scope, job, "weft_job_wait");
    if (result == WEFT_OK) follow(&scope, NULL, job);
    weft_scope_leave(&scope);
    return result;
}
