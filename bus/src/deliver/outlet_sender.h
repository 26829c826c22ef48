// The bus thread's side of an outlet.
#pragma once

#include "outlet.h"

/// weft_outlet_create. The outlet keeps `bus` for the public calls that get only the outlet.
weft_result weft_outlet_open(Outlets *outlets, weft_bus *bus, const weft_outlet_desc *desc,
                             weft_outlet **outlet);

/// Frees an outlet that has no subscriptions.
void weft_outlet_close(weft_outlet *outlet);

/// `latest` is NULL for an event that may be dropped.
void weft_outlet_push(weft_outlet *outlet, Latest *latest, const weft_event *event);

/// After a rewind. With `forgets`, the frames from here on count as new.
void weft_outlets_go_back(Outlets *outlets, bool forgets);
