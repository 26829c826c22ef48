// What saving and loading ask of a bus.
#pragma once

#include "call.h"

/// Refuses the call in a handler, or if forked work could still add to what waits.
weft_result weft_bus_settle(Call call);
