// The calls that start jobs and loops, and wait for them.
#include "scheduler.h"

#define START_CALL "weft_job_start"

// With the pool empty, a job runs inside the call that starts it. Past this depth it runs after its
// starter has returned instead, so that a chain of successors cannot overflow the stack.
enum { MOST_UNPOOLED = 8 };

// The default grain must not follow the machine, since a call may publish a sum over its range.
enum { DEFAULT_CALLS = 256 };

// An id is a generation, and a job's number counted from one, or in the background from past
// MOST_JOBS. Such a successor has no job of its own, so its id is that of its starter's anchor,
// with a flag and the low bits of its place in the ring.
#define ID_OF_SUCCESSOR (UINT64_C(1) << 31)
enum { SUCCESSOR_SHIFT = 25, SUCCESSOR_PLACES = 64 };
#define SUCCESSOR_BITS (ID_OF_SUCCESSOR | (SUCCESSOR_PLACES - 1) << SUCCESSOR_SHIFT)

// The place of work that `writer` starts. Outside events have no places, so work that a background
// job starts only comes after what that has published.
static weft_fork place_for(const weft_jobs *system, weft_writer *writer) {
    if (!system->front) return weft_writer_fork(writer);
    weft_fork outside = weft_writer_open(weft_writer_bus(writer)).fork_;
    if (writer->fork_.id_ != outside.id_) return weft_writer_fork(writer);
    weft_writer_flush(writer);
    return outside;
}

weft_result weft_jobs_loop(weft_jobs *jobs, weft_writer *writer, const weft_loop_desc *desc) {
    if (!writer || !desc || !desc->run)
        return weft_log(&jobs->logger, WEFT_INVALID, "weft_parallel_for", NULL,
                        "it needs a writer and a run function");
    if (desc->count == 0) return WEFT_OK;
    weft_loop_desc loop = *desc;
    if (!loop.grain) loop.grain = (loop.count - 1) / DEFAULT_CALLS + 1;
    weft_jobs *system = weft_scope_system(jobs);
    weft_job_run_here(system, &(Job){.fork = weft_fork_named(place_for(system, writer), loop.name),
                                     .float_mode = float_mode(),
                                     .loop = &loop,
                                     .end = loop.count});
    return WEFT_OK;
}

// Relaxed: the job cannot finish while the caller holds it or runs within it.
static weft_job id_of(weft_jobs *jobs, Job *job) {
    return (weft_job){with_low(load_relaxed(&job->state),
                               number_of(jobs, job) + 1 + (jobs->front ? MOST_JOBS : 0))};
}

static uint32_t count_in(weft_job job) {
    return (uint32_t)(job.id & ID_OF_SUCCESSOR ? job.id & ~SUCCESSOR_BITS : job.id);
}

static bool is_in_background(weft_job job) {
    return count_in(job) > MOST_JOBS;
}

static uint32_t number_in(weft_job job) {
    return count_in(job) - 1 - (is_in_background(job) ? MOST_JOBS : 0);
}

// The system that a job would be in.
static weft_jobs *system_of(weft_jobs *jobs, weft_job job) {
    weft_jobs *background = is_in_background(job) ? weft_jobs_background(jobs) : NULL;
    return background ? background : jobs;
}

static bool names_job(const weft_jobs *system, weft_job job) {
    return is_in_background(job) == (system->front != NULL) && number_in(job) < system->pool_size;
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
    if (!names_job(jobs, job))
        return weft_log(&jobs->logger, WEFT_INVALID, call, NULL,
                        "the id names no job, or only one of the two jobs is in the background");
    Goal goal = goal_of(jobs, job);
    if (is_orphan(jobs) && !goal_reached(goal))
        return weft_log(&jobs->logger, WEFT_UNAVAILABLE, call, NULL,
                        "the job was left unfinished in the parent of this forked process");
    // Pairs with the release in start: if the slot has been reused, the goal is seen as reached.
    if (!scope->task || load_acquire(&goal.job->starter) == scope->task->id || goal_reached(goal) ||
        is_own_successor(scope, job))
        return WEFT_OK;
    return weft_log(&jobs->logger, WEFT_INVALID, call, NULL,
                    "inside a job, only jobs that it started itself can be awaited or followed");
}

static void run_successor_now(Scope *scope, uint32_t place) {
    Successor *successor = &scope->task->successors[place % SUCCESSORS];
    Job job = {.float_mode = successor->float_mode,
               .fork = successor->fork,
               .run = successor->run,
               .user = successor->user};
    successor->run = NULL;
    if (job.run) weft_job_run_here(scope->jobs, &job);
}

// Blocks `job` until `first` has finished. Without a job or room for a link, it waits for that
// here. A visitor who starts a job must not, and gets false instead.
static bool follow(Scope *scope, Job *job, weft_job first) {
    if (first.id == 0) return true;
    if (is_own_successor(scope, first)) {
        const Task *task = scope->task;
        for (uint32_t place = task->first_successor; place != task->end_successor; place++)
            if ((place ^ first.id >> SUCCESSOR_SHIFT) % SUCCESSOR_PLACES == 0)
                run_successor_now(scope, place);
        return true;
    }
    weft_jobs *jobs = scope->jobs;
    Goal goal = goal_of(jobs, first);
    Job *link = job ? take_job(jobs) : NULL;
    if (!link && job && is_visitor(scope)) return goal_reached(goal);
    if (!link) {
        weft_scheduler_wait(scope, goal);
        return true;
    }
    link->parent = job;
    add_relaxed(&job->blockers, 1); // Published by the swap below.
    uint64_t state = with_low((uint64_t)goal.generation << 32, NO_JOB);
    while ((uint32_t)(state >> 32) == goal.generation) {
        link->next = (uint32_t)state;
        // Publishes the link to release_followers, or sees the work of a job that has finished.
        if (cas_acq_rel(&goal.job->state, &state, with_low(state, number_of(jobs, link))))
            return true;
    }
    add_relaxed(&job->blockers, UINT32_MAX); // Never the last: the starter holds one.
    give_job(jobs, link);
    return true;
}

