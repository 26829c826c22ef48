// Folds input events into the state that a game polls.
#include "input_state.h"

static void set(weft_button *buttons, size_t count, int32_t code, bool down) {
    if ((size_t)code >= count || buttons[code].down == down) return;
    buttons[code].down = down;
    *(down ? &buttons[code].pressed : &buttons[code].released) = true;
}

// For a button whose press the game may not have seen, and must not see now.
static void hold(weft_button *buttons, size_t count, int32_t code, bool down) {
    if (down && (size_t)code < count) buttons[code].down = true;
    if (!down) set(buttons, count, code, false);
}

static void let_go(weft_button *buttons, size_t count) {
    for (size_t i = 0; i < count; i++) set(buttons, count, (int32_t)i, false);
}

static bool apply_keys(weft_input *input, const weft_event *event) {
    const weft_key_pressed *pressed = weft_payload(event, weft_key_pressed);
    const weft_key_released *released = weft_payload(event, weft_key_released);
    bool unfocused = weft_payload(event, weft_window_unfocused);
    if (pressed && !pressed->repeat) set(input->keys, COUNT(input->keys), pressed->key, true);
    if (pressed) hold(input->keys, COUNT(input->keys), pressed->key, true);
    if (released) set(input->keys, COUNT(input->keys), released->key, false);
    if (unfocused) let_go(input->keys, COUNT(input->keys));
    if (unfocused) let_go(input->mouse, COUNT(input->mouse));
    return pressed || released || unfocused;
}

static bool apply_mouse(weft_input *input, const weft_event *event) {
    const weft_mouse_pressed *pressed = weft_payload(event, weft_mouse_pressed);
    const weft_mouse_released *released = weft_payload(event, weft_mouse_released);
    const weft_mouse_moved *moved = weft_payload(event, weft_mouse_moved);
    const weft_mouse_scrolled *scrolled = weft_payload(event, weft_mouse_scrolled);
    if (scrolled) {
        input->scroll_x += scrolled->x;
        input->scroll_y += scrolled->y;
    }
    if (!pressed && !released && !moved) return scrolled;
    if (pressed) set(input->mouse, COUNT(input->mouse), pressed->button, true);
    if (released) set(input->mouse, COUNT(input->mouse), released->button, false);
    input->mouse_x = pressed ? pressed->x : released ? released->x : moved->x;
    input->mouse_y = pressed ? pressed->y : released ? released->y : moved->y;
    return true;
}

static void plug_gamepad(weft_input *input, uint32_t pad, bool connected) {
    input->gamepads[pad].connected = connected;
    let_go(input->gamepads[pad].buttons, WEFT_BUTTON_COUNT);
    for (int32_t i = 0; i < WEFT_AXIS_COUNT; i++) input->gamepads[pad].axes[i] = axis_at_rest(i);
}

static bool apply_gamepad(weft_input *input, const weft_event *event) {
    const weft_gamepad_connected *plug = weft_payload(event, weft_gamepad_connected);
    const weft_gamepad_button *button = weft_payload(event, weft_gamepad_button);
    const weft_gamepad_axis *axis = weft_payload(event, weft_gamepad_axis);
    uint32_t pad = plug     ? plug->gamepad
                   : button ? button->gamepad
                   : axis   ? axis->gamepad
                            : UINT32_MAX;
    if (pad >= WEFT_MAX_GAMEPADS) return false;
    weft_button *buttons = input->gamepads[pad].buttons;
    if (button) set(buttons, WEFT_BUTTON_COUNT, button->button, button->down);
    if (axis && (uint32_t)axis->axis < WEFT_AXIS_COUNT)
        input->gamepads[pad].axes[axis->axis] = axis->value;
    if (plug) plug_gamepad(input, pad, plug->connected);
    return true;
}

weft_verdict weft_input_handler(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    bool used = apply_keys(user, event) || apply_mouse(user, event) || apply_gamepad(user, event);
    return used ? WEFT_HANDLED : WEFT_IGNORED;
}

