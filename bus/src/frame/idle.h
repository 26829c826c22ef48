// The frame that follows a sleep. Its `dt` has passed by the time that its events are delivered.
#pragma once

#include "bus.h"

/// Before each of the game's dispatches: sets `woke`, if this one follows a sleep.
void weft_idle_wake_up(weft_bus *bus, bool last);

/// Before the frame's last dispatch: advances the time, and the delays begun since the sleep.
void weft_idle_pass_time(weft_bus *bus);
