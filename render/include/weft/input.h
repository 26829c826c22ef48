// Window and input events, and a state that follows them. They need neither GLFW nor OpenGL, so any
// platform layer can post them.
//
// Each type's key is its first member, in the space "window" or "gamepad". Sizes and mouse
// positions are in framebuffer pixels, from the top left.
#ifndef WEFT_INPUT_H
#define WEFT_INPUT_H

#include "keys.h"

#include <weft/weft.h>

#ifdef weft_input_EXPORTS
#define WEFT_INPUT_DATA_ WEFT_API
#else
#define WEFT_INPUT_DATA_ WEFT_IMPORT_
#endif

WEFT_BEGIN_C

/// The user asked to close the window. Consume it to cancel that. Critical.
typedef struct weft_window_closing {
    uint32_t window;
} weft_window_closing;
WEFT_DECLARE_API(weft_window_closing, WEFT_INPUT_DATA_);

/// Either count may be zero. Critical.
typedef struct weft_window_resized {
    uint32_t window;
    int32_t width, height;
} weft_window_resized;
WEFT_DECLARE_API(weft_window_resized, WEFT_INPUT_DATA_);

/// The window gained the keyboard's focus.
typedef struct weft_window_focused {
    uint32_t window;
} weft_window_focused;
WEFT_DECLARE_API(weft_window_focused, WEFT_INPUT_DATA_);

/// The window lost it. Critical, so that no key stays down.
typedef struct weft_window_unfocused {
    uint32_t window;
} weft_window_unfocused;
WEFT_DECLARE_API(weft_window_unfocused, WEFT_INPUT_DATA_);

/// In screen coordinates.
typedef struct weft_window_moved {
    uint32_t window;
    int32_t x, y;
} weft_window_moved;
WEFT_DECLARE_API(weft_window_moved, WEFT_INPUT_DATA_);

typedef struct weft_window_minimized {
    uint32_t window;
    bool minimized; ///< False when it is restored.
} weft_window_minimized;
WEFT_DECLARE_API(weft_window_minimized, WEFT_INPUT_DATA_);

/// The content scale changed, as on a move to another monitor.
typedef struct weft_window_scaled {
    uint32_t window;
    float x, y;
} weft_window_scaled;
WEFT_DECLARE_API(weft_window_scaled, WEFT_INPUT_DATA_);

/// One for each file of a drop.
typedef struct weft_file_dropped {
    uint32_t window;
    uint32_t index, count;
    char path[4]; ///< UTF-8 with a zero at its end. It runs on past the struct: do not copy that.
} weft_file_dropped;
WEFT_DECLARE_API(weft_file_dropped, WEFT_INPUT_DATA_);

typedef struct weft_key_pressed {
    uint32_t window;
    int32_t key, scancode;
    uint32_t mods;
    bool repeat;
} weft_key_pressed;
WEFT_DECLARE_API(weft_key_pressed, WEFT_INPUT_DATA_);

typedef struct weft_key_released {
    uint32_t window;
    int32_t key, scancode;
    uint32_t mods;
} weft_key_released;
WEFT_DECLARE_API(weft_key_released, WEFT_INPUT_DATA_);

/// One character of text.
typedef struct weft_key_typed {
    uint32_t window;
    uint32_t codepoint;
} weft_key_typed;
WEFT_DECLARE_API(weft_key_typed, WEFT_INPUT_DATA_);

typedef struct weft_mouse_pressed {
    uint32_t window;
    int32_t button;
    uint32_t mods;
    float x, y;
} weft_mouse_pressed;
WEFT_DECLARE_API(weft_mouse_pressed, WEFT_INPUT_DATA_);

typedef struct weft_mouse_released {
    uint32_t window;
    int32_t button;
    uint32_t mods;
    float x, y;
} weft_mouse_released;
WEFT_DECLARE_API(weft_mouse_released, WEFT_INPUT_DATA_);

