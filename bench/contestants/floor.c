// What no per-event bus can much undercut: a preallocated array per thread, no bounds check, no
// order, and one indirect call per event.
#include "sized.h"

#include <stdlib.h>

typedef struct Array {
    _Alignas(128) unsigned char *begin;
    unsigned char *end;
} Array;

typedef struct Floor {
    void (*publish)(Array *array, Job job);
    void (*deliver)(const Array *array, unsigned handler_count);
    unsigned threads, handlers;
    Array arrays[];
} Floor;

#define DEFINE(bytes)                                                                              \
    typedef struct Slot##bytes {                                                                   \
        uint64_t type;                                                                             \
        Payload##bytes payload;                                                                    \
    } Slot##bytes;                                                                                 \
    static void publish_##bytes(Array *array, Job job) {                                           \
        Slot##bytes *slot = (Slot##bytes *)array->end;                                             \
        for (size_t i = job.begin; i < job.end; i++)                                               \
            *slot++ = (Slot##bytes){job.types[i], {FILL_##bytes(job, i)}};                         \
        array->end = (unsigned char *)slot;                                                        \
    }                                                                                              \
    __attribute__((aligned(64))) static void deliver_##bytes(const Array *array, unsigned count) { \
        const Slot##bytes *slot = (Slot##bytes *)array->begin, *end = (Slot##bytes *)array->end;   \
        if (count == 1)                                                                            \
            for (; slot != end; slot++) handlers[slot->type](&slot->payload);                      \
        for (; slot != end; slot++)                                                                \
            for (unsigned i = 0; i < count; i++) handlers[slot->type](&slot->payload);             \
    }
EACH_SIZE(DEFINE)

static void *create(const Workload *workload) {
    Floor *self = aligned_alloc(128, sizeof *self + workload->threads * sizeof(Array));
    if (!self) abort();
    self->threads = workload->threads;
    self->handlers = workload->handlers;
#define CHOOSE(bytes)                         \
    if (workload->payload_bytes == (bytes)) { \
        self->publish = publish_##bytes;      \
        self->deliver = deliver_##bytes;      \
    }
    EACH_SIZE(CHOOSE)
    for (Array *array = self->arrays; array != self->arrays + self->threads; array++) {
        array->begin = array->end = malloc(workload->events * (8 + workload->payload_bytes) + 1);
        if (!array->begin) abort();
    }
    return self;
}

static void publish(void *user, const Job *job) {
    Floor *self = user;
    self->publish(&self->arrays[job->thread], *job);
}

static void deliver(void *user) {
    Floor *self = user;
    for (Array *array = self->arrays; array != self->arrays + self->threads; array++) {
        self->deliver(array, self->handlers);
        array->end = array->begin;
    }
}

static void destroy(void *user) {
    Floor *self = user;
    for (unsigned i = 0; i < self->threads; i++) free(self->arrays[i].begin);
    free(self);
}

__attribute__((constructor)) static void enter(void) {
    static const Contestant floor = {"floor", "none",  ROLE_FLOOR, true,    create,
                                     NULL,    publish, deliver,    destroy, TAKES_KEYS};
    contestant_enter(&floor);
}
