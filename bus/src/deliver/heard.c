// Counts the events that an outlet has passed; see heard.h.
#include "heard.h"

enum { PASSED = 1, MATCHED }; // The kinds in a frame's map.

bool weft_heard_create(Heard *heard, const weft_allocator *allocator, uint32_t rollback_frames) {
    if (!rollback_frames) return true;
    size_t count = (size_t)rollback_frames + 1; // The frame under way has a place too.
    heard->frames = allocate_zeroed(allocator, count * sizeof *heard->frames, 8);
    heard->count = heard->frames ? count : 0;
    return heard->frames;
}

void weft_heard_destroy(Heard *heard, const weft_allocator *allocator) {
    for (size_t i = 0; i < heard->count; i++) map_free(allocator, &heard->frames[i].counts);
    weft_free(allocator, heard->frames, heard->count * sizeof *heard->frames);
}

// Any frame may be the next busy one, so each keeps room for the busiest of all.
void weft_heard_trim(Heard *heard, const weft_allocator *allocator) {
    size_t busiest = 0;
    for (size_t i = 0; i < heard->count; i++)
        busiest = larger_of(busiest, heard->frames[i].counts.room.busiest);
    for (size_t i = 0; i < heard->count; i++) {
        heard->frames[i].counts.room.busiest = busiest;
        map_trim(allocator, &heard->frames[i].counts);
    }
}

uint64_t weft_heard_key(const Type *type, const weft_event *event) {
    const unsigned char *payload = event_bytes(event);
    uint64_t hash = scatter(HASH_START + type->desc.id_);
    if (!type->desc.fields) return hash_bytes(hash, payload, event->size_);
    for (const weft_field *field = type->desc.fields; field->name; field++)
        hash = hash_bytes(scatter(hash), payload + field->offset,
                          weft_field_bytes(field, payload, event->size_));
    return hash;
}

static Map *counts_of(Heard *heard, uint64_t step) {
    HeardFrame *frame = &heard->frames[step % heard->count];
    if (frame->step != step) map_clear(&frame->counts);
    frame->step = step;
    return &frame->counts;
}

bool weft_heard_repeats(Heard *heard, uint64_t step, uint64_t key) {
    Map *counts = counts_of(heard, step);
    const MapItem *passed = map_find(counts, PASSED, key);
    MapItem *matched = map_find(counts, MATCHED, key);
    if (!passed || matched->value.number == passed->value.number) return false;
    matched->value.number++;
    return true;
}

bool weft_heard_add(Heard *heard, const weft_allocator *allocator, uint64_t step, uint64_t key) {
    Map *counts = counts_of(heard, step);
    if (!map_make_room(allocator, counts, 2)) return false;
    map_put(counts, PASSED, key)->value.number++;
    map_put(counts, MATCHED, key)->value.number++;
    return true;
}

void weft_heard_rewind(Heard *heard, uint64_t step) {
    for (size_t i = 0; i < heard->count; i++) {
        Map *counts = &heard->frames[i].counts;
        for (size_t k = 0; heard->frames[i].step >= step && k < map_size(counts); k++)
            if (counts->items[k].kind == MATCHED) counts->items[k].value.number = 0;
    }
}

void weft_heard_forget(Heard *heard, uint64_t step) {
    for (size_t i = 0; i < heard->count; i++)
        if (heard->frames[i].step >= step) map_clear(&heard->frames[i].counts);
}
