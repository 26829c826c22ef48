// Delayed events. A producer writes a Timer, with the event behind it, as a RECORD_DELAY. When a
// wave reaches that record, the timer goes into the store and waits in a queue. due.h takes it out.
//
// A cancelled timer only dies, and is swept up with others once enough room lies unused.
#pragma once

#include "../base/map.h"
#include "../types/digest.h"
#include "beat.h"
#include "delayed_store.h"
#include "gate.h"
#include "queue.h"

/// Belongs to the bus thread.
typedef struct Timers {
    const Types *types;
    DelayedStore store;
    Queue queues[2];
    Map by_tag; // From a state and a tag to a chain of timers.
    size_t live_bytes;
    size_t settled_waste; // The least room that has lain unused since the last sweep.
} Timers;

static inline bool timers_any(const Timers *timers) {
    return timers->queues[BY_TIME].count || timers->queues[BY_FRAME].count;
}

static inline const Type *timer_type(const Timers *timers, const Timer *timer) {
    return timers->types->by_id[timer_event(timer)->type_];
}

/// The first timer with this tag and state, or NULL.
static inline Timer *timers_tagged(const Timers *timers, TimerState state, uint64_t tag) {
    const MapItem *item = map_find(&timers->by_tag, state, tag);
    return item ? item->value.pointer : NULL;
}

#define FOR_QUEUED(queued, timers)                                                \
    for (Queue *queue = (timers)->queues; queue != (timers)->queues + 2; queue++) \
        for (Queued *queued = queue->at; (size_t)((queued)-queue->at) != queue->count; (queued)++)

/// Moves a timer to the chain of another state, for which there is room. The dead are in none.
void weft_timers_set_state(Timers *timers, Timer *timer, TimerState state);

/// Makes room for a wave's new timers. Returns false if memory ran out.
bool weft_timers_reserve(Timers *timers, const Needs *needs);

/// Makes a timer that a wave has reached wait, from now. Returns where it lies.
const Timer *weft_timers_start(Timers *timers, const Timer *published, uint64_t cause,
                               Simulation *now);

/// Makes a timer that is in the store wait in its queue, where room was reserved.
void weft_timers_enter(Timers *timers, Queued queued);

/// The digest of a timer's event, or zero if that is cosmetic.
static inline uint64_t timer_digest(const Timers *timers, const Timer *timer) {
    const Type *type = timer_type(timers, timer);
    const weft_event *event = timer_event(timer);
    return type->cosmetic ? 0 : weft_digest(timers->types, type, event_bytes(event), event->size_);
}

/// Adds `seconds` to the timers by time whose serial number is at least `first`.
void weft_timers_postpone(Timers *timers, uint64_t first, double seconds);

/// Forgets the causes that have grown old; see CAUSE_FRAMES.
void weft_timers_age_causes(Timers *timers, uint64_t frame);

/// Kills the waiting timers with the tag whose types the gate admits through `flags`. Returns the
/// sum of their digests.
uint64_t weft_timers_cancel(Timers *timers, Cancel *cancel, const Gate *gate, unsigned flags);

/// Gives the time until the next one is due, which is zero if any counts frames. Returns false if
/// none waits. No dispatch may be running.
bool weft_timers_next(Timers *timers, const Simulation *now, double *seconds);

/// Sweeps, if that pays. None may be due.
void weft_timers_tidy(Timers *timers);

/// Lets go of all timers, and keeps the room. No dispatch may be running.
void weft_timers_clear(Timers *timers);

void weft_timers_trim(Timers *timers);
void weft_timers_destroy(Timers *timers);
