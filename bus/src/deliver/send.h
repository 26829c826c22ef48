// Sending an event at once.
#pragma once

#include "dispatcher.h"

/// weft_bus_send, or weft_bus_ask if there is somewhere to put the `answer`.
weft_sent weft_deliver_now(Dispatcher *dispatcher, const weft_type *type, Source source,
                           void *answer, const char *call);
