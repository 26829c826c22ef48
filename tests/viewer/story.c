// Records a short story for the tests of weft-trace: `story NAME FILE`.
#include <stdio.h>
#include <stdlib.h>
#include <weft/jobs.h>
#include <weft/state.h>
#include <weft/trace.h>

typedef struct Hit {
    uint32_t target;
    float amount;
} Hit;
WEFT_DECLARE(Hit);
WEFT_DEFINE(Hit, .fields = WEFT_FIELDS(Hit, target, amount), .key = WEFT_KEY(Hit, target, "unit"));

typedef Hit Hurt, Spark, Cry;
WEFT_DECLARE(Hurt);
WEFT_DEFINE(Hurt, .fields = WEFT_FIELDS(Hurt, target, amount),
            .key = WEFT_KEY(Hurt, target, "unit"));
WEFT_DECLARE(Spark);
WEFT_DEFINE(Spark, .batched = true, .fields = WEFT_FIELDS(Spark, target, amount));
WEFT_DECLARE(Cry); // Nobody handles it.
WEFT_DEFINE(Cry, .fields = WEFT_FIELDS(Cry, target, amount));

static weft_bus *bus;
static bool desyncs;

static weft_verdict wound(const Hit *hit, weft_writer *writer, void *user) {
    (void)user;
    bool wrong = desyncs && weft_bus_frame(bus) == 6 && hit->target == 2;
    weft_publish(writer, Hurt, hit->target, wrong ? 2.25F : 2 * hit->amount);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Hit, wound);

static weft_verdict cry_later(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    weft_delay(writer, weft_in_frames(2, 0), Cry, .target = weft_payload(event, Hurt)->target);
    return WEFT_HANDLED;
}

static weft_verdict cry_once(const weft_batch *batch, weft_writer *writer, void *user) {
    (void)batch, (void)user;
    weft_publish(writer, Cry, .target = 99);
    return WEFT_HANDLED;
}

static weft_verdict echo(const weft_event *event, weft_writer *writer, void *user) {
    (void)event, (void)user;
    weft_publish(writer, Cry, .target = 1);
    return WEFT_HANDLED;
}

static void aim(weft_writer *writer, size_t begin, size_t end, void *user) {
    (void)user;
    for (size_t i = begin; i < end; i++) weft_publish(writer, Hit, (uint32_t)i, 1.5F);
}

static void glow(weft_writer *writer, void *user) {
    (void)user;
    for (uint32_t i = 0; i < 50; i++) weft_publish(writer, Spark, .target = 100 + i);
}

static void fight(void) {
    weft_jobs *jobs;
    if (weft_jobs_create(&(weft_jobs_desc){.threads = 4}, &jobs)) exit(1);
    weft_listen(bus, wound);
    weft_subscribe(bus, Hurt, .handler = cry_later, .name = "voice");
    weft_subscribe(bus, Hurt, .handler = echo, .key = 3, .name = "echo");
    weft_subscribe(bus, Spark, .span_handler = cry_once, .name = "fire");
    for (int frame = 0; frame < 10; frame++) {
        weft_writer *writer = weft_bus_writer(bus);
        weft_parallel_for(jobs, writer, .count = 4, .run = aim, .grain = 1, .name = "aim");
        weft_job job;
        weft_jobs_start(jobs, writer, &(weft_job_desc){.run = glow, .id = &job, .name = "glow"});
        weft_job_wait(jobs, job);
        weft_end_frame(bus, 1);
    }
    weft_jobs_destroy(jobs);
}

static weft_verdict hit_again(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    uint32_t left = weft_payload(event, Hit)->target;
    if (left) weft_publish(writer, Hit, .target = left - 1);
    return WEFT_HANDLED;
}

// Frame 1 has a late event, frame 2 dropped ones, frame 3 a carried one, and frame 5 is run again.
static void trouble(void) {
    static unsigned char state[4096];
    size_t size;
    weft_subscribe(bus, Hit, .handler = hit_again);
    weft_fork fork = weft_writer_fork(weft_bus_writer(bus));
    weft_end_frame(bus, 1);
    weft_writer late = weft_writer_begin(fork, 0);
    weft_publish(&late, Cry);
    weft_writer_end(&late);
    weft_end_frame(bus, 1);
    for (int refused = 0; refused < 7;)
        refused += weft_publish(weft_bus_writer(bus), Cry) == WEFT_FULL;
    weft_end_frame(bus, 1);
    weft_publish(weft_bus_writer(bus), Hit, .target = 64);
    weft_end_frame(bus, 1);
    weft_end_frame(bus, 1);
    weft_bus_save(bus, state, sizeof state, &size);
    weft_publish(weft_bus_writer(bus), Hurt);
    weft_end_frame(bus, 1);
    weft_bus_rewind(bus, state, size);
    weft_end_frame(bus, 1);
}

#define MARKUP "</script><img src=x onerror=alert(1)>&lt;\"\\N"

static void markup(void) {
    static const weft_field fields[] = {{"<b>field", WEFT_TEXT, 0, 64}, {0}};
    static weft_type type = {.name = "type" MARKUP, .size = 64, .fields = fields};
    static const char text[64] = "text\n\xff" MARKUP;
    weft_bus_register(bus, &type, 64, 0);
    weft_bus_subscribe(bus, &type,
                       &(weft_subscription_desc){.handler = echo, .name = "handler\xff" MARKUP});
    weft_writer job =
        weft_writer_begin(weft_fork_named(weft_writer_fork(weft_bus_writer(bus)), "job" MARKUP), 0);
    weft_writer_publish(&job, &type, text, sizeof text);
    weft_writer_end(&job);
    weft_end_frame(bus, 1);
}

// More names than a bus keeps, each longer than it keeps them.
static void crowd(void) {
    for (int i = 0; i < 3000; i++) {
        char name[200];
        snprintf(name, sizeof name, "%-99dé and more", i);
        weft_writer job =
            weft_writer_begin(weft_fork_named(weft_writer_fork(weft_bus_writer(bus)), name), 0);
        weft_publish(&job, Cry);
        weft_writer_end(&job);
    }
    weft_end_frame(bus, 1);
}

static void nothing(void) {
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*tell)(void);
    } stories[] = {{"fight", fight},   {"desync", fight}, {"trouble", trouble},
                   {"markup", markup}, {"crowd", crowd},  {"nothing", nothing}};
    weft_recorder *recorder;
    if (argc != 3 || weft_bus_create(&(weft_bus_desc){.memory_bytes = 1 << 20}, &bus) ||
        weft_recorder_create(bus, &(weft_recorder_desc){.path = argv[2]}, &recorder))
        return 1;
    weft_register(bus, Hit);
    weft_register(bus, Hurt);
    weft_register(bus, Spark);
    weft_register(bus, Cry);
    desyncs = strcmp(argv[1], "desync") == 0;
    for (size_t i = 0; i < sizeof stories / sizeof *stories; i++)
        if (strcmp(argv[1], stories[i].name) == 0) stories[i].tell();
    weft_result result = weft_recorder_destroy(recorder);
    weft_bus_destroy(bus);
    return result != WEFT_OK;
}
