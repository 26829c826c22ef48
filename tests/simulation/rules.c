// What the game does: its types, its handlers and its frame.
#include "game.h"

#include <limits.h>

// Every type has this layout, with padding at its end.
typedef struct Event {
    uint32_t key, value;
    uint8_t kind, idle; // The game never reads the second.
} Event;
WEFT_DECLARE(Event);
WEFT_DEFINE(Event, .fields = WEFT_FIELDS(Event, key, value, kind, idle));

// But this has a tail, and the next owns a token.
typedef struct Note {
    Event event;
    uint32_t words[];
} Note;

typedef struct Owned {
    Event event;
    uint32_t token;
} Owned;

// It is sent to one object of the scene, which has subscribed to it.
typedef struct Touch {
    weft_object target;
} Touch;
WEFT_DECLARE(Touch);
WEFT_DEFINE(Touch, .fields = WEFT_FIELDS(Touch, target),
            .key = WEFT_KEY(Touch, target, WEFT_OBJECT_SPACE));

#define FIELDS(...)                                                                \
    .fields = (const weft_field[]) {                                               \
        WEFT_FIELD(Event, key), WEFT_FIELD(Event, value), WEFT_FIELD(Event, kind), \
            WEFT_FIELD(Event, idle), __VA_ARGS__                                   \
    }
#define PLAIN .size = sizeof(Event), FIELDS({0})
#define KEYED .key = WEFT_KEY(Event, key, "entity")

enum { FOUGHT = WEFT_CATEGORY_USER(0), KEY_COUNT = 4, TAGS = 5 };

static weft_type types[KINDS] = {
    [HIT] = {.name = "Hit", PLAIN, KEYED, .categories = FOUGHT},
    [SPARK] = {.name = "Spark", PLAIN, KEYED, .batched = true, .categories = FOUGHT},
    [NOTE] = {.name = "Note", .size = sizeof(Note), FIELDS(WEFT_FIELD_REST(Note, words), {0})},
    [AIM] = {.name = "Aim", PLAIN, KEYED, .keep_last = 1},
    [OWNED] = {.name = "Owned", .size = sizeof(Owned), FIELDS(WEFT_FIELD_SKIP(Owned, token), {0})},
    [EARLY] = {.name = "Aardvark", PLAIN, .categories = FOUGHT},
    [LATE] = {.name = "Zebra", PLAIN, .categories = FOUGHT},
    [INPUT] = {.name = "Input", PLAIN},
    [TIMED] = {.name = "Timed", PLAIN, .critical = true},
    [PULSE] = {.name = "Pulse", PLAIN, .batched = true},
    [SCORE] = {.name = "Score", PLAIN, KEYED},
    [QUERY] = {.name = "Query", PLAIN},
    [SOUND] = {.name = "Sound", PLAIN},
    [GLOW] = {.name = "Glow", PLAIN},
};

static Event roll_event(uint64_t *dice, Kind kind) {
    Event event;
    memset(&event, (int)(uintptr_t)dice >> 4, sizeof event); // Padding must never matter.
    event.key = roll(dice, KEY_COUNT);
    event.value = roll(dice, 4) ? roll(dice, 1 << 20) : 7;
    event.kind = (uint8_t)kind;
    event.idle = 0;
    return event;
}

static bool nudges(Game *game, Nudge place) {
    if (game->machine.nudge != place || game->nudged || game->machine.patience--) return false;
    return game->nudged = true;
}

static void count(Game *game, Kind kind, weft_result result) {
    if (result == WEFT_OK && kind < ACCOUNTED) game->accepted[kind]++;
}

// One of the game's types that is plain data.
static Kind roll_kind(const Game *game, uint64_t *dice) {
    static const struct {
        Feature feature;
        Kind kind;
    } choices[] = {{BATCHES, SPARK}, {BATCHES, SPARK}, {KEEP_LAST, AIM}, {SWAPS, EARLY},
                   {READERS, SCORE}, {OUTLETS, SOUND}, {FEATURES, HIT},  {FEATURES, TIMED}};
    uint32_t choice = roll(dice, sizeof choices / sizeof *choices);
    Kind kind = choices[choice].kind;
    if (kind != TIMED && !has(game, choices[choice].feature)) return HIT;
    return kind == EARLY && game->world.swapped ? LATE : kind;
}

// Publishing. These only read the game, so jobs call them too.

