// The profiler's zone around a handler, and the complaint about a slow one.
#pragma once

#include "dispatcher.h"

/// Calls a handler with an event, or a span handler with a batch, inside its zone.
weft_verdict weft_call_in_zone(Dispatcher *dispatcher, const Subscriber *subscriber,
                               const weft_event *event, const weft_batch *batch);
