// The two steps of a load that can fail: checking a saved state, and making room for it.
#pragma once

#include "call.h"

/// What a state holds beside its events.
typedef struct Preamble {
    uint64_t version;
    Simulation now;
    weft_past_ past;
} Preamble;

/// Builds the state's events in the bus's `loaded`, and in that of its readers. It changes nothing
/// else, and the caller clears both whatever the result.
weft_result weft_state_read(Call call, const void *buffer, size_t size, Preamble *preamble);
