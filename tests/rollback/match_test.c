#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/input.h>
#include <weft/rollback.h>

typedef struct Pad {
    uint8_t button;
    int32_t push;
} Pad;
WEFT_DECLARE(Pad);
WEFT_DEFINE(Pad, .fields = WEFT_FIELDS(Pad, button, push));

typedef struct Move {
    int32_t player, to;
} Move;
WEFT_DECLARE(Move);
WEFT_DEFINE(Move, .fields = WEFT_FIELDS(Move, player, to));

typedef struct World {
    int32_t places[3];
    uint8_t mood;
    int32_t total;
} World;

typedef enum Bug { NO_BUG, UNSAVED, RAND, TIMING, PADDING, IN_WORLD } Bug;

typedef struct Peer {
    weft_bus *bus;
    weft_rollback *match;
    World world;
    Bug bug;
    uint32_t calls; // Outside the snapshot.
} Peer;

static weft_verdict on_move(const Move *move, weft_writer *out, void *user) {
    (void)out;
    World *world = user;
    world->places[move->player] = move->to;
    world->total = (world->total * 3 + move->to) % 100003;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Move, on_move);

static void step(weft_bus *own, const void *inputs, void *user) {
    Peer *peer = user;
    Bug bug = weft_bus_frame(own) == 5 ? peer->bug : NO_BUG;
    uint32_t calls = peer->calls += bug != NO_BUG;
    weft_fork fork = weft_writer_fork(weft_bus_writer(own));
    for (uint32_t player = 0; player < 3; player++) {
        weft_writer out = weft_writer_begin(fork, bug == TIMING ? (player + calls) % 3 : player);
        // NOLINTNEXTLINE(cert-msc30-c, cert-msc50-cpp): it is the planted bug.
        int32_t error = bug == UNSAVED ? (int32_t)calls : bug == RAND ? rand() % 10000 : 0;
        weft_publish(&out, Move, (int32_t)player,
                     peer->world.places[player] + ((const Pad *)inputs)[player].push + error);
        weft_writer_end(&out);
    }
    if (bug == PADDING) ((unsigned char *)&peer->world)[offsetof(World, mood) + 1] = (uint8_t)calls;
    if (bug == IN_WORLD) peer->world.mood = 1;
}

static weft_result try_start(Peer *peer, weft_rollback_desc desc) {
    memset(peer, 0, sizeof *peer);
    CHECK_OK(weft_bus_create(&(weft_bus_desc){.allocator = rig_allocator, .logger = rig_logger},
                             &peer->bus));
    weft_register(peer->bus, Move);
    weft_listen(peer->bus, on_move, .user = &peer->world);
    desc.players = desc.players ? desc.players : 3;
    desc.input = desc.input ? desc.input : weft_typeof(Pad);
    desc.dt = 1.0 / 60;
    desc.step = step;
    desc.user = peer;
    desc.world = &peer->world;
    desc.world_bytes = sizeof peer->world;
    return weft_rollback_create(peer->bus, &desc, &peer->match);
}

#define START(peer, ...) CHECK_OK(try_start(peer, (weft_rollback_desc){__VA_ARGS__}))

static weft_result give(Peer *peer, uint32_t player, uint64_t frame) {
    static unsigned noise;
    Pad pad;
    memset(&pad, (int)++noise, sizeof pad); // Padding must not matter.
    pad.button = 0;
    pad.push = (int32_t)((frame / 4 * 7 + player) % 5) - 2;
    return weft_rollback_input(peer->match, player, frame, &pad);
}

// Plays until so many frames are confirmed. Each player's input comes `lag` frames after the one's
// before.
static weft_result play(Peer *peer, uint64_t frames, uint64_t lag) {
    weft_result result = WEFT_OK;
    for (uint64_t tick = weft_rollback_progress(peer->match).confirmed;
         (!result || result == WEFT_BUSY) && weft_rollback_progress(peer->match).confirmed < frames;
         tick++) {
        for (uint32_t player = 0; player < 3; player++)
            if (tick >= player * lag && tick - player * lag < frames)
                CHECK_OK(give(peer, player, tick - player * lag));
        result = weft_rollback_advance(peer->match);
    }
    return result == WEFT_BUSY ? WEFT_OK : result;
}

