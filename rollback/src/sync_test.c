// Keeps each frame's events and world, to say what differs when it comes out another way.
#include "match.h"

#include <stdio.h>

// Stands before the values of an event in a trail, which are padded to its own alignment.
typedef struct Noted {
    const weft_type *type;
    size_t size;
} Noted;

static size_t noted_bytes(size_t size) {
    return sizeof(Noted) + (size + sizeof(Noted) - 1) / sizeof(Noted) * sizeof(Noted);
}

void weft_match_note_event(const weft_observation *seen, void *user) {
    weft_rollback *match = user;
    Bytes *events = &match->trail.events;
    if (seen->cosmetic || !match->running) return;
    match->trail_is_cut |= !array_make_room(match->allocator, events, noted_bytes(seen->size));
    if (match->trail_is_cut) return;
    Noted *noted = (void *)(events->at + events->count);
    *noted = (Noted){seen->type, seen->size};
    weft_bus_copy_values_(match->bus, seen->type, noted + 1, seen->payload, seen->size, false);
    events->count += noted_bytes(seen->size);
}

static const Noted *noted_at(const Bytes *events, size_t at) {
    return at < events->count ? (const void *)(events->at + at) : NULL;
}

// The same for the same events in any order.
static uint64_t sum_of(const Bytes *events) {
    uint64_t sum = 0;
    const Noted *noted;
    for (size_t at = 0; (noted = noted_at(events, at)); at += noted_bytes(noted->size))
        sum += scatter(hash_words((const unsigned char *)noted, sizeof *noted + noted->size));
    return sum;
}

static const char *differing_field(const Noted *a, const Noted *b, weft_values_ *at) {
    const unsigned char *other = (const unsigned char *)(b + 1);
    WEFT_FOR_VALUES_ (at, a->type, a + 1, smaller_of(a->size, b->size))
        if (at->field && memcmp(at->bytes, other + (at->bytes - at->payload), at->size) != 0)
            return at->field->name;
    return "its length or tail";
}

static bool explain_events(const Bytes *before, const Bytes *now, char *text, size_t capacity) {
    size_t at = 0, index = 0;
    const Noted *a, *b;
    for (;; at += noted_bytes(a->size), index++) {
        a = noted_at(before, at), b = noted_at(now, at);
        if (!a || !b || a->size != b->size || memcmp(a, b, sizeof *a + a->size) != 0) break;
    }
    if (!a && !b) return false;
    char was[160] = "nothing", is[160] = "nothing";
    if (a) weft_payload_text(a->type, a + 1, a->size, was, sizeof was);
    if (b) weft_payload_text(b->type, b + 1, b->size, is, sizeof is);
    weft_values_ values;
    if (sum_of(before) == sum_of(now))
        snprintf(text, capacity,
                 "the same events came in another order, from event %zu on, which was %s and is "
                 "%s; does a writer's index depend on timing?",
                 index, was, is);
    else if (a && b && a->type == b->type)
        snprintf(text, capacity, "event %zu differs in %s: it was %s and is %s", index,
                 differing_field(a, b, &values), was, is);
    else
        snprintf(text, capacity, "event %zu was %s and is %s", index, was, is);
    return true;
}

static bool explain_world(const Bytes *before, const Bytes *now, char *text, size_t capacity) {
    size_t at = 0;
    while (at < before->count && at < now->count && before->at[at] == now->at[at]) at++;
    if (at == before->count && at == now->count) return false;
    snprintf(text, capacity,
             "the events agree, but the world differs in byte %zu; is that padding, or set from "
             "outside the snapshot?",
             at);
    return true;
}

weft_result weft_match_check_trail(weft_rollback *match, bool again) {
    Trail *now = &match->trail, *before = &past_of(match, match->frame)->trail;
    if (match->trail_is_cut) return fail_memory(match, ADVANCE_CALL);
    if (again && match->hashes.all == turn_of(match, match->frame)->hash) return WEFT_OK;
    if (weft_match_save_world(match, &now->world, ADVANCE_CALL)) return WEFT_NO_MEMORY;
    if (!again) {
        Trail spare = *before;
        *before = *now;
        *now = spare;
        return WEFT_OK;
    }
    char text[600];
    bool found = explain_events(&before->events, &now->events, text, sizeof text) ||
                 explain_world(&before->world, &now->world, text, sizeof text);
    match->desync = match->frame;
    return weft_bus_warn_(match->bus, WEFT_DIVERGED, ADVANCE_CALL,
                          "frame %" PRIu64 " came out differently: %s", match->frame,
                          found ? text : "a scene, the checksum, a delay or an amendment differs");
}
