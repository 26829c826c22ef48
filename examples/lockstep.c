// Two peers in one process play over a link that delays. Each guesses the other's input, and rolls
// back when it has guessed wrong. They compare the hashes of the frames that both are sure of.
//
//     lockstep THREADS            exits 0 if the peers agree to the end
//     lockstep THREADS FRAME      plants a bug in peer B from that frame on, finds it, saves a.weft
//     and
//                                 b.weft for `weft-trace diff`, and exits 1
#include <stdio.h>
#include <stdlib.h>
#include <weft/jobs.h>
#include <weft/state.h>
#include <weft/trace.h>

enum { FRAMES = 600, DELAY = 4, HISTORY = 2 * DELAY, UNITS = 500 };

// What this machine's player does. Only one peer sees it, so it is cosmetic.
typedef struct Button {
    int32_t push;
} Button;
WEFT_DECLARE(Button);
WEFT_DEFINE(Button, .fields = WEFT_FIELDS(Button, push));

// The simulation's events, which are the same on both peers.
typedef struct Order {
    int32_t player, push;
} Order;
WEFT_DECLARE(Order);
WEFT_DEFINE(Order, .fields = WEFT_FIELDS(Order, player, push));

typedef struct Bounce {
    int32_t unit, speed;
} Bounce;
WEFT_DECLARE(Bounce);
WEFT_DEFINE(Bounce, .fields = WEFT_FIELDS(Bounce, unit, speed));

typedef struct World {
    int32_t places[UNITS], speeds[UNITS], wind;
} World;

// A frame as it began.
typedef struct Snapshot {
    World world;
    unsigned char bus[1024];
    size_t bus_bytes;
} Snapshot;

typedef struct Peer {
    int player;
    weft_bus *bus;
    weft_jobs *jobs;
    weft_hasher *hasher;
    weft_recorder *recorder;
    World world;
    Snapshot history[HISTORY];
    int32_t held;              // The button now.
    int32_t pushes[2][FRAMES]; // By player. The other's are guesses from `known` on.
    uint64_t known, bad_frame, rollbacks;
    uint64_t hashes[FRAMES];
} Peer;

static weft_verdict press(const Button *button, weft_writer *writer, void *peer) {
    (void)writer;
    ((Peer *)peer)->held = button->push;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Button, press);

static weft_verdict obey(const Order *order, weft_writer *writer, void *world) {
    (void)writer;
    ((World *)world)->wind = (((World *)world)->wind * 3 + order->push * (1 + order->player)) % 7;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Order, obey);

static weft_verdict turn(const Bounce *bounce, weft_writer *writer, void *world) {
    (void)writer;
    ((World *)world)->speeds[bounce->unit] = -bounce->speed / 2;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Bounce, turn);

static void move(weft_writer *writer, size_t begin, size_t end, void *user) {
    Peer *peer = user;
    World *world = &peer->world;
    int32_t bug = weft_bus_frame(peer->bus) >= peer->bad_frame;
    for (size_t i = begin; i < end; i++) {
        world->speeds[i] += world->wind + (int32_t)i % 11 - 5;
        world->places[i] += world->speeds[i];
        if (abs(world->places[i]) < 1000) continue;
        world->places[i] /= 2;
        weft_publish(writer, Bounce, (int32_t)i, world->speeds[i] + bug);
    }
}

static void step(Peer *peer) {
    uint64_t frame = weft_bus_frame(peer->bus);
    Snapshot *snapshot = &peer->history[frame % HISTORY];
    snapshot->world = peer->world;
    weft_bus_save(peer->bus, snapshot->bus, sizeof snapshot->bus, &snapshot->bus_bytes);

    int32_t *theirs = peer->pushes[!peer->player];
    if (frame >= peer->known) theirs[frame] = peer->known ? theirs[peer->known - 1] : 0;
    weft_writer *writer = weft_bus_writer(peer->bus);
    for (int player = 0; player < 2; player++)
        weft_publish(writer, Order, player, peer->pushes[player][frame]);
    weft_parallel_for(peer->jobs, writer, .count = UNITS, .run = move, .user = peer);
    weft_end_frame(peer->bus, 1.0 / 60);
    peer->hashes[frame] = weft_hasher_value(peer->hasher);
}

