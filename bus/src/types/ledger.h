// What earlier runs of the last frames have done, as one key for each deed. An outlet keeps one of
// the events that it has passed, and the bus one of the types that were posted. It belongs to the
// bus thread.
#pragma once

#include "../base/map.h"
#include "simulation.h"

typedef struct LedgerLine {
    uint64_t key;
    uint32_t step;     // Its low bits.
    uint16_t dispatch; // Or the highest that fits.
    uint16_t lag;      // How far ahead the game had been by then.
} LedgerLine;

typedef struct Ledger {
    ARRAY(LedgerLine) lines; // By ascending step + lag.
    Map open; // By step and key: how many the run since the last rewind has yet to do.
} Ledger;

/// Returns false if memory ran out.
bool weft_ledger_add(Ledger *ledger, const weft_allocator *allocator, const Simulation *now,
                     const Horizon *horizon, uint64_t key);

/// After a rewind: opens all that was done from `now` on. Returns false if memory ran out.
bool weft_ledger_reopen(Ledger *ledger, const weft_allocator *allocator, const Simulation *now);

/// Closes one open deed of this step with this key, and returns whether there was one.
bool weft_ledger_close(Ledger *ledger, const Simulation *now, uint64_t key);

/// Closes any open deed of this step, and gives its key. Returns false if there is none.
bool weft_ledger_close_any(Ledger *ledger, const Simulation *now, uint64_t *key);

/// Forgets the step that is under way, if no earlier run of it has ended.
void weft_ledger_forget_new(Ledger *ledger, const Horizon *horizon);

void weft_ledger_clear(Ledger *ledger);
void weft_ledger_trim(Ledger *ledger, const weft_allocator *allocator, uint64_t reached);
void weft_ledger_free(Ledger *ledger, const weft_allocator *allocator);