typedef enum Way { BY_WRITER, AT_KEY, BY_SEND } Way;

static weft_result put(Game *game, weft_writer *writer, const weft_fork *fork, Way way,
                       const void *payload, size_t size) {
    const Event *event = payload;
    const weft_type *type = &types[event->kind];
    weft_result result = way == BY_SEND  ? weft_bus_send(game->bus, type, payload, size).result
                         : way == AT_KEY ? weft_fork_publish(*fork, event->key, type, payload, size)
                         : size == sizeof(Event) ? Event_weft_publish(writer, type, event)
                                                 : weft_writer_publish(writer, type, payload, size);
    count(game, event->kind, result);
    return result;
}

static void put_any(Game *game, weft_writer *writer, const weft_fork *fork, Way way,
                    uint64_t *dice) {
    uint32_t choice = roll(dice, 6);
    if (choice == 0 && has(game, TAILS)) {
        struct {
            Event event;
            uint32_t words[200];
        } note = {.event = roll_event(dice, NOTE)};
        size_t words = roll(dice, 8) ? roll(dice, 4) : 200;
        for (size_t i = 0; i < words; i++)
            note.words[i] = roll(dice, 3) + 4 * nudges(game, IN_TAIL);
        put(game, writer, fork, way, &note, sizeof(Note) + 4 * words);
    } else if (choice == 1 && has(game, OWNING)) {
        Owned owned = {roll_event(dice, OWNED), game->tokens++ % MOST_OWNED};
        if (way == AT_KEY) owned.event.value = (uint32_t)*dice; // Tokens cannot settle a tie.
        REQUIRE(game->unreleased[owned.token]++ == 0);
        if (put(game, writer, fork, way, &owned, sizeof owned)) game->unreleased[owned.token]--;
    } else {
        Event event = roll_event(dice, roll_kind(game, dice));
        event.idle = event.kind != AIM && nudges(game, IN_FIELD);
        put(game, writer, fork, way, &event, sizeof event);
    }
}

static weft_when roll_when(uint64_t *dice, uint64_t tag) {
    uint32_t steps = 1 + roll(dice, 6);
    switch (roll(dice, 4)) {
    case 0: return weft_in_frames(steps, tag);
    case 1: return weft_in_seconds((float)steps / 60, tag);
    case 2: return weft_in_seconds(steps / 60.0, tag);
    default: return weft_in_seconds(steps * 0.011, tag);
    }
}

static void put_timer(Game *game, weft_writer *writer, uint64_t *dice) {
    uint32_t choice = roll(dice, 6);
    Kind untracked = has(game, BATCHES) && roll(dice, 2) ? PULSE : TIMED;
    Event event = roll_event(dice, choice < 2 ? roll_kind(game, dice) : untracked);
    const weft_type *type = &types[event.kind];
    weft_when when = roll_when(dice, choice < 2 ? 0 : 1 + roll(dice, TAGS));
    if (choice < 4 && has(game, DELAYS)) {
        if (!roll(dice, 6)) when = (weft_when){.tag = when.tag};
        if (!when.frames && nudges(game, IN_DELAY)) when.seconds += 1e-12;
        event.idle = nudges(game, IN_DELAYED);
        count(game, event.kind, weft_writer_delay(writer, when, type, &event, sizeof event));
    } else if (choice == 4 && has(game, REPEATS) && !roll(dice, 3)) {
        weft_writer_repeat(writer, when, type, &event, sizeof event);
    } else if (choice == 5 && has(game, CANCELS)) {
        weft_cancel(writer, when.tag);
    }
}

static void put_request(Game *game, weft_writer *writer, uint64_t *dice) {
    weft_view objects = weft_scene_layer(game->scene, 0);
    Event value = roll_event(dice, HIT);
    weft_part part = {weft_typeof(Event), &value};
    uint32_t choice = objects.count ? roll(dice, 5) : 0;
    weft_object object = choice ? objects.objects[roll(dice, (uint32_t)objects.count)] : 0;
    value.idle = choice != 2 && choice != 4 && nudges(game, IN_PART);
    if (choice < 2)
        weft_spawn(game->scene, writer, .name = choice ? "named" : NULL, .parts = WEFT_PARTS(part));
    if (choice == 2) weft_object_destroy(game->scene, writer, object);
    if (choice == 3) weft_object_add(game->scene, writer, object, part);
    if (choice == 4) weft_object_remove(game->scene, writer, object, part.type, 0);
}

