// The bus thread's side of an outlet.
#pragma once

#include "outlet.h"

/// weft_outlet_create. The outlet keeps `bus` for the public calls that get only the outlet.
weft_result weft_outlet_open(Outlets *outlets, weft_bus *bus, const weft_outlet_desc *desc,
                             weft_outlet **outlet);

/// Frees an outlet that has no subscriptions.
void weft_outlet_close(weft_outlet *outlet);

void weft_outlet_push(const OutletListener *listener, const weft_event *event);

// What the outlets have passed: after a rewind, once the game is past all that it had run before,
// and when the frames from here on are new. The first returns false if memory ran out.
bool weft_outlets_reopen(Outlets *outlets);
void weft_outlets_catch_up(Outlets *outlets);
void weft_outlets_forget(Outlets *outlets);