// The other player's input for the oldest frame that was a guess.
static void receive(Peer *peer, int32_t push) {
    uint64_t frame = peer->known++;
    if (peer->pushes[!peer->player][frame] == push) return;
    peer->pushes[!peer->player][frame] = push;
    const Snapshot *snapshot = &peer->history[frame % HISTORY];
    peer->world = snapshot->world;
    weft_bus_rewind(peer->bus, snapshot->bus, snapshot->bus_bytes);
    while (weft_bus_is_resimulating(peer->bus)) step(peer);
    peer->rollbacks++;
}

static bool start(Peer *peer, int player, uint32_t threads) {
    peer->player = player;
    if (weft_bus_create(NULL, &peer->bus) ||
        weft_jobs_create(&(weft_jobs_desc){.threads = threads}, &peer->jobs))
        return false;
    weft_bus *bus = peer->bus;
    return !weft_register(bus, Button) && !weft_register(bus, Order) &&
           !weft_register(bus, Bounce) && !weft_bus_set_cosmetic(bus, weft_typeof(Button), true) &&
           !weft_listen(bus, press, .user = peer) &&
           !weft_listen(bus, obey, .user = &peer->world) &&
           !weft_listen(bus, turn, .user = &peer->world) &&
           !weft_hasher_create(bus, &peer->hasher) &&
           !weft_recorder_create(bus, &(weft_recorder_desc){.last_frames = 4 * FRAMES},
                                 &peer->recorder);
}

static void stop(Peer *peer) {
    weft_recorder_destroy(peer->recorder);
    weft_hasher_destroy(peer->hasher);
    weft_jobs_destroy(peer->jobs);
    weft_bus_destroy(peer->bus);
}

// Returns the first frame whose hashes differ, or FRAMES.
static uint64_t play(Peer peers[2]) {
    for (uint64_t tick = 0; tick < FRAMES + DELAY; tick++) {
        for (int i = 0; i < 2; i++) {
            Peer *peer = &peers[i];
            if (tick % (7 + 4 * (uint64_t)i) == 0)
                weft_post(peer->bus, Button, (int32_t)(tick % 5) - 2);
            if (tick >= DELAY) receive(peer, peers[!i].pushes[!i][tick - DELAY]);
            if (tick >= FRAMES) continue;
            peer->pushes[i][tick] = peer->held;
            step(peer);
        }
        if (tick >= DELAY && peers[0].hashes[tick - DELAY] != peers[1].hashes[tick - DELAY])
            return tick - DELAY;
    }
    return FRAMES;
}

int main(int argc, char **argv) {
    static Peer peers[2];
    uint32_t threads = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0;
    peers[0].bad_frame = FRAMES;
    peers[1].bad_frame = argc > 2 ? strtoull(argv[2], NULL, 10) : FRAMES;
    if (!start(&peers[0], 0, 1) || !start(&peers[1], 1, threads)) return 2;
    uint64_t frame = play(peers);
    printf("%d and %d rollbacks\n", (int)peers[0].rollbacks, (int)peers[1].rollbacks);
    if (frame == FRAMES)
        printf("both end with the hash %016llx\n", (unsigned long long)peers[0].hashes[FRAMES - 1]);
    else if (!weft_recorder_save(peers[0].recorder, "a.weft") &&
             !weft_recorder_save(peers[1].recorder, "b.weft"))
        printf("a desync in frame %d; run: weft-trace diff a.weft b.weft\n", (int)frame);
    stop(&peers[0]);
    stop(&peers[1]);
    return frame != FRAMES;
}
