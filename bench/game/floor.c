// An array for each thread and one for follow-ups, and an indirect call for each listener.
#include "game.h"

#include <stdlib.h>

typedef struct Array {
    _Alignas(128) Tagged *begin;
    Tagged *end;
} Array;

typedef void Listener(const Payload *payload, Array *follow_ups);

typedef struct Floor {
    Workload workload;
    Listener *listeners[HANDLER_COUNT + 1][MOST_LISTENERS + 1]; // Each row ends in NULL.
    Array arrays[];
} Floor;

#define DEFINE(type, nth)                                                            \
    static void listener_##type##_##nth(const Payload *payload, Array *follow_ups) { \
        sums[((type) + (nth)) % HANDLER_COUNT] += (uint64_t)payload->value + (nth);  \
        if (!(nth) && follow_ups && has_follow_up(payload))                          \
            *follow_ups->end++ = (Tagged){HANDLER_COUNT, *payload};                  \
    }
#define DEFINE_ALL(type) EACH_LISTENER(DEFINE, type)
EACH_HANDLER(DEFINE_ALL)

static void on_follow_up(const Payload *payload, Array *follow_ups) {
    (void)follow_ups;
    sums[0] += payload->item;
}

static void *create(const Workload *workload) {
    Floor *self = aligned_alloc(128, sizeof *self + (workload->threads + 1) * sizeof(Array));
    if (!self) abort();
    *self = (Floor){.workload = *workload, .listeners[HANDLER_COUNT][0] = on_follow_up};
#define ENTER(type, nth) \
    if ((nth) < workload->listeners) self->listeners[type][nth] = listener_##type##_##nth;
#define ENTER_ALL(type) EACH_LISTENER(ENTER, type)
    EACH_HANDLER(ENTER_ALL)
    for (Array *array = self->arrays; array <= self->arrays + workload->threads; array++)
        if (!(array->begin = array->end = malloc((workload->events + 1) * sizeof(Tagged)))) abort();
    return self;
}

static void publish(void *user, const Job *given) {
    Job job = *given;
    Array *array = &((Floor *)user)->arrays[job.thread];
    Tagged *slot = array->end;
    for (size_t i = job.begin; i < job.end; i++) *slot++ = tagged_of(&job, i);
    array->end = slot;
}

__attribute__((aligned(64))) static void deliver(void *user) {
    Floor *self = user;
    Array *last = &self->arrays[self->workload.threads];
    Array *follow_ups = self->workload.follow_ups ? last : NULL;
    for (Array *array = self->arrays; array <= last; array++) {
        for (const Tagged *slot = array->begin, *end = array->end; slot != end; slot++)
            for (Listener *const *listener = self->listeners[slot->type]; *listener; listener++)
                (*listener)(&slot->payload, follow_ups);
        array->end = array->begin;
    }
}

static void destroy(void *user) {
    Floor *self = user;
    for (unsigned i = 0; i <= self->workload.threads; i++) free(self->arrays[i].begin);
    free(self);
}

const Contestant game_floor = {"floor", "none",  ROLE_FLOOR, false,   create,
                               NULL,    publish, deliver,    destroy, IGNORES_KEYS};
