// Numbers agents, and reads their names back.
#include "agent.h"

#include "../base/hash.h"
#include "../base/memory.h"

static void fill_agent(Agents *agents, Agent *agent, const char *name, uint32_t type) {
    size_t length = smaller_of(strlen(name), WEFT_AGENT_BYTES_);
    while (length && (name[length] & 0xc0) == 0x80) length--; // Keep a character whole.
    memcpy(agent->name, name, length);
    agent->type = type;
    store_release(&agent->ready, true); // For weft_bus_agent_.
    add_release(&agents->count, 1);     // For weft_bus_agent_count_.
}

uint32_t weft_agent_number(Agents *agents, const char *name, uint32_t type) {
    const uint32_t slots = WEFT_AGENTS_ - 1;
    uint64_t hash = with_kind(hash_text(HASH_START, name), type) | 1;
    uint32_t home = (uint32_t)place_among(hash, slots);
    for (uint32_t i = 0; i < slots; i++) {
        uint32_t number = 1 + (home + i) % slots;
        Agent *agent = &agents->at[number];
        uint64_t seen = load_relaxed(&agent->hash);
        while (!seen) {
            if (!cas_relaxed(&agent->hash, &seen, hash)) continue;
            fill_agent(agents, agent, name, type);
            return number;
        }
        if (seen == hash) return number;
    }
    return 0;
}
