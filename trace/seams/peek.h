// What weft::rollback needs of a replay beyond its public calls. It is not installed.
#pragma once

#include "../include/weft/trace.h"

// Copies the payloads of the frame's next events of a type, up to the first other event after them.
// Returns whether there were just so many.
WEFT_API bool weft_replay_peek_(const weft_replay *replay, const weft_type *type, void *payloads,
                                size_t count);
