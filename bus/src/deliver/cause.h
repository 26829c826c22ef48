// While the bus is watched, whatever a handler publishes is blamed on the event that it handles.
#pragma once

#include "../produce/blame.h"
#include "dispatcher.h"

static inline uint64_t cause_of(const weft_observation *seen) {
    return seen->frame << CAUSE_FRAME_SHIFT |
           (seen->index << CAUSE_INDEX_SHIFT & CAUSE_EVENT_BITS) | CAUSE_KNOWN |
           (seen->cosmetic ? CAUSE_COSMETIC : 0U);
}

/// `cause` with a subscriber as its agent, if the bus is being recorded.
static inline uint64_t cause_by(uint64_t cause, const Subscriber *subscriber) {
    Agents *agents = subscriber->audience->dispatcher->watch.agents;
    if (!agents) return cause;
    Listener *listener = as_listener(subscriber);
    if (!listener->agent) {
        uint32_t number = weft_agent_number(agents, listener->name ? listener->name : "",
                                            subscriber->audience->type->desc.id_ + 1U);
        listener->agent = (uint16_t)(number ? number : WEFT_AGENTS_);
    }
    return with_agent(cause, listener->agent % WEFT_AGENTS_);
}
