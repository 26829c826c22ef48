// A Concurrency Kit SPSC ring per thread, typed so that events are stored in place.
#include "../contestant.h"

#include <ck_ring.h>
#include <stdlib.h>

CK_RING_PROTOTYPE(tagged, Tagged)

typedef struct Ring {
    _Alignas(128) ck_ring_t ring;
    Tagged *events; // NULL past the last ring.
} Ring;

static void *create(const Workload *workload) {
    Ring *rings = aligned_alloc(128, (workload->threads + 1) * sizeof *rings);
    if (!rings) abort();
    unsigned size = 4;
    while (size <= workload->events) size *= 2;
    for (unsigned i = 0; i < workload->threads; i++) {
        ck_ring_init(&rings[i].ring, size);
        rings[i].events = malloc(size * sizeof(Tagged));
    }
    rings[workload->threads].events = NULL;
    return rings;
}

static void publish(void *rings, const Job *shared) {
    Job job = *shared;
    Ring *own = (Ring *)rings + job.thread;
    for (size_t i = job.begin; i < job.end; i++) {
        *ck_ring_enqueue_reserve_spsc_tagged(&own->ring, own->events) = tagged_of(&job, i);
        ck_ring_enqueue_commit_spsc(&own->ring);
    }
}

static void deliver(void *rings) {
    for (Ring *at = rings; at->events; at++)
        for (Tagged event; ck_ring_dequeue_spsc_tagged(&at->ring, at->events, &event);)
            handlers[event.type](&event.payload);
}

static void destroy(void *rings) {
    for (Ring *at = rings; at->events; at++) free(at->events);
    free(rings);
}

__attribute__((constructor)) static void enter(void) {
    static const Contestant ck = {"ck-ring", "none",  ROLE_LIBRARY, false,   create,
                                  NULL,      publish, deliver,      destroy, IGNORES_KEYS};
    contestant_enter(&ck);
}
