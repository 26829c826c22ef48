// Discarding records before they are delivered. Each is struck out where it lies.
#pragma once

#include "../types/counts.h"
#include "../types/record.h"

/// record_events, which counts a delayed event too.
static inline Events events_at_stake(const Types *types, const weft_event *record) {
    if (record->type_ == RECORD_DELAY) record = timer_event((Timer *)event_bytes(record));
    return record_events(types, record);
}

static inline void strike_out(weft_event *record, Events events, bool by_gate, Counts *counts) {
    if (counts->lost && record->type_ < TYPE_IDS) counts->lost(record, by_gate, counts->lost_user);
    COUNT_EVENTS(counts, events.type, discarded, events.count);
    strike_record(record);
}

/// Discards the events of a type, or with NULL of all types, among some records.
static inline void strike_out_type(const Types *types, const Type *only, unsigned char *begin,
                                   const unsigned char *end, Counts *counts) {
    FOR_RECORDS (record, begin, end) {
        Events events = events_at_stake(types, record);
        if (events.type && (!only || events.type == only))
            strike_out(record, events, false, counts);
    }
}
