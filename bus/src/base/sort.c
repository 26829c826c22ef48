// Items often come as one ascent for each of two threads, which one merge handles. Others, such as
// physics contacts, get a radix sort.
#include "sort.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

enum { FEW_ITEMS = 32, MOST_DIGIT_BITS = 11 };

static bool sorts_before(const SortItem *a, const SortItem *b) {
    return a->key < b->key;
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
    do item++;
    while (item != end && !sorts_before(item, item - 1));
    return item;
}

// Each step waits for the one before, so it works from both ends at once while they are far apart.
static void merge_ascents(const SortItem *left, const SortItem *middle, const SortItem *end,
                          SortItem *out) {
    const SortItem *right = middle, *left_end = middle, *right_end = end;
    SortItem *out_end = out + (end - left);
    while (left_end - left >= 2 && right_end - right >= 2) {
        bool take_right = sorts_before(right, left);
        bool take_left = sorts_before(right_end - 1, left_end - 1);
        *out++ = *(take_right ? right : left);
        *--out_end = *(take_left ? left_end - 1 : right_end - 1);
        right += take_right;
        left += !take_right;
        left_end -= take_left;
        right_end -= !take_left;
    }
    while (left != left_end && right != right_end)
        *out++ = *(sorts_before(right, left) ? right++ : left++);
    while (left != left_end) *out++ = *left++;
    while (right != right_end) *out++ = *right++;
}

static void sort_items(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets);

static void count_to_start(uint32_t *buckets, size_t count) {
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t size = buckets[i];
        buckets[i] = total;
        total += size;
    }
}

// Sorts by two digits of where the keys lie between their extremes. That tells most items apart,
// and those that it does not are sorted again among themselves.
static void radix_sort(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets) {
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i].key < least) least = items[i].key;
        if (items[i].key > most) most = items[i].key;
    }
    unsigned bits = 4, shift = 0;
    while (bits < MOST_DIGIT_BITS && (size_t)1 << 2 * bits < 16 * count) bits++;
    while ((most - least) >> shift >> 2 * bits) shift++;
    size_t digits = (size_t)1 << bits;
    assert(digits <= count);

    uint32_t *low = memset(buckets, 0, 2 * digits * sizeof *buckets), *high = low + digits;
    for (size_t i = 0; i < count; i++) {
        uint64_t place = (items[i].key - least) >> shift;
        low[place & (digits - 1)]++;
        high[place >> bits]++;
    }
    count_to_start(low, digits);
    count_to_start(high, digits);
    for (size_t i = 0; i < count; i++)
        spare[low[(items[i].key - least) >> shift & (digits - 1)]++] = items[i];
    for (size_t i = 0; i < count; i++)
        items[high[(spare[i].key - least) >> shift >> bits]++] = spare[i];

    for (size_t i = 1; shift && i < count; i++) {
        if (!sorts_before(&items[i], &items[i - 1])) continue;
        uint64_t place = (items[i].key - least) >> shift;
        size_t first = i - 1;
        while (first > 0 && (items[first - 1].key - least) >> shift == place) first--;
        while (i + 1 < count && (items[i + 1].key - least) >> shift == place) i++;
        sort_items(items + first, i + 1 - first, spare, buckets);
    }
}

static void sort_items(SortItem *items, size_t count, SortItem *spare, uint32_t *buckets) {
    const SortItem *end = items + count, *middle = ascent_end(items, end);
    if (middle == end) return;
    if (count < FEW_ITEMS) {
        insertion_sort(items, count);
    } else if (ascent_end(middle, end) == end) {
        merge_ascents(items, middle, end, spare);
        memcpy(items, spare, count * sizeof *items);
    } else {
        radix_sort(items, count, spare, buckets);
    }
}

void weft_sort(SortItem *items, size_t count, void *scratch) {
    if (count > 1) sort_items(items, count, scratch, (uint32_t *)((SortItem *)scratch + count));
}
