// Remembers a number for each event that has been read, so that a cause can be looked up. A row of
// events whose numbers rise by `step` takes one entry.
#pragma once

#include "program.h"

typedef struct Row {
    uint32_t index, count;
    uint64_t value;
} Row;

typedef struct LedgerFrame {
    size_t rows[2]; // Its first: of the simulation, and cosmetic.
} LedgerFrame;

/// Frames whose numbers follow one another. A restore or a gap starts another.
typedef struct Stretch {
    uint64_t number;
    size_t frame, count;
} Stretch;

/// Starts as zeros, but for `step`.
typedef struct Ledger {
    uint64_t step;
    LIST(Row) rows[2];
    LIST(LedgerFrame) frames;
    LIST(Stretch) stretches;
} Ledger;

void ledger_begin_frame(Ledger *ledger, uint64_t number);
void ledger_add(Ledger *ledger, const weft_observation *seen, uint64_t value);

/// Looks in the latest frame that had the cause's number.
bool ledger_find(const Ledger *ledger, weft_cause cause, uint64_t *value);
void ledger_free(Ledger *ledger);
