// Two cursors walk each recorded frame: one feeds outside events in, and one checks what is
// delivered.
#include "catalog.h"
#include "compare.h"
#include "reader.h"

#include <inttypes.h>
#include <weft/release.h>
#include <weft/text.h>

#define REPLAY_CALL "weft_replay"

// Belongs to the bus thread.
struct weft_replay {
    weft_bus *bus;
    weft_result result;
    bool in_frame;
    Frame feeding, checking;
    Reader reader;
};

// What the application must hear even during a replay, as long as the simulation does not.
static bool is_live(const weft_type *type, void *user) {
    return type->critical && type->categories & WEFT_CATEGORY_APPLICATION &&
           weft_bus_is_cosmetic(((weft_replay *)user)->bus, type);
}

static bool runs(const weft_replay *replay) {
    return replay->in_frame && replay->result == WEFT_OK;
}

static const char *show(const Entry *entry, char text[400]) {
    if (!entry) return "nothing more";
    weft_payload_text(entry->seen.type, entry->seen.payload, entry->seen.size, text, 400);
    return text;
}

static bool has_same_layout(weft_replay *replay, const weft_type *recorded, const weft_type *live) {
    const weft_field *field = weft_changed_field_(recorded, live, true);
    char text[PRINTABLE_BYTES];
    if (field)
        replay->result = weft_bus_fail(replay->bus, WEFT_CONFLICT, REPLAY_CALL, live->name,
                                       "the field %s has changed since the recording",
                                       weft_printable_(field->name, text));
    else if (recorded->size != live->size)
        replay->result = weft_bus_fail(replay->bus, WEFT_CONFLICT, REPLAY_CALL, live->name,
                                       "it had %zu bytes when it was recorded, and now has %zu",
                                       recorded->size, live->size);
    return replay->result == WEFT_OK;
}

static void diverge(weft_replay *replay, const Entry *recorded, const Entry *live,
                    const weft_field *field) {
    char a[400], b[400];
    const Entry *either = live ? live : recorded;
    replay->result =
        weft_bus_fail(replay->bus, WEFT_DIVERGED, REPLAY_CALL, NULL,
                      "event %" PRIu64 ":%" PRIu32 " differs%s%s: recorded %s, replayed %s",
                      either->seen.frame, either->seen.index, field ? " in " : "",
                      field ? field->name : "", show(recorded, a), show(live, b));
}

static void feed_entry(weft_replay *replay, weft_writer *writer, const Entry *entry) {
    if (entry->kind == ENTRY_CANCEL) {
        weft_cancel(writer, entry->when.tag);
        return;
    }
    // An event of a type that is gone is found missing, unless it is cosmetic.
    const weft_type *type = weft_bus_find_type(replay->bus, entry->seen.type->name);
    if (!type || is_live(type, replay) || !has_same_layout(replay, entry->seen.type, type)) return;
    if (weft_bus_is_owning(replay->bus, type)) {
        if (!entry->seen.cosmetic)
            replay->result =
                weft_bus_fail(replay->bus, WEFT_CONFLICT, REPLAY_CALL, type->name,
                              "it came from outside and owns memory, which a recording "
                              "cannot hold; make it cosmetic, or post plain data");
    } else if (entry->kind == ENTRY_REPEAT)
        weft_writer_repeat(writer, entry->when, type, entry->seen.payload, entry->seen.size);
    else if (entry->kind == ENTRY_DELAY)
        weft_writer_delay(writer, entry->when, type, entry->seen.payload, entry->seen.size);
    else
        weft_writer_publish(writer, type, entry->seen.payload, entry->seen.size);
}

static void feed(uint32_t dispatch, void *user) {
    weft_replay *replay = user;
    weft_writer writer = weft_writer_feed(replay->bus);
    Entry entry;
    for (Frame ahead = replay->feeding;
         runs(replay) && weft_frame_next_(&ahead, &entry) && entry.seen.dispatch <= dispatch;
         replay->feeding = ahead)
        if (entry.seen.origin == WEFT_FROM_OUTSIDE) feed_entry(replay, &writer, &entry);
    weft_writer_end(&writer);
}

