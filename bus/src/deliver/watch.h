// Telling observers of each event, and of all else that they ask for.
#pragma once

#include "call.h"
#include "cause.h"
#include "witness.h"

/// What an observer sees of the current delivery.
weft_observation weft_watch_describe(const Audience *audience, Told told);

/// Makes the current delivery, which is not the loop's, with observers told if there are any.
weft_verdict weft_watch_deliver(Audience *audience);

/// The route of a type while observers want its events singly. `user` is its audience.
weft_handler weft_watch_route;

// These tell the observers.
void weft_watch_dispatch(Dispatcher *dispatcher, unsigned admits);
void weft_watch_frame(Dispatcher *dispatcher, uint64_t frame, const weft_report *report);
void weft_watch_outside_delay(Dispatcher *dispatcher, weft_when when, const Timer *timer);

/// For a load, before it changes the frame's number.
void weft_watch_leave_frame(Dispatcher *dispatcher);
void weft_watch_rewind(Dispatcher *dispatcher, const weft_past_ *past);
