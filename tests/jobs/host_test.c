// Weft's threads in someone else's process.
#include "../../jobs/src/cores.h"
#include "rig.h"

#include <fenv.h>
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void note_range(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    weft_publish(out, Note, (uint32_t)(end - begin));
}

TEST(host, the_default_grain_follows_the_count_alone) {
    WATCH(Note);
    for (uint32_t threads = 1; threads < 9; threads += 3) {
        weft_jobs *jobs = make_jobs(threads);
        weft_parallel_for(jobs, writer, .count = 2560, .run = note_range);
        weft_jobs_destroy(jobs);
        CHECK_EQ(end_frame().delivered, 256);
        for (size_t i = 0; i < seen.count; i++) CHECK_EQ(seen.values[i], 10);
    }
}

static void note_rounding(weft_writer *out, void *user) {
    (void)user;
    volatile float one = 1, three = 3;
    weft_publish(out, Note, fegetround() == FE_DOWNWARD && (double)(one / three) < 1.0 / 3);
    fesetround(FE_UPWARD);
}

TEST(host, a_job_has_its_starters_float_mode_and_leaves_no_other_behind) {
    WATCH(Note);
    for (uint32_t threads = 1; threads < 4; threads += 2) {
        weft_jobs *jobs = make_jobs(threads);
        weft_job ids[4];
        for (int i = 0; i < 4; i++) {
            fesetround(i % 2 ? FE_TONEAREST : FE_DOWNWARD);
            weft_job_start(jobs, writer, .run = note_rounding, .id = &ids[i]);
        }
        while (threads > 1 && !weft_job_finished(jobs, ids[0])) sched_yield();
        weft_jobs_destroy(jobs);
        CHECK_EQ(fegetround(), FE_TONEAREST);
        end_frame();
        CHECK_SEEN("1 0 1 0");
    }
}

static struct Life {
    char name[16];
    size_t stack_bytes;
    int cores;
    bool blocks_term, blocks_segv, ended;
} lives[3];

static void note_start(const char *name, uint32_t worker, void *user) {
    (void)user;
    struct Life *life = &lives[worker];
    pthread_getname_np(pthread_self(), life->name, sizeof life->name);
    CHECK_TEXT(life->name, name);
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &life->stack_bytes);
    pthread_attr_destroy(&attributes);
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    life->cores = CPU_COUNT(&cores);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    life->blocks_term = sigismember(&blocked, SIGTERM);
    life->blocks_segv = sigismember(&blocked, SIGSEGV);
}

static void note_end(const char *name, uint32_t worker, void *user) {
    (void)name, (void)user;
    lives[worker].ended = true;
}

static void rest(weft_writer *out, void *user) {
    (void)out, (void)user;
}

TEST(host, threads_have_names_stacks_hooks_and_no_signals_and_the_background_no_pin) {
    cpu_set_t all, one;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    weft_jobs *jobs;
    CHECK_OK(weft_jobs_create(
        &(weft_jobs_desc){3, .stack_bytes = 20 << 20, .thread_hooks = {note_start, note_end, NULL}},
        &jobs));
    CHECK_OK(weft_job_start(jobs, writer, .run = rest, .background = true));
    weft_jobs_destroy(jobs);
    sched_setaffinity(0, sizeof all, &all);
    CHECK_TEXT(lives[0].name, "weft-bg-1");
    CHECK_TEXT(lives[2].name, "weft-job-2");
    CHECK_EQ(lives[0].cores, CPU_COUNT(&all));
    for (size_t i = 0; i < COUNT(lives); i++) {
        CHECK(lives[i].stack_bytes >= 19 << 20);
        CHECK(lives[i].blocks_term);
        CHECK(!lives[i].blocks_segv);
        CHECK(lives[i].ended);
    }
}

static char root[] = "quota-XXXXXX";

static void put_file(const char *name, const char *text) {
    char path[200];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

TEST(host, the_least_quota_of_a_group_and_those_above_it_counts) {
    CHECK(mkdtemp(root) != NULL);
    CHECK_EQ(weft_cores_quota(root), LONG_MAX);
    put_file("proc/self/cgroup", "0::/pods/game\n");
    put_file("sys/fs/cgroup/pods/game/cpu.max", "max 100000\n");
    CHECK_EQ(weft_cores_quota(root), LONG_MAX);
    put_file("sys/fs/cgroup/pods/cpu.max", "650000 100000\n");
    CHECK_EQ(weft_cores_quota(root), 7);
    put_file("sys/fs/cgroup/cpu.max", "400000 100000\n");
    CHECK_EQ(weft_cores_quota(root), 4);
    put_file("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1\n");
    put_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    CHECK_EQ(weft_cores_quota(root), LONG_MAX);
    put_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    CHECK_EQ(weft_cores_quota(root), 1);
    CHECK_EQ(nftw(root, remove_entry, 8, FTW_DEPTH), 0);
}

static atomic_bool may_end;

static void linger(weft_writer *out, void *user) {
    (void)out, (void)user;
    while (!may_end) sched_yield();
}

static bool works_in_child(weft_jobs *jobs, weft_job parents) {
    weft_job own;
    alarm(20);
    bool right =
        weft_job_wait(jobs, parents) == WEFT_UNAVAILABLE &&
        weft_job_start(jobs, writer, .run = rest, .background = true) == WEFT_UNAVAILABLE &&
        weft_job_start(jobs, writer, .run = rest, .id = &own) == WEFT_OK &&
        weft_job_wait(jobs, own) == WEFT_OK &&
        weft_parallel_for(jobs, writer, .count = 100, .run = note_range) == WEFT_OK &&
        end_frame().delivered == 100;
    weft_jobs_destroy(jobs);
    return right;
}

static void fork_and_destroy(weft_writer *out, void *jobs) {
    (void)out;
    pid_t child = fork();
    if (!child) {
        alarm(20);
        weft_jobs_destroy(jobs);
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    may_end = status == 0;
}

TEST(host, a_child_does_not_wait_for_its_parents_job_in_a_system_without_workers) {
    weft_jobs *jobs = make_jobs(1);
    weft_job_start(jobs, writer, .run = fork_and_destroy, .user = jobs);
    weft_jobs_destroy(jobs);
    CHECK(may_end);
}

TEST(host, in_a_forked_child_each_call_works_or_fails_at_once) {
    weft_jobs *jobs = make_jobs(4);
    weft_job lingering;
    weft_job_start(jobs, writer, .run = linger, .id = &lingering, .background = true);
    pid_t child = fork();
    if (!child) _exit(!works_in_child(jobs, lingering));
    int status;
    waitpid(child, &status, 0);
    may_end = true;
    weft_jobs_destroy(jobs);
    CHECK_EQ(status, 0);
}