typedef struct weft_mouse_moved {
    uint32_t window;
    float x, y;
} weft_mouse_moved;
WEFT_DECLARE_API(weft_mouse_moved, WEFT_INPUT_DATA_);

/// In notches of the wheel.
typedef struct weft_mouse_scrolled {
    uint32_t window;
    float x, y;
} weft_mouse_scrolled;
WEFT_DECLARE_API(weft_mouse_scrolled, WEFT_INPUT_DATA_);

typedef struct weft_gamepad_connected {
    uint32_t gamepad;
    bool connected; ///< False when it is unplugged.
} weft_gamepad_connected;
WEFT_DECLARE_API(weft_gamepad_connected, WEFT_INPUT_DATA_);

typedef struct weft_gamepad_button {
    uint32_t gamepad;
    int32_t button;
    bool down;
} weft_gamepad_button;
WEFT_DECLARE_API(weft_gamepad_button, WEFT_INPUT_DATA_);

typedef struct weft_gamepad_axis {
    uint32_t gamepad;
    int32_t axis;
    float value; ///< From -1 to 1. A stick rests at 0, and a trigger at -1.
} weft_gamepad_axis;
WEFT_DECLARE_API(weft_gamepad_axis, WEFT_INPUT_DATA_);

/// Registers every type in this file. Closing and resizing start out as cosmetic, since they go on
/// during a replay. Thread and errors: as weft_bus_register.
WEFT_API weft_result weft_input_register(weft_bus *bus);

/// A gamepad as the system reports it.
typedef struct weft_gamepad {
    bool connected;
    bool buttons[WEFT_BUTTON_COUNT];
    float axes[WEFT_AXIS_COUNT];
} weft_gamepad;

/// Posts the events that lead from `*last` to `*now`, and keeps `*last` up to date with those that
/// were accepted. Start `*last` as zeros. Thread: any. Errors: as weft_bus_post.
WEFT_API weft_result weft_gamepad_post(weft_bus *bus, uint32_t gamepad, weft_gamepad *last,
                                       const weft_gamepad *now);

typedef struct weft_button {
    bool down;
    bool pressed, released; ///< Since weft_input_next_frame. A tap sets both, and a repeat neither.
} weft_button;

/// Plain data that starts as zeros. Jobs may read it between dispatches.
typedef struct weft_input {
    weft_button keys[WEFT_KEY_COUNT];
    weft_button mouse[WEFT_MOUSE_BUTTON_COUNT];
    float mouse_x, mouse_y;
    float scroll_x, scroll_y; ///< Since weft_input_next_frame.
    struct {
        bool connected;
        weft_button buttons[WEFT_BUTTON_COUNT];
        float axes[WEFT_AXIS_COUNT];
    } gamepads[WEFT_MAX_GAMEPADS];
} weft_input;

/// Registers the types, and keeps `*input` up to date until weft_unsubscribe_owner(bus, input). It
/// gets the events that no handler has consumed. But nothing stays down or tilted: it lets go also
/// if that event is consumed, and in the next dispatch if it is gated or discarded. An axis that is
/// kept from it is posted again in each frame until it gets through. The next dispatch tells it
/// what is held already, as does the first after a replay. Thread: the bus thread.
/// Errors: as weft_bus_register and weft_bus_subscribe.
WEFT_API weft_result weft_input_follow(weft_bus *bus, weft_input *input);

/// The handler under weft_input_follow, whose `user` is a weft_input. It knows only the events that
/// it is given, of the input and application categories. It lets go of all keys and mouse buttons
/// when focus is lost, and ignores codes it has no room for.
WEFT_API weft_verdict weft_input_handler(const weft_event *event, weft_writer *writer, void *user);

/// Forgets presses, releases and scrolling. Call it once they have been read, before the next
/// dispatch. Thread: the state's owner.
WEFT_API void weft_input_next_frame(weft_input *input);

WEFT_END_C
#endif
