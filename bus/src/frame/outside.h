// Where outside events enter a wave.
#pragma once

#include "bus.h"

/// Takes those of a first wave past the gates, and shows them to the witnesses.
void weft_bus_admit_outside(weft_bus *bus);

/// Lets the porters post, before a dispatch that will take what they do.
void weft_bus_prompt_outside(weft_bus *bus);
