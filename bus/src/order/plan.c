// The merge's first half: puts the pending pieces into groups, by fork.
#include "../base/hash.h"
#include "merge.h"

// The pieces that forks follow, counted from one, in a hash table. Its buckets lie where the wave's
// stretches will, and it is chained through the groups' `parent`.
typedef struct ForkTable {
    uint32_t *buckets;
    size_t count;
} ForkTable;

static void index_forks(Merge *merge, ForkTable forks) {
    const Pending *pending = merge->inbox.pending.at;
    memset(forks.buckets, 0, forks.count * sizeof *forks.buckets);
    for (uint32_t i = 0, group = ROOT_COUNT; group < ROOT_COUNT + forks.count; i++) {
        if (!(pending[i].piece->flags & PIECE_FORKS)) continue;
        uint32_t *bucket = &forks.buckets[place_among(pending[i].id, forks.count)];
        merge->places.at[i].child = group;
        merge->groups.at[group++].parent = *bucket;
        *bucket = i + 1;
    }
}

static uint32_t find_fork(const Merge *merge, ForkTable forks, uint64_t id) {
    for (uint32_t at = forks.count ? forks.buckets[place_among(id, forks.count)] : 0; at;) {
        uint32_t group = merge->places.at[at - 1].child;
        if (merge->inbox.pending.at[at - 1].id == id) return group;
        at = merge->groups.at[group].parent;
    }
    return ROOT_LATE;
}

static uint32_t group_of(const Merge *merge, ForkTable forks, Admission admission,
                         const Piece *piece) {
    uint32_t group = piece->fork == FORK_OUTSIDE    ? ROOT_OUTSIDE
                     : piece->fork != FORK_BUS      ? find_fork(merge, forks, piece->fork)
                     : piece->flags & PIECE_CARRIED ? ROOT_CARRIED
                                                    : ROOT_OWN;
    // Work on a fork goes with its place, and what handlers publish belongs to their dispatch.
    if (group >= ROOT_COUNT || (group == ROOT_OWN && piece->index >= admission.first_made))
        return group;
    unsigned kind = piece->flags & FROM_FEED      ? WEFT_ADMIT_FED_
                    : piece->flags & FROM_OUTSIDE ? WEFT_ADMIT_POSTS_
                    : group == ROOT_OWN           ? WEFT_ADMIT_OWN_
                                                  : WEFT_ADMIT_EARLIER_;
    return admission.kinds & kind ? group : ROOT_HELD;
}

// Tickets count back from the counter, which may have wrapped. A mark has only the low 48 bits.
static uint64_t ticket_key(const Piece *piece, uint64_t ticket, uint64_t next) {
    return piece->flags & PIECE_TICKET ? (ticket - next - 1) | ~(UINT64_MAX >> 16) : UINT64_MAX;
}

static uint64_t mark_ticket(const Mark *mark) {
    return mark->ticket_and_offset >> 16;
}

// Posts with no other ticket between them can stay together.
static size_t items_in_mark_list(const Pending *pending) {
    size_t count = pending->marks.count;
    uint64_t span =
        mark_ticket(pending_mark(pending, count - 1)) - mark_ticket(pending_mark(pending, 0));
    return pending->piece->fork == FORK_OUTSIDE && span == count - 1 ? 1 : count;
}

static SortItem *add_marks(const Inbox *inbox, size_t nth, bool by_ticket, uint64_t next_ticket,
                           SortItem *out) {
    const Pending *pending = &inbox->pending.at[nth];
    const Mark *mark = pending_mark(pending, 0);
    uint32_t end = slab_offset(slab_of(inbox->slabs, mark), pending_records(inbox, pending).end);
    for (size_t left = items_in_mark_list(pending); left--; mark--) {
        prefetch((const char *)mark - 512);
        uint64_t key =
            by_ticket ? ticket_key(pending->piece, mark_ticket(mark), next_ticket) : mark->key;
        *out++ = make_item(key, nth, mark_offset(mark), left ? mark_offset(mark - 1) : end);
    }
    return out;
}

