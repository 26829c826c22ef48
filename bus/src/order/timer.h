// Delayed events. A producer writes a Timer, with the event behind it, as a RECORD_DELAY. When a
// wave reaches that record, the timer goes on the shelf and into a queue.
//
// A cancelled timer only dies, and is swept up with others once enough room lies unused.
#pragma once

#include "../base/map.h"
#include "beat.h"
#include "gate.h"
#include "queue.h"
#include "shelf.h"

/// Belongs to the bus thread.
typedef struct Timers {
    const Types *types;
    Shelf shelf;
    Queue queues[2];
    ARRAY(Timer *) due;     // In this dispatch.
    ARRAY(uint64_t) echoes; // The copies that repeats deliver in it, which handlers may amend.
    Map by_tag;             // To a chain of the living.
    uint64_t serial;
    size_t live_bytes;
    size_t settled_waste; // The least room that has lain unused since the last sweep.
} Timers;

static inline bool timers_any(const Timers *timers) {
    return timers->queues[BY_TIME].count || timers->queues[BY_FRAME].count;
}

static inline const Type *timer_type(const Timers *timers, const Timer *timer) {
    return timers->types->by_id[timer_event(timer)->type_];
}

/// Makes room for a wave's new timers. Returns false if memory ran out.
bool weft_timers_reserve(Timers *timers, const Needs *needs);

/// Makes a timer that a wave has reached wait, from now. Returns where it lies.
const Timer *weft_timers_start(Timers *timers, Timer *published, const Clock *clock);

/// Makes a timer that is on the shelf wait in a queue, where room was reserved.
void weft_timers_enter(Timers *timers, int queue, Waiting waiting);

/// Kills the timers with a tag whose types the gate admits through `flags`. Returns whether any.
bool weft_timers_cancel(Timers *timers, uint64_t tag, const Gate *gate, unsigned flags);

/// Kills the waiting events of a type, or with NULL all.
void weft_timers_discard(Timers *timers, const Type *only, Counts *counts);

/// Makes room in an empty wave for `others` stretches and the events now due, and adds what those
/// need. Returns false if memory ran out.
bool weft_timers_plan(Timers *timers, const Clock *clock, Wave *wave, size_t others);

/// Appends a stretch for each event now due.
void weft_timers_walk(Timers *timers, const Clock *clock, Wave *wave, Counts *counts);

/// Whether an event of this type waits, or is due in this dispatch.
bool weft_timers_hold(const Timers *timers, const Type *type);

/// Gives the time until the next one is due, which is zero if any counts frames. Returns false if
/// none waits. No dispatch may be running.
bool weft_timers_next(Timers *timers, const Clock *clock, double *seconds);

/// Lets go of the events that were due, and sweeps if that pays.
void weft_timers_release(Timers *timers);

/// Lets go of all timers, and keeps the room. No dispatch may be running.
void weft_timers_clear(Timers *timers);

void weft_timers_trim(Timers *timers);
void weft_timers_destroy(Timers *timers);
