// A recorder and its disk, which may be slow, full or interrupted.
#include "rig.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <weft/trace.h>

typedef struct Noise {
    uint32_t words[4000];
} Noise;
WEFT_DECLARE(Noise);
WEFT_DEFINE(Noise, .fields = WEFT_FIELDS(Noise, words));

static char path[64], other[64];
static weft_recorder *recorder;

static void remove_files(void) {
    unlink(path);
    unlink(other);
}

static void make_paths(void) {
    sprintf(path, "disk %d.weft", (int)getpid());
    sprintf(other, "disk %d.other", (int)getpid());
    atexit(remove_files);
}

static void start(weft_recorder_desc desc) {
    CHECK_OK(weft_recorder_create(bus, &desc, &recorder));
}

static void nap(void) {
    nanosleep(&(struct timespec){0, 1000000}, NULL);
}

static size_t noise_count; // In each frame.

static weft_result play_frame(void) {
    weft_register(bus, Noise);
    for (uint64_t i = 0, state = weft_bus_frame(bus); i < noise_count; i++) {
        Noise *noise = weft_emplace(writer, Noise, sizeof *noise);
        for (size_t k = 0; k < COUNT(noise->words); k++)
            noise->words[k] = (uint32_t)random_next(&state);
    }
    return end_frame().result;
}

// Returns how many frames there were.
static uint64_t replay_file(const char *file, weft_result expected) {
    weft_replay *replay;
    rig_open(NULL);
    CHECK_OK(weft_replay_create(bus, file, &replay));
    for (double dt; weft_replay_next(replay, &dt);) play_frame();
    CHECK_EQ(weft_replay_result(replay), expected);
    weft_replay_destroy(replay);
    return weft_bus_frame(bus);
}

static int pipe_end;
static _Atomic(uint32_t) frames_played, frames_at_stall;

// It stalls until the game has stood still for a while.
static void be_slow_disk(size_t number) {
    (void)number;
    for (uint32_t still = 0; still < 300 || !frames_played; nap()) {
        still = frames_played == frames_at_stall ? still + 1 : 0;
        frames_at_stall = frames_played;
    }
    char bytes[4096];
    FILE *copy = fopen(other, "wb");
    fcntl(pipe_end, F_SETFL, 0);
    for (ssize_t count; (count = read(pipe_end, bytes, sizeof bytes)) > 0;)
        fwrite(bytes, 1, (size_t)count, copy);
    fclose(copy);
    close(pipe_end);
}

TEST(disk, when_it_stalls_the_game_waits_with_little_memory_and_no_frame_is_lost) {
    make_paths();
    CHECK_EQ(mkfifo(path, 0600), 0);
    pipe_end = open(path, O_RDONLY | O_NONBLOCK);
    noise_count = 200;
    size_t before = heap.live_bytes;
    start((weft_recorder_desc){.path = path});
    threads_start(1, be_slow_disk);
    for (; frames_played < 20; frames_played++) {
        CHECK_OK(play_frame());
        CHECK(heap.live_bytes < before + (40 << 20));
    }
    CHECK_OK(weft_recorder_destroy(recorder));
    threads_join();
    CHECK(frames_at_stall < 4);
    CHECK_EQ(replay_file(other, WEFT_OK), 20);
}

TEST(disk, a_checkpoint_that_is_larger_than_the_queue_is_written_whole) {
    enum { BYTES = 20 << 20 };
    make_paths();
    char *bytes = calloc(1, BYTES);
    bytes[BYTES - 1] = 7;
    start((weft_recorder_desc){.path = path});
    noise_count = 1;
    play_frame();
    CHECK_OK(weft_recorder_checkpoint(recorder, bytes, BYTES));
    free(bytes);
    play_frame();
    CHECK_OK(weft_recorder_destroy(recorder));
    CHECK_EQ(replay_file(path, WEFT_OK), 2);
    weft_replay *replay;
    weft_checkpoint checkpoint;
    weft_replay_create(bus, path, &replay);
    CHECK_OK(weft_replay_seek(replay, 1, &checkpoint));
    CHECK(checkpoint.size == BYTES && ((const char *)checkpoint.bytes)[BYTES - 1] == 7);
}

TEST(disk, the_memory_of_a_large_frame_is_given_back) {
    const weft_recorder_desc descs[] = {{.path = "/dev/null"}, {.last_frames = 3}};
    for (size_t i = 0; i < COUNT(descs); i++) {
        start(descs[i]);
        size_t before = heap.live_bytes;
        noise_count = 600;
        CHECK_OK(play_frame());
        CHECK(heap.live_bytes > before + (2 << 20));
        // A chunk is the writing thread's until it is on the disk, however long that takes.
        for (int frame = 0; heap.live_bytes > before + (1 << 20); frame++, sched_yield()) {
            CHECK(frame < (descs[i].path ? 10000000 : 1024));
            end_frame();
        }
        CHECK_OK(weft_recorder_destroy(recorder));
    }
}

static off_t size_of(const char *file) {
    struct stat status;
    return stat(file, &status) == 0 ? status.st_size : -1;
}

