// Everything that decides which events a wave holds, and in what order.
#pragma once

#include "../produce/producers.h"
#include "coalesce.h"
#include "due.h"
#include "merge.h"

/// How far the last discard of a type came, so that the next need not look at all again.
typedef struct Discarded {
    uint64_t round;
    size_t pending;
    bool spared_posts;
} Discarded;

/// Belongs to the bus thread.
typedef struct Order {
    const Types *types;
    Counts *counts;
    Simulation *now;
    Wave wave;
    Merge merge;
    Timers timers;
    Dues dues;
    Tallies tallies;
    uint64_t round;             // Changes when events may have come to wait behind a discard.
    ARRAY(Discarded) discarded; // By id, and at zero for all types.
    bool owes_releases;         // Some pending records are RECORD_UNRELEASED.
} Order;

void weft_order_init(Order *order, Producers *producers, Counts *counts, Simulation *now,
                     const weft_allocator *allocator);

/// Makes room for a new type. Returns false if memory ran out.
bool weft_order_admit(Order *order, const Type *type);

/// Collects what is visible, finds the needs of a dispatch's wave `number`, and reserves those that
/// are its own. Returns false if memory ran out, and then every event still waits.
bool weft_order_plan(Order *order, Admission admission, uint32_t number);

/// Fills the wave that was planned, as rule 5 says. The gate is still to come. Cannot fail.
void weft_order_fill(Order *order, Admission admission);

/// Applies the wave's cancels to the events that are due in it, and then coalesces.
void weft_order_thin(Order *order, const Gate *gate);

/// Lets go of the wave.
void weft_order_release(Order *order);

void weft_order_trim(Order *order);
void weft_order_destroy(Order *order);

#ifdef WEFT_VALIDATE
/// Asserts all that must hold between waves, of the slabs too.
void weft_order_validate(const Order *order);
#endif
