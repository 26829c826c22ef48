// A replay's life, and its way through the file; see replay.h.
#include "replay.h"

#include "../../port/thread.h"
#include "../seams/peek.h"

#include <inttypes.h>

enum { NOTE_KEY = 1, CHECKPOINT_ALIGNMENT = 16 };

// A forked child shares the file's position, so reading would spoil its parent's replay.
static bool may_read(weft_replay *replay) {
    if (replay->process == process_id()) return true;
    replay->result = weft_bus_fail(replay->life.bus, WEFT_UNAVAILABLE, REPLAY_CALL, NULL,
                                   "a forked child cannot go on with its parent's replay");
    return false;
}

static void load_frame(weft_replay *replay) {
    replay->progress = (Progress){.position = reader_position(&replay->reader)};
    replay->step = weft_recording_next_(&replay->reader, &replay->frame);
    if (replay->step == STEP_FRAME && replay->frame.header.ending == ENDS_UNDER_WAY)
        replay->step = STEP_END;
    Frame walk = replay->feeding = replay->checking = replay->frame;
    for (Entry entry; weft_frame_next_(&walk, &entry);) continue;
    replay->dispatches = walk.dispatches;
    replay->doubt[0] = '\0';
}

static void check_event(const weft_observation *seen, void *replay) {
    if (!seen->cosmetic) weft_replay_check(replay, seen);
}

static void finish_replayed_frame(uint64_t frame, double dt, const weft_report *report,
                                  void *user) {
    (void)frame, (void)dt, (void)report;
    weft_replay *replay = user;
    if (!replay_runs(replay)) return;
    if (!replay->progress.begun) { // The game is not following the recording.
        replay->feeding = replay->checking = replay->frame;
        replay->progress = (Progress){.position = replay->progress.position};
        return;
    }
    weft_replay_check(replay, NULL);
    if (replay->result == WEFT_OK && may_read(replay)) load_frame(replay);
}

static void move_progress(Stream *stream, Progress *progress) {
    uint64_t *numbers[] = {&progress->position, &progress->fed,   &progress->checked,
                           &progress->recorded, &progress->ahead, &progress->begun};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        move_number(stream, numbers[i], 8);
}

static weft_note_ note_progress(void *user) {
    weft_replay *replay = user;
    move_progress(&(Stream){.out = replay->note, .end = sizeof replay->note}, &replay->progress);
    return (weft_note_){NOTE_KEY, replay->note, sizeof replay->note};
}

static void resume(weft_replay *replay, Progress progress) {
    if (!weft_recording_seek_(&replay->reader, progress.position)) {
        replay->result = weft_bus_fail(replay->life.bus, WEFT_UNAVAILABLE, REPLAY_CALL, NULL,
                                       "following a rewind needs a file that can seek");
        return;
    }
    load_frame(replay);
    replay->progress = progress;
    Entry entry;
    while (progress.fed-- && weft_frame_next_(&replay->feeding, &entry)) continue;
    while (progress.checked-- && weft_replay_next_simulated(replay, &replay->checking, &entry))
        continue;
}

// A state from before the replay began takes it back to its start. A difference stays found.
static void follow_rewind(const weft_past_ *past, void *user) {
    weft_replay *replay = user;
    if (replay->seeking || replay->result != WEFT_OK || !may_read(replay)) return;
    weft_note_ note = weft_past_note_(past, NOTE_KEY);
    Progress progress = {.position = FIRST_POSITION};
    if (note.bytes) move_progress(&(Stream){.in = note.bytes, .end = note.size}, &progress);
    resume(replay, progress);
}

static void cut_replay(weft_tether_ *tether) {
    weft_replay_destroy((weft_replay *)tether);
}

weft_result weft_replay_create(weft_bus *bus, const char *path, weft_replay **replay) {
    const char *call = "weft_replay_create";
    static const weft_witness_ witness = {.note = note_progress, .rewound = follow_rewind};
    *replay = NULL;
    if (!path) return weft_bus_fail(bus, WEFT_INVALID, call, NULL, "the path is NULL");
    weft_replay *made = weft_life_begin(bus, sizeof *made, cut_replay, call);
    if (!made) return WEFT_NO_MEMORY;
    made->process = process_id();
    made->reader.joins_restores = true;
    weft_result result = weft_recording_open_(&made->reader, weft_file_open(path, false));
    if (result != WEFT_OK)
        weft_bus_fail(bus, result, call, NULL, "%s: %s", path, made->reader.chunks.message);
    else if (made->reader.chunks.filtered)
        result =
            weft_bus_fail(bus, WEFT_INVALID, call, NULL, "%s: it was recorded with a filter", path);
    else
        result = weft_bus_observe(bus, &(weft_observer_desc){.event = check_event,
                                                             .frame = finish_replayed_frame,
                                                             .user = made,
                                                             .owner = made,
                                                             .witness_ = &witness});
    if (result != WEFT_OK) {
        weft_replay_destroy(made);
        return result;
    }
    weft_bus_set_feeder_(bus, &weft_replay_feeder, made);
    load_frame(made);
    *replay = made;
    return WEFT_OK;
}

void weft_replay_destroy(weft_replay *replay) {
    if (!replay) return;
    const weft_allocator *allocator = weft_bus_allocator(replay->life.bus);
    weft_bus_set_feeder_(replay->life.bus, NULL, replay);
    weft_recording_close_(&replay->reader);
    weft_free(allocator, replay->checkpoint, replay->checkpoint_bytes);
    weft_life_end(&replay->life);
}

