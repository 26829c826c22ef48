// Records a short story for the tests of weft-trace: `story NAME FILE`.
#include <stdio.h>
#include <stdlib.h>
#include <weft/jobs.h>
#include <weft/rollback.h>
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
static const char *story, *path;

static bool is(const char *name) {
    return strcmp(story, name) == 0;
}

static weft_verdict wound(const Hit *hit, weft_writer *writer, void *user) {
    (void)user;
    bool wrong = is("desync") && weft_bus_frame(bus) == 6 && hit->target == 2;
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

// Frames 1 and 2 come twice, with other values.
static void retry(void) {
    static unsigned char state[4096];
    size_t size = 0;
    weft_listen(bus, wound);
    for (uint32_t step = 0; step < 5; step++) {
        if (step == 1) weft_bus_save(bus, state, sizeof state, &size);
        if (step == 3) weft_bus_restore(bus, state, size);
        weft_publish(weft_bus_writer(bus), Hit, .target = step);
        weft_end_frame(bus, 1);
    }
}

static void chain(void) {
    weft_subscribe(bus, Hit, .handler = hit_again);
    weft_publish(weft_bus_writer(bus), Hit, .target = 100);
    for (int frame = 0; frame < 2; frame++) weft_end_frame(bus, 1);
}

typedef struct Mixed {
    int64_t large;
    double exact;
    float third;
    int16_t steps[3];
    bool flag;
    char label[9];
} Mixed;
WEFT_DECLARE(Mixed);
WEFT_DEFINE(Mixed, .fields = WEFT_FIELDS(Mixed, large, exact, third, steps, flag, label),
            .key = WEFT_KEY(Mixed, large, "unit"));

// Values of every kind, of which the sparks go to an outlet. With "relaid", `flag` is a byte.
static void values(void) {
    static weft_field fields[7];
    weft_type *type = weft_typeof(Mixed);
    type->fields = memcpy(fields, type->fields, sizeof fields);
    if (is("relaid")) fields[4].kind = WEFT_U8;
    weft_register(bus, Mixed);
    weft_outlet *outlet;
    weft_outlet_create(bus, NULL, &outlet);
    weft_subscribe(bus, Spark, .outlet = outlet);
    weft_subscribe(bus, Hit, .outlet = outlet, .key = 1);
    weft_writer *writer = weft_bus_writer(bus);
    for (int16_t i = 0; i < 4; i++) {
        weft_publish(writer, Mixed, i < 3 ? i - 1 : INT64_MAX, i / 10.0, 100 + (float)i / 3,
                     {1, 2, i}, i % 2, {'R', 'e', 'd', ' ', (char)('a' + i)});
        weft_publish(writer, Hit, (uint32_t)i, 15);
        weft_publish(writer, Spark);
    }
    weft_end_frame(bus, 1);
}

enum { WEB_TYPES = 50 };
static weft_type web_types[WEB_TYPES];

static weft_verdict spread(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    Hit hit = *(const Hit *)weft_event_payload(event, NULL);
    for (uint32_t i = 1; hit.amount > 0 && i <= 4; i++)
        weft_publish_as(writer, &web_types[(hit.target * 7 + i * i * 11) % WEB_TYPES], Hit);
    return WEFT_HANDLED;
}

// More types than there are tracks, in a tangle that takes Graphviz minutes if it is let.
static void web(void) {
    static char names[WEB_TYPES][16];
    for (uint32_t i = 0; i < WEB_TYPES; i++) {
        snprintf(names[i], sizeof *names, "Type%u", (unsigned)i);
        web_types[i] = *weft_typeof(Hit);
        web_types[i].name = names[i];
        weft_bus_register(bus, &web_types[i], sizeof(Hit), _Alignof(Hit));
        weft_bus_subscribe(bus, &web_types[i], &(weft_subscription_desc){spread, .name = "spread"});
    }
    for (uint32_t i = 0; i < WEB_TYPES; i++)
        weft_publish_as(weft_bus_writer(bus), &web_types[i], Hit, i, 1);
    weft_end_frame(bus, 1);
}

// More frames than there are columns, with events in odd ones only. 1001 has the most.
static void age(void) {
    for (uint32_t frame = 0; frame < 40000; frame++) {
        for (uint32_t i = 0; i < (frame == 1001 ? 9 : frame % 2); i++)
            weft_publish(weft_bus_writer(bus), Cry, .target = frame);
        weft_end_frame(bus, 1);
    }
}

static void flood(void) {
    static const weft_field fields[] = {{"bytes", WEFT_U8, 0, WEFT_MAX_PAYLOAD_BYTES}, {0}};
    static weft_type type = {.name = "Slab", .size = WEFT_MAX_PAYLOAD_BYTES, .fields = fields};
    static const char bytes[WEFT_MAX_PAYLOAD_BYTES];
    weft_bus_register(bus, &type, type.size, 0);
    for (int i = 0; i < 4200; i++) weft_bus_send(bus, &type, bytes, sizeof bytes);
    for (int frame = 0; frame < 2; frame++) weft_end_frame(bus, 1);
}

static void step_match(weft_bus *own, const void *inputs, void *world) {
    bool swapped = is("reordered") && weft_bus_frame(own) == 6;
    for (int i = 0; i < 2; i++)
        weft_publish_value(weft_bus_writer(own), Cry, (const Hit *)inputs + (i ^ swapped));
    *(int *)world += 1 + (is("drifted") && weft_bus_frame(own) == 6);
}

// The second player's input comes two frames late, and changes in frame 4.
static void match(void) {
    int world = 0;
    weft_rollback *played;
    if (weft_rollback_create(bus,
                             &(weft_rollback_desc){.players = 2,
                                                   .input = weft_typeof(Hit),
                                                   .dt = 1,
                                                   .step = step_match,
                                                   .world = &world,
                                                   .user = &world,
                                                   .world_bytes = sizeof world,
                                                   .record = path},
                             &played))
        exit(1);
    for (uint64_t frame = 0; frame < 12; frame++) {
        weft_rollback_input(played, 0, frame, &(Hit){.target = 1});
        if (frame >= 2 && !(is("parted") && frame > 5))
            weft_rollback_input(played, 1, frame - 2, &(Hit){.target = frame < 6 ? 0 : 7});
        weft_rollback_advance(played);
    }
    if (weft_rollback_destroy(played)) exit(1);
}

static bool all_but_hits(const weft_type *type, void *user) {
    (void)user;
    return strcmp(type->name, "Hit") != 0;
}

static void nothing(void) {
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*tell)(void);
    } stories[] = {{"fight", fight},     {"desync", fight},    {"filtered", fight},
                   {"trouble", trouble}, {"markup", markup},   {"crowd", crowd},
                   {"retry", retry},     {"chain", chain},     {"values", values},
                   {"relaid", values},   {"web", web},         {"age", age},
                   {"flood", flood},     {"reordered", match}, {"drifted", match},
                   {"parted", match},    {"match", match},     {"nothing", nothing}};
    if (argc != 3 || weft_bus_create(&(weft_bus_desc){.memory_bytes = 1 << 20}, &bus)) return 1;
    story = argv[1];
    path = argv[2];
    weft_register(bus, Hit);
    weft_register(bus, Hurt);
    weft_register(bus, Spark);
    weft_register(bus, Cry);
    weft_recorder *recorder = NULL;
    weft_recorder_desc desc = {.path = path, .filter = is("filtered") ? all_but_hits : NULL};
    for (size_t i = 0; i < sizeof stories / sizeof *stories; i++) {
        if (!is(stories[i].name)) continue;
        if (stories[i].tell != match && weft_recorder_create(bus, &desc, &recorder)) return 1;
        stories[i].tell();
    }
    weft_result result = weft_recorder_destroy(recorder);
    weft_bus_destroy(bus);
    return result != WEFT_OK;
}
