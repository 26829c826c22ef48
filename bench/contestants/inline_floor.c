// The floor as an engineer would write it by hand: a switch, with the handlers inlined. It is the
// true limit for typed handlers.
#include "../contestant.h"

#include <stdlib.h>

typedef struct Array {
    _Alignas(128) Tagged *begin;
    Tagged *end;
} Array;

typedef struct Arrays {
    unsigned threads;
    Array arrays[];
} Arrays;

static void *create(const Workload *workload) {
    Arrays *self = aligned_alloc(128, sizeof *self + workload->threads * sizeof(Array));
    if (!self) abort();
    self->threads = workload->threads;
    for (Array *array = self->arrays; array != self->arrays + self->threads; array++) {
        array->begin = array->end = malloc((workload->events + 1) * sizeof(Tagged));
        if (!array->begin) abort();
    }
    return self;
}

static void publish(void *user, const Job *given) {
    Job job = *given;
    Array *array = &((Arrays *)user)->arrays[job.thread];
    Tagged *slot = array->end;
    for (size_t i = job.begin; i < job.end; i++) *slot++ = tagged_of(&job, i);
    array->end = slot;
}

__attribute__((aligned(64))) static void deliver(void *user) {
    Arrays *self = user;
    for (Array *array = self->arrays; array != self->arrays + self->threads; array++) {
        for (const Tagged *slot = array->begin, *end = array->end; slot != end; slot++) {
#define HANDLE(n) \
    case n: sums[n] += slot->payload.value; break;
            switch (slot->type) { EACH_HANDLER(HANDLE) }
        }
        array->end = array->begin;
    }
}

static void destroy(void *user) {
    Arrays *self = user;
    for (unsigned i = 0; i < self->threads; i++) free(self->arrays[i].begin);
    free(self);
}

__attribute__((constructor)) static void enter(void) {
    static const Contestant floor = {"floor-inline", "none",  ROLE_PLAIN, false,   create,
                                     NULL,           publish, deliver,    destroy, IGNORES_KEYS};
    contestant_enter(&floor);
}