static weft_result report_step(weft_replay *replay, Step step, const char *call) {
    return weft_bus_fail(replay->life.bus, step == STEP_NO_MEMORY ? WEFT_NO_MEMORY : WEFT_DAMAGED,
                         call, NULL, "the recording stops here: %s", replay->reader.chunks.message);
}

// A game that restores may do so before or after it asks for the frame.
static bool has_frame_number(const Frame *frame, uint64_t number) {
    bool found = number == frame->header.number;
    for (const Part *part = frame->part; part != frame->parts_end; part++)
        found |= part->header.number == number;
    return found;
}

bool weft_replay_next(weft_replay *replay, double *dt) {
    if (replay->result != WEFT_OK || replay->step == STEP_END) return false;
    if (replay->step != STEP_FRAME) {
        weft_result result = report_step(replay, replay->step, REPLAY_CALL);
        if (replay->step != STEP_CUT_SHORT) replay->result = result;
        replay->step = STEP_END;
        return false;
    }
    if (!has_frame_number(&replay->frame, weft_bus_frame(replay->life.bus)))
        replay->result =
            weft_bus_fail(replay->life.bus, WEFT_DIVERGED, REPLAY_CALL, NULL,
                          "the recording is at frame %" PRIu64 ", but the bus is at %" PRIu64,
                          replay->frame.header.number, weft_bus_frame(replay->life.bus));
    *dt = replay->frame.header.dt;
    replay->progress.begun = true;
    return replay->result == WEFT_OK;
}

bool weft_replay_peek_(const weft_replay *replay, const weft_type *type, void *payloads,
                       size_t count) {
    size_t found = 0;
    Frame ahead = replay->checking;
    for (Entry entry; weft_replay_next_simulated(replay, &ahead, &entry);) {
        bool wanted = strcmp(entry.seen.type->name, type->name) == 0;
        if (!wanted && found) break;
        if (!wanted) continue;
        if (found == count || entry.seen.size != type->size) return false;
        memcpy((char *)payloads + found++ * type->size, entry.seen.payload, type->size);
    }
    return found == count;
}

weft_result weft_replay_result(const weft_replay *replay) {
    return replay->result;
}

static weft_result enter_checkpoint(weft_replay *replay, const Part *part, const char *call) {
    const weft_allocator *allocator = weft_bus_allocator(replay->life.bus);
    Stream stream = {.in = part->records, .end = (size_t)part->header.record_bytes};
    Blob state = {0};
    move_blob(&stream, &state, 8);
    size_t size = stream.end - stream.at;
    void *copy = size ? weft_allocate(allocator, size, CHECKPOINT_ALIGNMENT) : NULL;
    if (size && !copy)
        return weft_bus_fail(replay->life.bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    replay->seeking = true;
    weft_result result = weft_bus_rewind(replay->life.bus, state.bytes, (size_t)state.size);
    if (result != WEFT_OK) {
        weft_free(allocator, copy, size);
        return result;
    }
    weft_bus_forget_future_(replay->life.bus);
    weft_free(allocator, replay->checkpoint, replay->checkpoint_bytes);
    replay->checkpoint = size ? memcpy(copy, stream.in + stream.at, size) : NULL;
    replay->checkpoint_bytes = size;
    return WEFT_OK;
}

weft_result weft_replay_seek(weft_replay *replay, uint64_t frame, weft_checkpoint *checkpoint) {
    const char *call = "weft_replay_seek";
    Reader *reader = &replay->reader;
    *checkpoint = (weft_checkpoint){0};
    if (!may_read(replay)) return replay->result;
    if (!reader->can_seek)
        return weft_bus_fail(replay->life.bus, WEFT_UNAVAILABLE, call, NULL,
                             "the file cannot seek");
    Progress before = replay->progress;
    Position found;
    Part part;
    replay->step = STEP_END; // Its frame is gone.
    Step step = weft_timeline_find_checkpoint(reader, frame, &found);
    if (step == STEP_FRAME && weft_recording_seek_(reader, found))
        step = weft_recording_next_part(reader, &part, &found);
    else if (step == STEP_FRAME)
        step = STEP_END;
    weft_result result = step == STEP_FRAME ? enter_checkpoint(replay, &part, call)
                         : step != STEP_END
                             ? report_step(replay, step, call)
                             : weft_bus_fail(replay->life.bus, WEFT_UNAVAILABLE, call, NULL,
                                             "the recording has no checkpoint");
    replay->seeking = false;
    resume(replay, result == WEFT_OK ? (Progress){.position = found} : before);
    if (result != WEFT_OK) return result;
    replay->result = WEFT_OK;
    *checkpoint = (weft_checkpoint){replay->checkpoint, replay->checkpoint_bytes};
    return WEFT_OK;
}

void weft_replay_set_watcher(weft_replay *replay, weft_handler *watcher, void *user) {
    replay->watcher = watcher;
    replay->watcher_user = user;
}

weft_result weft_replay_poll(weft_replay *replay) {
    return weft_bus_dispatch_some_(replay->life.bus, WEFT_ADMIT_POSTS_ | WEFT_ADMIT_FED_,
                                   "weft_replay_poll");
}
