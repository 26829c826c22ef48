// The numbers that say where the simulation stands. A saved state holds them, with the events that
// wait, and a rewind puts them back as one. They belong to the bus thread.
#pragma once

#include "../../include/weft/bus.h"
#include "../base/time.h"

typedef struct Simulation {
    uint64_t frame;
    uint64_t step; // Counts the frames that have ended too, but across restores.
    Time time;
    double dt;
    uint32_t dispatch;     // How many of this frame's have ended.
    uint32_t has_acted;    // Whether a call has changed the simulation since the last of those.
    uint32_t indexes[2];   // Of the frame's next observed event: of the simulation, and cosmetic.
    uint64_t timer_serial; // The next one.
    uint64_t woke;         // One more than that was when this frame woke from a sleep, or zero.
    uint64_t last_ids[2];  // The program's, and those of Weft's libraries.
    weft_report report;    // Of the frame so far.
} Simulation;

/// How far back a rewind can go, and have its frames count as simulated again.
enum { ROLLBACK_STEPS = 256 };

/// What a rewind does not put back.
typedef struct Horizon {
    uint64_t first_new_step; // The steps before it have been run before, if a rewind led to them.
    bool saved;              // Ever.
} Horizon;

static inline bool is_resimulating(const Simulation *now, const Horizon *horizon) {
    return now->step < horizon->first_new_step;
}

static inline uint64_t step_reached(const Simulation *now, const Horizon *horizon) {
    return is_resimulating(now, horizon) ? horizon->first_new_step : now->step;
}