static void publish_something(Game *game, weft_writer *writer, uint64_t *dice) {
    uint32_t choice = roll(dice, 8);
    if (choice < 2)
        put_timer(game, writer, dice);
    else if (choice == 2 && game->scene)
        put_request(game, writer, dice);
    else
        put_any(game, writer, NULL, BY_WRITER, dice);
}

typedef struct Work {
    Game *game;
    uint64_t dice;
    weft_fork contacts;
    uint32_t depth;
} Work;

static void run_jobs(Game *game, weft_writer *writer, uint64_t dice, uint32_t count,
                     uint32_t depth);

static void work(weft_writer *writer, size_t begin, size_t end, void *user) {
    Work *all = user;
    for (size_t i = begin; i < end; i++) {
        uint64_t dice = mix(all->dice, i);
        publish_something(all->game, writer, &dice);
        if (has(all->game, KEYS)) put_any(all->game, NULL, &all->contacts, AT_KEY, &dice);
        if (!all->depth && !roll(&dice, 16)) run_jobs(all->game, writer, dice, 3, 1);
    }
}

static void run_jobs(Game *game, weft_writer *writer, uint64_t dice, uint32_t count,
                     uint32_t depth) {
    Work all = {game, dice, .depth = depth};
    if (has(game, KEYS)) all.contacts = weft_writer_fork(writer);
    if (has(game, JOBS) && game->jobs)
        weft_parallel_for(game->jobs, writer, count, work, &all, count % 2 ? 0 : 1 + count / 16,
                          "work");
    else
        work(writer, 0, count, &all);
}

// What only the bus thread does.

static void absorb(Game *game, uint64_t value) {
    game->world.hash = mix(game->world.hash, value);
}

static void absorb_event(Game *game, const Event *event) {
    absorb(game, (uint64_t)event->key << 40 | (uint64_t)event->kind << 32 | event->value);
}

static void set_listening(Game *game, uint32_t number, bool listening);
static void be_local(Game *game);

static bool admits_some(const weft_type *type, void *user) {
    (void)user;
    return type->id_ != types[INPUT].id_;
}

static void set_gate(Game *game, bool gated) {
    game->world.gated = gated;
    weft_bus_set_gate(game->bus, gated ? admits_some : NULL, NULL);
}

// What a handler, a hook, an `on_end` and the frame itself may all do.
static void act(Game *game, weft_writer *writer) {
    uint64_t dice = game->world.hash;
    if (game->loading || game->world.fuel <= 0) return;
    game->world.fuel--;
    be_local(game);
    uint32_t choice = roll(&dice, 16);
    if (choice == 0 && has(game, SENDS)) {
        put_any(game, NULL, NULL, BY_SEND, &dice);
    } else if (choice == 1 && has(game, ASKS)) {
        Event query = roll_event(&dice, QUERY);
        weft_bus_ask(game->bus, &types[QUERY], &query, sizeof query);
        absorb_event(game, &query);
    } else if (choice == 2 && has(game, DISCARDS)) {
        Kind kind = roll(&dice, 2) ? OWNED : roll_kind(game, &dice);
        weft_bus_discard(game->bus, roll(&dice, 8) ? &types[kind] : NULL);
    } else if (choice < 5 && has(game, SUBSCRIPTIONS)) {
        uint32_t number = roll(&dice, LISTENERS);
        set_listening(game, number, !(game->world.listening >> number & 1));
    } else if (choice == 5) {
        run_jobs(game, writer, dice, 3, 1);
    } else if (choice == 6) {
        absorb(game, weft_bus_next_id(game->bus));
    } else if (choice < 13) {
        publish_something(game, writer, &dice);
    }
}

// The first handler of each type.
static weft_verdict on_event(const Event *event, weft_writer *writer, void *user) {
    Game *game = user;
    size_t size = weft_event_size(weft_writer_event(writer));
    if (event->kind < ACCOUNTED) game->world.owed[event->kind]--;
    if (event->kind == OWNED) REQUIRE(game->unreleased[((const Owned *)event)->token]);
    for (size_t i = 0; event->kind == NOTE && sizeof(Note) + 4 * i < size; i++)
        absorb(game, ((const Note *)event)->words[i] % 4);
    absorb_event(game, event);
    if (nudges(game, IN_AMENDMENT))
        ((Event *)weft_event_amend(weft_writer_event(writer), NULL))->idle = 1;
    if (event->value % 2) act(game, writer);
    return event->value % 11 ? WEFT_HANDLED : WEFT_IGNORED;
}
WEFT_HANDLER(Event, on_event);

