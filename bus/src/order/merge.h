// The merge turns collected blocks into stretches of events in serial order. It sorts blocks, never
// the events within one, and knows nothing of handlers. It belongs to the bus thread.
//
// A plan puts each piece in a group: its fork's, or one of the roots below. A fork's place is
// always collected no later than its work, so work whose fork is not pending is late.
#pragma once

#include "tie.h"
#include "wave.h"

typedef enum Root {
    ROOT_OWN = WEFT_FROM_FRAME,
    ROOT_OUTSIDE = WEFT_FROM_OUTSIDE,
    ROOT_LATE = WEFT_FROM_LATE,
    ROOT_CARRIED = WEFT_FROM_CARRIED,
    ROOT_HELD, // Left for a later dispatch.
    ROOT_COUNT,
} Root;

/// The items of one root or one fork.
typedef struct Group {
    uint32_t next, end; // In `items`. They meet once it has been walked.
    uint32_t parent;    // The group to go back to. Until the walk: see plan.c.
} Group;

/// Where a plan has put a piece.
typedef struct Place {
    uint32_t group;
    uint32_t child; // The group of the fork that follows the piece, or zero.
} Place;

/// What a dispatch admits. All else is held.
typedef struct Admission {
    unsigned kinds;      // WEFT_ADMIT_ALL_, or some of its bits.
    uint64_t first_made; // The bus writer's blocks from this index on are the handlers'.
} Admission;

#define EVERYTHING ((Admission){WEFT_ADMIT_ALL_, 0})

typedef struct Merge {
    Inbox inbox;
    size_t planned;      // Pieces. More may be collected while a wave runs.
    size_t item_count;   // One for each of them, or for each mark,
    unsigned flags;      // and the union of their flags.
    bool walked;         // Whether any has been since the plan.
    uint64_t duplicates; // Found by walks since the plan,
    Pending duplicate;   // and the last of them.

    Ties ties;

    ARRAY(Place) places; // Beside the pending pieces.
    ARRAY(Group) groups;
    ARRAY(SortItem) items; // See item.h.
} Merge;

static inline bool merge_has_walked(const Merge *merge, size_t nth) {
    if (nth >= merge->planned) return false;
    const Group *group = &merge->groups.at[merge->places.at[nth].group];
    return group->next == group->end;
}

/// Leaves what was walked pending.
static inline void merge_forget_walks(Merge *merge) {
    merge->planned = 0;
    merge->walked = false;
}

/// Collects, groups the pending pieces, and empties the wave, with room for their stretches.
/// Returns false if memory ran out.
bool weft_merge_plan(Merge *merge, Admission admission, Wave *wave);

/// Appends to the wave the blocks of one root and all that was forked from them. Once per plan.
void weft_merge_walk(Merge *merge, Root root, Wave *wave);

/// Lets go of the pieces that were walked.
void weft_merge_release(Merge *merge);

/// Leaves what was walked pending, as carried.
void weft_merge_carry(Merge *merge);

void weft_merge_trim(Merge *merge);
void weft_merge_destroy(Merge *merge);
