// Causes, as far as a writer is concerned. A cause is an attribute of a block, which forks inherit,
// so a writer is flushed when it changes.
//
// That would be too dear for the bus's own writer, whose cause changes with each event. It gets
// CAUSE_ASKS instead, which turns its inline path off. It then asks for the cause only when a
// handler publishes, and notes that in a RECORD_CAUSE among the events.
#pragma once

#include "../../include/weft/writer.h"

// A cause is the low 24 bits of a frame's number, an agent, an index, and three flags.
enum { CAUSE_KNOWN = 1, CAUSE_BATCH = 2, CAUSE_COSMETIC = 4, CAUSE_ASKS = 6 };
enum { CAUSE_INDEX_SHIFT = 3, CAUSE_AGENT_SHIFT = 29, CAUSE_FRAME_SHIFT = 40 };
#define CAUSE_EVENT_BITS ((UINT64_C(1) << CAUSE_AGENT_SHIFT) - 1)
#define CAUSE_AGENT_BITS (((UINT64_C(1) << CAUSE_FRAME_SHIFT) - 1) & ~CAUSE_EVENT_BITS)

/// Every so many frames, the causes that have waited as long are forgotten. So none grows too old
/// for its bits.
enum { CAUSE_FRAMES = 1 << 23 };

static inline uint64_t make_cause(uint64_t frame, uint32_t index, bool cosmetic) {
    if (index >> (CAUSE_AGENT_SHIFT - CAUSE_INDEX_SHIFT)) return 0;
    return frame << CAUSE_FRAME_SHIFT | index << CAUSE_INDEX_SHIFT | CAUSE_KNOWN |
           (cosmetic ? CAUSE_COSMETIC : 0U);
}

static inline uint64_t with_agent(uint64_t cause, uint32_t agent) {
    return (cause & ~CAUSE_AGENT_BITS) | (uint64_t)agent << CAUSE_AGENT_SHIFT;
}

static inline uint64_t cause_age(uint64_t cause, uint64_t now) {
    return (now - (cause >> CAUSE_FRAME_SHIFT)) & UINT64_MAX >> CAUSE_FRAME_SHIFT;
}

/// The whole number of a cause's frame, given that it is no later than `now`.
static inline uint64_t cause_frame(uint64_t cause, uint64_t now) {
    return cause & CAUSE_KNOWN ? now - cause_age(cause, now) : 0;
}

/// The cause if it is fewer than `frames` old, and else only its agent.
static inline uint64_t cause_within(uint64_t cause, uint64_t now, uint64_t frames) {
    return cause_age(cause, now) < frames ? cause : cause & CAUSE_AGENT_BITS;
}
