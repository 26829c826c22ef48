// Runs seeded random programs on the real bus and on the reference. Both note what their handlers
// get and what their reports say, and the notes must agree.
//
// A recorded program also makes detours on the real bus, each undone by a rewind. Its notes must
// still agree, and so must those of its replay, which makes none.
#include "../../trace/src/reader.h"
#include "reference.h"
#include "rig.h"

#include <unistd.h>

static const RefType TYPES[] = {{"A", .batched = true},  {"B", .command = true},
                                {"C", .keyed = true},    {"D", .batched = true},
                                {"E", .keep_last = 2},   {"F", .keyed = true, .keep_last = 1},
                                {"G", .batched = false}, {"H", .keep_last = 3, .owning = true}};
enum { KEYED = 2, BATCHED = 3, PLAIN = 6, OWNING = 7, TYPE_COUNT = COUNT(TYPES), PARTS = 2 };

typedef struct Pair {
    uint32_t value, key;
} Pair;
WEFT_DECLARE(Pair);
WEFT_DEFINE(Pair, .fields = WEFT_FIELDS(Pair, value, key));

static bool real;
static bool flooded; // Handlers publish nothing meanwhile, since the budget may refuse it.
static bool recorded;
static int detours; // Under way. The subscriptions stay meanwhile, since no rewind undoes them.
static size_t detour_count;
static bool has_posted; // Since the last dispatch began.
static weft_replay *replay;
static bool frame_begun; // For that replay.
static RefBus reference;
static weft_type types[TYPE_COUNT];
static weft_subscription ids[MOST];
static size_t id_count, ended_count;
static size_t owned_count;      // Accepted, and for the real bus not yet released.
static weft_reader *readers[2]; // One with a name and parts, and one of a batched type.

static void emit(weft_writer *out, bool outside, RefEvent event) {
    weft_when when = {event.seconds, event.frames, event.tag};
    Pair pair = {event.value, event.key};
    outside &= !(recorded && event.type == OWNING); // A replay could not feed it.
    owned_count += real && event.type == OWNING;
    weft_writer open = weft_writer_open(bus);
    if (outside) out = &open;
    has_posted |= outside;
    if (!real && event.type < 0 && !outside && out == writer) ref_cancel_due(&reference, event.tag);
    if (!real)
        ref_append(outside ? &reference.outside : &reference.state.own, event);
    else if (outside && event.type >= 0 && !event.delayed)
        CHECK_OK(weft_bus_post(bus, &types[event.type], &pair, sizeof pair));
    else if (event.type < 0)
        CHECK_OK(weft_cancel(out, event.tag));
    else if (event.delayed)
        CHECK_OK((event.period ? weft_writer_repeat : weft_writer_delay)(
            out, when, &types[event.type], &pair, sizeof pair));
    else
        CHECK_OK(weft_writer_publish(out, &types[event.type], &pair, sizeof pair));
    if (real) weft_writer_end(&open);
}

// Up to three events at one key, with few enough values to tie deep into their fields.
static void act_at_key(weft_fork fork, uint64_t key, uint64_t state) {
    RefList *own = &reference.state.own;
    uint32_t value = (uint32_t)random_next(&state);
    for (size_t first = own->count, left = random_below(&state, 4); left--;) {
        RefEvent event = {.type = (int)random_below(&state, 3) * 2,
                          .value = value ^ random_below(&state, 2)};
        event.key = random_below(&state, 3);
        Pair pair = {event.value, event.key};
        if (real)
            CHECK_OK(weft_fork_publish(fork, key, &types[event.type], &pair, sizeof pair));
        else
            ref_append_tied(own, first, event);
    }
}