static weft_verdict on_touch(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    absorb(user, weft_payload(event, Touch)->target);
    return WEFT_HANDLED;
}

static void listen_to_object(Game *game, weft_object object) {
    weft_subscribe(game->bus, Touch, .handler = on_touch, .user = game, .key = object);
}

static weft_verdict on_object(const weft_event *event, weft_writer *writer, void *user) {
    Game *game = user;
    weft_object object = *(const weft_object *)weft_event_payload(event, NULL);
    const Event *part = weft_object_first(game->scene, object, weft_typeof(Event)).value;
    absorb(game, object);
    if (part) absorb_event(game, part);
    if (weft_event_type(game->bus, event)->id_ == weft_typeof(weft_object_created)->id_)
        listen_to_object(game, object);
    act(game, writer);
    return WEFT_HANDLED;
}

static void release(void *payload, void *user) {
    Game *game = user;
    const Owned *owned = payload;
    REQUIRE(game->unreleased[owned->token]-- == 1);
    absorb_event(game, &owned->event);
    act(game, weft_bus_writer(game->bus));
}

// Listeners that come and go. Each has a priority of its own, so their age does not matter.

static weft_verdict verdict_of(Listener *listener, weft_writer *writer) {
    Game *game = listener->game;
    absorb(game, listener->number);
    uint32_t choice = roll(&(uint64_t){game->world.hash}, 8);
    if (choice < 3) act(game, writer);
    return choice == 0 ? WEFT_CONSUMED : choice == 1 ? WEFT_IGNORED : WEFT_HANDLED;
}

static weft_verdict on_heard(const Event *event, weft_writer *writer, void *user) {
    Listener *listener = user;
    absorb_event(listener->game, event);
    if (listener->number % 2)
        ((Event *)weft_event_amend(weft_writer_event(writer), NULL))->value += listener->number;
    return verdict_of(listener, writer);
}
WEFT_HANDLER(Event, on_heard);

static weft_verdict on_spans(const weft_batch *batch, weft_writer *writer, void *user) {
    for (const weft_span *span = batch->spans; span != batch->spans + batch->span_count; span++)
        for (size_t i = 0; i < span->count; i++)
            absorb_event(((Listener *)user)->game, (const Event *)span->payloads + i);
    return verdict_of(user, writer);
}

static void on_end(void *user) {
    Listener *listener = user;
    if (listener->game->loading) return;
    verdict_of(listener, weft_bus_writer(listener->game->bus));
}

static void set_listening(Game *game, uint32_t number, bool listening) {
    static const Kind kinds[LISTENERS] = {HIT,   HIT,   HIT,   SPARK, SPARK, PULSE,
                                          QUERY, SCORE, SOUND, KINDS, SPARK};
    Listener *listener = &game->listeners[number];
    game->world.listening = (game->world.listening & ~(1U << number)) | (uint32_t)listening
                                                                            << number;
    if (weft_subscription_alive(game->bus, listener->id) == listening) return;
    if (!listening) {
        REQUIRE(!weft_unsubscribe(game->bus, listener->id));
        return;
    }
    *listener = (Listener){.game = game, .number = number};
    bool spans = number == 4 || number == 5, categories = kinds[number] == KINDS;
    weft_subscription_desc desc = {.handler = spans ? NULL : on_heard_weft_one,
                                   .span_handler = spans ? on_spans : NULL,
                                   .user = listener,
                                   .priority = (int)number,
                                   .id = &listener->id,
                                   .categories = categories ? FOUGHT : 0,
                                   .key = number == 2 || number == 10,
                                   .on_end = on_end};
    weft_bus_listen_(game->bus, categories ? NULL : &types[kinds[number]],
                     spans || categories ? NULL : &on_heard_weft_loops, &desc);
}

static void add_type(Game *game, Kind kind) {
    if (weft_bus_find_type(game->bus, types[kind].name)) return;
    bool failing = game->allocations_fail;
    game->allocations_fail = false;
    REQUIRE(!weft_bus_register(game->bus, &types[kind], types[kind].size, 0));
    weft_subscription_desc desc = {.handler = on_event_weft_one, .user = game, .priority = INT_MAX};
    if (kind != GLOW)
        REQUIRE(!weft_bus_listen_(game->bus, &types[kind], &on_event_weft_loops, &desc));
    game->allocations_fail = failing;
}

