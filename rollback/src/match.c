// A match's life, and its hold on the bus.
#include "match.h"

enum { MOST_INPUT_BYTES = 1024, DEFAULT_GUESSES = 8, KEPT_RUNS = 4096 };

static const char create_call[] = "weft_rollback_create";

static const char *objection_to(const weft_rollback_desc *desc) {
    if (!desc || !desc->step || !desc->input) return "set step and input";
    if (!desc->players || desc->players > WEFT_MAX_PLAYERS) return "players must be from 1 to 64";
    if (!desc->input->size || desc->input->size > MOST_INPUT_BYTES || desc->input->owning_)
        return "the input must be plain data of 1 to 1024 bytes";
    if (!(desc->dt > 0 && desc->dt < 1e9)) return "dt must be positive and finite";
    if (!desc->world != !desc->world_bytes) return "set both world and world_bytes";
    if (!desc->save != !desc->load) return "set both save and load";
    if (desc->world && desc->save) return "set either world, or save and load";
    if (!desc->world && !desc->save && !desc->scenes[0])
        return "set world, or save and load, or scenes";
    if (desc->max_guesses > MOST_BACK || desc->sync_test > MOST_BACK)
        return "max_guesses and sync_test must be at most 128";
    if (desc->snapshot && desc->replay) return "a replay cannot start from a snapshot";
    return NULL;
}

static weft_verdict acknowledge(const weft_event *event, weft_writer *writer, void *user) {
    (void)event, (void)writer, (void)user;
    return WEFT_HANDLED;
}

static weft_result add_type(weft_rollback *match, weft_type type, const weft_type **copy) {
    weft_result result = weft_bus_register(match->bus, &type, type.size, type.alignment);
    if (result != WEFT_OK) return result;
    *copy = weft_bus_find_type(match->bus, type.name);
    return weft_bus_subscribe(
        match->bus, *copy,
        &(weft_subscription_desc){.handler = acknowledge, .owner = match, .name = "weft_rollback"});
}

// The input is the game's type under another name, so that the game may use its own in any way.
static weft_result add_types(weft_rollback *match) {
    static const weft_field hash[] = {{"hash", WEFT_U64, 0, sizeof(uint64_t)}, {0}};
    const weft_type *own = match->desc.input;
    weft_type world = {.name = "weft_rollback_world", .size = sizeof(uint64_t), .fields = hash};
    weft_type input = {.name = "weft_rollback_input",
                       .size = own->size,
                       .alignment = own->alignment,
                       .fields = own->fields,
                       .found_names_ = own->found_names_,
                       .find_fields_ = own->find_fields_,
                       .mark_members_ = own->mark_members_};
    weft_result result = add_type(match, world, &match->world);
    if (!result) result = add_type(match, input, &match->input);
    if (result || weft_type_is_whole_(match->input)) return result;
    return weft_bus_warn_(
        match->bus, WEFT_UNDESCRIBED, create_call,
        "the input type %s must list all its members with WEFT_FIELDS, and skip none",
        weft_type_name(own));
}

static bool admits(const weft_type *type, bool fed, void *user) {
    (void)fed;
    return weft_bus_is_cosmetic(((weft_rollback *)user)->bus, type);
}

static void refuse(const weft_event *event, void *user) {
    weft_bus *bus = ((weft_rollback *)user)->bus;
    weft_bus_fail(bus, WEFT_CONFLICT, ADVANCE_CALL, weft_event_type(bus, event)->name,
                  "it came from outside, so only this machine has it; make the type cosmetic, or "
                  "put it in a player's input");
}

static void take_digests(weft_digests_ events, weft_digests_ delays, void *user) {
    weft_rollback *match = user;
    match->events = match->events * events.scale + events.sum;
    match->delays = match->delays * delays.scale + delays.sum;
}

static size_t input_memory_bytes(const weft_rollback *match) {
    return (TURNS + 1 + match->past_count) * match->inputs_bytes;
}

static weft_result lay_out_inputs(weft_rollback *match) {
    match->given = allocate_zeroed(match->allocator, input_memory_bytes(match), 64);
    if (!match->given) return fail_memory(match, create_call);
    match->scratch = match->given + TURNS * match->inputs_bytes;
    for (size_t i = 0; i < match->past_count; i++)
        match->past[i].inputs = match->scratch + (1 + i) * match->inputs_bytes;
    for (uint32_t player = 0; player < match->desc.players; player++)
        match->seats[player] =
            (Seat){.after = !(match->desc.absent >> player & 1), .heard = match->first};
    return WEFT_OK;
}

