// Runs frames: new ones, those that were guessed wrong, and those of a sync test.
#include "match.h"

enum { CHECKPOINT_FRAMES = 600 };

void weft_match_announce_world(weft_rollback *match) {
    if (!match->announced)
        weft_bus_send(match->bus, match->world, &match->hashes.world, sizeof match->hashes.world);
    match->announced = true;
}

static bool is_complete(weft_rollback *match, uint64_t frame) {
    uint64_t given = turn_of(match, frame)->given;
    for (uint32_t player = 0; player < match->desc.players; player++)
        if (takes_part(&match->seats[player], frame) && !(given >> player & 1)) return false;
    return true;
}

// A missing input is guessed to be that of the frame before.
static void choose_inputs(weft_rollback *match, uint64_t frame, unsigned char *inputs) {
    uint64_t given = turn_of(match, frame)->given;
    const unsigned char *before = past_of(match, frame + match->past_count - 1)->inputs;
    size_t size = match->input->size;
    for (size_t player = 0, at = 0; player < match->desc.players; player++, at += size) {
        if (takes_part(&match->seats[player], frame))
            memcpy(inputs + at, (given >> player & 1 ? given_for(match, frame) : before) + at,
                   size);
        else
            memset(inputs + at, 0, size);
    }
}

static weft_result read_inputs(weft_rollback *match, unsigned char *inputs) {
    double dt;
    if (!weft_replay_next(match->replay, &dt)) {
        weft_result result = weft_replay_result(match->replay);
        return result ? result : WEFT_STALE;
    }
    return weft_replay_peek_(match->replay, match->input, inputs, match->desc.players)
               ? WEFT_OK
               : weft_bus_warn_(match->bus, WEFT_CONFLICT, ADVANCE_CALL,
                                "the recording is no match of %" PRIu32 " players with this input",
                                match->desc.players);
}

static void confirm_next(weft_rollback *match) {
    weft_match_check_claims(match, turn_of(match, match->confirmed++), ADVANCE_CALL);
}

static weft_result play_frame(weft_rollback *match, const unsigned char *inputs) {
    weft_bus *bus = match->bus;
    weft_bus_catch_up_(bus);
    match->events = match->delays = match->trail.events.count = 0;
    match->trail_is_cut = false;
    weft_match_announce_world(match);
    for (size_t at = 0; at < match->inputs_bytes; at += match->input->size)
        weft_bus_send(bus, match->input, inputs + at, match->input->size);
    weft_writer *before = weft_writer_use(weft_bus_writer(bus));
    match->desc.step(bus, inputs, match->desc.user);
    weft_writer_use(before);
    match->announced = false;
    weft_result result = weft_end_frame(bus, match->desc.dt).result;
    weft_bus_catch_up_(bus);
    return result;
}

// Returns false if the frame could not be made. A frame that fails is made all the same.
static bool run_frame(weft_rollback *match, bool as_test, weft_result *failure) {
    uint64_t frame = match->frame;
    unsigned char *inputs = past_of(match, frame)->inputs;
    bool sure =
        !as_test && frame == match->confirmed && (match->replay || is_complete(match, frame));
    bool marks = match->recorder && (frame == match->first || frame % CHECKPOINT_FRAMES == 0);
    weft_result result = WEFT_OK;
    // The first also tells the scenes that objects may come back, as they do when a replay seeks.
    if (!sure || marks || frame == match->first || match->desc.sync_test)
        result = weft_match_take_snapshot(match, ADVANCE_CALL);
    if (!result && match->replay) result = read_inputs(match, inputs);
    if (!result && marks) result = weft_match_checkpoint(match);
    if (result) *failure = result;
    if (result) return false;

    if (!match->replay && !as_test) choose_inputs(match, frame, inputs);
    match->confirming = sure;
    result = play_frame(match, inputs);
    if (match->replay && weft_replay_result(match->replay) == WEFT_DIVERGED) {
        match->desync = frame;
        match->ended = WEFT_DIVERGED;
    }
    if (!*failure) *failure = result;
    if (weft_match_hash_world(match)) match->ended = WEFT_NO_MEMORY;
    const uint64_t parts[] = {match->hashes.all, match->events, match->delays, match->hashes.world};
    match->hashes.all = hash_words((const unsigned char *)parts, sizeof parts);
    if (match->desc.sync_test && !match->ended)
        match->ended = weft_match_check_trail(match, as_test);
    if (!as_test) turn_of(match, frame)->hash = match->hashes.all;
    if (match->frame++ == match->reached) match->reached++;
    match->confirming = false;
    if (sure) confirm_next(match);
    return !match->ended;
}

