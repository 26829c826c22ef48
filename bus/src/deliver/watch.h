// Telling observers of each event, and of what caused it.
//
// While the bus is watched, whatever a handler publishes is blamed on the event that it handles.
#pragma once

#include "../produce/blame.h"
#include "call.h"

static inline uint64_t cause_of(const weft_observation *seen) {
    return seen->frame << CAUSE_FRAME_SHIFT |
           (seen->index << CAUSE_INDEX_SHIFT & CAUSE_EVENT_BITS) | CAUSE_KNOWN |
           (seen->cosmetic ? CAUSE_COSMETIC : 0U);
}

/// `cause` with a subscriber as its agent, if the bus is being recorded.
static inline uint64_t cause_by(uint64_t cause, const Subscriber *subscriber) {
    Agents *agents = subscriber->audience->dispatcher->watch.agents;
    if (!agents) return cause;
    if (!subscriber->agent) {
        uint32_t number = weft_agent_number(agents, subscriber->name ? subscriber->name : "",
                                            subscriber->audience->type->desc.id_ + 1U);
        ((Subscriber *)subscriber)->agent = (uint16_t)(number ? number : WEFT_AGENTS_);
    }
    return with_agent(cause, subscriber->agent % WEFT_AGENTS_);
}

// These declare `observer` for each one that has this callback.
#define FOR_OBSERVERS_IN(list, callback, horizon)                                               \
    for (const Subscriber *at = list; at; at = at->next)                                        \
        for (const weft_observer_desc *observer = at->serial < (horizon) ? at->observer : NULL; \
             observer && observer->callback; observer = NULL)
#define FOR_OBSERVERS(dispatcher, callback, horizon) \
    FOR_OBSERVERS_IN ((dispatcher)->subscriptions.observers, callback, horizon)
#define FOR_WITNESSES(dispatcher, callback) \
    FOR_OBSERVERS (dispatcher, witness_ && observer->witness_->callback, REMOVED)

/// Describes the current delivery, and numbers it from `indexes`. `cosmetic` is the type's mark.
void weft_watch_describe(weft_observation *seen, const Audience *audience, bool cosmetic,
                         uint32_t indexes[2]);

/// Makes the current delivery, with observers told if there are any.
weft_verdict weft_watch_deliver(Audience *audience);

void weft_watch_end_series(Dispatcher *dispatcher);

/// Tells the observers of all events so far.
static inline void watch_end_series(Dispatcher *dispatcher) {
    if (dispatcher->watch.series.count) weft_watch_end_series(dispatcher);
}

/// The route of a type that is watched. `user` is its audience.
weft_handler weft_watch_route;

// These tell the observers; the first two only those whose serial number is below `horizon`.
void weft_watch_event(Dispatcher *dispatcher, const weft_observation *seen, uint64_t horizon);
void weft_watch_verdict(Dispatcher *dispatcher, const weft_observation *seen, uint64_t horizon);
void weft_watch_dispatch(Dispatcher *dispatcher);
void weft_watch_frame(Dispatcher *dispatcher, uint64_t frame, const weft_report *report);
void weft_watch_outside_delay(Dispatcher *dispatcher, weft_when when, const weft_event *event);
void weft_watch_outside_repeat(Dispatcher *dispatcher, weft_when when, const weft_event *event);
void weft_watch_rewind(Dispatcher *dispatcher, const weft_past_ *past);
