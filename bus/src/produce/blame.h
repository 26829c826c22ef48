// Causes, as far as a writer is concerned. A cause is an attribute of a block, which forks inherit,
// so a writer is flushed when it changes.
#pragma once

#include "../../include/weft/writer.h"

// A cause is the low 24 bits of a frame's number, an agent, an index, and three flags.
enum { CAUSE_KNOWN = 1, CAUSE_BATCH = 2, CAUSE_COSMETIC = 4 };
enum { CAUSE_INDEX_SHIFT = 3, CAUSE_AGENT_SHIFT = 29, CAUSE_FRAME_SHIFT = 40 };
#define CAUSE_EVENT_BITS ((UINT64_C(1) << CAUSE_AGENT_SHIFT) - 1)
#define CAUSE_AGENT_BITS (((UINT64_C(1) << CAUSE_FRAME_SHIFT) - 1) & ~CAUSE_EVENT_BITS)

static inline uint64_t with_agent(uint64_t cause, uint32_t agent) {
    return (cause & ~CAUSE_AGENT_BITS) | (uint64_t)agent << CAUSE_AGENT_SHIFT;
}

/// The whole number of a cause's frame, given that it is no later than `now`.
static inline uint64_t cause_frame(uint64_t cause, uint64_t now) {
    uint64_t age = (now - (cause >> CAUSE_FRAME_SHIFT)) & UINT64_MAX >> CAUSE_FRAME_SHIFT;
    return cause & CAUSE_KNOWN ? now - age : 0;
}

static inline uint64_t writer_cause(const weft_writer *writer) {
    return writer->fork_.cause_;
}

/// Makes `cause` that of what the writer publishes from now on. Returns the one before.
static inline uint64_t writer_blame(weft_writer *writer, uint64_t cause) {
    uint64_t before = writer_cause(writer);
    if (writer->lane_ && cause != before) weft_writer_flush(writer);
    writer->fork_.cause_ = cause;
    return before;
}
