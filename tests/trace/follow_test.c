// weft_input_follow, as it happens and in a replay.
#include "rig.h"

#include <stdio.h>
#include <unistd.h>
#include <weft/input.h>
#include <weft/trace.h>

typedef enum Way { BY_GATE, BY_MENU, BY_DISCARD, BY_TWO_DISCARDS, BY_DISCARD_IN_HANDLER, WAYS } Way;

static weft_input input, second;

static bool all_but_input(const weft_type *type, void *user) {
    (void)user;
    return !(type->categories & (WEFT_CATEGORY_INPUT | WEFT_CATEGORY_APPLICATION));
}

static weft_verdict discard_all(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    weft_bus_discard(bus, NULL);
    return WEFT_HANDLED;
}

// A bit for each thing that is held.
static uint32_t held(const weft_input *state) {
    return (uint32_t)(state->keys[WEFT_KEY_W].down | state->mouse[0].down << 1 |
                      state->gamepads[1].buttons[WEFT_BUTTON_A].down << 2 |
                      (state->gamepads[1].axes[0] != 0) << 3 | state->gamepads[2].connected << 4 |
                      state->keys[WEFT_KEY_S].down << 5);
}

static void play(Way way, weft_replay *replay) {
    for (int frame = 0; frame < 4 && (!replay || weft_replay_next(replay, &(double){0})); frame++) {
        bool down = frame == 0;
        if (frame == 1 && way == BY_GATE) weft_bus_set_gate(bus, all_but_input, NULL);
        if (frame == 1 && way == BY_MENU)
            weft_subscribe_categories(bus, WEFT_CATEGORY_INPUT, .handler = mark_consumed,
                                      .priority = -5);
        if (frame < 2 && !replay) {
            down ? weft_post(bus, weft_key_pressed, .key = WEFT_KEY_W)
                 : weft_post(bus, weft_key_released, .key = WEFT_KEY_W);
            down ? weft_post(bus, weft_mouse_pressed) : weft_post(bus, weft_mouse_released);
            weft_post(bus, weft_gamepad_button, 1, WEFT_BUTTON_A, down);
            weft_post(bus, weft_gamepad_axis, 1, 0, down ? 1 : 0.5F);
            weft_post(bus, weft_gamepad_connected, 2, down);
            if (!down) weft_post(bus, weft_key_pressed, .key = WEFT_KEY_S);
        }
        if (frame == 1 && (way == BY_DISCARD || way == BY_TWO_DISCARDS))
            weft_bus_discard(bus, NULL);
        if (frame == 1 && way == BY_TWO_DISCARDS) weft_bus_discard(bus, NULL);
        if (frame == 1 && way == BY_DISCARD_IN_HANDLER) weft_publish(writer, Ping);
        end_frame();
        CHECK_EQ(held(&second), held(&input));
        weft_publish(writer, Note, held(&input)); // So that a replay checks it.
        if (frame == 0) CHECK_EQ(held(&input), 31);
        if (frame >= 2) CHECK_EQ(held(&input), 0);
    }
}

static void start(void) {
    rig_open(NULL);
    input = second = (weft_input){0};
    CHECK_OK(weft_input_follow(bus, &input));
    CHECK_OK(weft_input_follow(bus, &second));
    weft_subscribe(bus, Ping, .handler = discard_all);
}

TEST(follow, nothing_stays_held_and_no_press_leaks_however_input_is_kept_back) {
    char path[32];
    sprintf(path, "follow-%d.weft", (int)getpid());
    weft_typeof(Note)->fields = WEFT_FIELDS(Note, value);
    for (Way way = 0; way < WAYS; way++) {
        rig_seed = way + 1;
        weft_recorder *recorder;
        weft_replay *replay;
        start();
        CHECK_OK(weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder));
        play(way, NULL);
        CHECK_OK(weft_recorder_destroy(recorder));
        start();
        CHECK_OK(weft_replay_create(bus, path, &replay));
        play(way, replay);
        CHECK_OK(weft_replay_result(replay));
        CHECK_EQ(weft_bus_frame(bus), 4);
        weft_replay_destroy(replay);
    }
    unlink(path);
}

TEST(follow, a_lost_focus_lets_go_behind_a_gate_and_stays_cosmetic_if_it_is) {
    weft_hasher *hasher;
    start();
    weft_post(bus, weft_key_pressed, .key = WEFT_KEY_W);
    end_frame();
    weft_bus_set_cosmetic(bus, weft_typeof(weft_window_unfocused), true);
    weft_bus_set_gate(bus, all_but_input, NULL);
    weft_hasher_create(bus, &hasher);
    uint64_t hash = weft_hasher_value(hasher);
    weft_post(bus, weft_window_unfocused);
    weft_dispatch(bus);
    weft_dispatch(bus);
    CHECK_EQ(held(&input), 0);
    CHECK_EQ(weft_hasher_value(hasher), hash);
    weft_hasher_destroy(hasher);
}

TEST(follow, the_triggers_of_a_gamepad_that_is_not_there_rest) {
    start();
    CHECK(input.gamepads[5].axes[WEFT_AXIS_LEFT_TRIGGER] == -1);
    weft_gamepad last = {0}, now = {.connected = true, .axes[WEFT_AXIS_RIGHT_TRIGGER] = 1};
    weft_gamepad_post(bus, 5, &last, &now);
    end_frame();
    CHECK(input.gamepads[5].axes[WEFT_AXIS_LEFT_TRIGGER] == 0);
    CHECK(input.gamepads[5].axes[WEFT_AXIS_RIGHT_TRIGGER] == 1);
    weft_gamepad_post(bus, 5, &last, &(weft_gamepad){0});
    end_frame();
    CHECK(input.gamepads[5].axes[WEFT_AXIS_RIGHT_TRIGGER] == -1);
    CHECK(input.gamepads[5].axes[WEFT_AXIS_LEFT_X] == 0);
    weft_unsubscribe_owner(bus, &input);
    weft_post(bus, weft_key_pressed, .key = WEFT_KEY_W);
    end_frame();
    CHECK(!input.keys[WEFT_KEY_W].down);
}
