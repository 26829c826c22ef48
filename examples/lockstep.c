// Two peers in one process play over a link that delays. Each guesses the other's input, rolls back
// when it has guessed wrong, and compares the hashes of the frames that both are sure of.
//
//     lockstep THREADS          exits 0 if the peers agree to the end
//     lockstep THREADS FRAME    plants a bug in peer B from that frame on, finds it,
//                               saves a.weft and b.weft for `weft-trace diff`, and exits 1
//     lockstep THREADS FRAME w  the same with a bug that changes the world but no event
#include <stdio.h>
#include <stdlib.h>
#include <weft/jobs.h>
#include <weft/rollback.h>

enum { FRAMES = 600, DELAY = 4, UNITS = 500 };

typedef struct Pad {
    int32_t push;
} Pad;
WEFT_DECLARE(Pad);
WEFT_DEFINE(Pad, .fields = WEFT_FIELDS(Pad, push));

typedef struct Bounce {
    int32_t unit, speed;
} Bounce;
WEFT_DECLARE(Bounce);
WEFT_DEFINE(Bounce, .fields = WEFT_FIELDS(Bounce, unit, speed));

typedef struct World {
    int32_t places[UNITS], speeds[UNITS], wind, weather;
} World;

typedef struct Peer {
    weft_bus *bus;
    weft_jobs *jobs;
    weft_rollback *match;
    World world;
    uint64_t bad_event, bad_world; // The frames where the bugs begin.
} Peer;

static weft_verdict turn(const Bounce *bounce, weft_writer *writer, void *world) {
    (void)writer;
    ((World *)world)->speeds[bounce->unit] = -bounce->speed / 2;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Bounce, turn);

static void move(weft_writer *writer, size_t begin, size_t end, void *user) {
    Peer *peer = user;
    World *world = &peer->world;
    int32_t bug = weft_bus_frame(peer->bus) >= peer->bad_event;
    for (size_t i = begin; i < end; i++) {
        world->speeds[i] += world->wind + (int32_t)i % 11 - 5;
        world->places[i] += world->speeds[i];
        if (abs(world->places[i]) < 1000) continue;
        world->places[i] /= 2;
        weft_publish(writer, Bounce, (int32_t)i, world->speeds[i] + bug);
    }
}

static void step(weft_bus *bus, const void *inputs, void *user) {
    Peer *peer = user;
    const Pad *pads = inputs;
    peer->world.wind = (peer->world.wind * 3 + pads[0].push + 2 * pads[1].push) % 7;
    peer->world.weather += weft_bus_frame(bus) >= peer->bad_world;
    weft_parallel_for(peer->jobs, weft_bus_writer(bus), .count = UNITS, .run = move, .user = peer);
}

static bool start(Peer *peer, uint32_t threads) {
    weft_rollback_desc desc = {.players = 2,
                               .input = weft_typeof(Pad),
                               .dt = 1.0 / 60,
                               .step = step,
                               .user = peer,
                               .world = &peer->world,
                               .world_bytes = sizeof peer->world};
    return !weft_bus_create(NULL, &peer->bus) &&
           !weft_jobs_create(&(weft_jobs_desc){.threads = threads}, &peer->jobs) &&
           !weft_register(peer->bus, Bounce) &&
           !weft_listen(peer->bus, turn, .user = &peer->world) &&
           !weft_rollback_create(peer->bus, &desc, &peer->match);
}

// A peer has its own player's input at once, and the other's some frames late.
static void tick(Peer *peer, uint32_t own, uint64_t now) {
    for (uint32_t player = 0; player < 2; player++) {
        uint64_t frame = player == own ? now : now - DELAY;
        Pad pad = {(int32_t)(frame / (7 + 4 * player) % 5) - 2};
        if (frame < FRAMES) weft_rollback_input(peer->match, player, frame, &pad);
    }
    weft_rollback_advance(peer->match);
}

int main(int argc, char **argv) {
    static Peer a = {.bad_event = FRAMES, .bad_world = FRAMES}, b;
    b = a;
    if (argc > 2) *(argc > 3 ? &b.bad_world : &b.bad_event) = strtoull(argv[2], NULL, 10);
    if (!start(&a, 1) || !start(&b, argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0)) return 2;
    uint64_t hash = 0;
    for (uint64_t now = 0; now < FRAMES + DELAY; now++) {
        tick(&a, 0, now);
        tick(&b, 1, now);
        if (now < DELAY || weft_rollback_hash(a.match, now - DELAY, &hash)) continue;
        if (weft_rollback_compare(b.match, now - DELAY, hash)) break;
    }
    weft_progress progress = weft_rollback_progress(b.match);
    printf("%d and %d rollbacks\n", (int)weft_rollback_progress(a.match).rollbacks,
           (int)progress.rollbacks);
    bool agreed = progress.confirmed == FRAMES && progress.desync == UINT64_MAX;
    if (agreed)
        printf("both end with the hash %016llx\n", (unsigned long long)hash);
    else if (!weft_rollback_save(a.match, "a.weft") && !weft_rollback_save(b.match, "b.weft"))
        printf("a desync in frame %d; run: weft-trace diff a.weft b.weft\n", (int)progress.desync);
    weft_jobs_destroy(a.jobs), weft_jobs_destroy(b.jobs);
    weft_bus_destroy(a.bus), weft_bus_destroy(b.bus);
    return !agreed;
}
