// The timers that fall due in a dispatch. They open its first wave, by their own end and then in
// the order of their starts. Until its turn comes, a cancel still stops one.
//
// A repeat stays in its queue, and each beat is a copy that handlers may amend. The first is
// bookkeeping, so a spent budget cannot stop a repeat. Any more draw on the budget, of which they
// take at most half of what is free, and past that are dropped.
#pragma once

#include "timer.h"

/// Belongs to the bus thread.
typedef struct Dues {
    Timers *timers;
    Counts *counts;
    Queue sorting;      // It has no memory of its own.
    ARRAY(Timer *) all; // In the wave's order.
    ARRAY(uint64_t) first_beats;
    size_t spare_beats;  // How many further beats the wave has room for,
    uint32_t most_slabs; // and how many slabs may be in use for one to be made.
    bool any_tagged;
} Dues;

/// Makes room in an empty wave for `others` stretches and the events now due, and adds what those
/// need. Returns false if memory ran out.
bool weft_dues_plan(Dues *dues, const Simulation *now, Wave *wave, size_t others);

/// Appends a stretch for each event now due.
void weft_dues_walk(Dues *dues, const Simulation *now, Wave *wave);

/// Stops the events with the tag whose types the gate admits through `flags`, from the wave's
/// stretch `first` on. Those of batched types are still to come wherever they stand.
/// Returns the sum of their digests.
uint64_t weft_dues_cancel(Dues *dues, Cancel *cancel, const Gate *gate, unsigned flags,
                          size_t first);

/// Lets go of them all, once the wave is over.
void weft_dues_release(Dues *dues);

void weft_dues_trim(Dues *dues);
void weft_dues_destroy(Dues *dues);