// The real children run backwards, after their parent has gone on.
static void act(weft_writer *out, uint64_t state, int depth) {
    uint32_t choice = random_below(&state, 20), wait = random_below(&state, 4);
    RefEvent event = {.type = (int)random_below(&state, TYPE_COUNT)};
    event.value = (uint32_t)random_next(&state);
    event.key = random_below(&state, 3);
    event.tag = random_below(&state, 4);
    event.delayed = choice < 4 && event.type != OWNING;
    *(choice % 2 ? &event.frames : &event.seconds) = event.delayed ? wait : 0;
    event.period = event.delayed && event.tag && event.value % 8 == 0 ? wait : 0;
    if (choice == 4) event.type = -1, event.tag += !event.tag;
    weft_fork fork = real && choice > 16 ? weft_writer_fork(out) : (weft_fork){0};
    // Now and then a run of one type, for typed handlers to be in the middle of.
    for (uint32_t i = 0; choice == 6 && i < wait; i++, event.value++) emit(out, false, event);
    bool outside = depth == 0 && (choice == 5 || (choice < 5 && event.value % 5 == 0));
    if (real) emit(out, outside, event);
    for (uint64_t i = 0; choice > 16 && depth < 3 && i < wait; i++) {
        uint64_t index = real ? wait - 1 - i : i;
        weft_writer child = weft_writer_begin(fork, index << 40);
        if (!real) act_at_key(fork, index << 40, state + index);
        act(&child, state + 1000 * (index + 1), depth + 1);
        weft_writer_end(&child);
        if (real) act_at_key(fork, index << 40, state + index);
    }
    if (!real) emit(out, outside, event);
}

static int respond(size_t subscriber, const RefEvent *events, size_t count);

// All types have the layout of a Pair, so one typed handler serves for each.
static weft_verdict on_pair(const Pair *pair, weft_writer *out, void *user) {
    CHECK(weft_writer_current() == out);
    return (weft_verdict)respond((size_t)user, &(RefEvent){.value = pair->value, .key = pair->key},
                                 1);
}
WEFT_HANDLER(Pair, on_pair);

static weft_span_handler on_spans;

static void count_end(void *user) {
    CHECK(!weft_subscription_alive(bus, ids[(size_t)user]));
    ended_count++;
}

static void change_subscriptions(uint64_t *state, bool adding) {
    if (detours) return;
    if (!adding) {
        size_t victim = COUNT(readers) + random_below(state, (uint32_t)(id_count - COUNT(readers)));
        see(real ? weft_unsubscribe(bus, ids[victim]) == WEFT_OK
                 : !reference.subscribers[victim].ended);
        reference.subscribers[victim].ended = true;
        return;
    }
    RefSubscriber added = {.type = (int)random_below(state, TYPE_COUNT)};
    added.priority = (int)random_below(state, 3) - 1;
    added.key = random_below(state, 5);
    added.keyed = TYPES[added.type].keyed && added.key < 3;
    added.spans = TYPES[added.type].batched && added.key < 2;
    bool typed = !added.spans && id_count % 4;
    weft_subscription_desc desc = {.handler = added.spans ? NULL : on_pair_weft_one,
                                   .span_handler = added.spans ? on_spans : NULL,
                                   .user = TAG(id_count),
                                   .priority = added.priority,
                                   .key = added.keyed ? added.key : 0,
                                   .keyed = added.keyed,
                                   .id = &ids[id_count],
                                   .on_end = count_end};
    id_count += real ? weft_bus_listen_(bus, &types[added.type], typed ? &on_pair_weft_loops : NULL,
                                        &desc) == WEFT_OK
                     : ref_subscribe(&reference, added);
}

static int respond(size_t subscriber, const RefEvent *events, size_t count) {
    uint64_t state = subscriber;
    see((uint32_t)subscriber);
    for (size_t i = 0; i < count; i++)
        see((uint32_t)(state = state * 31 + events[i].value + 2 * (uint64_t)events[i].key));
    uint32_t choice = random_below(&state, 60);
    if (choice < 10 && !flooded) act(writer, state, 0);
    if (choice == 10 || choice == 11) change_subscriptions(&state, choice == 10);
    return choice % 7 == 0 ? CONSUMED : (int)(choice % 2);
}

static weft_verdict on_spans(const weft_batch *batch, weft_writer *out, void *user) {
    (void)out;
    static RefEvent events[MOST];
    for (const weft_span *span = batch->spans; span != batch->spans + batch->span_count; span++)
        for (size_t i = 0; i < span->count; i++) {
            const Pair *pair = (const Pair *)((const char *)span->payloads + i * span->size);
            events[span->first + i] = (RefEvent){.value = pair->value, .key = pair->key};
        }
    return (weft_verdict)respond((size_t)user, events, batch->event_count);
}

static void begin_replayed_frame(void) {
    double dt;
    if (replay && !frame_begun) CHECK(weft_replay_next(replay, &dt));
    frame_begun = true;
}

