#include "rig.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

WEFT_DEFINE(Note, .fields = WEFT_FIELDS(Note, value));
WEFT_DEFINE(Other, .fields = WEFT_FIELDS(Other, value));
WEFT_DEFINE(Spark, .fields = WEFT_FIELDS(Spark, value), .batched = true);
WEFT_DEFINE(Ash, .fields = WEFT_FIELDS(Ash, value), .batched = true);
WEFT_DEFINE(Alarm, .fields = WEFT_FIELDS(Alarm, value), .critical = true);
WEFT_DEFINE(Stranger);
WEFT_DEFINE(Ping);

weft_bus *bus;
weft_writer *writer;
struct Heap heap;
struct Seen seen;
uint64_t rig_seed;
char last_message[1024];
size_t logged_count;

static char logged[256][300];
static size_t seen_capacity;

void rig_fail(const char *file, int line, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (rig_seed) fprintf(stderr, "seed %llu\n", (unsigned long long)rig_seed);
    cr_assert_fail("%s:%d: %s. Last diagnostic: %s", file, line, text, last_message);
    abort();
}

void rig_check_text(const char *actual, const char *expected, const char *file, int line) {
    if (strcmp(actual, expected) != 0) rig_fail(file, line, "'%s' is not '%s'", actual, expected);
}

static void *allocate(size_t size, size_t alignment, void *user) {
    (void)user;
    if (++heap.calls == heap.fail_at || heap.failing) return NULL;
    heap.live_bytes += size;
    return weft_allocate(&(weft_allocator){0}, size, alignment);
}

static void release(void *memory, size_t size, void *user) {
    (void)user;
    heap.live_bytes -= size;
    weft_free(&(weft_allocator){0}, memory, size);
}

static void keep(const weft_diagnostic *diagnostic, void *user) {
    (void)user;
    snprintf(logged[logged_count++ % COUNT(logged)], sizeof *logged, "%d %s %s", diagnostic->code,
             diagnostic->call, diagnostic->type);
    snprintf(last_message, sizeof last_message, "%s", diagnostic->message);
    CHECK(strstr(last_message, diagnostic->call));
    CHECK(strstr(last_message, diagnostic->type));
}

const weft_allocator rig_allocator = {allocate, release, NULL};
const weft_logger rig_logger = {keep, NULL};

size_t rig_take_logged(weft_result code, const char *call, const char *type) {
    char wanted[sizeof *logged];
    snprintf(wanted, sizeof wanted, "%d %s %s", code, call, type);
    size_t count = 0;
    for (size_t i = 0; i < COUNT(logged); i++) {
        if (strcmp(logged[i], wanted) != 0) continue;
        logged[i][0] = '\0';
        count++;
    }
    return count;
}

void rig_open(const weft_bus_desc *desc) {
    rig_close();
    weft_bus_desc full = desc ? *desc : (weft_bus_desc){0};
    full.allocator = rig_allocator;
    full.logger = rig_logger;
    CHECK_OK(weft_bus_create(&full, &bus));
    writer = weft_bus_writer(bus);
    CHECK_OK(weft_register(bus, Note));
    CHECK_OK(weft_register(bus, Other));
    CHECK_OK(weft_register(bus, Spark));
    CHECK_OK(weft_register(bus, Ash));
    CHECK_OK(weft_register(bus, Alarm));
    CHECK_OK(weft_register(bus, Ping));
}

void rig_close(void) {
    CHECK_OK(weft_bus_destroy(bus));
    bus = NULL;
    CHECK_EQ(heap.live_bytes, 0);
    heap = (struct Heap){0};
    seen.count = logged_count = 0;
    memset(logged, 0, sizeof logged);
}

void see(uint32_t value) {
    if (seen.count == seen_capacity) {
        seen_capacity = 2 * seen_capacity + 1024;
        uint32_t *values = realloc(seen.values, seen_capacity * sizeof value);
        CHECK(values);
        seen.values = values;
    }
    seen.values[seen.count++] = value;
}

const char *rig_take_seen(void) {
    static char text[2048];
    size_t used = 0;
    text[0] = '\0';
    for (size_t i = 0; i < seen.count && used < sizeof text - 12; i++)
        used += (size_t)sprintf(text + used, i ? " %u" : "%u", seen.values[i]);
    seen.count = 0;
    return text;
}

weft_verdict note_down(const weft_event *event, weft_writer *unused, void *user) {
    (void)unused;
    uint32_t value = 0;
    if (weft_event_size(event) >= sizeof value)
        memcpy(&value, weft_event_payload(event, NULL), sizeof value);
    see(value + (uint32_t)(uintptr_t)user);
    return WEFT_HANDLED;
}

weft_result note_down_all(const weft_type *type) {
    return weft_bus_subscribe(bus, type, &(weft_subscription_desc){.handler = note_down});
}

weft_verdict note_down_spans(const weft_batch *batch, weft_writer *unused, void *user) {
    (void)unused;
    size_t count = 0;
    for (const weft_span *span = batch->spans; span != batch->spans + batch->span_count; span++) {
        CHECK_EQ(span->first, count);
        for (size_t i = 0; i < span->count; i++, count++)
            see(*(const uint32_t *)((const char *)span->payloads + i * span->size) +
                (uint32_t)(uintptr_t)user);
    }
    CHECK_EQ(batch->event_count, count);
    return WEFT_HANDLED;
}

#define MARK(name, verdict)                                                       \
    weft_verdict name(const weft_event *event, weft_writer *unused, void *user) { \
        (void)event, (void)unused;                                                \
        see((uint32_t)(uintptr_t)user);                                           \
        return verdict;                                                           \
    }
MARK(mark_handled, WEFT_HANDLED)
MARK(mark_ignored, WEFT_IGNORED)
MARK(mark_consumed, WEFT_CONSUMED)

void note_on(weft_fork fork, uint64_t index, uint32_t value) {
    weft_writer own = weft_writer_begin(fork, index);
    weft_publish(&own, Note, value);
    weft_writer_end(&own);
}

weft_report end_frame(void) {
    return weft_end_frame(bus, 1.0 / 60);
}

void pass_quiet_frames(void) {
    for (int frame = 0; frame < 512; frame++) weft_end_frame(bus, 0);
}

weft_jobs *make_jobs(uint32_t threads) {
    weft_jobs *jobs;
    CHECK_OK(weft_jobs_create(
        &(weft_jobs_desc){.threads = threads, .allocator = rig_allocator, .logger = rig_logger},
        &jobs));
    return jobs;
}

static pthread_t threads[64];
static size_t thread_count;
static void (*thread_body)(size_t number);

static void *thread_main(void *number) {
    thread_body((size_t)number);
    return NULL;
}

void threads_start(size_t count, void (*run)(size_t number)) {
    thread_body = run;
    for (; thread_count < count; thread_count++)
        CHECK_EQ(pthread_create(&threads[thread_count], NULL, thread_main, TAG(thread_count)), 0);
}

void threads_join(void) {
    while (thread_count) pthread_join(threads[--thread_count], NULL);
}

void threads_run(size_t count, void (*run)(size_t number)) {
    threads_start(count, run);
    threads_join();
}

uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

uint32_t random_below(uint64_t *state, uint32_t bound) {
    return (uint32_t)(random_next(state) % bound);
}

uint64_t rig_setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}
