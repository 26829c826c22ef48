// Coalescing: of a `keep_last` type, only a wave's last few events for each key are delivered. The
// others are skipped where they lie.
#pragma once

#include "../types/counts.h"
#include "wave.h"

/// How many events of a wave have one type and key.
typedef struct Tally {
    uint64_t key;
    uint64_t type_and_count; // The id in the low 16 bits. Zero marks a free place.
} Tally;

/// A hash table that lasts for one wave. It belongs to the bus thread.
typedef ARRAY(Tally) Tallies;

/// Makes room for a wave with this many keys. Only as much is touched as it turns out to need.
bool weft_tallies_reserve(Tallies *tallies, const weft_allocator *allocator, size_t keys);

void weft_coalesce(Tallies *tallies, const Wave *wave, const Types *types, Counts *counts);