static void finish_frame(uint32_t dt) {
    weft_report report;
    if (real) {
        begin_replayed_frame();
        frame_begun = false;
        report = weft_end_frame(bus, dt);
    } else {
        ref_dispatch(&reference);
        report = (weft_report){.delivered = reference.delivered,
                               .unhandled = reference.unhandled,
                               .coalesced = reference.coalesced,
                               .carried = reference.carried};
        reference.delivered = reference.unhandled = reference.coalesced = reference.carried = 0;
        reference.state.frame++;
        reference.state.time += dt;
    }
    const uint64_t counts[] = {report.delivered, report.unhandled, report.coalesced,
                               report.carried};
    for (size_t i = 0; i < COUNT(counts); i++) see((uint32_t)counts[i]);
}

// All that can be asked of a bus between dispatches.
static void see_queries(void) {
    const RefState *state = &reference.state;
    uint32_t listened = 0, ended = 0, next = UINT32_MAX;
    for (size_t i = 0; i < reference.subscriber_count; i++) {
        ended += reference.subscribers[i].ended;
        listened |= (uint32_t)!reference.subscribers[i].ended << reference.subscribers[i].type;
    }
    for (size_t i = 0; i < state->waiting.count; i++) {
        RefEvent event = state->waiting.at[i];
        uint32_t left =
            event.frames || event.seconds < state->time ? 0 : event.seconds - state->time;
        if (left < next) next = left;
    }
    uint64_t ns = real ? weft_bus_next_delay_ns(bus) : 0;
    see(!real ? next : ns == WEFT_FOREVER ? UINT32_MAX : (uint32_t)(ns / 1000000000));
    see(real ? (uint32_t)ended_count : ended);
    for (int i = 0; i < TYPE_COUNT; i++)
        see(real ? weft_bus_has_listener(bus, &types[i]) : listened >> i & 1);
    see((uint32_t)(real ? owned_count
                        : ref_count_owning(&reference, &state->carried) +
                              ref_count_owning(&reference, &state->own) +
                              ref_count_owning(&reference, &reference.outside)));
}

static void take(size_t which) {
    RefList *unread = reference.subscribers[which].unread;
    weft_slice all = real ? weft_reader_take(readers[which]) : (weft_slice){0};
    for (size_t i = 0; i < all.count; i++) see(((const Pair *)all.payloads)[i].value);
    for (uint32_t part = 0, parts = which ? 1 : PARTS; !real && part < parts; part++)
        for (size_t i = 0; i < unread->count; i++)
            if (weft_key_part(unread->at[i].key, parts) == part) see(unread->at[i].value);
    unread->count = 0;
}

static void ask(uint32_t value) {
    Pair pair = {value, 0};
    see(real ? weft_bus_ask(bus, &types[PLAIN], &pair, sizeof pair).verdict
             : (uint32_t)ref_send(&reference, (RefEvent){.type = PLAIN, .value = value}));
}

static void save_or_restore(bool saving) {
    static unsigned char bytes[1 << 20];
    static size_t size;
    static RefState state;
    size_t new_size;
    if (real && saving) {
        bool saved = weft_bus_save(bus, bytes, sizeof bytes, &new_size) == WEFT_OK;
        size = saved ? new_size : size;
        see(saved);
    } else if (real) {
        CHECK_OK(weft_bus_restore(bus, bytes, size));
    } else if (saving) {
        bool saved = !ref_count_owning(&reference, &reference.state.carried) &&
                     !ref_count_owning(&reference, &reference.state.own);
        if (saved) state = reference.state;
        see(saved);
    } else {
        reference.state = state;
    }
}

// Delays fill the budget. Most soon fire or are cancelled, and a few that are scattered among them
// stay. The real bus goes first, and the reference is told how many it accepted.
static void flood(uint64_t state) {
    static uint32_t accepted;
    static Pair payload[750];
    finish_frame(0); // The beats of a repeat that is behind would need some of the budget.
    flooded = true;
    for (uint32_t count = 0; real || count < accepted; count++) {
        bool stays = count % 8 == 0;
        RefEvent event = {.type = (int)random_below(&state, OWNING), .delayed = true};
        event.value = (uint32_t)random_next(&state);
        event.key = random_below(&state, 3);
        event.tag = stays ? random_below(&state, 4) : 9 * (count % 2);
        *(count % 3 ? &event.frames : &event.seconds) = stays ? 5 + random_below(&state, 30) : 2;
        size_t size = sizeof(Pair) * (stays ? 1 : 1 + random_below(&state, COUNT(payload)));
        payload[0] = (Pair){event.value, event.key};
        weft_when when = {event.seconds, event.frames, event.tag};
        if (!real) {
            emit(writer, false, event);
        } else if (weft_writer_delay(writer, when, &types[event.type], payload, size)) {
            accepted = count;
            break;
        }
    }
    CHECK(accepted > 1000);
    for (int frame = 0; frame < 3; frame++) {
        finish_frame(1);
        if (frame == 0) emit(writer, false, (RefEvent){.type = -1, .tag = 9});
    }
    if (real) CHECK(weft_bus_memory(bus).used_bytes <= 256 << 10);
    flooded = false;
}

