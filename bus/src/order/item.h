// What the merge sorts: a SortItem for each piece, and for each mark or row of marks. Its `value`
// is the number of the pending piece or mark list, and its `extra` says where in that slab its
// records lie.
#pragma once

#include "../base/sort.h"
#include "collect.h"

static inline SortItem make_item(uint64_t key, size_t pending, uint32_t begin, uint32_t end) {
    assert(begin <= end && end < SLAB_BYTES);
    return (SortItem){key, end << 16 | begin, (uint32_t)pending};
}

static inline uint32_t item_begin(const SortItem *item) {
    return (uint16_t)item->extra;
}

static inline uint32_t item_bytes(const SortItem *item) {
    return (item->extra >> 16) - item_begin(item);
}

static inline const Pending *item_pending(const Inbox *inbox, const SortItem *item) {
    return &inbox->pending.at[item->value];
}

static inline weft_event *item_record(const Inbox *inbox, const SortItem *item) {
    assert(item_bytes(item) > 0);
    return (weft_event *)slab_at(slab_of(inbox->slabs, item_pending(inbox, item)->piece),
                                 item_begin(item));
}
