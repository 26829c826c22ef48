// Everything that decides which events a wave holds, and in what order.
#pragma once

#include "../produce/producers.h"
#include "coalesce.h"
#include "merge.h"
#include "timer.h"

/// Belongs to the bus thread.
typedef struct Order {
    const Types *types;
    Counts *counts;
    Wave wave;
    Merge merge;
    Timers timers;
    Timers spare_timers; // Empty. A restore builds here, and swaps.
    Tallies tallies;
    Gate gate;
    bool without_outside; // This dispatch leaves posts and open writers' events waiting,
    bool only_outside;    // or all but those.
} Order;

void weft_order_init(Order *order, Producers *producers, Counts *counts,
                     const weft_allocator *allocator);

/// Collects what is visible, finds the next wave's needs, and reserves those that are its own.
/// Returns false if memory ran out, and then every event still waits.
bool weft_order_plan(Order *order, const Clock *clock);

/// Fills the wave that was planned, as rule 5 says. The gate and coalescing are still to come.
/// Cannot fail.
void weft_order_fill(Order *order, const Clock *clock);

/// Discards the collected and the delayed events of a type, or with NULL of all types, except for
/// those in the wave under way.
void weft_order_discard(Order *order, const Type *only);

void weft_order_trim(Order *order);
void weft_order_destroy(Order *order);

#ifdef WEFT_VALIDATE
/// Asserts all that must hold between waves, of the slabs too.
void weft_order_validate(const Order *order);
#endif
