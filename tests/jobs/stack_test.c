// The stack follows the program's own depth, and not the number of jobs.
#include "rig.h"

#include <stdatomic.h>
#include <time.h>

static weft_jobs *jobs;
static _Thread_local int depth;
static atomic_int deepest;

static void enter(void) {
    depth++;
    for (int most = deepest; depth > most && !atomic_compare_exchange_weak(&deepest, &most, depth);)
        continue;
}

static void idle(weft_writer *out, void *user) {
    (void)out, (void)user;
}

enum { LINKS = 20000 };
enum { ANONYMOUS, NAMED, BEFORE_OTHERS, AFTER_A_HELPER, BESIDE_A_HELPER, STYLES };
static int style;

static void chain_link(weft_writer *out, void *number) {
    enter();
    weft_publish(out, Note, (uint32_t)(size_t)number);
    weft_job helper = {0}, next;
    if (style >= AFTER_A_HELPER) weft_job_start(jobs, out, .run = idle, .id = &helper);
    if ((size_t)number + 1 < LINKS)
        CHECK_OK(weft_job_start(jobs, out, .run = chain_link, .user = TAG((size_t)number + 1),
                                .after = &helper, .after_count = style == AFTER_A_HELPER,
                                .id = style == NAMED || style == BEFORE_OTHERS ? &next : NULL));
    for (int i = 0; style == BEFORE_OTHERS && i < 7; i++) weft_job_start(jobs, out, .run = idle);
    if (style == BESIDE_A_HELPER) CHECK_OK(weft_job_wait(jobs, helper));
    depth--;
}

// The chain starts from a job that has filled its thread's queue, and perhaps the pool.
static void crowd_then_chain(weft_writer *out, void *crowd) {
    for (size_t i = 0; i < (size_t)crowd; i++) weft_job_start(jobs, out, .run = idle);
    weft_job_start(jobs, out, .run = chain_link);
}

TEST(jobs, a_chain_of_successors_may_have_any_length) {
    WATCH(Note);
    const weft_jobs_desc descs[] = {{.threads = 1},
                                    {.threads = 3},
                                    {.threads = 2, .max_jobs = 1},
                                    {.threads = 1, .max_jobs = 256}};
    for (size_t d = 0; d < COUNT(descs); d++) {
        CHECK_OK(weft_jobs_create(&descs[d], &jobs));
        for (int round = 0; round < 2 * STYLES; round++) {
            style = round % STYLES;
            seen.count = 0;
            weft_job first;
            weft_job_start(jobs, writer, .run = crowd_then_chain,
                           .user = TAG(round / STYLES * 5000), .id = &first);
            weft_job_wait(jobs, first);
            CHECK_OK(end_frame().result);
            CHECK_EQ(seen.count, LINKS);
            for (uint32_t i = 0; i < LINKS; i++) CHECK_EQ(seen.values[i], i);
            CHECK(deepest <= 24);
        }
        weft_jobs_destroy(jobs);
    }
}

static void nap(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)out, (void)end, (void)user;
    nanosleep(&(struct timespec){.tv_nsec = begin ? 100000 : 1000}, NULL);
}

static void job_with_a_loop(weft_writer *out, void *successors) {
    enter();
    weft_parallel_for(jobs, out, .count = 4, .grain = 1, .run = nap);
    if (successors)
        weft_job_start(jobs, out, .run = job_with_a_loop, .user = TAG((size_t)successors - 1));
    depth--;
}

static void start_many(weft_writer *out, void *successors) {
    for (int i = 0; i < (successors ? 30 : 300); i++)
        weft_job_start(jobs, out, .run = job_with_a_loop, .user = successors);
}

TEST(jobs, a_waiter_takes_on_no_unrelated_job) {
    deepest = 0;
    jobs = make_jobs(8);
    start_many(writer, NULL);
    weft_jobs_destroy(jobs);
    CHECK_EQ(deepest, 1);
}

TEST(jobs, siblings_and_their_successors_do_not_pile_up_on_a_waiter) {
    deepest = 0;
    jobs = make_jobs(8);
    weft_job_start(jobs, writer, .run = start_many);
    weft_job_start(jobs, writer, .run = start_many, .user = TAG(20));
    weft_jobs_destroy(jobs);
    CHECK(deepest <= 4);
}

static atomic_int leaves;

static void grow_tree(weft_writer *out, void *seed);

static void grow_branches(weft_writer *out, size_t begin, size_t end, void *seed) {
    for (; begin < end; begin++) grow_tree(out, TAG((size_t)seed + 16 * begin));
}

// The seed's low four bits are the height. Every node has two children, started in some way.
static void grow_tree(weft_writer *out, void *seed) {
    uint64_t state = (size_t)seed;
    size_t height = (size_t)seed % 16, below = random_below(&state, 1 << 20) * 16 + height - 1;
    uint32_t way = random_below(&state, 4);
    weft_job first = {0}, second;
    if (height == 0) {
        leaves++;
    } else if (way == 0) {
        weft_parallel_for(jobs, out, .count = 2, .grain = 1, .run = grow_branches,
                          .user = TAG(below));
    } else {
        weft_job_start(jobs, out, .run = grow_tree, .user = TAG(below),
                       .id = way > 1 ? &first : NULL);
        weft_job_start(jobs, out, .run = grow_tree, .user = TAG(below + 16), .after = &first,
                       .after_count = 1, .id = &second);
        if (way == 3) CHECK_OK(weft_job_wait(jobs, second));
    }
}

static void plant_trees(size_t number) {
    weft_writer own = weft_writer_open(bus);
    for (size_t i = 0; i < 10; i++) {
        weft_job tree;
        weft_job_start(jobs, &own, .run = grow_tree, .user = TAG((number * 10 + i) * 16 + 7));
        weft_job_start(jobs, &own, .run = grow_tree, .user = TAG((rig_seed + i) * 16 + 7),
                       .id = &tree);
        weft_job_wait(jobs, tree);
    }
    weft_writer_end(&own);
}

TEST(jobs, every_wait_ends_whoever_comes_and_goes) {
    for (rig_seed = 1; rig_seed <= 12; rig_seed++) {
        weft_jobs_desc desc = {.threads = 1 + (uint32_t)rig_seed % 3,
                               .max_jobs = rig_seed % 2 ? 0 : 7};
        size_t guests = rig_seed % 4 ? 3 : 12;
        CHECK_OK(weft_jobs_create(&desc, &jobs));
        leaves = 0;
        threads_run(guests, plant_trees);
        weft_jobs_destroy(jobs);
        CHECK_EQ(leaves, guests * 20 * 128);
        end_frame();
    }
}
