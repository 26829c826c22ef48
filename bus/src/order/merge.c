// Groups the pending pieces by fork, sorts each group, and walks the tree without recursion.
#include "merge.h"

#include "../base/hash.h"

static bool reserve_plan(Merge *merge, size_t count, size_t forks) {
    const weft_allocator *allocator = merge->inbox.allocator;
    return array_reserve(allocator, &merge->places, count) &&
           array_reserve(allocator, &merge->items, count) &&
           array_reserve(allocator, &merge->spare, count) &&
           array_reserve(allocator, &merge->buckets, count) &&
           array_reserve(allocator, &merge->groups, ROOT_COUNT + forks);
}

// Until the walk, `buckets` and the groups' `parent` are free. They serve as a chained hash table
// of the pieces that forks follow, counted from one.

static void index_forks(Merge *merge, size_t forks) {
    const Pending *pending = merge->inbox.pending.at;
    memset(merge->buckets.at, 0, forks * sizeof *merge->buckets.at);
    for (uint32_t i = 0, group = ROOT_COUNT; group < ROOT_COUNT + forks; i++) {
        if (!(pending[i].piece->flags & PIECE_FORKS)) continue;
        uint32_t *bucket = &merge->buckets.at[place_among(pending[i].id, forks)];
        merge->places.at[i].child = group;
        merge->groups.at[group++].parent = *bucket;
        *bucket = i + 1;
    }
}

static uint32_t find_fork(const Merge *merge, size_t forks, uint64_t id) {
    for (uint32_t at = forks ? merge->buckets.at[place_among(id, forks)] : 0; at;) {
        uint32_t group = merge->places.at[at - 1].child;
        if (merge->inbox.pending.at[at - 1].id == id) return group;
        at = merge->groups.at[group].parent;
    }
    return ROOT_LATE;
}

static uint32_t group_of(const Merge *merge, size_t forks, const Piece *piece) {
    if (piece->fork == FORK_OUTSIDE) return ROOT_OUTSIDE;
    if (piece->fork != FORK_BUS) return find_fork(merge, forks, piece->fork);
    if (piece->index >= merge->void_begin && piece->index < merge->void_end) return ROOT_VOID;
    return piece->index < merge->carried_before ? ROOT_CARRIED : ROOT_OWN;
}

// Tickets count back from the counter, which may have wrapped.
static uint64_t ticket_key(const Piece *piece, uint64_t next) {
    return piece->flags & PIECE_TICKET ? piece->ticket - next - 1 : UINT64_MAX;
}

// A counting sort by group. It is stable, so the pieces of one block stay together.
static void fill_groups(Merge *merge, size_t forks) {
    SortItem *unplaced = merge->spare.at;
    const Pending *pending = merge->inbox.pending.at;
    Group *groups = merge->groups.at;
    size_t count = merge->inbox.pending.count;
    uint64_t next_ticket = load_relaxed(&merge->inbox.lanes->tickets); // It follows the commits.

    uint64_t fork = FORK_NONE;
    uint32_t group = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Piece *piece = pending[i].piece;
        assert(piece->fork != FORK_NONE);
        if (piece->fork != fork || fork == FORK_BUS) group = group_of(merge, forks, piece);
        fork = piece->fork;
        merge->places.at[i].group = group;
        groups[group].end++;
        unplaced[i] = group == ROOT_OUTSIDE || group == ROOT_LATE
                          ? (SortItem){ticket_key(piece, next_ticket), 0, i}
                          : (SortItem){piece->index, piece->part, i};
    }
    uint32_t total = 0;
    for (size_t g = 0; g < ROOT_COUNT + forks; g++) {
        uint32_t size = groups[g].end;
        groups[g].next = groups[g].end = total;
        total += size;
    }
    for (uint32_t i = 0; i < count; i++)
        merge->items.at[groups[merge->places.at[i].group].end++] = unplaced[i];
}

bool weft_merge_plan(Merge *merge, Wave *wave) {
    wave->stretches.count = 0;
    merge_forget_walks(merge);
    merge->duplicates = 0;
    if (!weft_inbox_collect(&merge->inbox)) return false;
    size_t count = merge->inbox.pending.count, forks = 0, filled = 0;
    unsigned flags = 0;
    for (size_t i = 0; i < count; i++) {
        const Piece *piece = merge->inbox.pending.at[i].piece;
        forks += (piece->flags & PIECE_FORKS) != 0;
        filled += piece->begin != piece->end;
        flags |= piece->flags;
    }
    merge->filled = filled;
    merge->flags = flags;
    if (count == 0) return true;
    if (!reserve_plan(merge, count, forks) ||
        !array_reserve(merge->inbox.allocator, &wave->stretches, filled))
        return false;

    memset(merge->places.at, 0, count * sizeof(Place));
    memset(merge->groups.at, 0, (ROOT_COUNT + forks) * sizeof(Group));
    index_forks(merge, forks);
    fill_groups(merge, forks);
    merge->planned = count;
    if (merge->void_end) weft_merge_walk(merge, ROOT_VOID, wave);
    return true;
}

