// The queue of timers, soonest first: a heap with four children to a node. It belongs to the bus
// thread.
#pragma once

#include "../types/record.h"

enum { QUEUE_ARITY = 4 };

/// `due` is a frame, or the bits of a time, which order as it does.
typedef struct Waiting {
    uint64_t due, serial;
    Timer *timer;
} Waiting;

typedef ARRAY(Waiting) Queue;

static inline bool due_before(const Waiting *a, const Waiting *b) {
    return (a->due < b->due) | ((a->due == b->due) & (a->serial < b->serial));
}

static inline void queue_sift_up(Queue *queue, size_t i, Waiting waiting) {
    for (; i > 0 && due_before(&waiting, &queue->at[(i - 1) / QUEUE_ARITY]);
         i = (i - 1) / QUEUE_ARITY)
        queue->at[i] = queue->at[(i - 1) / QUEUE_ARITY];
    queue->at[i] = waiting;
}

/// Room must have been reserved.
static inline void queue_push(Queue *queue, Waiting waiting) {
    assert(queue->count < queue->room.capacity);
    queue_sift_up(queue, queue->count++, waiting);
}

// The hole goes all the way down before the last item rises into it, which spares a branch a level.
static inline Timer *queue_pop(Queue *queue) {
    assert(queue->count > 0);
    Timer *timer = queue->at[0].timer;
    size_t count = --queue->count, hole = 0;
    for (size_t first; (first = hole * QUEUE_ARITY + 1) < count;) {
        size_t least = first, end = smaller_of(first + QUEUE_ARITY, count);
        for (size_t i = first + 1; i < end; i++)
            least = due_before(&queue->at[i], &queue->at[least]) ? i : least;
        queue->at[hole] = queue->at[least];
        hole = least;
    }
    queue_sift_up(queue, hole, queue->at[count]);
    return timer;
}
