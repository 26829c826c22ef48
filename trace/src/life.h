// How a hasher, a recorder or a replay begins and ends. Each starts with a Life.
#pragma once

#include "../../bus/seams/library.h"
#include "format.h"

typedef struct Life {
    weft_tether_ tether; // So that it ends with the bus at the latest.
    weft_bus *bus;
    size_t bytes;
} Life;

/// Zeroed memory from the bus's allocator, or NULL after a diagnostic.
void *weft_life_begin(weft_bus *bus, size_t bytes, void (*cut)(weft_tether_ *tether),
                      const char *call);

/// Ends the subscriptions that it owns, and frees it.
void weft_life_end(Life *life);
