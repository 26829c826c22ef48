// What became of each type's events. Every layer adds to it, on the bus thread.
#pragma once

#include "../../include/weft/observer.h"
#include "../../include/weft/profile.h"
#include "../base/report.h"
#include "type.h"

/// Belongs to the bus thread.
typedef struct Counts {
    Reporter reporter;
    ARRAY(weft_counts) by_id; // Up to the highest that is registered.
    weft_loss_ *lost;         // Hears of discarded events, if it is set.
    void *lost_user;
} Counts;

static inline bool counts_make_room(Counts *counts, const weft_allocator *allocator, uint32_t id) {
    if (id < counts->by_id.count) return true;
    if (!array_make_room(allocator, &counts->by_id, id + 1 - counts->by_id.count)) return false;
    while (counts->by_id.count <= id) counts->by_id.at[counts->by_id.count++] = (weft_counts){0};
    return true;
}

/// Adds to a member of both the type's counts and the frame's report.
#define COUNT_EVENTS(counts, type, member, number)            \
    ((counts)->by_id.at[(type)->desc.id_].member += (number), \
     (counts)->reporter.frame.member += (number))
