// See mistakes.h.
#include "mistakes.h"

static const char *first_type_name(const weft_bus *bus, Records records) {
    FOR_RECORDS (record, records.begin, records.end) {
        const Type *type = record_events(&bus->producers.types, record).type;
        if (type) return type->desc.name;
    }
    return NULL;
}

void weft_report_duplicates(Call call) {
    weft_bus *bus = call.bus;
    const Merge *merge = &bus->order.merge;
    Reporter *reporter = reporter_of(bus);
    bus->now.report.duplicates += merge->duplicates + merge->ties.unsettled;
    if (merge->duplicates)
        FAIL(call, WEFT_DUPLICATE,
             first_type_name(bus, pending_records(&merge->inbox, &merge->duplicate)),
             "writers on one fork share the index %llu, so their order depends on timing",
             (unsigned long long)merge->duplicate.piece->index);
    if (merge->ties.unsettled)
        weft_fail(reporter, WEFT_DUPLICATE, "weft_publish_at",
                  merge->ties.unsettled_type->desc.name,
                  "events share the key %llu and their fields do not tell them apart, so "
                  "their order depends on timing; list every member with WEFT_FIELDS, or give "
                  "events that differ only in a skipped one distinct keys",
                  (unsigned long long)merge->ties.unsettled_key);
}

// Late blocks open the wave. A thread outside the frame cannot join its work before a dispatch, so
// that may come late.
void weft_report_late(Call call) {
    FOR_STRETCHES (stretch, &call.bus->order.wave) {
        if (stretch->origin != WEFT_FROM_LATE) return;
        if (stretch->flags & FROM_OUTSIDE) continue;
        FOR_RECORDS_IN (record, stretch) {
            const Type *type = events_at_stake(&call.bus->producers.types, record).type;
            if (!type && record->type_ != RECORD_CANCEL) continue;
            FAIL(call, WEFT_LATE, type ? type->desc.name : NULL,
                 "it came after its fork's place had been delivered; join all work before a "
                 "dispatch, and take a new fork after each");
            break;
        }
    }
}

void weft_report_unjoined(Call call) {
    FAIL(call, WEFT_LATE, NULL,
         "%llu writers still hold events of this frame; wait for each job, and end its writer "
         "before it counts as done",
         (unsigned long long)call.bus->now.report.unjoined);
}

void weft_report_lost_emits(weft_bus *bus) {
    bus->lost_emits = load_relaxed(&weft_lost_emits.count);
    const Type *type = bus->producers.types.by_id[load_relaxed(&weft_lost_emits.last_type)];
    weft_fail(reporter_of(bus), WEFT_ENDED, "weft_emit", type ? type->desc.name : NULL,
              "it is lost, since its thread had no current writer; outside a handler or a job of "
              "weft::jobs, call weft_writer_use first");
}