static uint64_t hash_of(const Peer *peer, uint64_t frame) {
    uint64_t hash;
    CHECK_OK(weft_rollback_hash(peer->match, frame, &hash));
    return hash;
}

static Peer a, b;

static void stop(void) {
    weft_bus_destroy(a.bus);
    weft_bus_destroy(b.bus);
    a.bus = b.bus = NULL;
}

TEST(match, wrong_guesses_end_as_lockstep_does_and_once_warm_allocate_nothing) {
    START(&a, .lockstep = true);
    START(&b, .max_guesses = 0);
    CHECK_OK(play(&a, 9000, 3));
    CHECK_OK(play(&b, 6000, 3));
    size_t calls = heap.calls;
    CHECK_OK(play(&b, 9000, 3));
    CHECK_EQ(heap.calls, calls);
    CHECK_EQ(hash_of(&a, 8999), hash_of(&b, 8999));
    CHECK(hash_of(&a, 8998) != hash_of(&a, 8999));
    CHECK_EQ(weft_rollback_progress(a.match).rollbacks, 0);
    CHECK(weft_rollback_progress(b.match).rollbacks > 2000);
    CHECK_EQ(weft_rollback_hash(a.match, 8487, &(uint64_t){0}), WEFT_STALE);
    stop();
}

static weft_verdict on_key(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    see((uint32_t)weft_bus_frame(weft_writer_bus(out)));
    return WEFT_HANDLED;
}

TEST(match, waits_at_its_most_guesses_but_still_mends_and_hears_the_keys_once) {
    START(&a, .max_guesses = 3);
    weft_input_register(a.bus);
    weft_subscribe(a.bus, weft_key_pressed, .handler = on_key);
    for (int i = 0; i < 3; i++) CHECK_OK(weft_rollback_advance(a.match));
    weft_post(a.bus, weft_key_pressed, .key = WEFT_KEY_A);
    CHECK_OK(give(&a, 1, 0));
    CHECK_OK(give(&a, 2, 9));
    CHECK_EQ(weft_rollback_advance(a.match), WEFT_BUSY);
    CHECK_SEEN("3");
    weft_progress progress = weft_rollback_progress(a.match);
    CHECK(progress.frame == 3 && progress.confirmed == 0 && progress.frames_again == 3);
    CHECK(progress.lead[0] == 3 && progress.lead[1] == 2 && progress.lead[2] == -7);
    CHECK_EQ(a.world.places[1], -3);
    CHECK_EQ(weft_rollback_hash(a.match, 0, &(uint64_t){0}), WEFT_BUSY);
    stop();
}

TEST(match, refuses_what_no_honest_machine_sends_and_stays_as_it_was) {
    START(&a, .lockstep = true);
    START(&b, .lockstep = true);
    CHECK_EQ(give(&a, 3, 0), WEFT_INVALID);
    CHECK_LOGGED(WEFT_INVALID, "weft_rollback_input", "");
    CHECK_EQ(give(&a, 0, 257), WEFT_LIMIT);
    CHECK_EQ(give(&a, 0, UINT64_MAX), WEFT_LIMIT);
    CHECK_EQ(weft_rollback_compare(a.match, UINT64_MAX, 0), WEFT_LIMIT);
    CHECK_OK(give(&a, 0, 256));
    CHECK_OK(give(&a, 0, 2));
    CHECK_EQ(weft_rollback_input(a.match, 0, 2, &(Pad){.push = 99}), WEFT_CONFLICT);
    CHECK_OK(play(&a, 300, 0));
    CHECK_OK(weft_rollback_input(a.match, 0, 2, &(Pad){.push = 99}));
    CHECK_OK(play(&b, 300, 0));
    CHECK_EQ(hash_of(&a, 299), hash_of(&b, 299));
    stop();
}

