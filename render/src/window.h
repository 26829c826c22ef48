// A window is shared by the main thread and the renderer, which owns the context from `start` to
// `stop`. Sizes and the close reach the renderer through an outlet, and draw data through a
// Triple, after which the main thread wakes the outlet.
#pragma once

#include "../../bus/seams/library.h"
#include "../../bus/src/base/triple.h"
#include "../../port/thread.h"
#include "../include/weft/render.h"

#include <weft/gl.h>
#include <weft/weft.h>

#include <GLFW/glfw3.h>

struct weft_window {
    weft_tether_ tether; // So that it ends with the bus at the latest.
    weft_window_desc desc;
    weft_bus *bus;
    GLFWwindow *handle;
    weft_outlet *outlet;
    unsigned char *buffers;
    size_t buffer_bytes;
    Triple handover;
    _Atomic(bool) vsync;     // Relaxed: it publishes nothing else.
    _Atomic(bool) stopping;  // Orders the last data before the renderer's last step.
    _Atomic(bool) uncovered; // Relaxed: the outlet's wake publishes it.
    bool attached, started, closing;
    weft_gamepad gamepads[WEFT_MAX_GAMEPADS];
    Thread thread;
    long process;       // That has the thread and the display.
    _Atomic(int) start; // What has come of `start`. It orders all that this did.
    double period;      // If not zero, the clock paces the frames, and not the swap.

    // The renderer's.
    weft_size size;
    bool has_data, resized, closed;
    int swap_interval;
    double next_frame; // By GLFW's clock.
};

/// Has `uncovered` called when an attached window must be drawn again. In glfw.c.
void weft_glfw_on_uncover(GLFWwindow *window, void (*uncovered)(void *user), void *user);

// In renderer.c. With `main_thread` the window calls these three; otherwise its thread does.

/// Returns false if `start` has failed.
bool weft_renderer_start(weft_window *window);

/// Takes the events and the data that have arrived, and draws if anything changed.
void weft_renderer_step(weft_window *window);
void weft_renderer_stop(weft_window *window);

void weft_renderer_thread(void *window);

/// On the main thread: what the thread's weft_renderer_start gives.
bool weft_renderer_await_start(weft_window *window);
