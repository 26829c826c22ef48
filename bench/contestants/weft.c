// Weft through its public API, with default options. The workload picks each event's type at run
// time, so the types are made at run time and published with weft_publish_as.
#include "sized.h"

#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { MAX_OPEN = 1024 };

typedef enum Mode { ORDERED, CHECKED, TYPED, BATCHED, TYPED_BATCHED, POSTED, AT_KEY, READ } Mode;

typedef struct Weft {
    weft_bus *bus;
    Workload workload;
    weft_fork fork;
    void (*publish)(const struct Weft *self, weft_writer *writer, Job job);
    weft_type types[MAX_BENCH_TYPES];
    struct weft_reader *readers[HANDLER_COUNT];
    struct Open {
        _Alignas(128) weft_writer writer;
        bool used;
        unsigned turn; // In a thread's first entry: which of its entries is next.
    } open[MAX_OPEN];
} Weft;

#define DEFINE_SIZE(bytes)                                                        \
    WEFT_DECLARE(Payload##bytes);                                                 \
    static void publish_##bytes(const Weft *self, weft_writer *writer, Job job) { \
        for (size_t i = job.begin; i < job.end; i++)                              \
            weft_publish_as(writer, &self->types[job.types[i]], Payload##bytes,   \
                            FILL_##bytes(job, i));                                \
    }                                                                             \
    static void post_##bytes(const Weft *self, weft_writer *writer, Job job) {    \
        (void)writer;                                                             \
        for (size_t i = job.begin; i < job.end; i++)                              \
            weft_bus_post(self->bus, &self->types[job.types[i]],                  \
                          &(Payload##bytes){FILL_##bytes(job, i)}, bytes);        \
    }
EACH_SIZE(DEFINE_SIZE)

static inline uint64_t sum_of(const weft_batch *batch, size_t size) {
    uint64_t sum = 0;
    for (const weft_span *span = batch->spans; span != batch->spans + batch->span_count; span++)
        for (size_t i = 0; i < span->count; i++)
            sum += ((const Payload8 *)((const char *)span->payloads + i * size))->value;
    return sum;
}

// Every payload starts like a Payload8.
#define DEFINE_HANDLERS(n)                                                                         \
    typedef Payload Event##n;                                                                      \
    WEFT_DECLARE(Event##n);                                                                        \
    WEFT_DEFINE(Event##n);                                                                         \
    static weft_verdict unchecked_##n(const weft_event *event, weft_writer *writer, void *user) {  \
        (void)writer, (void)user;                                                                  \
        sums[n] += weft_payload_unchecked(event, Payload8)->value;                                 \
        return WEFT_HANDLED;                                                                       \
    }                                                                                              \
    static weft_verdict checked_##n(const weft_event *event, weft_writer *writer, void *user) {    \
        (void)writer, (void)user;                                                                  \
        const Event##n *payload = weft_payload(event, Event##n);                                   \
        if (!payload) return WEFT_IGNORED;                                                         \
        sums[n] += payload->value;                                                                 \
        return WEFT_HANDLED;                                                                       \
    }                                                                                              \
    static weft_verdict spans_##n(const weft_batch *batch, weft_writer *writer, void *user) {      \
        (void)writer, (void)user;                                                                  \
        size_t size = batch->type->size;                                                           \
        sums[n] += size == sizeof(Payload) ? sum_of(batch, sizeof(Payload)) : sum_of(batch, size); \
        return WEFT_HANDLED;                                                                       \
    }
EACH_HANDLER(DEFINE_HANDLERS)

#define DEFINE_TYPED(n)                                                                     \
    static weft_verdict typed_##n(const Event##n *event, weft_writer *writer, void *user) { \
        (void)writer, (void)user;                                                           \
        sums[n] += event->value;                                                            \
        return WEFT_HANDLED;                                                                \
    }                                                                                       \
    WEFT_HANDLER(Event##n, typed_##n);
EACH_HANDLER(DEFINE_TYPED)

static const struct Handlers {
    weft_type *declared;
    weft_handler *unchecked, *checked;
    weft_span_handler *spans;
} HANDLERS[] = {
#define ROW(n) {weft_typeof(Event##n), unchecked_##n, checked_##n, spans_##n},
    EACH_HANDLER(ROW)};

static void add_type(Weft *self, unsigned number, Mode mode) {
    const struct Handlers *own = &HANDLERS[number % HANDLER_COUNT];
    char name[32];
    snprintf(name, sizeof name, "Event%u", number);
    weft_type *type = &self->types[number];
    *type = (weft_type){.name = name,
                        .size = self->workload.payload_bytes,
                        .batched = mode == BATCHED || mode == TYPED_BATCHED};
    static const weft_field fields[] = {
        WEFT_FIELD(Payload, value), WEFT_FIELD(Payload, item), WEFT_FIELD(Payload, key), {0}};
    if (mode == AT_KEY) type->fields = fields; // They break ties.
    if (weft_bus_register(self->bus, type, type->size, 0) != WEFT_OK) abort();
    type->name = NULL;
    bool typed = mode == TYPED || mode == TYPED_BATCHED;
    if (mode == CHECKED || typed) {
        own->declared->batched = type->batched;
        weft_bus_register(self->bus, own->declared, type->size, 0);
    }
#define LISTEN(n) \
    if (typed && number == (n)) weft_listen(self->bus, typed_##n);
    EACH_HANDLER(LISTEN)
    if (mode == READ) weft_reader_create(self->bus, type, NULL, &self->readers[number]);
    if (typed || mode == READ) return;
    weft_subscription_desc desc = {.handler = mode == CHECKED ? own->checked : own->unchecked};
    if (mode == BATCHED) desc = (weft_subscription_desc){.span_handler = own->spans};
    for (unsigned i = 0; i < self->workload.handlers; i++)
        weft_bus_subscribe(self->bus, type, &desc);
}

static void *create(const Workload *workload, Mode mode) {
    Weft *self = aligned_alloc(128, sizeof *self);
    if (!self) abort();
    *self = (Weft){.workload = *workload};
    // The default budget, unless a frame needs more: a post or a keyed event is a block of its own.
    size_t each = workload->payload_bytes + (mode == POSTED || workload->keyed ? 72 : 24);
    weft_bus_desc desc = {.memory_bytes = workload->events * each > 60 << 20 ? 256 << 20 : 0};
    if (weft_bus_create(&desc, &self->bus) != WEFT_OK) abort();
    for (unsigned i = 0; i < workload->types + workload->idle_types; i++) add_type(self, i, mode);
#define CHOOSE(bytes)                       \
    if (workload->payload_bytes == (bytes)) \
        self->publish = mode == POSTED ? post_##bytes : publish_##bytes;
    EACH_SIZE(CHOOSE)
    return self;
}

static void begin(void *user) {
    Weft *self = user;
    self->fork = weft_writer_fork(weft_bus_writer(self->bus));
}

static void publish_keyed(const Weft *self, Job job) {
    for (size_t i = job.begin; i < job.end; i++) {
        weft_writer writer = weft_writer_begin(self->fork, job.keys[i]);
        weft_publish_as(&writer, &self->types[job.types[i]], Payload16, FILL_16(job, i));
        weft_writer_end(&writer);
    }
}

// A writer holds its lane until it ends, so ending each one late keeps many lanes in use.
static void publish_in_turn(Weft *self, const Job *job) {
    size_t share = self->workload.lanes / self->workload.threads;
    struct Open *first = &self->open[job->thread * share], *open = first + first->turn++ % share;
    if (open->used) weft_writer_end(&open->writer);
    open->writer = weft_writer_begin(self->fork, job->begin);
    open->used = true;
    self->publish(self, &open->writer, *job);
}

static void publish(void *user, const Job *job) {
    Weft *self = user;
    if (self->workload.keyed) {
        publish_keyed(self, *job);
    } else if (self->workload.lanes) {
        publish_in_turn(self, job);
    } else {
        weft_writer writer = weft_writer_begin(self->fork, job->begin);
        self->publish(self, &writer, *job);
        weft_writer_end(&writer);
    }
}

static void publish_at(void *user, const Job *given) {
    const Weft *self = user;
    Job job = *given;
    for (size_t i = job.begin; i < job.end; i++)
        weft_fork_publish(self->fork, job.keys[i], &self->types[job.types[i]],
                          &(Payload){FILL_16(job, i)}, sizeof(Payload));
}

// What weft_emit expands to, but for a type that is chosen at run time.
static void emit(void *user, const Job *given) {
    const Weft *self = user;
    Job job = *given;
    weft_writer own = weft_writer_begin(self->fork, job.begin), *before = weft_writer_use(&own);
    for (size_t i = job.begin; i < job.end; i++) {
        weft_writer *writer = weft_writer_current();
        if (writer) weft_publish_as(writer, &self->types[job.types[i]], Payload16, FILL_16(job, i));
    }
    weft_writer_end(&own);
    weft_writer_use(before);
}

static void take_all(const Weft *self) {
    for (size_t n = 0; n < HANDLER_COUNT && self->readers[n]; n++) {
        weft_slice all = weft_reader_take(self->readers[n]);
        for (size_t i = 0; i < all.count; i++) sums[n] += ((const Payload *)all.payloads)[i].value;
    }
}

static void post(void *user, const Job *job) {
    const Weft *self = user;
    self->publish(self, NULL, *job);
}

static void deliver(void *user) {
    Weft *self = user;
    for (struct Open *open = self->open; open != self->open + self->workload.lanes; open++) {
        if (open->used) weft_writer_end(&open->writer);
        open->used = false;
    }
    weft_end_frame(self->bus, 1.0 / 60);
    take_all(self);
}

static void destroy(void *user) {
    weft_bus_destroy(((Weft *)user)->bus);
    free(user);
}

#define DEFINE_CREATE(mode)                                \
    static void *create_##mode(const Workload *workload) { \
        return create(workload, mode);                     \
    }
DEFINE_CREATE(ORDERED)
DEFINE_CREATE(CHECKED)
DEFINE_CREATE(TYPED)
DEFINE_CREATE(AT_KEY)
DEFINE_CREATE(BATCHED)
DEFINE_CREATE(TYPED_BATCHED)
DEFINE_CREATE(POSTED)
DEFINE_CREATE(READ)

#define CONTESTANT(name, order, sweeps, mode, begin, publish, keys) \
    { name, order, ROLE_WEFT, sweeps, create_##mode, begin, publish, deliver, destroy, keys }

__attribute__((constructor)) static void enter(void) {
    static const Contestant all[] = {
        CONTESTANT("weft-ordered", "serial", true, ORDERED, begin, publish, TAKES_KEYS),
        CONTESTANT("weft-checked", "serial", false, CHECKED, begin, publish, IGNORES_KEYS),
        CONTESTANT("weft-typed", "serial", false, TYPED, begin, publish, IGNORES_KEYS),
        CONTESTANT("weft-emit", "serial", false, TYPED, begin, emit, IGNORES_KEYS),
        CONTESTANT("weft-reader", "by type", false, READ, begin, publish, IGNORES_KEYS),
        CONTESTANT("weft-at", "serial", false, AT_KEY, begin, publish_at, NEEDS_KEYS),
        CONTESTANT("weft-batched", "by type", true, BATCHED, begin, publish, IGNORES_KEYS),
        CONTESTANT("weft-batched-typed", "by type", false, TYPED_BATCHED, begin, publish,
                   IGNORES_KEYS),
        CONTESTANT("weft-post", "causal", true, POSTED, NULL, post, IGNORES_KEYS),
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) contestant_enter(&all[i]);
}
