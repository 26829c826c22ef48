// The estimate and the exact count; see needs.h.
#include "needs.h"

// About what one of each kind takes, and how much of that is not worth counting records for.
enum { BATCHED_COST = 56, DELAY_COST = 112, TALLY_COST = 24, NEGLIGIBLE_BYTES = 256 << 10 };

// Types that share a slot are counted together, which errs on the safe side.
enum { COUNT_SLOTS = 256 };

typedef struct NeedsCount {
    Needs needs;
    struct {
        size_t spans;
        const Pending *pending; // Where it last met a type without a payload,
        const Type *signal;     // and which.
    } slots[COUNT_SLOTS];
} NeedsCount;

static void count_batched(NeedsCount *count, const Pending *pending, Events events) {
    size_t slot = events.type->desc.id_ % COUNT_SLOTS;
    if (events.size == 0 && !is_mark_list(pending)) {
        // Such events are gathered as one for as long as they lie in one stretch.
        if (count->slots[slot].pending == pending && count->slots[slot].signal == events.type)
            return;
        count->slots[slot].pending = pending;
        count->slots[slot].signal = events.type;
    } else if (count->slots[slot].signal == events.type) {
        count->slots[slot].signal = NULL;
    }
    count->needs.gathered++;
    count->needs.spans = larger_of(count->needs.spans, ++count->slots[slot].spans);
}

static NOINLINE Needs count_records(const Inbox *inbox, const Types *types) {
    NeedsCount count = {0};
    size_t unkeyed = 0;
    for (size_t i = 0; i < inbox->pending.count; i++) {
        const Pending *pending = &inbox->pending.at[i];
        if (!pending_extras(pending)) continue;
        Records records = pending_records(inbox, pending);
        FOR_RECORDS (record, records.begin, records.end) {
            Events events = record_events(types, record);
            if (record->type_ == RECORD_DELAY) {
                weft_when when = timer_when((const Timer *)event_bytes(record));
                count.needs.timers[when.frames != 0]++;
                count.needs.tags += when.tag != 0;
            } else if (events.type && events.type->desc.batched) {
                count_batched(&count, pending, events);
            } else if (events.type && events.type->desc.keep_last) {
                ++*(events.type->desc.key.space ? &count.needs.tallies : &unkeyed);
            }
        }
    }
    count.needs.tallies += smaller_of(unkeyed, types->by_name.count);
    return count.needs;
}

Needs weft_needs_count(const Inbox *inbox, const Types *types) {
    size_t batched = 0, delays = 0, tallies = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < inbox->pending.count; i++) {
        const Pending *pending = &inbox->pending.at[i];
        size_t extras = pending_extras(pending);
        batched += pending->piece->flags & HOLDS_BATCHED ? extras : 0;
        delays += pending->piece->flags & HOLDS_DELAYS ? extras : 0;
        tallies += pending->piece->flags & HOLDS_KEEP_LAST ? extras : 0;
        Records records = pending_records(inbox, pending);
        bytes += (uint64_t)(records.end - records.begin);
    }
    uint64_t cost = (uint64_t)batched * BATCHED_COST + (uint64_t)delays * DELAY_COST +
                    (uint64_t)tallies * TALLY_COST;
    if (cost > bytes + NEGLIGIBLE_BYTES) return count_records(inbox, types);
    return (Needs){batched, batched, {delays, delays}, delays, tallies};
}
