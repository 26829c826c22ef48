// Calling subscribers: one of them, or all that an event has.
#pragma once

#include "cause.h"

/// Gives an event to one subscriber that is not a span handler.
weft_verdict weft_call_subscriber(Dispatcher *dispatcher, const Subscriber *subscriber,
                                  const weft_event *event);

/// Gives an event to its outlets alone.
void weft_call_outlets(const Audience *audience, const weft_event *event);

/// For an event that nobody handled.
void weft_call_unhandled(Dispatcher *dispatcher, const weft_event *event);

/// A place in the order of a type's subscribers, which outlives the one that has it.
typedef struct Turn {
    int64_t rank;
    uint64_t serial;
} Turn;

#define LAST_TURN ((Turn){INT64_MIN, REMOVED})

static inline Turn turn_of(const Subscriber *subscriber) {
    return (Turn){subscriber->rank, subscriber->serial};
}

static inline bool comes_before(const Subscriber *subscriber, Turn turn) {
    return subscriber->rank != turn.rank ? subscriber->rank > turn.rank
                                         : subscriber->serial < turn.serial;
}

/// The subscribers to an event's key, or NULL.
const Subscriber *weft_keyed_list(const Audience *audience, const weft_event *event);

/// Walks two lists as one, from these subscribers up to a turn. It passes over span handlers.
weft_verdict weft_call_between(Dispatcher *dispatcher, const Subscriber *a, const Subscriber *b,
                               uint64_t serial_limit, Turn end, const weft_event *event);

/// Walks all of an audience's list, and that of the event's key.
weft_verdict weft_call_lists(const Audience *audience, const Subscriber *keyed,
                             const weft_event *event);

/// The same as a route, whose `user` is the audience.
weft_handler weft_call_list;

/// What stands in for an outlet's handler.
weft_handler weft_call_outlet;

/// Calls a type's subscribers for one event, and then the fallback if need be.
static inline weft_verdict call_audience(Audience *audience, const weft_event *event) {
    Dispatcher *dispatcher = audience->dispatcher;
    note_calling(dispatcher->current, audience->subscribers);
    weft_verdict verdict =
        audience->handlers.call(event, &dispatcher->loop.writer, audience->handlers.user);
    if (verdict == WEFT_IGNORED) weft_call_unhandled(dispatcher, event);
    return verdict;
}
