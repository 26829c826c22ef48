// A wave gathers the events of batched types as the loop meets them, and delivers them at its end.
#pragma once

#include "batch.h"

/// The route of span records, and of single events of batched types. `user` is the dispatcher.
weft_handler weft_batch_gather;

/// Takes what has been gathered of a type, which must be something.
Batch weft_batch_take(Audience *audience);

/// Discards what was gathered of a type, or with NULL of all.
void weft_batches_discard(Dispatcher *dispatcher, const Type *only);
