// Seeded play with devices, menus, gates, discards, focus, new states and replays. Whenever nothing
// has been in the way for a moment, the input state must agree with the devices.
#include "rig.h"

#include <unistd.h>
#include <weft/idle.h>
#include <weft/input.h>
#include <weft/trace.h>

enum { FRAMES = 300, KEYS = 3, PADS = 2, SETTLING_FRAMES = 3 };
static const char *const PATH = "devices_test.weft";

static struct Desk {
    uint64_t dice;
    bool keys[KEYS], click;
    weft_gamepad pads[PADS], posted[PADS];
    // A press that something may have kept from the game. No repeat makes up for a button's.
    bool click_hidden, button_hidden[PADS];
} desk;

static struct Game {
    uint64_t dice;
    weft_input input;
    bool menu, gated, discards;
    uint32_t calm; // Frames for which nothing has been in the way.
} game;

static bool chance(uint64_t *dice, uint32_t one_in) {
    return random_below(dice, one_in) == 0;
}

static weft_gamepad at_rest(bool connected) {
    return (weft_gamepad){connected, .axes = {0, 0, 0, 0, -1, -1}};
}

static void use_keys(void) {
    bool unfocused = chance(&desk.dice, 60);
    if (unfocused) weft_post(bus, weft_window_unfocused);
    for (int i = 0; i < KEYS; i++) {
        bool was = desk.keys[i] && !unfocused, is = desk.keys[i] = was ^ chance(&desk.dice, 12);
        if (is) weft_post(bus, weft_key_pressed, .key = WEFT_KEY_A + i, .repeat = was);
        if (was && !is) weft_post(bus, weft_key_released, .key = WEFT_KEY_A + i);
    }
    desk.click &= !unfocused;
    if (!chance(&desk.dice, 12)) return;
    desk.click = !desk.click;
    desk.click_hidden = game.calm < SETTLING_FRAMES;
    if (desk.click) weft_post(bus, weft_mouse_pressed);
    if (!desk.click) weft_post(bus, weft_mouse_released);
}

static void use_gamepad(uint32_t number) {
    weft_gamepad *pad = &desk.pads[number];
    if (chance(&desk.dice, pad->connected ? 80 : 10)) *pad = at_rest(!pad->connected);
    if (pad->connected && chance(&desk.dice, 8))
        pad->axes[random_below(&desk.dice, WEFT_AXIS_COUNT)] =
            (float)random_below(&desk.dice, 5) / 2 - 1;
    if (pad->connected && chance(&desk.dice, 12)) {
        pad->buttons[WEFT_BUTTON_A] ^= true;
        desk.button_hidden[number] = game.calm < SETTLING_FRAMES;
    }
    CHECK_OK(weft_gamepad_post(bus, number, &desk.posted[number], pad));
}

static weft_verdict menu(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    return game.menu ? WEFT_CONSUMED : WEFT_IGNORED;
}

static bool gate(const weft_type *type, void *user) {
    (void)user;
    return !game.gated || !(type->categories & WEFT_CATEGORY_INPUT);
}

static void open_game(uint64_t seed) {
    rig_open(NULL);
    game = (struct Game){.dice = seed};
    desk = (struct Desk){.dice = random_next(&desk.dice), .pads = {at_rest(false), at_rest(false)}};
    CHECK_OK(weft_input_follow(bus, &game.input));
    weft_subscribe_categories(bus, WEFT_CATEGORY_INPUT, .handler = menu, .priority = 5);
    weft_bus_set_gate(bus, gate, NULL);
}

