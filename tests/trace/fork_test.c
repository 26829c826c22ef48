// A forked child leaves its parent's recording and replay whole, whatever it goes on to do.
#include "rig.h"

#include <sys/wait.h>
#include <unistd.h>
#include <weft/trace.h>

enum { FRAMES = 400 };

static void go_on_in_a_child(weft_replay *replay) {
    int status;
    pid_t child = fork();
    if (child) {
        waitpid(child, &status, 0);
        CHECK_EQ(status, 0);
        return;
    }
    alarm(20);
    double dt;
    if (replay) weft_replay_next(replay, &dt);
    bool refused = false;
    for (int i = 0; i < 300; i++) refused |= end_frame().result == WEFT_UNAVAILABLE && i < 2;
    _exit(!refused || weft_bus_destroy(bus));
}

TEST(forks, a_child_is_refused_the_recorder_and_the_replay_of_its_parent) {
    const char *path = "fork_test.weft";
    uint64_t dice = 1;
    weft_recorder *recorder;
    CHECK_OK(weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder));
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < 200; i++) weft_post(bus, Note, (uint32_t)random_next(&dice));
        end_frame();
        if (frame == 10) go_on_in_a_child(NULL);
    }
    CHECK_OK(weft_recorder_destroy(recorder));

    rig_open(NULL);
    weft_replay *replay;
    CHECK_OK(weft_replay_create(bus, path, &replay));
    for (double dt; weft_replay_next(replay, &dt);) {
        weft_end_frame(bus, dt);
        if (weft_bus_frame(bus) == 10) go_on_in_a_child(replay);
    }
    CHECK_OK(weft_replay_result(replay));
    CHECK_EQ(weft_bus_frame(bus), FRAMES);
    unlink(path);
}