static weft_job start_unpooled(Scope *scope, weft_fork fork, const weft_job_desc *desc) {
    Task *task = scope->task;
    if (!task || task->burden.unpooled < MOST_UNPOOLED || (desc->id && !task->anchor)) {
        weft_job_run_here(
            scope->jobs,
            &(Job){.float_mode = float_mode(), .fork = fork, .run = desc->run, .user = desc->user});
        return (weft_job){0};
    }
    if (desc->id) task->owner = task->job; // So that the anchor outlasts all that follows.
    if (task->end_successor - task->first_successor == SUCCESSORS)
        run_successor_now(scope, task->first_successor++);
    uint64_t place = task->end_successor++;
    task->successors[place % SUCCESSORS] = (Successor){desc->run, desc->user, fork, float_mode()};
    if (!desc->id) return (weft_job){0};
    return (weft_job){id_of(scope->jobs, task->anchor).id | ID_OF_SUCCESSOR |
                      place % SUCCESSOR_PLACES << SUCCESSOR_SHIFT};
}

static void do_nothing(weft_writer *writer, void *user) {
    (void)writer, (void)user;
}

// Returns false if a visitor found the pool empty. A job that has links by then stays, to no
// effect.
static bool start(Scope *scope, weft_fork fork, const weft_job_desc *desc, weft_job *id) {
    Job *job = weft_job_take_child(scope, fork);
    if (!job && is_visitor(scope)) return false;
    if (job) store_relaxed(&job->blockers, 1); // Published by a link or a push, as is the level.
    bool linked = true;
    for (size_t i = 0; i < desc->after_count && linked; i++)
        linked = follow(scope, job, desc->after[i]);
    if (!job) {
        *id = start_unpooled(scope, fork, desc);
        return true;
    }
    job->run = linked ? desc->run : do_nothing;
    job->user = desc->user;
    job->loop = NULL;
    job->float_mode = float_mode();
    job->anonymous = !desc->id;
    store_relaxed(&job->level, level_below(scope->task, job));
    store_relaxed(&job->order, scope->task ? scope->task->started++ : 0);
    store_release(&job->starter, scope->task ? scope->task->id : 0);
    if (linked) *id = id_of(scope->jobs, job);
    if (!unblock(job)) return linked;
    if (scope->task || is_visitor(scope))
        weft_scheduler_push(scope, job);
    else if (!weft_scheduler_offer(scope, job))
        weft_job_run(scope->jobs, job, (Burden){0});
    return linked;
}

static weft_result start_in(weft_jobs *system, weft_writer *writer, const weft_job_desc *desc,
                            weft_job *id) {
    Scope scope;
    weft_scope_enter(system, &scope);
    weft_result result = WEFT_OK;
    for (size_t i = 0; i < desc->after_count && result == WEFT_OK; i++)
        result = check_wait(&scope, desc->after[i], START_CALL);
    if (result == WEFT_OK) {
        weft_fork fork =
            weft_fork_named(is_visitor(&scope) ? weft_writer_open(weft_writer_bus(writer)).fork_
                                               : place_for(system, writer),
                            desc->name);
        if (!start(&scope, fork, desc, id))
            result = weft_log(&system->logger, WEFT_LIMIT, START_CALL, NULL,
                              "the background has no room for more than max_jobs, which is %u",
                              (unsigned)system->pool_size);
    }
    weft_scope_leave(&scope);
    return result;
}

weft_result weft_jobs_start(weft_jobs *jobs, weft_writer *writer, const weft_job_desc *desc) {
    if (!writer || !desc || !desc->run || (desc->after_count && !desc->after))
        return weft_log(&jobs->logger, WEFT_INVALID, START_CALL, NULL,
                        "it needs a writer, a run function, and `after` if after_count is set");
    weft_jobs *system = weft_scope_system(jobs);
    weft_job id = {0};
    weft_result result = desc->background ? weft_jobs_need_background(jobs, &system) : WEFT_OK;
    if (result == WEFT_OK) result = start_in(system, writer, desc, &id);
    if (desc->id) *desc->id = id;
    return result;
}

weft_result weft_job_wait(weft_jobs *jobs, weft_job job) {
    Scope scope;
    weft_scope_enter(system_of(jobs, job), &scope);
    weft_result result = check_wait(&scope, job, "weft_job_wait");
    if (result == WEFT_OK) follow(&scope, NULL, job);
    weft_scope_leave(&scope);
    return result;
}

bool weft_job_finished(weft_jobs *jobs, weft_job job) {
    weft_jobs *system = system_of(jobs, job);
    return !names_job(system, job) || goal_reached(goal_of(system, job));
}