static uint64_t counted_by_bus(const Game *game, Kind kind) {
    weft_counts counts = weft_bus_counts(game->bus, &types[kind]);
    return counts.discarded + counts.coalesced;
}

// A type's counts cannot be read while it is off the bus, so what it is owed waits until it is
// back.
void rules_settle(Game *game) {
    for (Kind kind = 0; kind < ACCOUNTED; kind++) {
        game->world.owed[kind] += atomic_exchange(&game->accepted[kind], 0);
        if (!weft_bus_find_type(game->bus, types[kind].name)) continue;
        game->world.owed[kind] -= (int64_t)(counted_by_bus(game, kind) - game->counted[kind]);
        game->counted[kind] = counted_by_bus(game, kind);
    }
}

static void remove_type(Game *game, Kind kind) {
    if (weft_bus_unregister(game->bus, &types[kind])) return;
    add_type(game, kind);
    rules_settle(game);
    weft_bus_unregister(game->bus, &types[kind]);
}

void rules_before_load(Game *game) {
    add_type(game, EARLY);
    add_type(game, LATE);
}

void rules_after_load(Game *game) {
    game->loading = true;
    for (uint32_t number = 0; number < LISTENERS; number++)
        set_listening(game, number, game->world.listening >> number & 1);
    remove_type(game, game->world.swapped ? EARLY : LATE);
    set_gate(game, game->world.gated);
    weft_view objects = game->scene ? weft_scene_layer(game->scene, 0) : (weft_view){0};
    for (size_t i = 0; game->came_late && i < objects.count; i++) {
        weft_unsubscribe_key(game->bus, WEFT_OBJECT_SPACE, objects.objects[i]);
        listen_to_object(game, objects.objects[i]);
    }
    game->loading = false;
}

// What differs from machine to machine, and must not reach the simulation.

static weft_verdict on_glow(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    Event glow = *(const Event *)weft_event_payload(event, NULL);
    uint64_t dice = glow.value;
    REQUIRE(!glow.idle || !weft_bus_is_resimulating(weft_writer_bus(writer)));
    if (!glow.key--) return WEFT_HANDLED;
    if (glow.value % 2)
        weft_writer_publish(writer, &types[GLOW], &glow, sizeof glow);
    else
        weft_writer_delay(writer, roll_when(&dice, 1 + glow.key), &types[GLOW], &glow, sizeof glow);
    return WEFT_HANDLED;
}

static void make_noise(weft_writer *writer, void *seed) {
    uint64_t dice = (uintptr_t)seed;
    for (int i = 0; i < 4; i++) {
        Event glow = roll_event(&dice, GLOW);
        weft_writer_publish(writer, &types[GLOW], &glow, sizeof glow);
        weft_writer_flush(writer);
    }
}

static void look(const weft_observation *seen, void *user) {
    (void)user;
    REQUIRE(seen->cosmetic == (seen->type->id_ == types[GLOW].id_));
    REQUIRE(seen->size >= seen->type->size);
}

static void be_local(Game *game) {
    uint64_t *dice = &game->machine.character;
    if (has(game, NOISE) && !roll(dice, 8)) {
        Event glow = roll_event(dice, GLOW);
        weft_writer_publish(weft_bus_writer(game->bus), &types[GLOW], &glow, sizeof glow);
    }
    if (!has(game, OBSERVERS) || !game->machine.observes || roll(dice, 24)) return;
    if (weft_subscription_alive(game->bus, game->observer))
        weft_unsubscribe(game->bus, game->observer);
    else
        weft_bus_observe(game->bus, &(weft_observer_desc){look, look, .id = &game->observer});
}

