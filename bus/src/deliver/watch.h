// Telling observers of each event, and of what caused it.
#pragma once

#include "call.h"
#include "cause.h"

// These declare `observer` for each one that has this callback.
#define FOR_OBSERVERS_IN(list, callback, serial_limit)                                             \
    FOR_SUBSCRIBERS (at, list, serial_limit)                                                       \
        for (const weft_observer_desc *observer = observer_of(at); observer && observer->callback; \
             observer = NULL)
#define FOR_OBSERVERS(dispatcher, callback, serial_limit) \
    FOR_OBSERVERS_IN ((dispatcher)->subscriptions.lists[ROLE_OBSERVER], callback, serial_limit)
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

// These tell the observers; the first two only those whose serial number is below `serial_limit`.
void weft_watch_event(Dispatcher *dispatcher, const weft_observation *seen, uint64_t serial_limit);
void weft_watch_verdict(Dispatcher *dispatcher, const weft_observation *seen,
                        uint64_t serial_limit);
void weft_watch_dispatch(Dispatcher *dispatcher, unsigned admits);
void weft_watch_frame(Dispatcher *dispatcher, uint64_t frame, const weft_report *report);
void weft_watch_outside_delay(Dispatcher *dispatcher, weft_when when, const Timer *timer);
void weft_watch_rewind(Dispatcher *dispatcher, const weft_past_ *past);
