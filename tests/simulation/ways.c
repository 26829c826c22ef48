// The ways to play one game. After every frame, each must agree with the plain run.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/// What a run is compared by, step by step.
typedef struct Course {
    uint64_t world[STEPS], hash[STEPS], heard[STEPS];
} Course;

/// A game between two steps.
typedef struct Snapshot {
    uint32_t step;
    Save now, retry;
} Snapshot;

static void check_step(const Game *game, const Course *plain, const char *way) {
    uint32_t step = game->step - 1;
    if (game->world.hash != plain->world[step]) fail("%s: the world differs in step %u", way, step);
    if (game->hasher && weft_hasher_value(game->hasher) != plain->hash[step])
        fail("%s: the hash differs in step %u", way, step);
}

static void check_heard(uint64_t heard, uint32_t step, const Course *plain, const char *way) {
    if (heard != plain->heard[step]) fail("%s: the outlet gave other events in step %u", way, step);
}

static bool take_snapshot(Game *game, Snapshot *snapshot) {
    if (!game_save(game, &snapshot->now)) return false;
    snapshot->step = game->step;
    save_copy(&snapshot->retry, &game->retry);
    return true;
}

static void follow_snapshot(Game *game, const Snapshot *snapshot) {
    game->step = snapshot->step;
    save_copy(&game->retry, &snapshot->retry);
}

static bool rewind_to(Game *game, const Snapshot *snapshot) {
    if (!game_load(game, &snapshot->now, weft_bus_rewind)) return false;
    follow_snapshot(game, snapshot);
    return true;
}

static void free_snapshot(Snapshot *snapshot) {
    save_free(&snapshot->now);
    save_free(&snapshot->retry);
}

Machine roll_machine(uint64_t *dice) {
    Machine machine = {.threads = 2 + roll(dice, 7), .hashes = true};
    machine.observes = roll(dice, 2);
    machine.character = *dice;
    return machine;
}

static void play_plainly(Script script, Course *course) {
    Game *game = game_open(script, (Machine){.threads = 1, .hashes = true});
    for (uint32_t step = 0; step < STEPS; step++) {
        rules_step(game, 0);
        course->world[step] = game->world.hash;
        course->hash[step] = weft_hasher_value(game->hasher);
        course->heard[step] = game->heard;
    }
    game_close(game);
}

static void play_on_threads(Script script, Machine machine, const Course *plain) {
    const char *way = machine.hashes ? "on threads" : "on threads with no hasher";
    Game *game = game_open(script, machine);
    while (game->step < STEPS) {
        rules_step(game, 0);
        check_step(game, plain, way);
        check_heard(game->heard, game->step - 1, plain, way);
    }
    game_close(game);
}

// A checkpoint holds the snapshot itself, and then the bytes that it points to.

enum { SNAPSHOT_PARTS = 3 };

static Bytes *part_of(Snapshot *snapshot, int nth) {
    return nth == 0   ? &snapshot->now.scene
           : nth == 1 ? &snapshot->retry.scene
                      : &snapshot->retry.bus;
}

static void write_checkpoint(weft_recorder *recorder, Snapshot *snapshot) {
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    fwrite(snapshot, sizeof *snapshot, 1, stream);
    for (int i = 0; i < SNAPSHOT_PARTS; i++)
        if (part_of(snapshot, i)->size)
            fwrite(part_of(snapshot, i)->at, part_of(snapshot, i)->size, 1, stream);
    fclose(stream);
    REQUIRE(!weft_recorder_checkpoint(recorder, bytes, size));
    free(bytes);
}

static void seek(Game *game, weft_replay *replay, uint64_t frame) {
    weft_checkpoint checkpoint;
    game->came_late = true;
    rules_before_load(game);
    REQUIRE(!weft_replay_seek(replay, frame, &checkpoint));
    Snapshot snapshot = *(const Snapshot *)checkpoint.bytes;
    unsigned char *at = (unsigned char *)checkpoint.bytes + sizeof snapshot;
    for (int i = 0; i < SNAPSHOT_PARTS; at += part_of(&snapshot, i++)->size)
        part_of(&snapshot, i)->at = at;
    game_enter(game, &snapshot.now);
    follow_snapshot(game, &snapshot);
}