void rules_begin(Game *game) {
    weft_bus *bus = game->bus;
    for (Kind kind = 0; kind < KINDS; kind++)
        if (kind != LATE) add_type(game, kind);
    REQUIRE(!weft_bus_on_release(bus, &types[OWNED], release, game, NULL));
    REQUIRE(!weft_bus_set_cosmetic(bus, &types[GLOW], true));
    REQUIRE(!weft_bus_subscribe(bus, &types[GLOW], &(weft_subscription_desc){.handler = on_glow}));
    const weft_reader_desc readers[READER_COUNT] = {{0}, {.parts = PARTS}, {.name = "third"}};
    for (size_t i = 0; has(game, READERS) && i < READER_COUNT; i++)
        REQUIRE(!weft_reader_create(bus, &types[SCORE], &readers[i], &game->readers[i]));
    if (has(game, OUTLETS)) {
        REQUIRE(!weft_outlet_create(bus, NULL, &game->outlet));
        REQUIRE(!weft_bus_subscribe(bus, &types[SOUND],
                                    &(weft_subscription_desc){.outlet = game->outlet}));
    }
    if (has(game, SCENE)) {
        REQUIRE(!weft_scene_create(bus, &game->scene));
        REQUIRE(!weft_register(bus, Touch));
        REQUIRE(!weft_scene_register(game->scene, weft_typeof(Event)));
        REQUIRE(!weft_subscribe_categories(bus, WEFT_CATEGORY_OBJECT, .handler = on_object,
                                           .user = game));
    }
}

// The frame.

// A frame that is simulated again is fed its input, which the gate then does not see.
static void post_input(Game *game, uint64_t dice) {
    if (!has(game, POSTS)) return;
    bool feeds = weft_bus_is_resimulating(game->bus) && !game->machine.replays;
    if (game->machine.replays) dice = mix(dice, game->machine.character);
    weft_writer writer = feeds ? weft_writer_feed(game->bus) : weft_writer_open(game->bus);
    Event input = roll_event(&dice, INPUT);
    if (!feeds)
        count(game, INPUT, weft_bus_post(game->bus, &types[INPUT], &input, sizeof input));
    else if (!game->world.gated)
        count(game, INPUT, weft_writer_publish(&writer, &types[INPUT], &input, sizeof input));
    Event timed = roll_event(&dice, TIMED);
    uint32_t choice = roll(&dice, 6);
    weft_when when = roll_when(&dice, 1 + roll(&dice, TAGS));
    if (choice == 0 && has(game, DELAYS))
        weft_writer_delay(&writer, when, &types[TIMED], &timed, sizeof timed);
    if (choice == 1 && has(game, CANCELS)) weft_cancel(&writer, when.tag);
    weft_writer_end(&writer);
}

static void take_events(Game *game, weft_reader *reader) {
    weft_slice slice = weft_reader_take(reader);
    for (size_t i = 0; i < slice.count; i++) absorb_event(game, (const Event *)slice.payloads + i);
}

// It ends with an event of the simulation, which tells a replay that the game has worked.
static void play_phase(Game *game) {
    weft_writer *writer = weft_bus_writer(game->bus);
    uint64_t dice = mix(game->world.hash, game->step);
    for (size_t i = 0; has(game, READERS) && i < READER_COUNT; i++)
        if (roll(&dice, 3)) take_events(game, game->readers[i]);
    weft_view objects = game->scene ? weft_scene_layer(game->scene, 0) : (weft_view){0};
    if (objects.count)
        weft_send(game->bus, Touch, objects.objects[roll(&dice, (uint32_t)objects.count)]);
    bool spike = has(game, SPIKES) && !roll(&dice, 24);
    run_jobs(game, writer, dice, spike ? (game->machine.starved ? 9000 : 600) : roll(&dice, 12), 0);
    for (uint32_t i = roll(&dice, 4); i--; absorb(game, i)) act(game, writer);
    if (has(game, GATES) && !roll(&dice, 4)) set_gate(game, !game->world.gated);
    if (has(game, SWAPS) && !roll(&dice, 4)) {
        game->world.swapped ^= 1;
        add_type(game, game->world.swapped ? LATE : EARLY);
        remove_type(game, game->world.swapped ? EARLY : LATE);
    }
    Event event = roll_event(&dice, HIT);
    put(game, writer, NULL, BY_WRITER, &event, sizeof event);
}

// A replay and a frame that is simulated again must sleep as the first run did, whatever they do.
static void sleep_now_and_then(Game *game, uint64_t place) {
    bool sleeps = mix(mix(game->script.seed, game->step), place) % 4 == 0;
    if (game->machine.replays) sleeps = roll(&game->machine.character, 2);
    if (sleeps && has(game, SLEEPS) && !weft_bus_is_resimulating(game->bus))
        weft_bus_wait(game->bus, 0);
}