TEST(match, discards_a_post_of_the_simulation_and_names_its_type) {
    START(&a, .lockstep = false);
    weft_post(a.bus, Move, 0, 500);
    CHECK_EQ(weft_rollback_advance(a.match), WEFT_CONFLICT);
    CHECK_LOGGED(WEFT_CONFLICT, "weft_rollback_advance", "Move");
    CHECK_EQ(a.world.places[0], 0);
    CHECK_OK(weft_rollback_advance(a.match));
    stop();
}

TEST(match, a_comparison_fails_at_once_or_when_its_frame_is_confirmed) {
    START(&a, .lockstep = false);
    START(&b, .lockstep = false);
    b.bug = IN_WORLD;
    CHECK_OK(play(&a, 20, 1));
    for (uint64_t frame = 0; frame < 20; frame++)
        CHECK_OK(weft_rollback_compare(b.match, frame, hash_of(&a, frame)));
    CHECK_EQ(play(&b, 20, 2), WEFT_DIVERGED);
    CHECK_EQ(weft_rollback_progress(b.match).desync, 5);
    CHECK_OK(weft_rollback_compare(a.match, 4, hash_of(&b, 4)));
    CHECK_EQ(weft_rollback_compare(a.match, 5, hash_of(&b, 5)), WEFT_DIVERGED);
    CHECK_EQ(weft_rollback_advance(a.match), WEFT_DIVERGED);
    stop();
}

static weft_verdict meddle(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    see(weft_rollback_destroy(a.match) == WEFT_BUSY &&
        weft_rollback_advance(a.match) == WEFT_INVALID);
    see(weft_rollback_leave(a.match, 2, 0) == WEFT_STALE);
    return WEFT_HANDLED;
}

static weft_verdict give_first_frame(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    for (uint32_t player = 0; player < 3; player++) CHECK_OK(give(&a, player, 0));
    return WEFT_HANDLED;
}

static void on_next_key(weft_handler *handler) {
    weft_input_register(a.bus);
    weft_subscribe(a.bus, weft_key_pressed, .handler = handler);
    weft_post(a.bus, weft_key_pressed, .key = WEFT_KEY_A);
}

TEST(match, a_handler_cannot_end_it_or_change_a_frame_that_is_sure) {
    START(&a, .lockstep = true);
    on_next_key(meddle);
    CHECK_OK(play(&a, 1, 0));
    CHECK_SEEN("1 1");
    stop();
}

TEST(sync_test, does_not_confirm_a_guess_whose_input_comes_in_a_handler) {
    START(&a, .sync_test = 4);
    START(&b, .lockstep = true);
    on_next_key(give_first_frame);
    for (int i = 0; i < 2; i++) CHECK_OK(weft_rollback_advance(a.match));
    CHECK_OK(play(&b, 1, 0));
    CHECK_EQ(hash_of(&a, 0), hash_of(&b, 0));
    stop();
}

TEST(sync_test, names_the_frame_and_the_cause_of_each_planted_bug) {
    const char *causes[] = {
        [UNSAVED] = "frame 5 came out differently: event 4 differs in to: it was Move{player=0",
        [RAND] = "frame 5 came out differently: event 4 differs in to",
        [TIMING] = "frame 5 came out differently: the same events came in another order",
        [PADDING] =
            "frame 5 came out differently: the events agree, but the world differs in byte 13"};
    for (Bug bug = NO_BUG; bug <= PADDING; bug++, stop()) {
        START(&a, .sync_test = 3);
        a.bug = bug;
        CHECK_EQ(play(&a, 30, bug ? 0 : 2), bug ? WEFT_DIVERGED : WEFT_OK);
        if (bug) CHECK(strstr(last_message, causes[bug]));
    }
}

