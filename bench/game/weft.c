// Weft with typed handlers in C, and with any one extra.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/trace.h>

typedef struct Weft {
    weft_bus *bus;
    Workload workload;
    weft_fork fork;
    weft_type types[HANDLER_COUNT + 1], follow_up; // The last of the first is never published.
    weft_reader *readers[HANDLER_COUNT + 1];
    weft_outlet *outlet;
    size_t tail_bytes;
    char path[32];
} Weft;

typedef Payload Happening;
WEFT_DECLARE(Happening);
WEFT_DEFINE(Happening);

#define DEFINE(type, nth)                                                                         \
    static weft_verdict on_##type##_##nth(const Happening *event, weft_writer *writer,            \
                                          void *follow_up) {                                      \
        sums[((type) + (nth)) % HANDLER_COUNT] += (uint64_t)event->value + (nth);                 \
        if (!(nth) && follow_up && has_follow_up(event))                                          \
            weft_publish_as(writer, follow_up, Happening, event->value, event->item, event->key); \
        return WEFT_HANDLED;                                                                      \
    }                                                                                             \
    WEFT_HANDLER(Happening, on_##type##_##nth);
#define DEFINE_ALL(type) EACH_LISTENER(DEFINE, type)
EACH_HANDLER(DEFINE_ALL)

static weft_verdict on_follow_up(const Happening *event, weft_writer *writer, void *user) {
    (void)writer, (void)user;
    sums[0] += event->item;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Happening, on_follow_up);

static weft_verdict give_verdict(const weft_event *event, weft_writer *writer, void *verdict) {
    (void)event, (void)writer;
    return (weft_verdict)(uintptr_t)verdict;
}

static void release_nothing(void *payload, void *user) {
    (void)payload, (void)user;
}

static void observe_nothing(const weft_observation *seen, void *user) {
    (void)seen, (void)user;
}

// All types have one struct, so its descriptor stands for each in turn.
static void add_type(Weft *self, weft_type *copy, unsigned number, unsigned extra) {
    static const weft_field fields[] = {
        WEFT_FIELD(Payload, value), WEFT_FIELD(Payload, item), WEFT_FIELD(Payload, key), {0}};
    char name[32];
    snprintf(name, sizeof name, "Happening%u", number);
    weft_type *type = weft_typeof(Happening);
    *type = (weft_type){.name = name,
                        .size = sizeof(Payload),
                        .fields = fields,
                        .batched = extra == EXTRA_BATCHED,
                        .keep_last = extra == EXTRA_KEEP_LAST,
                        .categories = extra == EXTRA_CATEGORY ? WEFT_CATEGORY_USER(0) : 0,
                        .key = WEFT_KEY(Payload, key, "item")};
    if (weft_register(self->bus, Happening) != WEFT_OK) abort();
    type->name = NULL;
    *copy = *type;
}

static void add_extra(Weft *self, unsigned number, unsigned extra) {
    const weft_type *type = &self->types[number];
    weft_subscription_desc desc = {.handler = give_verdict, .user = (void *)WEFT_HANDLED};
    if (extra == EXTRA_KEYED) desc.key = 1;
    if (extra == EXTRA_CONSUMING) desc.user = (void *)WEFT_CONSUMED;
    if (extra == EXTRA_IGNORING) desc.user = (void *)WEFT_IGNORED;
    if (extra == EXTRA_OUTLET) desc = (weft_subscription_desc){.outlet = self->outlet};
    if (extra == EXTRA_KEYED || extra == EXTRA_CONSUMING || extra == EXTRA_IGNORING ||
        extra == EXTRA_OUTLET)
        weft_bus_subscribe(self->bus, type, &desc);
    if (extra == EXTRA_READER) weft_reader_create(self->bus, type, NULL, &self->readers[number]);
    if (extra == EXTRA_OWNING) weft_bus_on_release(self->bus, type, release_nothing, NULL, NULL);
}

static void add_bus_extra(Weft *self, unsigned extra) {
    weft_bus *bus = self->bus;
    weft_hasher *hasher;
    weft_recorder *recorder;
    if (extra == EXTRA_CATEGORY)
        weft_subscribe_categories(bus, WEFT_CATEGORY_USER(0), .handler = give_verdict,
                                  .user = (void *)WEFT_HANDLED);
    if (extra == EXTRA_FALLBACK) weft_bus_set_fallback(bus, give_verdict, NULL);
    if (extra == EXTRA_OBSERVER)
        weft_bus_observe(bus, &(weft_observer_desc){.event = observe_nothing});
    if (extra == EXTRA_PROFILER) weft_bus_profile(bus, &(weft_profile_desc){0});
    if (extra == EXTRA_TIMING)
        weft_bus_profile(bus, &(weft_profile_desc){.timing = true, .slow_seconds = 60});
    if ((extra == EXTRA_HASHED || extra == EXTRA_RECORDED) && weft_hasher_create(bus, &hasher))
        abort();
    if (extra != EXTRA_RECORDED) return;
    snprintf(self->path, sizeof self->path, "/tmp/weft-bench-XXXXXX");
    close(mkstemp(self->path));
    if (weft_recorder_create(bus, &(weft_recorder_desc){.path = self->path}, &recorder)) abort();
    unlink(self->path);
}

static void listen_to(Weft *self, unsigned number, unsigned extra) {
    void *follow_up = self->workload.follow_ups ? &self->follow_up : NULL;
#define LISTEN(type, nth)                                                                   \
    if (number == (type) && (nth) < self->workload.listeners)                               \
        extra == EXTRA_UNTYPED                                                              \
            ? weft_subscribe(self->bus, Happening, .handler = on_##type##_##nth##_weft_one, \
                             .user = follow_up)                                             \
            : weft_listen(self->bus, on_##type##_##nth, .user = follow_up);
#define LISTEN_ALL(type) EACH_LISTENER(LISTEN, type)
    EACH_HANDLER(LISTEN_ALL)
}

static void *create(const Workload *workload) {
    Weft *self = calloc(1, sizeof *self);
    if (!self || weft_bus_create(NULL, &self->bus) != WEFT_OK) abort();
    unsigned extra = workload->extra, used = workload->extra_is_idle ? EXTRA_PLAIN : extra;
    self->workload = *workload;
    self->tail_bytes = used == EXTRA_TAIL ? 16 : 0;
    if (extra == EXTRA_OUTLET)
        weft_outlet_create(self->bus, &(weft_outlet_desc){.memory_bytes = 2 << 20}, &self->outlet);
    add_type(self, &self->follow_up, HANDLER_COUNT + 1, used == EXTRA_BATCHED ? used : EXTRA_PLAIN);
    weft_listen(self->bus, on_follow_up);
    for (unsigned number = 0; number <= HANDLER_COUNT; number++) {
        unsigned own = number == HANDLER_COUNT ? extra : used;
        add_type(self, &self->types[number], number, own);
        listen_to(self, number, own);
        add_extra(self, number, own);
    }
    add_bus_extra(self, extra);
    return self;
}

static void begin(void *user) {
    Weft *self = user;
    self->fork = weft_writer_fork(weft_bus_writer(self->bus));
}

static void publish(void *user, const Job *given) {
    const Weft *self = user;
    Job job = *given;
    weft_writer writer = weft_writer_begin(self->fork, job.begin);
    if (self->tail_bytes)
        for (size_t i = job.begin; i < job.end; i++) {
            Payload *place = weft_writer_emplace(&writer, &self->types[job.types[i]],
                                                 sizeof *place + self->tail_bytes);
            place[0] = place[1] = payload_of(&job, i);
        }
    else
        for (size_t i = job.begin; i < job.end; i++)
            weft_publish_as(&writer, &self->types[job.types[i]], Happening, (uint32_t)i + job.salt,
                            (uint32_t)i, i);
    weft_writer_end(&writer);
}

static void deliver(void *user) {
    const Weft *self = user;
    if (weft_end_frame(self->bus, 1.0 / 60).result != WEFT_OK) abort();
    for (size_t i = 0; i <= HANDLER_COUNT; i++)
        if (self->readers[i]) weft_reader_take(self->readers[i]);
    while (self->outlet && weft_outlet_poll(self->outlet)) continue;
}

static void destroy(void *user) {
    weft_bus_destroy(((Weft *)user)->bus);
    free(user);
}

const Contestant game_weft = {"weft-typed", "serial", ROLE_WEFT, false,   create,
                              begin,        publish,  deliver,   destroy, IGNORES_KEYS};
