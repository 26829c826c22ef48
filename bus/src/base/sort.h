// A stable sort that allocates nothing, and is fastest on items that are nearly in order.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct SortItem {
    uint64_t key;
    uint32_t part; // Orders equal keys.
    uint32_t value;
} SortItem;

/// `spare` and `buckets` have room for `count` items each.
void weft_sort(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets);
