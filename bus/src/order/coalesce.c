// One pass counts the events of each key, and a second skips all but the last.
#include "coalesce.h"

#include "../base/hash.h"

enum { ONE_MORE = 1 << 16, FEWEST_TALLIES = 48 };

static size_t places_for(size_t keys) {
    return keys + keys / 3 + 1;
}

bool weft_tallies_reserve(Tallies *tallies, const weft_allocator *allocator, size_t keys) {
    return !keys || array_reserve(allocator, tallies, places_for(keys));
}

static const Type *coalesced_type(const Types *types, const weft_event *record) {
    const Type *type = record->type_ < TYPE_IDS ? types->by_id[record->type_] : NULL;
    return type && type->desc.keep_last ? type : NULL;
}

// The event's tally, or the free place where that belongs.
static Tally *find_tally(Tally *table, size_t places, uint16_t id, uint64_t key) {
    size_t i = place_among(with_kind(key, id), places);
    while (table[i].type_and_count &&
           (table[i].key != key || (uint16_t)table[i].type_and_count != id))
        i = i + 1 == places ? 0 : i + 1;
    return &table[i];
}

// Returns false if there are more than `keys` keys.
static bool count_keys(Tally *table, size_t keys, const Wave *wave, const Types *types) {
    size_t places = places_for(keys);
    memset(table, 0, places * sizeof *table);
    FOR_STRETCHES (stretch, wave) {
        if (!(stretch->flags & HOLDS_KEEP_LAST)) continue;
        FOR_RECORDS_IN (record, stretch) {
            const Type *type = coalesced_type(types, record);
            if (!type) continue;
            uint64_t key = event_key(type, record);
            Tally *tally = find_tally(table, places, record->type_, key);
            if (!tally->type_and_count) {
                if (keys-- == 0) return false;
                *tally = (Tally){key, record->type_};
            }
            tally->type_and_count += ONE_MORE;
        }
    }
    return true;
}

void weft_coalesce(Tallies *tallies, const Wave *wave, const Types *types, Counts *counts) {
    // A million events may share one key, so the table starts small.
    size_t most = wave->needs.tallies, keys = smaller_of(most, FEWEST_TALLIES);
    while (!count_keys(tallies->at, keys, wave, types)) {
        assert(keys < most);
        keys = smaller_of(most, 16 * keys);
    }
    FOR_STRETCHES (stretch, wave) {
        if (!(stretch->flags & HOLDS_KEEP_LAST)) continue;
        FOR_RECORDS_IN (record, stretch) {
            const Type *type = coalesced_type(types, record);
            if (!type) continue;
            Tally *tally =
                find_tally(tallies->at, places_for(keys), record->type_, event_key(type, record));
            if (tally->type_and_count / ONE_MORE <= type->desc.keep_last) continue;
            tally->type_and_count -= ONE_MORE;
            skip_record(record, type);
            COUNT_EVENTS(counts, type, coalesced, 1);
        }
    }
}