// Neighbours mostly share their fork, so both passes below go from one such row to the next.

static void size_groups(Merge *merge, ForkTable forks, Admission admission) {
    const Pending *pending = merge->inbox.pending.at;
    Group *groups = merge->groups.at;
    Place *places = merge->places.at;
    for (size_t i = 0, count = merge->inbox.pending.count; i < count;) {
        uint64_t fork = pending[i].piece->fork;
        uint32_t group = group_of(merge, forks, admission, pending[i].piece), size = 0;
        bool alone = group < ROOT_COUNT && admission.kinds != WEFT_ADMIT_ALL_;
        alone |= fork == FORK_BUS;
        do {
            size += is_mark_list(&pending[i]) ? (uint32_t)items_in_mark_list(&pending[i]) : 1;
            places[i++].group = group;
        } while (i < count && pending[i].piece->fork == fork && !alone);
        groups[group].end += size;
    }
    uint32_t total = 0;
    for (size_t g = 0; g < ROOT_COUNT + forks.count; g++) {
        uint32_t size = groups[g].end;
        groups[g].next = groups[g].end = total;
        total += size;
    }
    assert(total == merge->item_count);
}

// Items keep the order of their lanes, so the pieces of one block stay together.
static void fill_groups(Merge *merge) {
    const Inbox *inbox = &merge->inbox;
    const Pending *pending = inbox->pending.at;
    const Place *places = merge->places.at;
    uint64_t next_ticket = load_relaxed(&inbox->lanes->tickets); // It follows the commits.
    for (size_t i = 0, count = inbox->pending.count; i < count;) {
        uint32_t group = places[i].group;
        bool by_ticket = group == ROOT_OUTSIDE || group == ROOT_LATE;
        SortItem *out = merge->items.at + merge->groups.at[group].end;
        do {
            const Piece *piece = pending[i].piece;
            if (piece->flags & PIECE_MARKS)
                out = add_marks(inbox, i, by_ticket, next_ticket, out);
            else
                *out++ = make_item(by_ticket ? ticket_key(piece, piece->ticket, next_ticket)
                                             : piece->index,
                                   i, piece->begin, piece->end);
        } while (++i < count && places[i].group == group);
        merge->groups.at[group].end = (uint32_t)(out - merge->items.at);
    }
}

bool weft_merge_plan(Merge *merge, Admission admission, Wave *wave) {
    wave->stretches.count = 0;
    merge_forget_walks(merge);
    merge->duplicates = merge->ties.unsettled = 0;
    if (!weft_inbox_collect(&merge->inbox)) return false;
    const Pending *pending = merge->inbox.pending.at;
    size_t count = merge->inbox.pending.count, forks = 0, items = count;
    unsigned flags = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned own = pending[i].piece->flags;
        flags |= own;
        if (WEFT_LIKELY_(!(own & (PIECE_FORKS | PIECE_MARKS)))) continue;
        forks += (own & PIECE_FORKS) != 0;
        items += own & PIECE_MARKS ? items_in_mark_list(&pending[i]) - 1 : 0;
    }
    merge->item_count = items;
    merge->flags = flags;
    if (count == 0) return true;
    const weft_allocator *allocator = merge->inbox.allocator;
    if (items > UINT32_MAX || !array_reserve(allocator, &merge->places, count) ||
        !array_reserve(allocator, &merge->groups, ROOT_COUNT + forks) ||
        !array_reserve(allocator, &merge->items, items) ||
        !array_reserve(allocator, &wave->stretches, items))
        return false;

    ForkTable table = {(uint32_t *)wave->stretches.at, forks};
    memset(merge->places.at, 0, count * sizeof(Place));
    memset(merge->groups.at, 0, (ROOT_COUNT + forks) * sizeof(Group));
    index_forks(merge, table);
    size_groups(merge, table, admission);
    fill_groups(merge);
    merge->planned = count;
    return true;
}
