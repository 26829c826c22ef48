// What the rest of the library needs of the input state.
#pragma once

#include "../../bus/seams/library.h"
#include "../include/weft/input.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Recordings hold these numbers.
enum {
    LET_GO_NOTHING,
    LET_GO_KEY,
    LET_GO_MOUSE,
    LET_GO_FOCUS,
    LET_GO_BUTTON,
    LET_GO_AXIS,
    LET_GO_GAMEPAD
};

/// Something that is no longer held.
typedef struct LetGo {
    uint32_t kind, gamepad;
    int32_t code; // Of the key, button or axis. For a gamepad, whether it is connected.
} LetGo;

void weft_input_let_go(weft_input *input, LetGo what);

/// All that is held.
typedef struct Held {
    float mouse_x, mouse_y;
    bool keys[WEFT_KEY_COUNT], mouse[WEFT_MOUSE_BUTTON_COUNT];
    bool gamepads[WEFT_MAX_GAMEPADS], buttons[WEFT_MAX_GAMEPADS * WEFT_BUTTON_COUNT];
    bool tilted[WEFT_MAX_GAMEPADS * WEFT_AXIS_COUNT];
} Held;

void weft_input_note_held(const weft_input *input, Held *held);

/// Nothing counts as pressed by it, and an axis that is tilted stays as it is.
void weft_input_take_held(weft_input *input, const Held *held);

static inline float axis_at_rest(int32_t axis) {
    return axis == WEFT_AXIS_LEFT_TRIGGER || axis == WEFT_AXIS_RIGHT_TRIGGER ? -1.0F : 0.0F;
}

static inline bool is_known_axis(uint32_t gamepad, int32_t axis) {
    return gamepad < WEFT_MAX_GAMEPADS && (uint32_t)axis < WEFT_AXIS_COUNT;
}
