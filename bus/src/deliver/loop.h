// The dispatch loop.
#pragma once

#include "dispatcher.h"

/// Returns how many records they had.
uint64_t weft_loop_deliver(Dispatcher *dispatcher, Stretch *stretches, size_t stretch_count);
