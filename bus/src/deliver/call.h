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

// These call an audience, which is their `user`: any list, a list of handlers alone with no zones,
// and a list together with that of the event's key.
weft_handler weft_call_list, weft_call_handlers, weft_call_keyed;

/// Calls a type's subscribers for one event, and then the fallback if need be.
static inline weft_verdict call_audience(Audience *audience, const weft_event *event) {
    Dispatcher *dispatcher = audience->dispatcher;
    note_calling(dispatcher->current, audience->subscribers);
    weft_verdict verdict =
        audience->handlers.call(event, &dispatcher->loop.writer, audience->handlers.user);
    if (verdict == WEFT_IGNORED) weft_call_unhandled(dispatcher, event);
    return verdict;
}
