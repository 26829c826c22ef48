// A stable sort by a 64-bit key. It allocates nothing, and takes about linear time however the keys
// are spread.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct SortItem {
    uint64_t key;
    uint32_t extra, value; // The caller's.
} SortItem;

enum { SORT_SCRATCH_BYTES = sizeof(SortItem) + 2 * sizeof(uint32_t) };

/// `scratch` has SORT_SCRATCH_BYTES for each item.
void weft_sort(SortItem *items, size_t count, void *scratch);
