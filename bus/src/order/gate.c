// Applies the gate to a wave.
#include "gate.h"

void weft_gate_filter(const Gate *gate, const Wave *wave, const Types *types, Counts *counts) {
    FOR_STRETCHES (stretch, wave) {
        if (!(stretch->flags & FROM_OUTSIDE)) continue;
        FOR_RECORDS_IN (record, stretch) {
            Events events = events_at_stake(types, record);
            if (events.type && !gate_admits(gate, stretch->flags, events.type))
                discard_record(counts, record, events, WEFT_GATED_ | liveness_of(stretch->flags));
        }
    }
}
