// What became of each type's events. Every layer adds to it, on the bus thread.
#pragma once

#include "../../include/weft/observer.h"
#include "../../include/weft/profile.h"
#include "../base/report.h"
#include "record.h"

/// Belongs to the bus thread.
typedef struct Counts {
    Reporter reporter;
    ARRAY(weft_counts) by_id; // Up to the highest that is registered.
    void (*tell)(weft_event *event, unsigned fate, void *user); // The porters.
    void *tell_user;
} Counts;

static inline bool counts_admit(Counts *counts, const weft_allocator *allocator, const Type *type) {
    return array_extend(allocator, &counts->by_id, type->desc.id_ + 1);
}

/// Adds to a member of both the type's counts and the frame's report.
#define COUNT_EVENTS(counts, type, member, number)            \
    ((counts)->by_id.at[(type)->desc.id_].member += (number), \
     (counts)->reporter.frame->member += (number))

/// Discards a record where it lies. `events` are those at stake.
static inline void discard_record(Counts *counts, weft_event *record, Events events,
                                  unsigned fate) {
    if (record->type_ < TYPE_IDS) counts->tell(record, fate, counts->tell_user);
    COUNT_EVENTS(counts, events.type, discarded, events.count);
    skip_record(record, events.type);
}
