// Delivering a wave.
#pragma once

#include "dispatcher.h"

/// Delivers its stretches, and then its batches, type by type in order of name.
void weft_deliver_wave(Dispatcher *dispatcher);