static void discard(int type) {
    if (real)
        CHECK_OK(weft_bus_discard(bus, &types[type]));
    else
        ref_discard(&reference, type);
}

static void take_step(uint64_t *state);

static bool admit_none(const weft_type *type, void *user) {
    (void)type, (void)user;
    return false;
}

// A rewind leaves outside events waiting. So a detour starts where there are none, and leaves none
// behind.
static void make_detour(uint64_t state) {
    static unsigned char states[3][1 << 18];
    size_t size;
    if (!real || replay || detours == COUNT(states) || has_posted) return;
    unsigned char *saved = states[detours];
    if (weft_bus_save(bus, saved, sizeof *states, &size) != WEFT_OK) return;
    size_t count = seen.count;
    detours++;
    for (uint32_t rounds = 1 + random_below(&state, 2); rounds--; detour_count++) {
        for (uint32_t steps = random_below(&state, 30); steps--;) take_step(&state);
        weft_bus_discard(bus, NULL);
        weft_bus_set_gate(bus, admit_none, NULL);
        weft_dispatch(bus); // A discard leaves the cancels.
        weft_bus_set_gate(bus, NULL, NULL);
        CHECK_OK(weft_bus_rewind(bus, saved, size));
        weft_bus_forget_future_(bus); // What follows is no second run of the detour.
        has_posted = false;
    }
    detours--;
    seen.count = count;
}

static void take_step(uint64_t *state) {
    uint32_t choice = random_below(state, 100);
    if (choice < 3) {
        take(choice % 2);
    } else if (choice < 5) {
        see_queries();
    } else if (choice < 7) {
        ask((uint32_t)random_next(state));
    } else if (choice < 8) {
        discard((int)random_below(state, TYPE_COUNT));
    } else if (choice < 12) {
        uint64_t seed = random_next(state);
        if (real && seed % 2) begin_replayed_frame(); // A game may ask at any time in the frame.
        if (recorded) make_detour(seed);
    } else if (choice < 80) {
        act(writer, random_next(state), 0);
    } else if (choice < 86) {
        change_subscriptions(state, choice % 2);
    } else {
        has_posted = false;
        if (choice >= 89)
            finish_frame(choice % 3);
        else
            real ? (void)weft_dispatch(bus) : ref_dispatch(&reference);
    }
    // For a replay, code that reads between two dispatches must publish an event.
    if (choice < 5 && recorded) emit(writer, false, (RefEvent){.type = PLAIN});
    if (choice >= 96 && !(detours && choice % 2)) save_or_restore(choice % 2);
}

static void run_program(uint64_t state) {
    uint32_t flood_step = recorded ? UINT32_MAX : random_below(&state, 900);
    id_count = COUNT(readers);
    ended_count = owned_count = 0;
    reference = (RefBus){.types = TYPES, .type_count = TYPE_COUNT, .handler = respond};
    ref_subscribe(&reference,
                  (RefSubscriber){KEYED, READER_PRIORITY, .unread = &reference.state.unread});
    ref_subscribe(&reference, (RefSubscriber){BATCHED, READER_PRIORITY,
                                              .unread = &reference.state.unread_batched});
    while (id_count < 14) change_subscriptions(&state, true);
    save_or_restore(true);
    for (uint32_t step = 0; step < 300; step++) {
        if (step == flood_step) flood(random_next(&state));
        take_step(&state);
    }
    finish_frame(0);
}

static void count_release(void *payload, void *user) {
    (void)payload, (void)user;
    CHECK(owned_count-- > 0);
}