TEST(match, one_player_joins_late_and_another_leaves_with_one_hash_for_all) {
    static unsigned char snapshot[4096];
    size_t size;
    START(&a, .absent = 1 << 2);
    CHECK_OK(play(&a, 40, 2));
    CHECK_EQ(a.world.places[2], 0);
    CHECK_EQ(weft_rollback_join(a.match, 2, 39), WEFT_STALE);
    CHECK_OK(weft_rollback_join(a.match, 2, 50));
    CHECK_EQ(weft_rollback_leave(a.match, 2, 60), WEFT_BUSY);
    CHECK_OK(weft_rollback_snapshot(a.match, snapshot, sizeof snapshot, &size));
    START(&b, .snapshot = snapshot, .snapshot_bytes = size);
    CHECK_EQ(weft_rollback_progress(b.match).frame, 40);
    Peer *peers[] = {&a, &b};
    for (uint64_t i = 0; i < 2; i++) {
        CHECK_OK(play(peers[i], 70, 3 * i));
        CHECK_OK(weft_rollback_leave(peers[i]->match, 0, 72));
        for (uint64_t frame = 70; frame < 100; frame++) {
            for (uint32_t player = frame >= 72; player < 3; player++) give(peers[i], player, frame);
            CHECK_OK(weft_rollback_advance(peers[i]->match));
        }
    }
    CHECK_EQ(hash_of(&a, 99), hash_of(&b, 99));
    CHECK(a.world.places[2] != 0);
    stop();
    for (size_t at = 0; at < size; snapshot[at++] ^= 2, stop()) {
        snapshot[at] ^= 2;
        weft_result result =
            try_start(&a, (weft_rollback_desc){.snapshot = snapshot, .snapshot_bytes = size});
        CHECK(result == WEFT_DAMAGED || result == WEFT_NEWER);
    }
    CHECK_EQ(
        try_start(&a,
                  (weft_rollback_desc){.players = 2, .snapshot = snapshot, .snapshot_bytes = size}),
        WEFT_CONFLICT);
    stop();
}

TEST(match, its_recording_replays_and_seeks_and_so_do_its_last_frames) {
    char path[] = "match-XXXXXX";
    close(mkstemp(path));
    for (int in_memory = 0; in_memory < 2; in_memory++, stop()) {
        START(&a, .record = in_memory ? NULL : path);
        CHECK_OK(play(&a, 700, 2));
        uint64_t end = hash_of(&a, 699), middle = hash_of(&a, 300);
        if (in_memory) CHECK_OK(weft_rollback_save(a.match, path));
        CHECK_OK(weft_rollback_destroy(a.match));
        START(&b, .replay = path, .sync_test = 2 * (uint32_t)in_memory);
        CHECK_OK(weft_rollback_seek(b.match, 650));
        weft_result result;
        while (!(result = weft_rollback_advance(b.match))) continue;
        CHECK_EQ(result, WEFT_STALE);
        CHECK_EQ(hash_of(&b, 699), end);
        CHECK_OK(weft_rollback_seek(b.match, 301));
        CHECK_EQ(hash_of(&b, 300), middle);
        b.bug = UNSAVED;
        CHECK_EQ(weft_rollback_seek(b.match, 6), WEFT_DIVERGED);
        CHECK_EQ(weft_rollback_progress(b.match).desync, 5);
    }
    remove(path);
}

// Its checkpoint is a snapshot of version 1, which holds a saved state of version 3.
TEST(match, a_stored_recording_replays) {
    START(&a, .lockstep = true);
    CHECK_OK(play(&a, 40, 2));
    START(&b, .replay = DATA "match-3.weft");
    CHECK_OK(weft_rollback_seek(b.match, 40));
    CHECK_EQ(b.world.total, a.world.total);
    stop();
}

TEST(match, says_what_is_wrong_with_its_descriptor_and_survives_each_failed_allocation) {
    CHECK_EQ(try_start(&a, (weft_rollback_desc){.players = 65}), WEFT_INVALID);
    CHECK_EQ(try_start(&b, (weft_rollback_desc){.input = &(weft_type){.name = "Bare", .size = 4}}),
             WEFT_UNDESCRIBED);
    stop();
    size_t live_bytes = heap.live_bytes;
    for (size_t nth = 1; nth < 60; nth++, stop()) {
        START(&a, .sync_test = 1);
        heap.fail_at = heap.calls + nth;
        weft_result result = play(&a, 12, 1);
        CHECK(result == WEFT_OK || heap.calls >= heap.fail_at);
        heap.fail_at = 0;
    }
    CHECK_EQ(heap.live_bytes, live_bytes);
}
