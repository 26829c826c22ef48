// Routes. A type's entry in the handler array is one function, chosen again whenever its
// subscriptions change, so the dispatch loop tests no option. A lone handler is its own route,
// and a lone typed one takes a whole run of events in one call.
#pragma once

#include "dispatcher.h"

void weft_route_choose(Audience *audience);

/// Chooses all routes again if what is watched has changed.
void weft_routes_follow_watch(Dispatcher *dispatcher);
