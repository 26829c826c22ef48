#include "rig.h"

#include <stdatomic.h>
#include <time.h>
#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#endif

static weft_jobs *jobs;

static void at_each_thread_count(void (*frame)(void), uint32_t events) {
    WATCH(Note);
    const weft_jobs_desc descs[] = {{.threads = 1}, {.threads = 2},  {.threads = 3},
                                    {.threads = 8}, {.threads = 64}, {.threads = 4, .max_jobs = 3}};
    for (size_t d = 0; d < COUNT(descs); d++) {
        CHECK_OK(weft_jobs_create(&descs[d], &jobs));
        CHECK_EQ(weft_jobs_threads(jobs), descs[d].threads);
        for (int round = 0; round < 5; round++) {
            seen.count = 0;
            frame();
            CHECK_OK(end_frame().result);
            CHECK_EQ(seen.count, events);
            for (uint32_t i = 0; i < events; i++) CHECK_EQ(seen.values[i], i);
        }
        weft_jobs_destroy(jobs);
    }
}

static void cells(weft_writer *out, size_t begin, size_t end, void *row) {
    for (size_t i = begin; i < end; i++) weft_publish(out, Note, (uint32_t)((size_t)row + i));
}

static void rows(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (size_t row = 100 * begin; row < 100 * end; row += 100) {
        weft_publish(out, Note, (uint32_t)row);
        weft_parallel_for(jobs, out, .count = 98, .run = cells, .user = TAG(row + 1), .grain = 7);
        weft_publish(out, Note, (uint32_t)row + 99);
    }
}

static void nested_loops(void) {
    CHECK_OK(weft_parallel_for(jobs, writer, .count = 0, .run = rows));
    CHECK_OK(weft_parallel_for(jobs, writer, .count = 200, .run = rows));
}

TEST(jobs, nested_loops_publish_in_serial_order) {
    at_each_thread_count(nested_loops, 20000);
}

static void descend(weft_writer *out, void *depth) {
    weft_publish(out, Note, (uint32_t)(size_t)depth);
    if ((size_t)depth < 499)
        weft_job_start(jobs, out, .run = descend, .user = TAG((size_t)depth + 1));
    weft_publish(out, Note, 999 - (uint32_t)(size_t)depth);
}

static void deep_jobs(void) {
    weft_job job;
    weft_job_start(jobs, writer, .run = descend, .id = &job);
    CHECK_OK(weft_job_wait(jobs, job));
}

TEST(jobs, a_job_finishes_with_its_descendants) {
    at_each_thread_count(deep_jobs, 1000);
}

enum { TASKS = 3000 };
static uint32_t needs[TASKS][2];
static bool done[TASKS]; // Plain, so that ThreadSanitizer checks the ordering.

static void task(weft_writer *out, void *user) {
    uint32_t number = (uint32_t)(size_t)user;
    bool ready = number == 0 || (done[needs[number][0]] && done[needs[number][1]]);
    weft_publish(out, Note, ready ? number : UINT32_MAX);
    done[number] = true;
}

static void graph(void) {
    static weft_job ids[TASKS];
    memset(done, 0, sizeof done);
    rig_seed++;
    uint64_t state = rig_seed;
    for (uint32_t i = 0; i < TASKS; i++) {
        // Half follow the first, which so has more followers than a deque holds.
        for (int k = 0; k < 2 && i; k++) needs[i][k] = i % 2 ? 0 : random_below(&state, i);
        weft_job after[] = {ids[needs[i][0]], ids[needs[i][1]]};
        weft_job_start(jobs, writer, .run = task, .user = TAG(i), .after = after,
                       .after_count = i ? 2 : 0, .id = &ids[i]);
    }
    for (uint32_t i = 0; i < TASKS; i++) weft_job_wait(jobs, ids[i]);
}

TEST(jobs, start_after_others_and_publish_at_the_place_of_their_start) {
    at_each_thread_count(graph, TASKS);
}

static void guest(size_t number) {
    weft_writer own = weft_writer_open(bus);
    for (int i = 0; i < 20; i++)
        weft_parallel_for(jobs, &own, .count = 500, .run = cells, .user = TAG(number));
    weft_writer_end(&own);
}

TEST(jobs, many_threads_may_start_loops_at_once) {
    jobs = make_jobs(3);
    threads_run(20, guest);
    CHECK_EQ(end_frame().delivered, 20 * 20 * 500);
    weft_jobs_destroy(jobs);
}

TEST(jobs, a_frame_allocates_nothing_and_destroy_finishes_all) {
    jobs = make_jobs(4);
    size_t calls = heap.calls;
    nested_loops();
    weft_job_start(jobs, writer, .run = descend);
    weft_jobs_destroy(jobs);
    CHECK_EQ(heap.calls, calls);
    CHECK_EQ(end_frame().delivered, 21000);
}

static atomic_int arrived;

static void meet(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)out, (void)begin, (void)end, (void)user;
    for (arrived++; arrived < 2;) sched_yield();
}

// On Windows and the web, `clock` counts time that was spent asleep too.
static double processor_ms(void) {
#ifdef __EMSCRIPTEN__
    return emscripten_run_script_int("(process.cpuUsage().user + process.cpuUsage().system) / 1e3");
#else
    struct timespec used;
    CHECK_EQ(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used), 0);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
#endif
}

static bool nobody_used_the_processor_for_a_while(void) {
    double before = processor_ms();
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    return processor_ms() - before < 5;
}

TEST(jobs, idle_workers_sleep_and_wake_for_work) {
    jobs = make_jobs(4);
    for (int tries = 0; !nobody_used_the_processor_for_a_while(); tries++) CHECK(tries < 200);
    weft_parallel_for(jobs, writer, .count = 2, .run = meet, .grain = 1);
    CHECK_EQ(arrived, 2);
    weft_jobs_destroy(jobs);
}

static void await_sibling(weft_writer *out, void *sibling) {
    weft_publish(out, Note, weft_job_wait(jobs, *(weft_job *)sibling));
}

TEST(jobs, bad_input_is_refused) {
    weft_jobs_desc desc = {.threads = WEFT_MAX_THREADS + 1, .logger = rig_logger};
    CHECK(weft_jobs_create(&desc, &jobs) == WEFT_INVALID);
    CHECK(!jobs);
    desc = (weft_jobs_desc){.allocator.free = rig_allocator.free, .logger = rig_logger};
    CHECK_EQ(weft_jobs_create(&desc, &jobs), WEFT_INVALID);
    jobs = make_jobs(1);
    CHECK_EQ(weft_parallel_for(jobs, writer, .count = 1), WEFT_INVALID);
    CHECK_EQ(weft_job_start(jobs, writer, .run = descend, .after_count = 1), WEFT_INVALID);
    CHECK_EQ(weft_job_wait(jobs, (weft_job){999999}), WEFT_INVALID);
    CHECK_LOGGED(WEFT_INVALID, "weft_job_wait", "");
    WATCH(Note);
    weft_job self;
    weft_job_start(jobs, writer, .run = await_sibling, .user = &self, .id = &self);
    weft_jobs_destroy(jobs);
    end_frame();
    CHECK_EQ(seen.values[0], WEFT_INVALID);
}