static const Piece *piece_of(const Merge *merge, const SortItem *item) {
    return merge->inbox.pending.at[item->value].piece;
}

static void sort_group(Merge *merge, const Group *group) {
    weft_sort(merge->items.at + group->next, group->end - group->next, merge->spare.at,
              merge->buckets.at);
}

// Late blocks go by stamp, then by ticket. One without a ticket was being committed while a wave
// began, so no block with the same stamp can have started after it returned.
static void sort_late(Merge *merge, const Group *group) {
    uint32_t epoch = load_relaxed(&merge->inbox.lanes->epoch); // Only we write it.
    sort_group(merge, group);
    for (SortItem *item = merge->items.at + group->next; item != merge->items.at + group->end;
         item++)
        item->key = (uint32_t)(piece_of(merge, item)->stamp - epoch);
    sort_group(merge, group);
}

static void enter_fork(Merge *merge, Group *group, uint32_t parent) {
    group->parent = parent;
    sort_group(merge, group);
    const SortItem *items = merge->items.at;
    for (uint32_t i = group->next + 1; i < group->end; i++) {
        if (items[i].key == items[i - 1].key && items[i].part == 0 &&
            !(piece_of(merge, &items[i - 1])->flags & PIECE_CONTINUES)) {
            merge->duplicates++;
            merge->duplicate = piece_of(merge, &items[i]);
        }
    }
}

static void emit_piece(const Merge *merge, const Piece *piece, Root root, Wave *wave) {
    if (piece->begin == piece->end || root == ROOT_VOID) return;
    Stretch stretch = {piece_records(&merge->inbox, piece), piece->cause, piece_bytes(piece),
                       piece->flags, (uint8_t)root};
    Stretch *next = wave->stretches.at + wave->stretches.count;
    if (wave->stretches.count && stretch_end(&next[-1]) == stretch.begin &&
        next[-1].cause == stretch.cause && next[-1].flags == stretch.flags &&
        next[-1].origin == stretch.origin)
        next[-1].bytes += stretch.bytes;
    else
        wave_append(wave, stretch);
}

void weft_merge_walk(Merge *merge, Root root, Wave *wave) {
    if (merge->planned == 0) return;
    Group *groups = merge->groups.at;
    if (groups[root].next == groups[root].end) return;
    if (root == ROOT_LATE)
        sort_late(merge, &groups[root]);
    else
        sort_group(merge, &groups[root]);

    for (uint32_t at = root; at != root || groups[at].next != groups[at].end;) {
        if (groups[at].next == groups[at].end) {
            at = groups[at].parent;
            continue;
        }
        const SortItem *item = &merge->items.at[groups[at].next++];
        Place *place = &merge->places.at[item->value];
        assert(place->group == at);
        emit_piece(merge, piece_of(merge, item), root, wave);
        place->group = WALKED;
        merge->walked++;
        if (place->child) {
            enter_fork(merge, &groups[place->child], at);
            at = place->child;
        }
    }
}

void weft_merge_release(Merge *merge) {
    if (merge->walked == 0) return;
    Inbox *inbox = &merge->inbox;
    size_t kept = 0;
    for (size_t i = 0; i < inbox->pending.count; i++) {
        Pending pending = inbox->pending.at[i];
        if (!merge_has_walked(merge, i)) {
            inbox->pending.at[kept++] = pending;
            continue;
        }
        // A chunk of batched payloads may still be filling, for a later block, and a timer may
        // stay.
        if (!(pending.piece->flags & (HOLDS_BATCHED | HOLDS_DELAYS)))
            poison(piece_records(inbox, pending.piece), piece_bytes(pending.piece));
        slab_unpin(inbox->slabs, slab_of(inbox->slabs, pending.piece));
    }
    assert(kept + merge->walked == inbox->pending.count);
    inbox->pending.count = kept;
    merge_forget_walks(merge);
}

bool weft_merge_purge(Merge *merge, Wave *wave) {
    if (!weft_merge_plan(merge, wave)) return false;
    merge->void_end = 0;
    if (merge->walked == 0) return true;
    weft_merge_release(merge);
    return weft_merge_plan(merge, wave);
}

#define EACH_MERGE_ARRAY(apply, merge)                              \
    do {                                                            \
        const weft_allocator *allocator = (merge)->inbox.allocator; \
        apply(allocator, &(merge)->inbox.pending);                  \
        apply(allocator, &(merge)->places);                         \
        apply(allocator, &(merge)->groups);                         \
        apply(allocator, &(merge)->items);                          \
        apply(allocator, &(merge)->spare);                          \
        apply(allocator, &(merge)->buckets);                        \
    } while (0)

void weft_merge_trim(Merge *merge) {
    assert(merge->planned == 0);
    EACH_MERGE_ARRAY(array_trim, merge);
}

void weft_merge_destroy(Merge *merge) {
    EACH_MERGE_ARRAY(array_free, merge);
}
