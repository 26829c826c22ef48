// Items mostly come as one ascent per thread, which merging handles in one pass for two. Keys in no
// order, such as physics contacts, are first dealt into about one bucket each.
#include "sort.h"

#include <stdbool.h>
#include <string.h>

enum { FEW_ITEMS = 16, FEW_ASCENTS = 2 };

static bool sorts_before(const SortItem *a, const SortItem *b) {
    return a->key < b->key;
}

// `to` may be `from`.
static void insertion_sort(SortItem *to, const SortItem *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SortItem item = from[i];
        size_t j = i;
        for (; j > 0 && sorts_before(&item, &to[j - 1]); j--) to[j] = to[j - 1];
        to[j] = item;
    }
}

static const SortItem *ascent_end(const SortItem *item, const SortItem *end) {
    if (item == end) return end;
    do item++;
    while (item != end && !sorts_before(item, item - 1));
    return item;
}

static void merge_ascents(const SortItem *left, const SortItem *middle, const SortItem *end,
                          SortItem *out) {
    const SortItem *right = middle;
    while (left != middle && right != end) {
        bool take_right = sorts_before(right, left);
        *out++ = *(take_right ? right : left);
        right += take_right;
        left += !take_right;
    }
    memcpy(out, left, (size_t)(middle - left) * sizeof *out);
    memcpy(out + (middle - left), right, (size_t)(end - right) * sizeof *out);
}

static void merge_sort(SortItem *items, size_t count, SortItem *spare) {
    SortItem *from = items, *to = spare;
    for (size_t merges = 2; merges > 1;) {
        merges = 0;
        for (const SortItem *left = from, *end; left != from + count; left = end, merges++) {
            const SortItem *middle = ascent_end(left, from + count);
            end = ascent_end(middle, from + count);
            merge_ascents(left, middle, end, to + (left - from));
        }
        SortItem *merged = to;
        to = from;
        from = merged;
    }
    if (from != items) memcpy(items, from, count * sizeof *items);
}

static void sort_items(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets);

// Deals the items into one or two buckets each, by where their keys lie between the extremes.
static void bucket_sort(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets) {
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i].key < least) least = items[i].key;
        if (items[i].key > most) most = items[i].key;
    }
    unsigned shift = 0;
    while ((most - least) >> shift >= 2 * count) shift++;
    size_t bucket_count = (size_t)((most - least) >> shift) + 1;

    memset(buckets, 0, bucket_count * sizeof *buckets);
    for (size_t i = 0; i < count; i++) buckets[(items[i].key - least) >> shift]++;
    uint32_t total = 0, sizes = 0;
    for (size_t i = 0; i < bucket_count; i++) {
        uint32_t size = buckets[i];
        buckets[i] = total;
        total += size;
        sizes |= size;
    }
    for (size_t i = 0; i < count; i++) spare[buckets[(items[i].key - least) >> shift]++] = items[i];

    // Keys that cluster leave full buckets, which are dealt again.
    for (size_t first = 0, end = 1; sizes >= FEW_ITEMS && shift && first < count; first = end++) {
        uint64_t bucket = (spare[first].key - least) >> shift;
        while (end < count && (spare[end].key - least) >> shift == bucket) end++;
        if (end - first >= FEW_ITEMS) sort_items(spare + first, end - first, items, buckets);
    }
    insertion_sort(items, spare, count); // No item is further than FEW_ITEMS from its place.
}

static void sort_items(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets) {
    size_t ascents = 0;
    for (const SortItem *item = items; item != items + count && ascents <= FEW_ASCENTS; ascents++)
        item = ascent_end(item, items + count);
    if (ascents <= 1) return;
    if (count < FEW_ITEMS)
        insertion_sort(items, items, count);
    else if (ascents <= FEW_ASCENTS)
        merge_sort(items, count, spare);
    else
        bucket_sort(items, count, spare, buckets);
}

void weft_sort(SortItem *items, size_t count, void *scratch) {
    if (count > 1) sort_items(items, count, scratch, (uint32_t *)((SortItem *)scratch + count));
}
