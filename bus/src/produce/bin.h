// Bins: how a producer packs the payloads of batched types that come mixed with other events.
//
// A slab where open spans do not pay gets a table with a bin for each batched type. A bin fills a
// chunk of the same slab with bare payloads, block after block. A span record among the block's
// events says which of them belong to it. So a slab's lifetime covers its bins, and they need no
// synchronisation of their own.
//
// A table for a thousand types would eat the slab, so only the first MOST_BINS have one. An event
// of any other has a header like an ordinary one, and starts an open span if more of its type
// follow.
#pragma once

#include "producers.h"

enum { MOST_BINS = 256 };

/// Room for one payload of a batched type, or NULL if the budget is spent.
void *weft_reserve_batched(weft_writer *writer, const Type *type, size_t size);
