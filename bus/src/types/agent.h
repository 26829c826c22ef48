// Agents: the handlers and jobs that publish, by name. A cause holds an agent's number, so that a
// recording can say who stood between two events. A bus has the table only once it is recorded.
//
// Any thread adds to it, lock-free. It claims a slot by its hash, fills it, and sets `ready`.
// Another that meets the hash uses the number at once, since only the bus thread reads names.
#pragma once

#include "../../seams/witness.h"
#include "../base/atomics.h"

typedef struct Agent {
    _Atomic(uint64_t) hash; // Zero while the slot is free.
    _Atomic(bool) ready;
    uint32_t type; // What a handler handles: its id plus one. Zero for a job.
    char name[WEFT_AGENT_BYTES_ + 1];
} Agent;

typedef struct Agents {
    _Atomic(uint32_t) count; // Of those that are ready.
    Agent at[WEFT_AGENTS_];  // The first stands for none.
} Agents;

/// The agent's number, or zero if the table is full.
uint32_t weft_agent_number(Agents *agents, const char *name, uint32_t type);