static void forget_edges(weft_button *buttons, size_t count) {
    for (size_t i = 0; i < count; i++) buttons[i].pressed = buttons[i].released = false;
}

void weft_input_next_frame(weft_input *input) {
    forget_edges(input->keys, COUNT(input->keys));
    forget_edges(input->mouse, COUNT(input->mouse));
    for (size_t i = 0; i < WEFT_MAX_GAMEPADS; i++)
        forget_edges(input->gamepads[i].buttons, WEFT_BUTTON_COUNT);
    input->scroll_x = input->scroll_y = 0;
}

void weft_input_let_go(weft_input *input, LetGo what) {
    bool is_pad = what.gamepad < WEFT_MAX_GAMEPADS;
    if (what.kind == LET_GO_KEY) set(input->keys, COUNT(input->keys), what.code, false);
    if (what.kind == LET_GO_MOUSE) set(input->mouse, COUNT(input->mouse), what.code, false);
    if (what.kind == LET_GO_FOCUS) let_go(input->keys, COUNT(input->keys));
    if (what.kind == LET_GO_FOCUS) let_go(input->mouse, COUNT(input->mouse));
    if (what.kind == LET_GO_BUTTON && is_pad)
        set(input->gamepads[what.gamepad].buttons, WEFT_BUTTON_COUNT, what.code, false);
    if (what.kind == LET_GO_AXIS && is_pad && (uint32_t)what.code < WEFT_AXIS_COUNT)
        input->gamepads[what.gamepad].axes[what.code] = axis_at_rest(what.code);
    if (what.kind == LET_GO_GAMEPAD && is_pad) plug_gamepad(input, what.gamepad, what.code);
}

void weft_input_note_held(const weft_input *input, Held *held) {
    held->mouse_x = input->mouse_x;
    held->mouse_y = input->mouse_y;
    for (size_t i = 0; i < COUNT(held->keys); i++) held->keys[i] = input->keys[i].down;
    for (size_t i = 0; i < COUNT(held->mouse); i++) held->mouse[i] = input->mouse[i].down;
    for (int32_t pad = 0; pad < WEFT_MAX_GAMEPADS; pad++) {
        held->gamepads[pad] = input->gamepads[pad].connected;
        for (int32_t i = 0; i < WEFT_BUTTON_COUNT; i++)
            held->buttons[pad * WEFT_BUTTON_COUNT + i] = input->gamepads[pad].buttons[i].down;
        for (int32_t i = 0; i < WEFT_AXIS_COUNT; i++)
            held->tilted[pad * WEFT_AXIS_COUNT + i] =
                input->gamepads[pad].axes[i] != axis_at_rest(i);
    }
}

void weft_input_take_held(weft_input *input, const Held *held) {
    input->mouse_x = held->mouse_x;
    input->mouse_y = held->mouse_y;
    for (int32_t i = 0; i < WEFT_KEY_COUNT; i++)
        hold(input->keys, WEFT_KEY_COUNT, i, held->keys[i]);
    for (int32_t i = 0; i < WEFT_MOUSE_BUTTON_COUNT; i++)
        hold(input->mouse, WEFT_MOUSE_BUTTON_COUNT, i, held->mouse[i]);
    for (int32_t pad = 0; pad < WEFT_MAX_GAMEPADS; pad++) {
        input->gamepads[pad].connected = held->gamepads[pad];
        for (int32_t i = 0; i < WEFT_BUTTON_COUNT; i++)
            hold(input->gamepads[pad].buttons, WEFT_BUTTON_COUNT, i,
                 held->buttons[pad * WEFT_BUTTON_COUNT + i]);
        for (int32_t i = 0; i < WEFT_AXIS_COUNT; i++)
            if (!held->tilted[pad * WEFT_AXIS_COUNT + i])
                input->gamepads[pad].axes[i] = axis_at_rest(i);
    }
}
