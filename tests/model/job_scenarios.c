#include "../../jobs/src/scheduler.h"
#include "rig.h"

static Deque deque;
static int payloads[3], taken[3];

static void nothing(void) {
}

static void open_deque(void) {
    deque.top = deque.bottom = 0;
    memset(taken, 0, sizeof taken);
}

static bool any_job(const void *context, uint32_t job) {
    return true;
}

static void use(uint32_t item) {
    if (item != NO_JOB) taken[item] += payloads[item];
}

static void push_and_pop(uint32_t count) {
    for (uint32_t item = 0; item < count; item++) {
        payloads[item] = 1;
        deque_push(&deque, item);
    }
    for (uint32_t i = 0; i < count; i++) use(deque_pop_above(&deque, 0));
}

static void own_one(void) {
    push_and_pop(1);
}

static void own_three(void) {
    push_and_pop(3);
}

static void steal_two(void) {
    use(deque_steal(&deque, any_job, NULL));
    use(deque_steal(&deque, any_job, NULL));
}

static void one_taken(void) {
    ENSURE(taken[0] == 1);
}

static void three_taken(void) {
    ENSURE(taken[0] == 1);
    ENSURE(taken[1] == 1);
    ENSURE(taken[2] == 1);
}
SCENARIO(deque_last_item, open_deque, {own_one, steal_two, steal_two}, one_taken);
SCENARIO(deque_pop_against_steals, open_deque, {own_three, steal_two, steal_two}, three_taken);

static weft_jobs *jobs;
static weft_writer no_writer; // Its forks cost no atomics, which leaves the schedule to the jobs.
static int results[4];

static void open_jobs(uint32_t threads) {
    weft_jobs_create(&(weft_jobs_desc){.threads = threads, .max_jobs = 4}, &jobs);
    memset(results, 0, sizeof results);
    signal_flag = 0;
}

static void open_no_worker(void) {
    open_jobs(1);
}

static void open_one_worker(void) {
    open_jobs(2);
}

static void open_two_workers(void) {
    open_jobs(3);
}

static void signal_job(weft_writer *writer, void *user) {
    send_signal();
}

// The starter does not help, so a lost wake-up leaves the job undone for ever.
static void start_and_only_watch(void) {
    weft_job_start(jobs, &no_writer, .run = signal_job);
    await_signal();
    weft_jobs_destroy(jobs);
}
SCENARIO(a_workers_sleep_against_new_work, open_one_worker, {start_and_only_watch, NULL, nothing},
         NULL);

static void mark(weft_writer *writer, void *result) {
    ++*(int *)result;
}

static void start_and_wait(void) {
    for (int round = 1; round <= 2; round++) {
        weft_job job;
        weft_job_start(jobs, &no_writer, .run = mark, .user = results, .id = &job);
        weft_job_wait(jobs, job);
        ENSURE(results[0] == round);
    }
    weft_jobs_destroy(jobs);
}
SCENARIO(a_waiters_sleep_against_the_finish, open_one_worker, {start_and_wait, NULL, nothing},
         NULL);

static void add_up(weft_writer *writer, void *user) {
    results[2] = results[0] + results[1];
}

static void start_diamond(void) {
    weft_job first[2], last;
    for (int i = 0; i < 2; i++)
        weft_job_start(jobs, &no_writer, .run = mark, .user = &results[i], .id = &first[i]);
    weft_job_start(jobs, &no_writer, .run = add_up, .after = first, .after_count = 2, .id = &last);
    weft_job_wait(jobs, last);
    ENSURE(results[2] == 2);
    weft_jobs_destroy(jobs);
}
SCENARIO(a_job_after_two_others, open_two_workers, {start_diamond, NULL, NULL}, NULL);

static void mark_range(weft_writer *writer, size_t begin, size_t end, void *first) {
    while (begin < end) ((int *)first)[begin++]++;
}

static void loop_over(int *first, size_t count) {
    weft_writer own = {0};
    weft_parallel_for(jobs, &own, .count = count, .run = mark_range, .user = first, .grain = 1);
    for (size_t i = 0; i < count; i++) ENSURE(first[i] == 1);
}

static void run_loop(void) {
    loop_over(results, 3);
    weft_jobs_destroy(jobs);
}
SCENARIO(a_loop_splits_and_joins, open_one_worker, {run_loop, NULL, nothing}, NULL);

static void first_guest(void) {
    loop_over(results, 2);
}

static void second_guest(void) {
    loop_over(results + 2, 2);
}
SCENARIO(guests_share_seats, open_no_worker, {first_guest, second_guest, nothing}, NULL);

// The child finishes on another thread, whose own job then takes the child's slot.
static void await_child(weft_writer *writer, void *user) {
    weft_job child;
    weft_job_start(jobs, writer, .run = mark, .user = results, .id = &child);
    ENSURE(weft_job_wait(jobs, child) == WEFT_OK);
    ENSURE(results[0] == 1);
}

static void start_parent(void) {
    weft_job parent;
    weft_writer own = {0};
    weft_job_start(jobs, &own, .run = await_child, .id = &parent);
    weft_job_wait(jobs, parent);
}

static void help_then_start(void) {
    Scope scope;
    weft_scope_enter(jobs, &scope);
    uint32_t stolen = deque_steal(&jobs->seats[0].deque, any_job, NULL);
    if (stolen != NO_JOB) weft_job_run(jobs, &jobs->pool[stolen], (Burden){0});
    weft_job_start(jobs, &no_writer, .run = mark, .user = results + 1);
    weft_scope_leave(&scope);
}
SCENARIO(a_slot_is_reused_under_a_waiter, open_no_worker, {start_parent, help_then_start, nothing},
         NULL);

static void start_grandchild(weft_writer *writer, void *user) {
    weft_job_start(jobs, writer, .run = mark, .user = results);
}

static void await_family(weft_writer *writer, void *user) {
    weft_job child;
    weft_job_start(jobs, writer, .run = start_grandchild, .id = &child);
    send_signal();
    ENSURE(weft_job_wait(jobs, child) == WEFT_OK);
    ENSURE(results[0] == 1);
}

static void start_family(void) {
    weft_job parent;
    weft_writer own = {0};
    weft_job_start(jobs, &own, .run = await_family, .id = &parent);
    weft_job_wait(jobs, parent);
}

// A guest runs the child, and leaves with the grandchild behind a job that the waiter may not take.
static void help_and_leave(void) {
    await_signal();
    Scope scope;
    weft_scope_enter(jobs, &scope);
    weft_job_start(jobs, &no_writer, .run = mark, .user = results + 1);
    uint32_t stolen = deque_steal(&jobs->seats[0].deque, any_job, NULL);
    if (stolen != NO_JOB) weft_job_run(jobs, &jobs->pool[stolen], (Burden){0});
    weft_scope_leave(&scope);
}
SCENARIO(a_guest_leaves_no_job_stranded, open_no_worker, {start_family, help_and_leave, nothing},
         NULL);