static void retry(Game *game) {
    if (game->step % 12 == 3 && !game_save(game, &game->retry)) save_free(&game->retry);
    if (game->step % 12 == 9 && game->retry.bus.size) {
        sleep_now_and_then(game, 0);
        if (has(game, DISPATCHES)) weft_dispatch(game->bus);
        rules_stray(game);
        game_load(game, &game->retry, weft_bus_restore);
        sleep_now_and_then(game, 3);
        if (has(game, DISPATCHES)) weft_dispatch(game->bus); // So that the pictures' are all idle.
    }
}

void rules_stray(Game *game) {
    uint64_t dice = game->world.hash;
    game->world.fuel = 8;
    for (int i = 0; i < 6; i++) publish_something(game, weft_bus_writer(game->bus), &dice);
}

static void start_local_work(Game *game) {
    uint64_t *dice = &game->machine.character;
    game->allocations_fail = game->machine.starved && roll(dice, 2);
    Event live = {.kind = GLOW, .idle = 1}; // It must wait for a new frame.
    if (has(game, NOISE)) weft_bus_post(game->bus, &types[GLOW], &live, sizeof live);
    if (has(game, NOISE) && weft_job_finished(game->jobs, game->noise))
        weft_job_start(game->jobs, weft_bus_writer(game->bus), make_noise, (void *)(uintptr_t)*dice,
                       .id = &game->noise, .background = true);
    if (has(game, OBSERVERS) && game->machine.observes && !roll(dice, 6))
        weft_bus_profile(game->bus, roll(dice, 2)
                                        ? &(weft_profile_desc){.timing = true, .slow_seconds = 1e6}
                                        : NULL);
}

// As for each picture. A replay may draw another number of them, if each had some input.
static void dispatch_for_pictures(Game *game, uint64_t dice) {
    uint32_t pictures = roll(&(uint64_t){mix(game->script.seed, game->step)}, 4);
    if (pictures && game->machine.replays && has(game, POSTS) && !has(game, GATES))
        pictures = 1 + roll(&game->machine.character, 4);
    while (pictures--) {
        post_input(game, mix(dice, pictures));
        weft_dispatch(game->bus);
    }
}

static weft_verdict on_menu(const weft_event *event, weft_writer *writer, void *user) {
    (void)event, (void)writer;
    absorb(user, 1);
    return WEFT_HANDLED;
}

// It publishes nothing, so only its subscription tells its dispatches from idle ones.
static void show_menu(Game *game, uint64_t dice) {
    weft_subscription_desc desc = {.handler = on_menu, .user = game, .owner = &desc};
    weft_dispatch(game->bus);
    weft_bus_subscribe(game->bus, &types[INPUT], &desc);
    post_input(game, mix(dice, 8));
    weft_dispatch(game->bus);
    weft_unsubscribe_owner(game->bus, &desc);
    post_input(game, mix(dice, 9));
    weft_dispatch(game->bus);
}

void rules_work(Game *game, uint32_t guess) {
    uint64_t input = mix(mix(game->script.seed, game->step), guess);
    start_local_work(game);
    if (has(game, RESTORES)) retry(game);
    game->world.fuel = 40;
    sleep_now_and_then(game, 1);
    if (has(game, DISPATCHES)) {
        dispatch_for_pictures(game, input);
        play_phase(game);
        post_input(game, ~input);
        weft_dispatch(game->bus);
        if (game->step % 8 == 5) show_menu(game, input);
    }
    sleep_now_and_then(game, 2);
    if (!has(game, POSTS)) absorb(game, guess);
    play_phase(game);
    post_input(game, input);
}

void rules_step(Game *game, uint32_t guess) {
    rules_work(game, guess);
    bool pause = has(game, SPIKES) && game->step % 16 == 11;
    weft_end_frame(game->bus, pause ? 0.4 : game->script.seed & 8 ? 1.0F / 60 : 1.0 / 60);
    game->step++;

    // A payload that owns memory cannot be saved, and with no fuel its hook publishes no other.
    game->world.fuel = 0;
    if (has(game, OWNING)) weft_bus_discard(game->bus, &types[OWNED]);
    double time = weft_bus_time(game->bus);
    absorb(game, weft_bus_frame(game->bus) + (uint64_t)(time * 1e15));
    game->heard = 0;
    for (const weft_event *sound; game->outlet && (sound = weft_outlet_poll(game->outlet));)
        game->heard += mix(1, ((const Event *)weft_event_payload(sound, NULL))->value);
}