static void check_event(const weft_observation *seen, void *user) {
    weft_replay *replay = user;
    if (!runs(replay) || seen->cosmetic) return;
    Entry recorded, live = {.seen = *seen};
    if (!weft_frame_next_simulated_(&replay->checking, &recorded)) {
        diverge(replay, NULL, &live, NULL);
    } else if (strcmp(recorded.seen.type->name, seen->type->name) != 0) {
        diverge(replay, &recorded, &live, NULL);
    } else if (has_same_layout(replay, recorded.seen.type, seen->type)) {
        const weft_field *field = weft_differing_field_(&live, &recorded);
        if (field) diverge(replay, &recorded, &live, field);
    }
}

static void check_end(uint64_t frame, double dt, const weft_report *report, void *user) {
    (void)frame, (void)dt, (void)report;
    weft_replay *replay = user;
    Entry recorded;
    if (runs(replay) && weft_frame_next_simulated_(&replay->checking, &recorded))
        diverge(replay, &recorded, NULL, NULL);
    replay->in_frame = false;
}

weft_result weft_replay_create(weft_bus *bus, const char *path, weft_replay **replay) {
    const char *call = "weft_replay_create";
    *replay = NULL;
    if (!path) return weft_bus_fail(bus, WEFT_INVALID, call, NULL, "the path is NULL");
    weft_replay *made = weft_trace_allocate(bus, sizeof *made, call);
    if (!made) return WEFT_NO_MEMORY;
    made->bus = bus;
    weft_result result = weft_recording_open_(&made->reader, fopen(path, "rb"));
    if (result != WEFT_OK)
        weft_bus_fail(bus, result, call, NULL, "%s: %s", path, made->reader.message);
    else if (made->reader.filtered)
        result =
            weft_bus_fail(bus, WEFT_INVALID, call, NULL, "%s: it was recorded with a filter", path);
    else
        result = weft_bus_observe(bus, &(weft_observer_desc){.event = check_event,
                                                             .dispatch = feed,
                                                             .frame = check_end,
                                                             .user = made,
                                                             .owner = made});
    if (result != WEFT_OK) {
        weft_replay_destroy(made);
        return result;
    }
    weft_bus_set_gate(bus, is_live, made);
    *replay = made;
    return WEFT_OK;
}

void weft_replay_destroy(weft_replay *replay) {
    if (!replay) return;
    if (weft_unsubscribe_owner(replay->bus, replay)) weft_bus_set_gate(replay->bus, NULL, NULL);
    weft_recording_close_(&replay->reader);
    weft_free(weft_bus_allocator(replay->bus), replay, sizeof *replay);
}

bool weft_replay_next(weft_replay *replay, double *dt) {
    replay->in_frame = false;
    if (replay->result != WEFT_OK) return false;
    Step step = weft_recording_next_(&replay->reader, &replay->feeding);
    if (step != STEP_FRAME && step != STEP_END)
        weft_bus_fail(replay->bus, WEFT_DAMAGED, REPLAY_CALL, NULL, "the recording stops here: %s",
                      replay->reader.message);
    if (step == STEP_GAP || step == STEP_DAMAGE) replay->result = WEFT_DAMAGED;
    if (step != STEP_FRAME) return false;
    uint64_t frame = replay->feeding.header.number;
    if (frame != weft_bus_frame(replay->bus))
        replay->result =
            weft_bus_fail(replay->bus, WEFT_DIVERGED, REPLAY_CALL, NULL,
                          "the recording is at frame %" PRIu64 ", but the bus is at %" PRIu64,
                          frame, weft_bus_frame(replay->bus));
    replay->checking = replay->feeding;
    *dt = replay->feeding.header.dt;
    return replay->in_frame = replay->result == WEFT_OK;
}

weft_result weft_replay_result(const weft_replay *replay) {
    return replay->result;
}
