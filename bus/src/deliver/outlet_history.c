// Counts the events that an outlet has passed; see outlet_history.h.
#include "outlet_history.h"

enum { PASSED = 1, MATCHED }; // The kinds in a frame's map.

bool weft_history_create(OutletHistory *history, const weft_allocator *allocator,
                         uint32_t rollback_frames) {
    if (!rollback_frames) return true;
    size_t count = (size_t)rollback_frames + 1; // The frame under way has a place too.
    history->frames = allocate_zeroed(allocator, count * sizeof *history->frames, 8);
    history->count = history->frames ? count : 0;
    return history->frames;
}

void weft_history_destroy(OutletHistory *history, const weft_allocator *allocator) {
    for (size_t i = 0; i < history->count; i++) map_free(allocator, &history->frames[i].counts);
    weft_free(allocator, history->frames, history->count * sizeof *history->frames);
}

// Any frame may be the next busy one, so each keeps room for the busiest of all.
void weft_history_trim(OutletHistory *history, const weft_allocator *allocator) {
    size_t busiest = 0;
    for (size_t i = 0; i < history->count; i++)
        busiest = larger_of(busiest, history->frames[i].counts.room.busiest);
    for (size_t i = 0; i < history->count; i++) {
        history->frames[i].counts.room.busiest = busiest;
        map_trim(allocator, &history->frames[i].counts);
    }
}

uint64_t weft_history_key(const Type *type, const weft_event *event) {
    const unsigned char *payload = event_bytes(event);
    uint64_t hash = scatter(HASH_START + type->desc.id_);
    if (!type->desc.fields) return hash_bytes(hash, payload, event->size_);
    weft_values_ at;
    WEFT_FOR_VALUES_ (&at, &type->desc, payload, event->size_)
        hash = hash_bytes(scatter(hash), at.bytes, at.size);
    return hash;
}

static Map *counts_of(OutletHistory *history, uint64_t step) {
    FrameHistory *frame = &history->frames[step % history->count];
    if (frame->step != step) map_clear(&frame->counts);
    frame->step = step;
    return &frame->counts;
}

bool weft_history_repeats(OutletHistory *history, uint64_t step, uint64_t key) {
    Map *counts = counts_of(history, step);
    const MapItem *passed = map_find(counts, PASSED, key);
    MapItem *matched = map_find(counts, MATCHED, key);
    if (!passed || matched->value.number == passed->value.number) return false;
    matched->value.number++;
    return true;
}

bool weft_history_add(OutletHistory *history, const weft_allocator *allocator, uint64_t step,
                      uint64_t key) {
    Map *counts = counts_of(history, step);
    if (!map_make_room(allocator, counts, 2)) return false;
    map_put(counts, PASSED, key)->value.number++;
    map_put(counts, MATCHED, key)->value.number++;
    return true;
}

void weft_history_rewind(OutletHistory *history, uint64_t step) {
    for (size_t i = 0; i < history->count; i++) {
        Map *counts = &history->frames[i].counts;
        for (size_t k = 0; history->frames[i].step >= step && k < map_size(counts); k++)
            if (counts->items[k].kind == MATCHED) counts->items[k].value.number = 0;
    }
}

void weft_history_forget(OutletHistory *history, uint64_t step) {
    for (size_t i = 0; i < history->count; i++)
        if (history->frames[i].step >= step) map_clear(&history->frames[i].counts);
}
