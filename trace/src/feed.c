// Feeds a frame's arrivals back in, each at its dispatch, and keeps live ones out.
//
// A game that dispatches once for each picture makes other numbers of dispatches in a replay. The
// one that ends a frame is always matched with the recorded one that did. Any that the game leaves
// out, the bus makes up for, provided that all they delivered came from outside or from the past.
// Once the numbers have differed, it does that at the first chance, so that the game's own work
// sees the input, as it did when it was recorded.
#include "replay.h"

#include <weft/release.h>

// What the application must hear even during a replay, as long as the simulation does not.
static bool is_live(const weft_replay *replay, const weft_type *type) {
    return type->critical && type->categories & WEFT_CATEGORY_APPLICATION &&
           weft_bus_is_cosmetic(replay->bus, type);
}

static bool admits(const weft_type *type, bool fed, void *user) {
    const weft_replay *replay = user;
    return is_live(replay, type) || (fed && weft_bus_is_cosmetic(replay->bus, type));
}

static void show_watcher(const weft_event *event, void *user) {
    const weft_replay *replay = user;
    if (replay->watcher) replay->watcher(event, &(weft_writer){0}, replay->watcher_user);
}

static void feed_arrival(weft_replay *replay, weft_writer *writer, weft_arrival_ arrival) {
    weft_bus *bus = replay->bus;
    if (arrival.type) {
        // An event of a type that is gone is found missing, unless it is cosmetic.
        const weft_type *type = weft_bus_find_type(bus, arrival.type->name);
        if (!type || is_live(replay, type) ||
            !weft_replay_has_same_layout(replay, arrival.type, type))
            return;
        if (weft_bus_is_owning(bus, type)) {
            if (!weft_bus_is_cosmetic(bus, type))
                replay->result =
                    weft_bus_fail(bus, WEFT_CONFLICT, REPLAY_CALL, type->name,
                                  "it came from outside and owns memory, which a recording "
                                  "cannot hold; make it cosmetic, or post plain data");
            return;
        }
        arrival.type = type;
    }
    weft_bus_feed_(bus, writer, &arrival);
}

// Feeds all that had arrived by the time that so many dispatches had begun.
static void feed_up_to(weft_replay *replay, uint32_t dispatches) {
    weft_writer writer = weft_writer_open(replay->bus);
    Entry entry;
    for (Frame ahead = replay->feeding;
         replay_runs(replay) && weft_frame_next_(&ahead, &entry) && entry.dispatches <= dispatches;
         replay->feeding = ahead, replay->progress.fed++)
        if (entry.is_arrival) feed_arrival(replay, &writer, entry.arrival);
    weft_writer_end(&writer);
    replay->progress.recorded = dispatches;
}

// What the next recorded dispatch is like.
typedef struct Upcoming {
    bool is_due;  // It does not end the frame, and all that came before it has been replayed.
    bool has_any; // Arrivals or events.
    bool has_own; // Events from the bus's writer.
} Upcoming;

static Upcoming look_ahead(const weft_replay *replay) {
    uint64_t nth = replay->progress.recorded + 1;
    Entry entry;
    Frame ahead = replay->checking;
    Upcoming upcoming = {
        .is_due = replay_runs(replay) && nth < replay->dispatches &&
                  (!weft_frame_next_simulated_(&ahead, &entry) || entry.dispatches >= nth)};
    for (ahead = replay->feeding;
         upcoming.is_due && weft_frame_next_(&ahead, &entry) && entry.dispatches <= nth;) {
        const weft_observation *seen = &entry.seen;
        upcoming.has_any |= entry.dispatches == nth && seen->origin != WEFT_FROM_SENT;
        upcoming.has_own |= entry.dispatches == nth && seen->origin == WEFT_FROM_FRAME &&
                            seen->wave == 0 && !seen->cosmetic;
    }
    return upcoming;
}

static bool catch_up(bool last, void *user) {
    weft_replay *replay = user;
    while (last || replay->elastic) {
        Upcoming upcoming = look_ahead(replay);
        if (!upcoming.is_due || upcoming.has_own) break;
        feed_up_to(replay, (uint32_t)replay->progress.recorded + 1);
        if (upcoming.has_any) return true;
    }
    return false;
}

static void feed(bool last, bool has_own, void *user) {
    weft_replay *replay = user;
    uint32_t next = (uint32_t)replay->progress.recorded + 1;
    replay->progress.live++;
    if (last)
        feed_up_to(replay, UINT32_MAX);
    else if (!replay->under_way || // A game may peek at the first frame's input with one dispatch.
             (replay->elastic ? has_own && look_ahead(replay).is_due : next < replay->dispatches))
        feed_up_to(replay, next);
}

const weft_feeder_ weft_replay_feeder = {admits, show_watcher, catch_up, feed};
