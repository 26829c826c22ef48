#include "rig.h"

TEST(current, an_emit_goes_through_the_writer_in_use) {
    WATCH(Note);
    WATCH(Ping);
    weft_writer own = weft_writer_begin(weft_writer_fork(writer), 0);
    CHECK(!weft_writer_use(writer));
    CHECK_OK(weft_emit(Note, 2));
    CHECK(weft_writer_use(&own) == writer);
    CHECK_OK(weft_emit_value(Note, &(Note){1}));
    CHECK_OK(weft_emit(Ping));
    weft_writer_end(&own);
    end_frame();
    CHECK_SEEN("1 0 2");
}

TEST(current, ending_a_writer_or_its_bus_clears_it) {
    weft_writer own = weft_writer_open(bus), other = weft_writer_open(bus);
    weft_writer_use(&own);
    weft_writer_end(&other);
    CHECK(weft_writer_current() == &own);
    weft_writer_end(&own);
    CHECK(!weft_writer_current());
    weft_writer_use(writer);
    rig_open(NULL);
    CHECK(!weft_writer_current());
}

TEST(current, with_none_an_emit_fails_the_frame_and_never_posts) {
    CHECK_EQ(weft_emit(Note, 1), WEFT_ENDED);
    weft_report report = end_frame();
    CHECK_EQ(report.delivered, 0);
    CHECK_EQ(report.result, WEFT_ENDED);
    CHECK_LOGGED(WEFT_ENDED, "weft_emit", "Note");
    CHECK_OK(end_frame().result);
}

static weft_verdict emit_next(const Other *other, weft_writer *out, void *user) {
    (void)user;
    CHECK(weft_writer_current() == out);
    weft_emit(Note, other->value + 1);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Other, emit_next);

TEST(current, a_handler_has_the_bus_writer_and_the_caller_gets_its_own_back) {
    WATCH(Note);
    weft_listen(bus, emit_next);
    weft_writer own = weft_writer_open(bus);
    weft_writer_use(&own);
    weft_send(bus, Other, 1);
    CHECK(weft_writer_current() == &own);
    weft_publish(writer, Other, 2);
    end_frame();
    CHECK(weft_writer_current() == &own);
    CHECK_SEEN("2 3");
    weft_writer_end(&own);
}

static weft_jobs *jobs;

static void emit_inner(weft_writer *out, size_t begin, size_t end, void *base) {
    (void)out;
    for (size_t i = begin; i < end; i++) weft_emit(Note, (uint32_t)((size_t)base + 1 + i));
}

static void emit_outer(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (size_t i = begin; i < end; i++) {
        weft_emit(Note, (uint32_t)i * 100);
        weft_parallel_for(jobs, out, .count = 98, .run = emit_inner, .user = TAG(i * 100));
        weft_emit(Note, (uint32_t)i * 100 + 99);
    }
}

TEST(current, it_is_right_in_every_job_and_after_every_nested_wait) {
    jobs = make_jobs(8);
    WATCH(Note);
    weft_parallel_for(jobs, writer, .count = 500, .run = emit_outer, .grain = 1);
    CHECK(!weft_writer_current());
    end_frame();
    CHECK_EQ(seen.count, 50000);
    for (uint32_t i = 0; i < seen.count; i++) CHECK_EQ(seen.values[i], i);
    weft_jobs_destroy(jobs);
}

static void has_none(size_t number) {
    (void)number;
    CHECK(!weft_writer_current());
}

TEST(current, each_thread_has_its_own) {
    weft_writer_use(writer);
    threads_run(1, has_none);
}