// Plays a few steps, some with wrong input, and then goes back to one that was still right.
static void play_with_rollback(Script script, Machine machine, const Course *plain,
                               const char *path) {
    const char *way = "with rollback";
    static Snapshot history[STEPS];
    uint64_t dice = machine.character, heard[STEPS] = {0};
    bool misled[STEPS + 1] = {0};
    Game *game = game_open(script, machine);
    weft_recorder *recorder;
    REQUIRE(!weft_recorder_create(game->bus, &(weft_recorder_desc){.path = path}, &recorder));
    for (uint32_t first_wrong = STEPS, rewinds = 12; game->step < STEPS;) {
        uint32_t step = game->step;
        REQUIRE(take_snapshot(game, &history[step]));
        if (step % 8 == 0) write_checkpoint(recorder, &history[step]);
        uint32_t guess = rewinds && !roll(&dice, 6) ? 1 + roll(&dice, 100) : 0;
        if (guess && first_wrong == STEPS) first_wrong = step;
        game->misled = misled[step] |= first_wrong != STEPS;
        rules_step(game, guess);
        heard[step] += game->heard;
        if (first_wrong == STEPS) check_step(game, plain, way);
        bool must = first_wrong != STEPS && game->step == STEPS;
        if (!must && (!rewinds || roll(&dice, 4))) continue;
        uint32_t to = step - roll(&dice, step < 5 ? step + 1 : 5);
        if (roll(&dice, 2)) {
            misled[game->step] = true;
            rules_stray(game);
        }
        REQUIRE(rewind_to(game, &history[to < first_wrong ? to : first_wrong]));
        while (game->outlet && weft_outlet_poll(game->outlet)) continue; // Sent by hooks.
        first_wrong = STEPS;
        rewinds--;
    }
    for (uint32_t step = 0; step < STEPS; step++) {
        if (!misled[step]) check_heard(heard[step], step, plain, way);
        free_snapshot(&history[step]);
    }
    REQUIRE(!weft_recorder_destroy(recorder));
    game_close(game);
}

static void play_replay(Script script, Machine machine, const Course *plain, const char *path) {
    uint64_t dice = machine.character;
    machine.replays = true;
    Game *game = game_open(script, machine);
    weft_replay *replay;
    REQUIRE(!weft_replay_create(game->bus, path, &replay));
    uint32_t seeks = 3;
    for (double dt; weft_replay_next(replay, &dt);) {
        REQUIRE(game->step < STEPS);
        rules_step(game, 0);
        check_step(game, plain, "as a replay");
        if (!roll(&dice, 8)) REQUIRE(!weft_replay_poll(replay) || has(game, FEW_WAVES));
        if (!seeks || roll(&dice, 12)) continue;
        seek(game, replay, roll(&dice, STEPS));
        seeks--;
    }
    REQUIRE(game->step == STEPS && weft_replay_result(replay) == WEFT_OK);
    weft_replay_destroy(replay);
    game_close(game);
}

static void play_on_new_buses(Script script, uint64_t dice, const Course *plain) {
    const char *way = "moved to new buses";
    Snapshot snapshot = {0};
    Game *game = game_open(script, roll_machine(&dice));
    while (game->step < STEPS) {
        rules_step(game, 0);
        check_step(game, plain, way);
        check_heard(game->heard, game->step - 1, plain, way);
        if (roll(&dice, 10)) continue;
        REQUIRE(take_snapshot(game, &snapshot));
        game_close(game);
        game = game_open(script, roll_machine(&dice));
        game->came_late = true;
        REQUIRE(rewind_to(game, &snapshot));
    }
    free_snapshot(&snapshot);
    game_close(game);
}

// It cannot agree with the others, but it must account for all that it has accepted.
static void play_starved(Script script, Machine machine) {
    uint64_t dice = machine.character;
    Snapshot snapshot = {0};
    machine.starved = true;
    Game *game = game_open(script, machine);
    for (uint32_t i = 0; i < STEPS; i++) {
        rules_step(game, 0);
        if (!roll(&dice, 4)) take_snapshot(game, &snapshot);
        if (snapshot.step && !roll(&dice, 8)) rewind_to(game, &snapshot);
    }
    free_snapshot(&snapshot);
    game_close(game);
}

int open_scratch_file(char path[32]) {
    char name[] = "simulation-XXXXXX";
    int file = mkstemp(name);
    REQUIRE(file >= 0 && unlink(name) == 0);
    snprintf(path, 32, "/dev/fd/%d", file);
    return file;
}

void play_every_way(Script script) {
    uint64_t dice = mix(script.seed, 1);
    Course plain;
    play_plainly(script, &plain);
    play_on_threads(script, roll_machine(&dice), &plain);
    Machine unhashed = roll_machine(&dice);
    unhashed.hashes = false;
    play_on_threads(script, unhashed, &plain);
    play_on_new_buses(script, dice, &plain);
    play_starved(script, roll_machine(&dice));

    char path[32];
    int file = open_scratch_file(path);
    play_with_rollback(script, roll_machine(&dice), &plain, path);
    play_replay(script, roll_machine(&dice), &plain, path);
    close(file);
}
