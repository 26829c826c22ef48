// Items mostly come as one ascent per thread, which merging handles in a pass or two. Keys in no
// order, such as physics contacts, are first dealt into about one bucket each.
#include "sort.h"

#include <stdbool.h>
#include <string.h>

enum { FEW_ITEMS = 12, FEW_ASCENTS = 4 };

static bool sorts_before(const SortItem *a, const SortItem *b) {
    return (a->key < b->key) | ((a->key == b->key) & (a->part < b->part));
}

static void insertion_sort(SortItem *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        SortItem item = items[i];
        size_t j = i;
        for (; j > 0 && sorts_before(&item, &items[j - 1]); j--) items[j] = items[j - 1];
        items[j] = item;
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

static void bucket_sort(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets) {
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i].key < least) least = items[i].key;
        if (items[i].key > most) most = items[i].key;
    }
    unsigned shift = 0;
    while ((most - least) >> shift >= count) shift++;

    memset(buckets, 0, count * sizeof *buckets);
    for (size_t i = 0; i < count; i++) buckets[(items[i].key - least) >> shift]++;
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t size = buckets[i];
        buckets[i] = total;
        total += size;
    }
    memcpy(spare, items, count * sizeof *items);
    for (size_t i = 0; i < count; i++) items[buckets[(spare[i].key - least) >> shift]++] = spare[i];

    for (size_t i = 0, begin = 0; i < count; begin = buckets[i++])
        if (buckets[i] - begin > FEW_ITEMS) merge_sort(items + begin, buckets[i] - begin, spare);
    insertion_sort(items, count); // No item is further than FEW_ITEMS from its place.
}

void weft_sort(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets) {
    size_t ascents = 0;
    for (const SortItem *item = items; item != items + count && ascents <= FEW_ASCENTS; ascents++)
        item = ascent_end(item, items + count);
    if (ascents <= 1) return;
    if (count <= FEW_ITEMS)
        insertion_sort(items, count);
    else if (ascents <= FEW_ASCENTS)
        merge_sort(items, count, spare);
    else
        bucket_sort(items, count, spare, buckets);
}