TEST(disk, frames_reach_it_while_the_game_does_nothing) {
    make_paths();
    start((weft_recorder_desc){.path = path});
    off_t empty = size_of(path);
    end_frame();
    for (int naps = 0; size_of(path) == empty; naps++, nap()) CHECK(naps < 100000);
}

static void limit_files(rlim_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

TEST(disk, when_it_is_full_a_frame_fails_and_what_was_written_stays_readable) {
    make_paths();
    limit_files(0);
    weft_result result = weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder);
    limit_files(RLIM_INFINITY);
    CHECK_EQ(result, WEFT_FULL);
    end_frame();
    for (noise_count = 10; noise_count <= 200; noise_count += 190) {
        rig_open(NULL);
        limit_files(12 << 20);
        start((weft_recorder_desc){.path = path});
        while (play_frame() != WEFT_FULL) CHECK(weft_bus_frame(bus) < 1000);
        limit_files(RLIM_INFINITY);
        CHECK(strstr(last_message, "missing from the recording"));
        for (int i = 0; i < 3; i++) play_frame();
        CHECK_EQ(weft_recorder_destroy(recorder), WEFT_FULL);
        CHECK(replay_file(path, WEFT_DAMAGED) > 0);
        CHECK(strstr(last_message, "a gap"));
    }
}

TEST(disk, a_save_that_fails_leaves_the_old_file_and_one_that_works_follows_a_link) {
    make_paths();
    noise_count = 1;
    start((weft_recorder_desc){.last_frames = 9});
    play_frame();
    CHECK_OK(weft_recorder_save(recorder, path));
    off_t before = size_of(path);
    play_frame();
    signal(SIGXFSZ, SIG_IGN);
    limit_files(100);
    weft_result result = weft_recorder_save(recorder, path);
    limit_files(RLIM_INFINITY);
    CHECK_EQ(result, WEFT_FULL);
    CHECK_EQ(size_of(path), before);
    CHECK_EQ(symlink(path, other), 0);
    CHECK_OK(weft_recorder_save(recorder, other));
    CHECK_EQ(replay_file(path, WEFT_OK), 2);
}

static weft_verdict save_now(const weft_event *event, weft_writer *out, void *user) {
    note_down(event, out, user);
    if (recorder && weft_payload(event, Note)->value == 2)
        CHECK_OK(weft_recorder_save(recorder, path));
    return WEFT_HANDLED;
}

TEST(disk, a_save_in_a_handler_has_the_frame_under_way_and_replays_up_to_there) {
    make_paths();
    start((weft_recorder_desc){.last_frames = 9});
    weft_subscribe(bus, Note, .handler = save_now);
    end_frame();
    for (uint32_t i = 1; i < 4; i++) weft_post(bus, Note, i);
    weft_end_frame(bus, 0.25);
    CHECK_SEEN("1 2 3");
    rig_open(NULL);
    recorder = NULL;
    WATCH(Note);
    weft_replay *replay;
    weft_replay_create(bus, path, &replay);
    for (double dt; weft_replay_next(replay, &dt);) weft_end_frame(bus, dt);
    CHECK_OK(weft_replay_result(replay));
    CHECK(weft_bus_dt(bus) == 0.25);
    CHECK_SEEN("1 2 3");
}

TEST(disk, destroying_the_bus_ends_the_file) {
    make_paths();
    start((weft_recorder_desc){.path = path});
    for (int i = 0; i < 100; i++) play_frame();
    weft_send(bus, Note, 1); // In a frame that never ends, and so is not replayed.
    CHECK_EQ(replay_file(path, WEFT_OK), 100);
    CHECK_EQ(logged_count, 0);
}

static void ignore_signal(int number) {
    (void)number;
}

static pthread_t player;

static void trickle_and_interrupt(size_t number) {
    (void)number;
    char bytes[4096];
    int from = open(path, O_RDONLY), to = open(other, O_WRONLY);
    for (ssize_t count; (count = read(from, bytes, sizeof bytes)) > 0;) {
        nap();
        pthread_kill(player, SIGUSR1);
        CHECK_EQ(write(to, bytes, (size_t)count), count);
    }
    close(from);
    close(to);
}

TEST(disk, neither_a_signal_nor_a_child_that_exits_disturbs_a_replay) {
    make_paths();
    noise_count = 4;
    start((weft_recorder_desc){.path = path});
    for (int i = 0; i < 20; i++) play_frame();
    CHECK_OK(weft_recorder_destroy(recorder));

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    CHECK_EQ(mkfifo(other, 0600), 0);
    player = pthread_self();
    threads_start(1, trickle_and_interrupt);
    CHECK_EQ(replay_file(other, WEFT_OK), 20);
    threads_join();

    weft_replay *replay;
    rig_open(NULL);
    weft_replay_create(bus, path, &replay);
    for (double dt; weft_replay_next(replay, &dt); play_frame()) {
        pid_t child = fork();
        if (child == 0) _exit(fflush(NULL)); // What `exit` does to files.
        waitpid(child, NULL, 0);
    }
    CHECK_OK(weft_replay_result(replay));
    CHECK_EQ(weft_bus_frame(bus), 20);
}
