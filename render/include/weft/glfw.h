// Posts the events of an existing GLFW window to a bus.
//
// Every call here belongs to GLFW's main thread. That must also be the bus thread for an attach,
// and for the detach or the bus's destruction that ends it. In between, the bus may be handed to
// another.
#ifndef WEFT_GLFW_H
#define WEFT_GLFW_H

#include "input.h"

WEFT_BEGIN_C

struct GLFWwindow;

/// Registers the types of <weft/input.h> and starts posting them, with `id` as their `window`. The
/// first are the current size and the pointer's position, and a size that is discarded is posted
/// again. Callbacks that are already set keep working, and the user pointer is
/// left alone. Consuming weft_window_closing clears the window's close flag.
/// Errors: WEFT_CONFLICT if the window is attached or the id is taken; WEFT_INVALID,
/// WEFT_NO_MEMORY.
WEFT_API weft_result weft_glfw_attach(weft_bus *bus, struct GLFWwindow *window, uint32_t id);

/// Stops posting and puts the earlier callbacks back. Call it before destroying the window.
/// Destroying the bus stops the posting too. Errors: WEFT_STALE if the window is not attached.
WEFT_API weft_result weft_glfw_detach(struct GLFWwindow *window);

/// Posts what has changed in the gamepads since `last`, which starts as zeros. Call it once a
/// frame.
WEFT_API void weft_glfw_poll_gamepads(weft_bus *bus, weft_gamepad last[WEFT_MAX_GAMEPADS]);

WEFT_END_C
#endif
