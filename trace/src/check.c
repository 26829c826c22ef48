// Compares what a replayed game delivers with what was recorded.
#include "compare.h"
#include "replay.h"

#include <inttypes.h>

static const char *show(const Entry *entry, char text[400]) {
    if (!entry) return "nothing more";
    weft_payload_text(entry->seen.type, entry->seen.payload, entry->seen.size, text, 400);
    return text;
}

bool weft_replay_has_same_layout(weft_replay *replay, const weft_type *recorded,
                                 const weft_type *live) {
    const weft_field *field = weft_lost_field(recorded, live);
    char text[PRINTABLE_BYTES];
    if (weft_bus_is_cosmetic(replay->life.bus, live)) return !field && recorded->size == live->size;
    if (field)
        replay->result = weft_bus_fail(replay->life.bus, WEFT_CONFLICT, REPLAY_CALL, live->name,
                                       "the field %s has changed since the recording",
                                       weft_printable_(field->name, text));
    else if (recorded->size != live->size)
        replay->result = weft_bus_fail(replay->life.bus, WEFT_CONFLICT, REPLAY_CALL, live->name,
                                       "it had %zu bytes when it was recorded, and now has %zu",
                                       recorded->size, live->size);
    return replay->result == WEFT_OK;
}

static void diverge(weft_replay *replay, const Entry *recorded, const Entry *live,
                    const weft_field *field) {
    char a[400], b[400], name[PRINTABLE_BYTES];
    const Entry *either = live ? live : recorded;
    if (!replay->doubt[0])
        snprintf(replay->doubt, sizeof replay->doubt,
                 "event %" PRIu64 ":%" PRIu32 " differs%s%s: recorded %s, replayed %s",
                 either->seen.frame, either->seen.index, field ? " in " : "",
                 field ? weft_printable_(field->name, name) : "", show(recorded, a), show(live, b));
    if (replay->progress.begun) {
        static const char *const makers[FORMAT_VERSION + 1] = {
            [1] =
                "; release 1.0 made the recording, and may have met a result that is now corrected",
            [2] = "; release 1.1 made the recording, and may have met a result that is now "
                  "corrected"};
        const char *maker = makers[replay->reader.chunks.version];
        replay->result = weft_bus_fail(replay->life.bus, WEFT_DIVERGED, REPLAY_CALL, NULL, "%s%s",
                                       replay->doubt, maker ? maker : "");
    } else {
        replay->checking = replay->frame;
        replay->progress.checked = 0;
    }
}

// Before version 3, all that a cosmetic event caused was recorded as cosmetic too.
bool weft_replay_next_simulated(const weft_replay *replay, Frame *frame, Entry *entry) {
    while (weft_frame_next_event_(frame, entry)) {
        const weft_observation *seen = &entry->seen;
        bool spread = seen->cause.cosmetic && replay->reader.chunks.version < 3;
        const weft_type *live =
            spread ? weft_bus_find_type(replay->life.bus, seen->type->name) : NULL;
        if (!seen->cosmetic || (live && !weft_bus_is_cosmetic(replay->life.bus, live))) return true;
    }
    return false;
}

// The payloads that an event holds have no fields in the recording, but their values are there.
static const weft_field *differing_rest(const weft_replay *replay, const weft_observation *recorded,
                                        const weft_observation *live) {
    static const weft_field rest = {.name = "its parts"};
    const weft_bus *bus = replay->life.bus;
    if (!live->type->walk_rest_ || replay->reader.chunks.version < 3) return NULL;
    return weft_bus_digest_(bus, live->type, recorded->payload, recorded->size) !=
                   weft_bus_digest_(bus, live->type, live->payload, live->size)
               ? &rest
               : NULL;
}

void weft_replay_check(weft_replay *replay, const weft_observation *seen) {
    if (!replay_runs(replay) || (replay->doubt[0] && !replay->progress.begun)) return;
    if (seen)
        replay->result = weft_bus_check_described_(replay->life.bus, seen->type, seen->payload,
                                                   seen->size, REPLAY_CALL);
    if (replay->result != WEFT_OK) return;
    Entry recorded, live = {.seen = seen ? *seen : (weft_observation){0}};
    bool has_recorded = weft_replay_next_simulated(replay, &replay->checking, &recorded);
    replay->progress.checked += has_recorded;
    if (!has_recorded && (!seen || replay->frame.header.ending == ENDS_IN_HANDLER)) return;
    if (!has_recorded || !seen || strcmp(recorded.seen.type->name, seen->type->name) != 0) {
        diverge(replay, has_recorded ? &recorded : NULL, seen ? &live : NULL, NULL);
    } else if (weft_replay_has_same_layout(replay, recorded.seen.type, seen->type)) {
        Entry as_recorded = live; // Only the fields that it had then can be compared.
        as_recorded.seen.type = recorded.seen.type;
        const weft_field *field = weft_differing_field_(&recorded, &as_recorded);
        if (!field) field = differing_rest(replay, &recorded.seen, seen);
        if (field) diverge(replay, &recorded, &live, field);
    }
}
