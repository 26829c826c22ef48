// What follow.c needs of the input state.
#pragma once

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
