// The event types, and posting a gamepad's.
#include "devices.h"

enum {
    APPLICATION = WEFT_CATEGORY_APPLICATION,
    KEYBOARD = WEFT_CATEGORY_INPUT | WEFT_CATEGORY_KEYBOARD,
    MOUSE = WEFT_CATEGORY_INPUT | WEFT_CATEGORY_MOUSE,
    MOUSE_BUTTON = MOUSE | WEFT_CATEGORY_MOUSE_BUTTON,
    GAMEPAD = WEFT_CATEGORY_INPUT | WEFT_CATEGORY_GAMEPAD,
};

#define DEFINE(T, key_member, bits, ...) \
    WEFT_DEFINE(T, .key = WEFT_KEY(T, key_member, #key_member), .categories = (bits), __VA_ARGS__)

static const weft_field FILE_FIELDS[] = {WEFT_FIELD(weft_file_dropped, window),
                                         WEFT_FIELD(weft_file_dropped, index),
                                         WEFT_FIELD(weft_file_dropped, count),
                                         WEFT_FIELD_REST(weft_file_dropped, path),
                                         {0}};

DEFINE(weft_window_closing, window, APPLICATION, .fields = WEFT_FIELDS(weft_window_closing, window),
       .critical = true);
DEFINE(weft_window_resized, window, APPLICATION,
       .fields = WEFT_FIELDS(weft_window_resized, window, width, height), .critical = true,
       .for_outlets_ = true);
DEFINE(weft_window_focused, window, APPLICATION,
       .fields = WEFT_FIELDS(weft_window_focused, window));
DEFINE(weft_window_unfocused, window, APPLICATION,
       .fields = WEFT_FIELDS(weft_window_unfocused, window), .critical = true);
DEFINE(weft_window_moved, window, APPLICATION,
       .fields = WEFT_FIELDS(weft_window_moved, window, x, y));
DEFINE(weft_window_minimized, window, APPLICATION,
       .fields = WEFT_FIELDS(weft_window_minimized, window, minimized));
DEFINE(weft_window_scaled, window, APPLICATION,
       .fields = WEFT_FIELDS(weft_window_scaled, window, x, y));
DEFINE(weft_file_dropped, window, APPLICATION, .fields = FILE_FIELDS);
DEFINE(weft_key_pressed, window, KEYBOARD,
       .fields = WEFT_FIELDS(weft_key_pressed, window, key, scancode, mods, repeat));
DEFINE(weft_key_released, window, KEYBOARD,
       .fields = WEFT_FIELDS(weft_key_released, window, key, scancode, mods));
DEFINE(weft_key_typed, window, KEYBOARD, .fields = WEFT_FIELDS(weft_key_typed, window, codepoint));
DEFINE(weft_mouse_pressed, window, MOUSE_BUTTON,
       .fields = WEFT_FIELDS(weft_mouse_pressed, window, button, mods, x, y));
DEFINE(weft_mouse_released, window, MOUSE_BUTTON,
       .fields = WEFT_FIELDS(weft_mouse_released, window, button, mods, x, y));
DEFINE(weft_mouse_moved, window, MOUSE, .fields = WEFT_FIELDS(weft_mouse_moved, window, x, y));
DEFINE(weft_mouse_scrolled, window, MOUSE,
       .fields = WEFT_FIELDS(weft_mouse_scrolled, window, x, y));
DEFINE(weft_gamepad_connected, gamepad, GAMEPAD,
       .fields = WEFT_FIELDS(weft_gamepad_connected, gamepad, connected));
DEFINE(weft_gamepad_button, gamepad, GAMEPAD,
       .fields = WEFT_FIELDS(weft_gamepad_button, gamepad, button, down));
DEFINE(weft_gamepad_axis, gamepad, GAMEPAD,
       .fields = WEFT_FIELDS(weft_gamepad_axis, gamepad, axis, value));

weft_result weft_input_register(weft_bus *bus) {
    weft_type *const types[] = {
        weft_typeof(weft_window_closing), weft_typeof(weft_window_resized),
        weft_typeof(weft_window_focused), weft_typeof(weft_window_unfocused),
        weft_typeof(weft_window_moved),   weft_typeof(weft_window_minimized),
        weft_typeof(weft_window_scaled),  weft_typeof(weft_file_dropped),
        weft_typeof(weft_key_pressed),    weft_typeof(weft_key_released),
        weft_typeof(weft_key_typed),      weft_typeof(weft_mouse_pressed),
        weft_typeof(weft_mouse_released), weft_typeof(weft_mouse_moved),
        weft_typeof(weft_mouse_scrolled), weft_typeof(weft_gamepad_connected),
        weft_typeof(weft_gamepad_button), weft_typeof(weft_gamepad_axis)};
    bool first = !weft_bus_find_type(bus, "weft_window_resized");
    weft_result result = WEFT_OK;
    for (size_t i = 0; i < sizeof types / sizeof *types && result == WEFT_OK; i++)
        result = weft_bus_register(bus, types[i], types[i]->size, types[i]->alignment);
    if (first && result == WEFT_OK) {
        weft_bus_set_cosmetic(bus, weft_typeof(weft_window_closing), true);
        weft_bus_set_cosmetic(bus, weft_typeof(weft_window_resized), true);
    }
    Devices *devices;
    return result ? result : weft_devices_of(bus, &devices);
}

weft_result weft_gamepad_post(weft_bus *bus, uint32_t gamepad, weft_gamepad *last,
                              const weft_gamepad *now) {
    weft_result result = WEFT_OK;
    if (now->connected != last->connected) {
        result = weft_post(bus, weft_gamepad_connected, gamepad, now->connected);
        if (result != WEFT_OK) return result;
        *last = (weft_gamepad){.connected = now->connected};
        for (int32_t i = 0; i < WEFT_AXIS_COUNT; i++) last->axes[i] = axis_at_rest(i);
    }
    if (!now->connected) return result;
    for (int32_t i = 0; i < WEFT_BUTTON_COUNT && result == WEFT_OK; i++) {
        if (now->buttons[i] == last->buttons[i]) continue;
        result = weft_post(bus, weft_gamepad_button, gamepad, i, now->buttons[i]);
        if (result == WEFT_OK) last->buttons[i] = now->buttons[i];
    }
    for (int32_t i = 0; i < WEFT_AXIS_COUNT && result == WEFT_OK; i++) {
        if (now->axes[i] == last->axes[i]) continue;
        result = weft_post(bus, weft_gamepad_axis, gamepad, i, now->axes[i]);
        if (result == WEFT_OK) last->axes[i] = now->axes[i];
    }
    return result;
}
