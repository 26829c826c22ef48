// What the hasher and the recorder remember of each type that they have met.
#pragma once

#include "format.h"

typedef struct Known {
    const weft_type *type;
    uint64_t name_hash;
    bool dense;  // Its fields are numbers that fill the payload, in order.
    bool wanted; // These three are the recorder's.
    uint16_t number;
    uint64_t chunk; // The last that described it.
} Known;

enum { CATALOG_SLOTS = 2 * (WEFT_MAX_TYPES + 1) };

/// Starts as zeros.
typedef struct Catalog {
    Known *last;
    size_t count;
    uint16_t slots[CATALOG_SLOTS]; // Counted from one.
    Known types[WEFT_MAX_TYPES];
} Catalog;

Known *weft_catalog_add(Catalog *catalog, const weft_type *type);

/// `type` is the bus's own copy.
static inline Known *catalog_find(Catalog *catalog, const weft_type *type) {
    return catalog->last && catalog->last->type == type ? catalog->last
                                                        : weft_catalog_add(catalog, type);
}

/// Zeroed memory from the bus's allocator, or NULL after a diagnostic.
void *weft_trace_allocate(weft_bus *bus, size_t size, const char *call);
