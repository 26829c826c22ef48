// A whole game, made from a seed and a set of features. All that it does follows from its world and
// its input, so anything that the bus gets wrong ends up in the world.
#pragma once

#include <stdatomic.h>
#include <weft/jobs.h>
#include <weft/scene.h>
#include <weft/trace.h>

// clang-format off
#define EACH_FEATURE(X) \
    X(JOBS) X(KEYS) X(BATCHES) X(TAILS) X(KEEP_LAST) X(DELAYS) X(REPEATS) X(CANCELS) X(SENDS) \
    X(ASKS) X(OWNING) X(DISCARDS) X(SUBSCRIPTIONS) X(READERS) X(OUTLETS) X(SCENE) X(POSTS) \
    X(GATES) X(DISPATCHES) X(FEW_WAVES) X(SWAPS) X(RESTORES) X(NOISE) X(OBSERVERS) X(SPIKES) \
    X(SLEEPS)
// clang-format on
#define AS_ENUMERATOR(name) name,
typedef enum Feature { EACH_FEATURE(AS_ENUMERATOR) FEATURES } Feature;

enum { STEPS = 32, LISTENERS = 11, READER_COUNT = 3, PARTS = 4, MOST_OWNED = 1 << 15 };

/// The types whose events are accounted for one by one come first.
typedef enum Kind {
    HIT,
    SPARK,
    NOTE,
    AIM,
    OWNED,
    EARLY,
    LATE,
    INPUT,
    ACCOUNTED,
    TIMED = ACCOUNTED,
    PULSE,
    SCORE,
    QUERY,
    SOUND,
    GLOW,
    KINDS
} Kind;

typedef struct Script {
    uint64_t seed;
    uint32_t features;
} Script;

/// All that goes back with a load.
typedef struct World {
    uint64_t hash;
    uint32_t listening; // A bit for each listener that comes and goes.
    uint32_t swapped, gated;
    int32_t fuel;            // How much more the handlers may do in this step.
    int64_t owed[ACCOUNTED]; // Accepted, and neither delivered nor counted yet.
} World;

typedef struct Bytes {
    unsigned char *at;
    size_t size;
} Bytes;

/// The world, the scene and the bus.
typedef struct Save {
    World world;
    Bytes scene, bus;
} Save;

/// Where one value can be changed that the game itself never looks at.
typedef enum Nudge {
    NO_NUDGE,
    IN_FIELD,
    IN_TAIL,
    IN_AMENDMENT,
    IN_DELAY,
    IN_DELAYED,
    IN_PART,
    NUDGES
} Nudge;

/// What differs between two machines that play one game.
typedef struct Machine {
    uint32_t threads;
    bool hashes, observes, starved;
    bool replays;       // Its own input must then make no difference.
    uint64_t character; // Decides all else that is local.
    Nudge nudge;        // It is made once, on one thread,
    uint32_t patience;  // after so many chances.
} Machine;

typedef struct Game Game;

typedef struct Listener {
    Game *game;
    uint32_t number;
    weft_subscription id;
} Listener;

struct Game {
    Script script;
    Machine machine;
    World world;
    uint32_t step;
    Save retry; // What a restore goes back to.

    weft_bus *bus;
    weft_jobs *jobs;
    weft_scene *scene;
    weft_hasher *hasher;
    weft_outlet *outlet;
    weft_reader *readers[READER_COUNT];
    weft_job noise;
    weft_subscription observer;
    Listener listeners[LISTENERS];
    bool loading, allocations_fail, posts_unaccounted;
    bool nudged;
    bool came_late; // It has skipped steps, so it lacks the subscriptions that they made.
    bool misled;    // Some run of this step has had other input.
    uint64_t heard; // A sum over what the outlet gave in the last step.

    _Atomic(int64_t) accepted[ACCOUNTED]; // Since the world last took them over,
    uint64_t counted[ACCOUNTED];          // and what the bus had counted by then.
    _Atomic(uint32_t) tokens;
    _Atomic(uint8_t) unreleased[MOST_OWNED];
    size_t live_bytes;
};

static inline bool script_has(Script script, Feature feature) {
    return script.features >> feature & 1;
}

static inline bool has(const Game *game, Feature feature) {
    return script_has(game->script, feature);
}

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return hash ^ hash >> 31;
}

static inline uint32_t roll(uint64_t *dice, uint32_t sides) {
    *dice = mix(*dice, sides);
    return (uint32_t)(*dice >> 24) % sides;
}

/// Prints why the game has failed, and ends the process.
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
#define REQUIRE(condition) \
    ((condition) ? (void)0 : fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))

// In rules.c: what the game does.

/// Registers the types, and subscribes.
void rules_begin(Game *game);

/// Plays one frame. Any `guess` but zero gives it wrong input.
void rules_step(Game *game, uint32_t guess);

/// All of that up to the end of the frame.
void rules_work(Game *game, uint32_t guess);

/// Leaves a frame half played, for a rewind to abandon.
void rules_stray(Game *game);

/// Brings `owed` up to date.
void rules_settle(Game *game);

// These two go around a load, and make the bus's types, listeners and gate those of the world.
void rules_before_load(Game *game);
void rules_after_load(Game *game);

// In game.c: the game on its machine.

Game *game_open(Script script, Machine machine);

/// Checks that every event is accounted for, and that all memory came back.
void game_close(Game *game);

/// These return false only on a starved machine.
bool game_save(Game *game, Save *save);
bool game_load(Game *game, const Save *save, weft_result (*load)(weft_bus *, const void *, size_t));

/// game_load's second half, for a bus that has gone back already.
void game_enter(Game *game, const Save *save);

void bytes_set(Bytes *bytes, const void *from, size_t size);
void save_copy(Save *to, const Save *from);
void save_free(Save *save);

/// In ways.c: plays the game in every way, and fails unless all agree.
void play_every_way(Script script);
Machine roll_machine(uint64_t *dice);

/// Opens a file that goes with the process, however that ends, and gives a path to it.
int open_scratch_file(char path[32]);

/// In matches.c: the same through weft::rollback.
void play_as_matches(Script script);

/// In watching.c: fails unless the hash notices every nudge, and a recorder is told what an
/// observer sees.
void watch_every_way(Script script);
