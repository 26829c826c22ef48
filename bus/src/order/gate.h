// The gate, which says what may come in from outside.
#pragma once

#include "../types/counts.h"
#include "wave.h"

/// Belongs to the bus thread.
typedef struct Gate {
    weft_gate *admits; // NULL admits all.
    void *user;
    const weft_feeder_ *feeder; // It has a gate of its own, in front of the game's.
    void *feeder_user;
} Gate;

/// WEFT_LIVE_ for a stretch from outside that no feeder has made, and else zero.
static inline unsigned liveness_of(unsigned flags) {
    return (flags & (FROM_OUTSIDE | FROM_FEEDER)) == FROM_OUTSIDE ? WEFT_LIVE_ : 0;
}

static inline bool feeder_admits(const Gate *gate, unsigned flags, const Type *type) {
    return !gate->feeder || !liveness_of(flags) ||
           gate->feeder->admits(&type->desc, flags & FROM_FEED, gate->feeder_user);
}

/// Whether a type gets in through a stretch with these flags.
static inline bool gate_admits(const Gate *gate, unsigned flags, const Type *type) {
    return feeder_admits(gate, flags, type) &&
           (!gate->admits || (flags & (FROM_OUTSIDE | FROM_FEED)) != FROM_OUTSIDE ||
            gate->admits(&type->desc, gate->user));
}

/// Discards the wave's events and delays that do not.
void weft_gate_filter(const Gate *gate, const Wave *wave, const Types *types, Counts *counts);
