#include "rig.h"

#include <weft/input.h>

static weft_input input;

static void follow(void) {
    CHECK_OK(weft_input_register(bus));
    weft_subscribe_categories(bus, WEFT_CATEGORY_INPUT | WEFT_CATEGORY_APPLICATION,
                              .handler = weft_input_handler, .user = &input);
}

static bool is(weft_button button, bool down, bool pressed, bool released) {
    return button.down == down && button.pressed == pressed && button.released == released;
}

TEST(input_state, keeps_a_tap_within_one_frame_and_lets_go_when_focus_is_lost) {
    follow();
    weft_post(bus, weft_key_pressed, .key = WEFT_KEY_A);
    weft_post(bus, weft_key_released, .key = WEFT_KEY_A);
    weft_post(bus, weft_key_pressed, .key = WEFT_KEY_B);
    weft_post(bus, weft_key_pressed, .key = WEFT_KEY_UNKNOWN);
    weft_post(bus, weft_mouse_pressed, .button = WEFT_MOUSE_RIGHT, .x = 3, .y = 4);
    for (int i = 0; i < 2; i++) weft_post(bus, weft_mouse_scrolled, .y = 1);
    end_frame();
    CHECK(is(input.keys[WEFT_KEY_A], 0, 1, 1));
    CHECK(is(input.keys[WEFT_KEY_B], 1, 1, 0));
    CHECK(input.mouse[WEFT_MOUSE_RIGHT].down);
    CHECK(input.mouse_y == 4);
    CHECK(input.scroll_y == 2);
    weft_input_next_frame(&input);
    weft_post(bus, weft_key_pressed, .key = WEFT_KEY_B, .repeat = true);
    weft_post(bus, weft_window_unfocused);
    end_frame();
    CHECK(is(input.keys[WEFT_KEY_A], 0, 0, 0));
    CHECK(is(input.keys[WEFT_KEY_B], 0, 0, 1));
    CHECK(!input.mouse[WEFT_MOUSE_RIGHT].down);
    CHECK(input.scroll_y == 0);
}

TEST(gamepads, injected_states_become_events) {
    follow();
    weft_gamepad last = {0}, now = {.connected = true,
                                    .buttons[WEFT_BUTTON_X] = true,
                                    .axes = {0, 0.5F, 0, 0, -1, -1}};
    weft_gamepad_post(bus, 3, &last, &now);
    weft_gamepad_post(bus, 3, &last, &now);
    CHECK_EQ(end_frame().delivered, 3);
    CHECK(input.gamepads[3].connected);
    CHECK(input.gamepads[3].buttons[WEFT_BUTTON_X].down);
    CHECK(input.gamepads[3].axes[1] == 0.5F);
    CHECK(input.gamepads[3].axes[WEFT_AXIS_LEFT_TRIGGER] == -1);
    now.connected = false;
    weft_gamepad_post(bus, 3, &last, &now);
    CHECK_EQ(end_frame().delivered, 1);
    CHECK(!input.gamepads[3].connected);
    CHECK(!input.gamepads[3].buttons[WEFT_BUTTON_X].down);
}
