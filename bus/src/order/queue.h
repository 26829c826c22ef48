// The queue of timers, soonest first: a heap with four children to a node. It belongs to the bus
// thread.
#pragma once

#include "../types/record.h"

enum { QUEUE_ARITY = 4 };

/// `due` is a frame, or the bits of a time, which order as it does.
typedef struct Queued {
    uint64_t due, serial;
    Timer *timer;
} Queued;

typedef ARRAY(Queued) Queue;

static inline bool due_before(const Queued *a, const Queued *b) {
    return (a->due < b->due) | ((a->due == b->due) & (a->serial < b->serial));
}

static inline void queue_sift_up(Queue *queue, size_t i, Queued queued) {
    for (; i > 0 && due_before(&queued, &queue->at[(i - 1) / QUEUE_ARITY]);
         i = (i - 1) / QUEUE_ARITY)
        queue->at[i] = queue->at[(i - 1) / QUEUE_ARITY];
    queue->at[i] = queued;
}

/// Room must have been reserved.
static inline void queue_push(Queue *queue, Queued queued) {
    assert(queue->count < queue->room.capacity);
    queue_sift_up(queue, queue->count++, queued);
}

// The hole goes all the way down before the last item rises into it, which spares a branch a level.
static inline Queued queue_pop(Queue *queue) {
    assert(queue->count > 0);
    Queued first_due = queue->at[0];
    size_t count = --queue->count, hole = 0;
    for (size_t first; (first = hole * QUEUE_ARITY + 1) < count;) {
        size_t least = first, end = smaller_of(first + QUEUE_ARITY, count);
        for (size_t i = first + 1; i < end; i++)
            least = due_before(&queue->at[i], &queue->at[least]) ? i : least;
        queue->at[hole] = queue->at[least];
        hole = least;
    }
    queue_sift_up(queue, hole, queue->at[count]);
    return first_due;
}
