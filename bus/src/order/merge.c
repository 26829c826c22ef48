// The merge's second half: sorts each group, and walks the tree of forks without recursion.
#include "merge.h"

// An item makes at most one stretch, so the wave's unused room can hold a sort of those left.
_Static_assert(sizeof(Stretch) >= SORT_SCRATCH_BYTES, "The sort borrows the stretches' room");

static void *scratch_in(const Wave *wave) {
    return wave->stretches.at + wave->stretches.count;
}

static const Piece *piece_of(const Merge *merge, const SortItem *item) {
    return item_pending(&merge->inbox, item)->piece;
}

static void sort_group(Merge *merge, const Group *group, const Wave *wave) {
    assert(wave->stretches.count + group->end - group->next <= wave->stretches.room.capacity);
    weft_sort(merge->items.at + group->next, group->end - group->next, scratch_in(wave));
}

// Late blocks go by stamp, then by ticket. One without a ticket was being committed while a wave
// began, so no block with the same stamp can have started after it returned.
static void sort_late(Merge *merge, const Group *group, const Wave *wave) {
    uint32_t epoch = load_relaxed(&merge->inbox.lanes->epoch); // Only we write it.
    sort_group(merge, group, wave);
    for (SortItem *item = merge->items.at + group->next; item != merge->items.at + group->end;
         item++)
        item->key = (uint32_t)(piece_of(merge, item)->stamp - epoch);
    sort_group(merge, group, wave);
}

// Of the items with one key, the marked events come first, and then a writer's blocks in turn.
static NOINLINE void order_equals(Merge *merge, SortItem *items, size_t count, void *scratch) {
    uint64_t key = items->key;
    size_t marked = 0;
    for (size_t i = 0; i < count; i++) {
        const Piece *piece = piece_of(merge, &items[i]);
        items[i].key = piece->flags & PIECE_MARKS ? 0 : 1 + (uint64_t)piece->part;
        marked += items[i].key == 0;
    }
    if (marked < count) weft_sort(items, count, scratch);
    items->key = key;
    if (marked > 1) weft_ties_break(&merge->ties, &merge->inbox, items, marked, scratch);
    for (size_t i = marked + 1; i < count; i++) {
        if (piece_of(merge, &items[i])->part != 0 ||
            piece_of(merge, &items[i - 1])->flags & PIECE_CONTINUES)
            continue;
        merge->duplicates++;
        merge->duplicate = *item_pending(&merge->inbox, &items[i]);
    }
}

static void enter_fork(Merge *merge, Group *group, uint32_t parent, const Wave *wave) {
    group->parent = parent;
    sort_group(merge, group, wave);
    SortItem *items = merge->items.at;
    for (size_t first = group->next, last = group->end; first + 1 < last; first++) {
        if (WEFT_LIKELY_(items[first].key != items[first + 1].key)) continue;
        size_t end = first + 2;
        while (end < last && items[end].key == items[first].key) end++;
        order_equals(merge, items + first, end - first, scratch_in(wave));
        first = end - 1;
    }
}

// Walks a group up to its end, or to the first fork within it. Returns that fork's group, or zero.
static NOINLINE uint32_t walk_group(Merge *merge, Group *group, Root root, Wave *wave) {
    const Pending *pending = merge->inbox.pending.at;
    unsigned char *memory = merge->inbox.slabs->memory;
    const SortItem *item = merge->items.at + group->next, *end = merge->items.at + group->end;
    Stretch *next = wave->stretches.at + wave->stretches.count;
    const unsigned char *last_end = wave->stretches.count ? stretch_end(next - 1) : NULL;
    uint32_t child = 0;
    while (item != end) {
        const Piece *piece = pending[item->value].piece;
        uint16_t flags = piece->flags;
        uint32_t bytes = item_bytes(item);
        unsigned char *begin = slab_at(slab_within(memory, piece), item_begin(item++));
        if (begin == last_end && next[-1].cause == piece->cause && next[-1].flags == flags &&
            next[-1].origin == root) {
            next[-1].bytes += bytes;
            last_end = begin + bytes;
        } else if (WEFT_LIKELY_(bytes)) {
            *next++ = (Stretch){begin, piece->cause, bytes, flags, (uint8_t)root};
            last_end = begin + bytes;
        }
        if (WEFT_LIKELY_(!(flags & PIECE_FORKS))) continue;
        child = merge->places.at[item[-1].value].child;
        break;
    }
    group->next = (uint32_t)(item - merge->items.at);
    wave->stretches.count = (size_t)(next - wave->stretches.at);
    assert(wave->stretches.count <= wave->stretches.room.capacity);
    return child;
}

void weft_merge_walk(Merge *merge, Root root, Wave *wave) {
    if (merge->planned == 0) return;
    Group *groups = merge->groups.at;
    if (groups[root].next == groups[root].end) return;
    if (root == ROOT_LATE)
        sort_late(merge, &groups[root], wave);
    else
        sort_group(merge, &groups[root], wave);
    merge->walked = true;
    for (uint32_t at = root;;) {
        uint32_t child = walk_group(merge, &groups[at], root, wave);
        if (!child && at == (uint32_t)root) return;
        if (child) enter_fork(merge, &groups[child], at, wave);
        at = child ? child : groups[at].parent;
    }
}

// A chunk of batched payloads may still be filling, for a later block, and a timer may stay.
static void poison_delivered(const Inbox *inbox, const Pending *pending) {
    if (pending->piece->flags & (HOLDS_BATCHED | HOLDS_DELAYS)) return;
    Records records = pending_records(inbox, pending);
    poison(records.begin, (size_t)(records.end - records.begin));
}

void weft_merge_release(Merge *merge) {
    if (!merge->walked) merge->planned = 0;
    if (!merge->walked) return;
    Inbox *inbox = &merge->inbox;
    Pending *pending = inbox->pending.at;
    const Place *places = merge->places.at;
    size_t kept = 0, planned = merge->planned;
    for (size_t i = 0, count = inbox->pending.count; i < count;) {
        if (!merge_has_walked(merge, i)) {
            pending[kept++] = pending[i++];
            continue;
        }
        Slab *slab = slab_of(inbox->slabs, pending[i].piece);
        size_t first = i;
        do poison_delivered(inbox, &pending[i]);
        while (++i < planned && places[i].group == places[first].group &&
               (uintptr_t)pending[i].piece - (uintptr_t)slab < SLAB_BYTES);
        slab->pins -= (uint32_t)(i - first - 1);
        slab_unpin(inbox->slabs, slab);
    }
    inbox->pending.count = kept;
    merge_forget_walks(merge);
}

void weft_merge_carry(Merge *merge) {
    for (size_t i = 0; i < merge->planned; i++)
        if (merge_has_walked(merge, i)) merge->inbox.pending.at[i].piece->flags |= PIECE_CARRIED;
    merge_forget_walks(merge);
}

#define EACH_MERGE_ARRAY(apply, merge)                              \
    do {                                                            \
        const weft_allocator *allocator = (merge)->inbox.allocator; \
        apply(allocator, &(merge)->inbox.pending);                  \
        apply(allocator, &(merge)->places);                         \
        apply(allocator, &(merge)->groups);                         \
        apply(allocator, &(merge)->items);                          \
    } while (0)

void weft_merge_trim(Merge *merge) {
    assert(merge->planned == 0);
    EACH_MERGE_ARRAY(array_trim, merge);
}

void weft_merge_destroy(Merge *merge) {
    EACH_MERGE_ARRAY(array_free, merge);
}
