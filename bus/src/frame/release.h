// Release hooks. A payload that owns memory stays where it was published, in a piece that is
// flagged HOLDS_OWNED. Releasing it turns its record into a RECORD_SKIP, so it happens only once.
#pragma once

#include "bus.h"

/// Releases all that a wave has delivered or struck out, in order.
void weft_release_wave(weft_bus *bus);

/// Releases the collected events that have been struck out.
void weft_release_struck(weft_bus *bus);

/// Releases the collected events that a restore replaces: all but those from outside.
void weft_release_replaced(weft_bus *bus);