static void open_bus(void) {
    static const weft_field tailed[] = {
        WEFT_FIELD(Pair, value), WEFT_FIELD(Pair, key), {"rest", WEFT_U8, sizeof(Pair), 0}, {0}};
    rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20, .max_waves = REFERENCE_WAVES});
    for (size_t i = TYPE_COUNT; i--;) {
        types[i] = (weft_type){.name = TYPES[i].name,
                               .size = sizeof(Pair),
                               .fields = recorded ? weft_typeof(Pair)->fields : tailed,
                               .batched = TYPES[i].batched,
                               .command = TYPES[i].command,
                               .keep_last = TYPES[i].keep_last};
        if (TYPES[i].keyed) types[i].key = (weft_key)WEFT_KEY(Pair, key, "thing");
        CHECK_OK(weft_bus_register(bus, &types[i], sizeof(Pair), 0));
    }
    CHECK_OK(weft_bus_on_release(bus, &types[OWNING], count_release, NULL, NULL));
    CHECK_OK(weft_reader_create(bus, &types[KEYED], &(weft_reader_desc){PARTS, .name = "keyed"},
                                &readers[0]));
    CHECK_OK(weft_reader_create(bus, &types[BATCHED], NULL, &readers[1]));
}

static void run_really(void) {
    real = true;
    has_posted = frame_begun = false;
    run_program(rig_seed);
}

// Closes the bus, and checks the notes that it has left.
static void compare_with_reference(void) {
    size_t count = seen.count;
    weft_bus_destroy(bus);
    bus = NULL;
    CHECK_EQ(owned_count, 0);
    CHECK_EQ(ended_count, id_count - COUNT(readers));
    real = false;
    run_program(rig_seed);
    CHECK(count > 100);
    CHECK(seen.count == 2 * count);
    CHECK(!memcmp(seen.values, seen.values + count, count * sizeof *seen.values));
}

TEST(reference, random_programs_agree_with_it) {
    for (rig_seed = rig_setting("FIRST_SEED", 1); rig_seed <= rig_setting("PROGRAMS", 200);
         rig_seed++) {
        open_bus();
        run_really();
        compare_with_reference();
    }
}

static size_t count_recorded(const char *path, bool with_abandoned, bool *any_abandoned) {
    Reader reader = {.with_abandoned = with_abandoned};
    CHECK_OK(weft_recording_open_(&reader, fopen(path, "rb")));
    size_t count = 0;
    Frame frame;
    for (Step step; (step = weft_recording_next_(&reader, &frame)) != STEP_END;) {
        CHECK_EQ(step, STEP_FRAME);
        *any_abandoned |= frame.abandoned;
        for (Entry entry; weft_frame_next_event_(&frame, &entry);) count += !entry.abandoned;
    }
    weft_recording_close_(&reader);
    return count;
}

static void count_event(const weft_observation *event, void *count) {
    (void)event;
    ++*(size_t *)count;
}

TEST(reference, recorded_programs_with_detours_agree_with_it_and_replay) {
    char path[32];
    sprintf(path, "reference-%d.weft", (int)getpid());
    recorded = true;
    bool any_abandoned = false;
    for (rig_seed = rig_setting("FIRST_SEED", 1); rig_seed <= rig_setting("PROGRAMS", 200) / 2;
         rig_seed++) {
        weft_hasher *hasher;
        weft_recorder *recorder;
        open_bus();
        CHECK_OK(weft_hasher_create(bus, &hasher));
        CHECK_OK(weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder));
        run_really();
        uint64_t hash = weft_hasher_value(hasher);
        CHECK_OK(weft_recorder_destroy(recorder));
        weft_hasher_destroy(hasher);
        compare_with_reference();

        size_t count = 0;
        open_bus();
        CHECK_OK(weft_hasher_create(bus, &hasher));
        CHECK_OK(weft_replay_create(bus, path, &replay));
        weft_bus_observe(bus, &(weft_observer_desc){.event = count_event, .user = &count});
        run_really();
        CHECK(!weft_replay_next(replay, &(double){0}));
        CHECK_OK(weft_replay_result(replay));
        CHECK_EQ(weft_hasher_value(hasher), hash);
        weft_replay_destroy(replay);
        replay = NULL;
        weft_hasher_destroy(hasher);
        compare_with_reference();
        CHECK_EQ(count_recorded(path, false, &any_abandoned), count);
        CHECK_EQ(count_recorded(path, true, &any_abandoned), count);
    }
    unlink(path);
    CHECK(detour_count > 0);
    CHECK(any_abandoned);
}
