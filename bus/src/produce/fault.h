// A fault is a producer's failure. A producer must not log, so it leaves word for the next
// dispatch: a count for each type that found the budget spent, and a mailbox for the rest.
//
// A slot of the mailbox belongs to the producer who swaps its key in, until `ready`; then to the
// bus thread, until it clears the key. A producer who finds its own key there has nothing to add.
#pragma once

#include "../base/atomics.h"
#include "../types/counts.h"

enum { FAULT_SLOTS = 64 };

typedef struct Fault {
    _Atomic(uint64_t) key;
    _Atomic(bool) ready;
    weft_result code;
    const char *call;
    const char *why;                    // NULL for the code's usual words.
    char type[WEFT_MAX_NAME_BYTES + 1]; // A copy, since the descriptor may be gone by then.
} Fault;

/// Producers add to it, and the bus thread empties it.
typedef struct Faults {
    _Alignas(CACHE_LINE) _Atomic(bool) any;
    _Atomic(uint64_t) *dropped; // By id. Only the entries of registered types are ever touched.
    Fault mailbox[FAULT_SLOTS];
} Faults;

/// Notes a failure. `call` is static, and `type` may be NULL. Wait-free.
void weft_fault_note(Faults *faults, const Types *types, weft_result code, const char *call,
                     const weft_type *type);

/// The same for one that needs words of its own. `why` is static.
void weft_fault_explain(Faults *faults, weft_result code, const char *call, const weft_type *type,
                        const char *why);

/// Logs the faults so far, and adds them to the report. `advice` says why events were dropped.
void weft_faults_report(Faults *faults, const Types *types, Counts *counts, const char *advice);