static weft_result take_hold(weft_rollback *match) {
    static const weft_witness_ witness = {.digests = take_digests};
    static const weft_feeder_ feeder = {admits, refuse, NULL};
    const weft_rollback_desc *desc = &match->desc;
    weft_bus *bus = match->bus;
    weft_result result = lay_out_inputs(match);
    if (!result) result = add_types(match);
    if (!result && desc->snapshot)
        result = weft_match_unpack(match, desc->snapshot, desc->snapshot_bytes, create_call);
    if (!result)
        result = weft_bus_observe(
            bus, &(weft_observer_desc){.event = desc->sync_test ? weft_match_note_event : NULL,
                                       .user = match,
                                       .owner = match,
                                       .witness_ = &witness});
    if (!result && desc->replay) result = weft_replay_create(bus, desc->replay, &match->replay);
    if (!result && !desc->replay) weft_bus_set_feeder_(bus, &feeder, match);
    if (!result && (desc->record || !desc->replay))
        result =
            weft_recorder_create(bus,
                                 &(weft_recorder_desc){.path = desc->record,
                                                       .last_frames = desc->record ? 0 : KEPT_RUNS},
                                 &match->recorder);
    return result;
}

static void cut_match(weft_tether_ *tether) {
    weft_rollback_destroy((weft_rollback *)tether);
}

weft_result weft_rollback_create(weft_bus *bus, const weft_rollback_desc *desc,
                                 weft_rollback **match) {
    *match = NULL;
    const char *objection = objection_to(desc);
    if (!objection && weft_bus_find_type(bus, "weft_rollback_input"))
        objection = "the bus has a match already";
    if (objection) return weft_bus_warn_(bus, WEFT_INVALID, create_call, "%s", objection);
    weft_rollback *made = allocate_zeroed(weft_bus_allocator(bus), sizeof *made, 8);
    if (!made) return weft_bus_warn_(bus, WEFT_NO_MEMORY, create_call, "the allocator failed");
    made->tether.cut = cut_match;
    made->bus = bus;
    made->allocator = weft_bus_allocator(bus);
    made->desc = *desc;
    made->desc.max_guesses = desc->lockstep      ? 0
                             : desc->max_guesses ? desc->max_guesses
                                                 : DEFAULT_GUESSES;
    made->inputs_bytes = desc->players * desc->input->size;
    made->past_count = 2 + larger_of(made->desc.max_guesses, desc->sync_test);
    made->first = made->confirmed = made->frame = made->reached = weft_bus_frame(bus);
    made->desync = NO_FRAME;
    weft_result result = take_hold(made);
    weft_bus_tie_(bus, &made->tether); // After its recorder, so that it is cut before that.
    if (result == WEFT_OK)
        *match = made;
    else
        weft_rollback_destroy(made);
    return result;
}

static void free_trail(const weft_allocator *allocator, Trail *trail) {
    array_free(allocator, &trail->events);
    array_free(allocator, &trail->world);
}

weft_result weft_rollback_destroy(weft_rollback *match) {
    if (!match) return WEFT_OK;
    if (match->running)
        return weft_bus_warn_(match->bus, WEFT_BUSY, "weft_rollback_destroy",
                              "not allowed in a step or a handler");
    const weft_allocator *allocator = match->allocator;
    weft_tether_untie_(&match->tether);
    if (match->recorder && match->desync != NO_FRAME) weft_match_announce_world(match);
    weft_result result = weft_recorder_destroy(match->recorder);
    weft_replay_destroy(match->replay);
    weft_bus_set_feeder_(match->bus, NULL, match);
    weft_unsubscribe_owner(match->bus, match);
    if (match->input) weft_bus_unregister(match->bus, match->input);
    for (Past *past = match->past; past != match->past + match->past_count; past++) {
        for (size_t i = 0; i < PARTS; i++) array_free(allocator, &past->snapshot.parts[i]);
        free_trail(allocator, &past->trail);
    }
    free_trail(allocator, &match->trail);
    array_free(allocator, &match->packed);
    weft_free(allocator, match->given, input_memory_bytes(match));
    weft_free(allocator, match, sizeof *match);
    return result;
}

weft_progress weft_rollback_progress(const weft_rollback *match) {
    weft_progress progress = {match->reached,      match->confirmed, match->rollbacks,
                              match->frames_again, match->desync,    {0}};
    for (uint32_t player = 0; player < match->desc.players; player++)
        if (!match->replay && takes_part(&match->seats[player], match->reached))
            progress.lead[player] = (int64_t)(match->reached - match->seats[player].heard);
    return progress;
}

weft_result weft_rollback_save(weft_rollback *match, const char *path) {
    if (match->desc.record || match->replay)
        return weft_bus_warn_(match->bus, WEFT_INVALID, "weft_rollback_save",
                              "the frames are in the match's recording already");
    if (match->desync != NO_FRAME) weft_match_announce_world(match);
    return weft_recorder_save(match->recorder, path);
}
