// The dispatch loop.
#pragma once

#include "dispatcher.h"

/// Delivers the wave: its stretches, and then its batches.
void weft_deliver_wave(Dispatcher *dispatcher);
