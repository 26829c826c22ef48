// Feeds a frame's arrivals back in, each at its dispatch, and keeps live ones out.
//
// A game that dispatches once for each picture makes other numbers of dispatches in a replay. So
// dispatches are matched by the game's work. One that follows such work, or ends the frame, stands
// for the next recorded one that did. The others are idle. Recorded idle ones that had input are
// all made at the game's first, so that its next work sees that input however few it makes. Any
// that the game leaves out are made up for, and any that it adds admit only live events.
#include "replay.h"

// What a recording cannot give, or what the application must hear even during a replay, such as a
// close. The simulation hears of neither.
static bool is_live(const weft_replay *replay, const weft_type *type) {
    bool vital =
        type->critical && type->categories & WEFT_CATEGORY_APPLICATION && !type->for_outlets_;
    return (vital || !weft_type_is_whole_(type)) && weft_bus_is_cosmetic(replay->life.bus, type);
}

static bool admits(const weft_type *type, bool fed, void *user) {
    const weft_replay *replay = user;
    return is_live(replay, type) || (fed && weft_bus_is_cosmetic(replay->life.bus, type));
}

static void show_watcher(const weft_event *event, void *user) {
    const weft_replay *replay = user;
    if (replay->watcher) replay->watcher(event, &(weft_writer){0}, replay->watcher_user);
}

static void refuse_arrival(weft_replay *replay, const weft_type *type,
                           const weft_arrival_ *arrival) {
    weft_bus *bus = replay->life.bus;
    if (weft_bus_is_cosmetic(bus, type)) return;
    replay->result =
        weft_bus_check_described_(bus, type, arrival->payload, arrival->size, REPLAY_CALL);
    if (replay->result == WEFT_OK)
        replay->result = weft_bus_fail(bus, WEFT_CONFLICT, REPLAY_CALL, type->name,
                                       "it came from outside and %s, which a recording cannot "
                                       "hold; make it cosmetic, or post plain data",
                                       weft_bus_is_owning(bus, type) ? "owns memory"
                                                                     : "had more than its fields");
}

// An event of a type that is gone is found missing, unless it is cosmetic.
static void feed_arrival(weft_replay *replay, weft_writer *writer, const Entry *entry) {
    weft_bus *bus = replay->life.bus;
    weft_arrival_ arrival = entry->arrival;
    if (arrival.type) {
        const weft_type *type = weft_bus_find_type(bus, arrival.type->name);
        if (!type || is_live(replay, type) ||
            !weft_replay_has_same_layout(replay, arrival.type, type))
            return;
        if (entry->partial || !weft_type_is_whole_(type)) {
            refuse_arrival(replay, type, &arrival);
            return;
        }
        arrival.type = type;
    }
    if (arrival.type || arrival.when.tag) weft_bus_feed_(bus, writer, &arrival);
}

// Feeds all that had arrived by the time that so many dispatches had begun.
static void feed_up_to(weft_replay *replay, uint32_t dispatches) {
    weft_writer writer = weft_writer_open(replay->life.bus);
    Entry entry;
    for (Frame ahead = replay->feeding;
         replay_runs(replay) && weft_frame_next_(&ahead, &entry) && entry.dispatches <= dispatches;
         replay->feeding = ahead, replay->progress.fed++)
        if (entry.is_arrival) feed_arrival(replay, &writer, &entry);
    weft_writer_end(&writer);
    if (replay_runs(replay) && replay->feeding.slept) weft_bus_note_sleep_(replay->life.bus);
    replay->progress.recorded = dispatches;
}

// The idle dispatches that the recording has next.
typedef struct Idle {
    uint64_t count;
    uint64_t up_to_input; // How many of them it takes to have all their input.
} Idle;

// Before version 3 a dispatch does not say whether the game had acted, so its events must tell.
static bool shows_work(const Entry *entry) {
    const weft_observation *seen = &entry->seen;
    return entry->is_dispatch ? entry->after_work
                              : entry->is_event && !seen->cosmetic && seen->wave == 0 &&
                                    seen->origin == WEFT_FROM_FRAME;
}

static Idle look_ahead(const weft_replay *replay) {
    uint64_t made = replay->progress.recorded, end = replay->dispatches, input = made;
    Entry entry;
    for (Frame ahead = replay->feeding;
         replay_runs(replay) && weft_frame_next_(&ahead, &entry) && entry.dispatches < end;) {
        if (entry.dispatches > made && shows_work(&entry)) end = entry.dispatches;
        if (entry.is_arrival && entry.dispatches < end) input = entry.dispatches;
    }
    if (!replay_runs(replay) || end <= made) return (Idle){0};
    return (Idle){end - 1 - made, (input < end ? input : end - 1) - made};
}

// A send between two dispatches is work too, so all before the next must have come again.
static bool is_up_to_date(const weft_replay *replay) {
    Entry entry;
    Frame ahead = replay->checking;
    return replay_runs(replay) && (!weft_replay_next_simulated(replay, &ahead, &entry) ||
                                   entry.dispatches > replay->progress.recorded);
}

static void feed_next(weft_replay *replay) {
    feed_up_to(replay, (uint32_t)replay->progress.recorded + 1);
}

// Makes up to `count` of the recorded dispatches, and returns how many.
static uint64_t catch_up(weft_replay *replay, uint64_t count, const char *call) {
    uint64_t made = 0;
    for (; made < count && is_up_to_date(replay); made++) {
        feed_next(replay);
        weft_bus_dispatch_some_(replay->life.bus, WEFT_ADMIT_ALL_ & ~(unsigned)WEFT_ADMIT_OWN_,
                                call);
    }
    return made;
}

static unsigned prepare(unsigned kinds, bool last, const char *call, void *user) {
    weft_replay *replay = user;
    Progress *progress = &replay->progress;
    const unsigned live = kinds & ~(unsigned)WEFT_ADMIT_EARLIER_;
    Idle idle = look_ahead(replay);
    bool shows_calls = replay->reader.chunks.version >= 3;
    if (last || weft_bus_has_acted_(replay->life.bus, shows_calls)) {
        catch_up(replay, idle.count, call);
        progress->ahead = 0;
        if (last)
            feed_up_to(replay, UINT32_MAX);
        else if (progress->recorded + 1 < replay->dispatches)
            feed_next(replay);
        return kinds;
    }
    if (!replay_runs(replay)) return kinds;
    if (progress->ahead || !idle.count) {
        progress->ahead -= progress->ahead > 0;
        return live;
    }
    uint64_t made = catch_up(replay, idle.up_to_input - (idle.up_to_input > 0), call);
    if (!is_up_to_date(replay)) return live; // The rest of the row waits for the game's send.
    progress->ahead = made;
    feed_next(replay);
    return kinds;
}

const weft_feeder_ weft_replay_feeder = {admits, show_watcher, prepare};
