// A wave gathers the events of batched types as the loop meets them, and delivers them at its end.
#pragma once

#include "dispatcher.h"

/// The route of span records, and of single events of batched types. `user` is the dispatcher.
weft_handler weft_batch_gather;

/// Delivers what the wave gathered, type by type in order of name.
void weft_batches_deliver(Dispatcher *dispatcher);

/// Discards what was gathered of a type, or with NULL of all.
void weft_batches_discard(Dispatcher *dispatcher, const Type *only);