static bool run_up_to_date(weft_rollback *match, bool as_test, weft_result *failure) {
    while (match->frame < match->reached)
        if (!run_frame(match, as_test, failure)) return false;
    return true;
}

static bool mend(weft_rollback *match, weft_result *failure) {
    uint64_t right = match->confirmed;
    for (; right < match->frame; right++) {
        choose_inputs(match, right, match->scratch);
        if (memcmp(match->scratch, past_of(match, right)->inputs, match->inputs_bytes) != 0) break;
        if (right == match->confirmed && is_complete(match, right)) confirm_next(match);
    }
    if (!match->ended && right < match->frame) {
        match->rollbacks++;
        match->frames_again += match->frame - right;
        match->ended = weft_match_go_back(match, right);
    }
    return !match->ended && run_up_to_date(match, false, failure);
}

// They may be registered at any time, as when a window opens.
static void make_devices_cosmetic(weft_rollback *match) {
    const uint64_t local = WEFT_CATEGORY_APPLICATION | WEFT_CATEGORY_INPUT;
    const weft_type *type;
    for (size_t i = 0; (type = weft_bus_type_at(match->bus, i)); i++)
        if (type->categories & local && !weft_bus_is_cosmetic(match->bus, type) &&
            strncmp(type->name, "weft_", strlen("weft_")) == 0)
            weft_bus_set_cosmetic(match->bus, type, true);
}

static weft_result advance(weft_rollback *match) {
    weft_result failure = WEFT_OK;
    if (!mend(match, &failure)) return match->ended ? match->ended : failure;
    uint64_t frame = match->frame, guesses = frame - match->confirmed;
    if (guesses >= match->desc.max_guesses &&
        (guesses || !(match->replay || is_complete(match, frame)))) {
        weft_bus_dispatch_some_(match->bus, WEFT_ADMIT_POSTS_ | WEFT_ADMIT_FED_, ADVANCE_CALL);
        return failure ? failure : WEFT_BUSY;
    }
    if (run_frame(match, false, &failure) && match->desc.sync_test) {
        uint64_t back = smaller_of(match->desc.sync_test, (size_t)(match->frame - match->first));
        match->ended = weft_match_go_back(match, match->frame - back);
        if (!match->ended && !run_up_to_date(match, true, &failure) && !match->ended)
            match->ended = failure;
    }
    return match->ended ? match->ended : failure;
}

// Takes a replay to its last checkpoint before a frame.
static weft_result place(weft_rollback *match, uint64_t frame, const char *call) {
    weft_checkpoint checkpoint;
    weft_result result = weft_replay_seek(match->replay, frame, &checkpoint);
    if (result != WEFT_OK) return result;
    match->placed = true;
    match->desync = NO_FRAME;
    return match->ended = weft_match_unpack(match, checkpoint.bytes, checkpoint.size, call);
}

static bool begin_running(weft_rollback *match, const char *call) {
    if (match->running || weft_bus_catch_up_(match->bus)) {
        weft_bus_warn_(match->bus, WEFT_INVALID, call, "not allowed in a step or a handler");
        return false;
    }
    make_devices_cosmetic(match);
    return match->running = true;
}

weft_result weft_rollback_advance(weft_rollback *match) {
    if (!begin_running(match, ADVANCE_CALL)) return WEFT_INVALID;
    weft_result result =
        match->replay && !match->placed ? place(match, 0, ADVANCE_CALL) : match->ended;
    if (result == WEFT_OK) result = advance(match);
    match->running = false;
    return result;
}

weft_result weft_rollback_seek(weft_rollback *match, uint64_t frame) {
    const char *call = "weft_rollback_seek";
    if (!match->replay)
        return weft_bus_warn_(match->bus, WEFT_INVALID, call, "the match is no replay");
    if (!begin_running(match, call)) return WEFT_INVALID;
    weft_result result = place(match, frame, call), failure = WEFT_OK;
    while (result == WEFT_OK && match->frame < frame) {
        failure = WEFT_OK;
        if (!run_frame(match, false, &failure)) result = match->ended ? match->ended : failure;
    }
    match->running = false;
    return result;
}
