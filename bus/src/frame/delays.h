// How delays and cancels reach the timers in order/, which the loop and the writers cannot see.
#pragma once

#include "bus.h"

/// Installs the routes of their records.
void weft_bus_route_delays(weft_bus *bus);

/// For a handler's cancel, which must not wait for the next wave to stop what is due in this one.
void weft_bus_cancel_due(weft_bus *bus, uint64_t tag);