static void check_state(void) {
    const weft_input *input = &game.input;
    for (int i = 0; i < KEYS; i++) CHECK_EQ(input->keys[WEFT_KEY_A + i].down, desk.keys[i]);
    if (!desk.click || !desk.click_hidden) CHECK_EQ(input->mouse[0].down, desk.click);
    for (int i = 0; i < PADS; i++) {
        bool down = desk.pads[i].buttons[WEFT_BUTTON_A];
        CHECK_EQ(input->gamepads[i].connected, desk.pads[i].connected);
        if (!down || !desk.button_hidden[i])
            CHECK_EQ(input->gamepads[i].buttons[WEFT_BUTTON_A].down, down);
        for (int axis = 0; axis < WEFT_AXIS_COUNT; axis++)
            CHECK_EQ(input->gamepads[i].axes[axis] * 2, desk.pads[i].axes[axis] * 2);
    }
}

static void play_frame(bool live) {
    game.menu ^= chance(&game.dice, game.menu ? 6 : 40);
    game.gated ^= chance(&game.dice, game.gated ? 6 : 40);
    game.discards = chance(&game.dice, 40);
    game.calm = game.menu || game.gated || game.discards || !live ? 0 : game.calm + 1;
    bool was_down = desk.keys[0];
    use_keys();
    for (uint32_t i = 0; i < PADS; i++) use_gamepad(i);
    if (game.discards) weft_bus_discard(bus, NULL);
    if (chance(&game.dice, 50)) {
        weft_unsubscribe_owner(bus, &game.input);
        game.input = (weft_input){0};
        CHECK_OK(weft_input_follow(bus, &game.input));
        if (game.calm > SETTLING_FRAMES) game.calm = SETTLING_FRAMES;
    }
    weft_input_next_frame(&game.input);
    if (chance(&game.dice, 4)) weft_dispatch(bus);
    CHECK_OK(end_frame().result);
    if (game.calm >= SETTLING_FRAMES) check_state();
    bool repeats = live && was_down && desk.keys[0] && !game.input.keys[WEFT_KEY_A].released;
    if (repeats && game.calm > SETTLING_FRAMES) CHECK(!game.input.keys[WEFT_KEY_A].pressed);
}

TEST(devices, a_tilted_stick_behind_a_gate_lets_the_bus_sleep) {
    open_game(1);
    desk.pads[0] = at_rest(true);
    desk.pads[0].axes[0] = 0.5F;
    CHECK_OK(weft_gamepad_post(bus, 0, &desk.posted[0], &desk.pads[0]));
    end_frame();
    game.gated = true;
    desk.pads[0].axes[0] = 1;
    CHECK_OK(weft_gamepad_post(bus, 0, &desk.posted[0], &desk.pads[0]));
    for (int frame = 0; frame < SETTLING_FRAMES; frame++) end_frame();
    CHECK_EQ(game.input.gamepads[0].axes[0] * 2, 0);
    CHECK(!weft_bus_wait(bus, 0));
    game.gated = false;
    end_frame();
    check_state();
}

TEST(devices, the_state_follows_them_and_a_replay_follows_the_state) {
    static weft_input states[FRAMES];
    for (rig_seed = 1; rig_seed <= rig_setting("DESKS", 150); rig_seed++) {
        desk.dice = rig_seed;
        open_game(rig_seed);
        weft_recorder *recorder;
        CHECK_OK(
            weft_recorder_create(bus, &(weft_recorder_desc){.last_frames = FRAMES}, &recorder));
        for (int frame = 0; frame < FRAMES; frame++) {
            play_frame(true);
            states[frame] = game.input;
        }
        CHECK_OK(weft_recorder_save(recorder, PATH));

        open_game(rig_seed);
        weft_replay *replay;
        CHECK_OK(weft_replay_create(bus, PATH, &replay));
        double dt;
        for (uint32_t frame = 0, end = random_below(&desk.dice, FRAMES); frame < end; frame++) {
            CHECK(weft_replay_next(replay, &dt));
            play_frame(false);
            CHECK(!memcmp((char *)&states[frame], (char *)&game.input, sizeof game.input));
        }
        weft_replay_destroy(replay);
        for (int frame = 0; frame < 60; frame++) play_frame(true);
    }
    unlink(PATH);
}
