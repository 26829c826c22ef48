#include "rig.h"

#include <stdatomic.h>

static weft_jobs *jobs;
static atomic_bool may_finish;
static _Thread_local bool does_frame_work;

static void hold(weft_writer *out, void *user) {
    (void)out, (void)user;
    while (!may_finish) sched_yield();
}

static void load(weft_writer *out, void *value) {
    (void)out;
    CHECK(!does_frame_work);
    weft_emit(Note, (uint32_t)(uintptr_t)value);
}

static void frame_work(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)out, (void)begin, (void)end, (void)user;
    does_frame_work = true;
}

static weft_job start(void (*run)(weft_writer *, void *), uint32_t value) {
    weft_job id;
    CHECK_OK(weft_job_start(jobs, writer, .run = run, .user = TAG(value), .id = &id,
                            .background = true));
    return id;
}

TEST(background, frames_go_on_while_it_is_busy_and_jobs_start_in_turn) {
    for (uint32_t threads = 1; threads <= 4; threads *= 2) {
        jobs = make_jobs(threads);
        may_finish = false;
        rig_take_seen();
        if (threads == 1) WATCH(Note);
        weft_job held = start(hold, 0), last = {0};
        for (uint32_t i = 0; i < 2000; i++) last = start(load, i);
        for (int frame = 0; frame < 100; frame++) {
            weft_parallel_for(jobs, writer, .count = 100, .run = frame_work, .grain = 1);
            CHECK_OK(end_frame().result);
        }
        CHECK(!weft_job_finished(jobs, held));
        may_finish = true;
        CHECK_OK(weft_job_wait(jobs, last));
        CHECK(weft_job_finished(jobs, held));
        end_frame();
        CHECK_EQ(seen.count, 2000);
        for (uint32_t i = 0; i < 2000; i++) CHECK_EQ(seen.values[i], i);
        weft_jobs_destroy(jobs);
    }
}

static void load_range(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (size_t i = begin; i < end; i++) load(out, TAG(2));
}

static void bake(weft_writer *out, void *user) {
    (void)user;
    weft_job child;
    load(out, TAG(1));
    weft_parallel_for(jobs, out, .count = 100, .run = load_range, .grain = 1);
    weft_job_start(jobs, out, .run = load, .user = TAG(3), .id = &child);
    CHECK_OK(weft_job_wait(jobs, child));
    load(out, TAG(4));
}

static void check_origin(const weft_observation *event, void *user) {
    (void)user;
    CHECK_EQ(event->origin, WEFT_FROM_OUTSIDE);
}

TEST(background, all_that_it_starts_stays_there_and_publishes_outside_events) {
    CHECK_OK(weft_jobs_create(&(weft_jobs_desc){.threads = 2, .background_threads = 3}, &jobs));
    WATCH(Note);
    weft_bus_observe(bus, &(weft_observer_desc){.event = check_origin});
    for (int round = 0; round < 50; round++) {
        seen.count = 0;
        start(bake, 0);
        while (seen.count < 103) {
            weft_parallel_for(jobs, writer, .count = 100, .run = frame_work, .grain = 1);
            weft_report report = end_frame();
            CHECK_EQ(report.late + report.unjoined, 0);
        }
        for (size_t i = 1; i < seen.count; i++) CHECK(seen.values[i - 1] <= seen.values[i]);
    }
    weft_jobs_destroy(jobs);
}

static void start_a_load(weft_writer *out, void *user) {
    does_frame_work = true;
    weft_job_start(jobs, out, .run = load, .user = user, .background = true);
}

TEST(background, a_frame_job_can_start_one_which_wakes_the_bus_thread) {
    jobs = make_jobs(2);
    WATCH(Note);
    weft_job id;
    weft_job_start(jobs, writer, .run = start_a_load, .user = TAG(7), .id = &id);
    weft_job_wait(jobs, id);
    for (end_frame(); !seen.count; end_frame()) weft_bus_wait(bus, WEFT_FOREVER);
    CHECK_SEEN("7");
    weft_jobs_destroy(jobs);
}

TEST(background, destroying_the_system_finishes_its_jobs) {
    jobs = make_jobs(1);
    does_frame_work = true;
    for (uint32_t i = 0; i < 100; i++) start(load, i);
    weft_jobs_destroy(jobs);
    CHECK_EQ(end_frame().delivered, 100);
}

TEST(background, a_full_pool_refuses_rather_than_running_on_the_caller) {
    CHECK_OK(weft_jobs_create(&(weft_jobs_desc){.max_jobs = 4, .logger = rig_logger}, &jobs));
    WATCH(Note);
    does_frame_work = true;
    may_finish = false;
    weft_job held = start(hold, 0), id;
    CHECK_OK(weft_job_start(jobs, writer, .run = load, .user = TAG(1), .after = &held,
                            .after_count = 1, .background = true));
    for (size_t after = 2; after--;) { // First there is no room for its link, and then none for it.
        CHECK_EQ(weft_job_start(jobs, writer, .run = load, .after = &held, .after_count = after,
                                .id = &id, .background = true),
                 WEFT_LIMIT);
        CHECK_EQ(id.id, 0);
        CHECK_LOGGED(WEFT_LIMIT, "weft_job_start", "");
    }
    may_finish = true;
    weft_jobs_destroy(jobs);
    end_frame();
    CHECK_SEEN("1");
}

TEST(background, it_and_frame_work_cannot_follow_each_other) {
    jobs = make_jobs(1);
    may_finish = true;
    weft_job behind = start(hold, 0), in_frame;
    weft_job_start(jobs, writer, .run = hold, .id = &in_frame);
    CHECK_EQ(weft_job_start(jobs, writer, .run = hold, .after = &behind, .after_count = 1),
             WEFT_INVALID);
    CHECK_EQ(weft_job_start(jobs, writer, .run = hold, .after = &in_frame, .after_count = 1,
                            .background = true),
             WEFT_INVALID);
    weft_jobs_destroy(jobs);
}

TEST(background, a_failed_allocation_is_an_error_and_the_next_try_works) {
    jobs = make_jobs(1);
    heap.fail_at = heap.calls + 1;
    CHECK_EQ(weft_job_start(jobs, writer, .run = load, .background = true), WEFT_NO_MEMORY);
    weft_job_wait(jobs, start(load, 1));
    CHECK_EQ(end_frame().delivered, 1);
    weft_jobs_destroy(jobs);
}
