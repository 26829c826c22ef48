// A GLFW window with an OpenGL 3.3 core context, and a thread that draws into it.
//
// Every call here belongs to the main thread, which must also be the bus thread. The callbacks run
// on the render thread. In a forked child a window counts as closed, and is left to the parent.
// Include <weft/gl.h> for the GL functions, or load your own in `start`.
#ifndef WEFT_RENDER_H
#define WEFT_RENDER_H

#include "glfw.h"

WEFT_BEGIN_C

typedef struct weft_window weft_window;

/// In framebuffer pixels.
typedef struct weft_size {
    int32_t width, height;
} weft_size;

/// Zero means the default, for each member.
typedef struct weft_window_desc {
    const char *title;     ///< UTF-8: "Weft".
    int32_t width, height; ///< In screen coordinates: 1280 by 720. At most 16384 each.
    uint32_t id;           ///< The `window` of its events. Windows on one bus need distinct ids.
    size_t data_bytes;     ///< The size of each frame's draw data.
    bool gamepads;         ///< Post gamepad events too. Set it for one window of a bus.
    bool no_vsync;
    bool main_thread; ///< Draw inside weft_window_present, with no render thread, as on macOS.

    /// Runs once the context is current. weft_window_create waits for it, and fails if it returns
    /// false. Nothing else is called then.
    bool (*start)(void *user);
    /// Draws the newest presented data, with the viewport set. It runs again after a resize, and
    /// never at zero size. `data` lives until the next `draw`, or until `stop` returns.
    void (*draw)(const void *data, weft_size size, void *user);
    /// Runs last, with the context still current.
    void (*stop)(void *user);
    void *user;
    /// Frees what draw data holds. weft_window_destroy calls it on its own thread, after `stop`,
    /// for each of the three buffers. One that was never filled is all zero.
    void (*release_data)(void *data, void *user);
} weft_window_desc;

/// Opens a window and attaches it to the bus, or sets `*window` to NULL. `desc` may be NULL. GLFW
/// is initialised if need be, and stays so. The hints for the client API and its version are set,
/// and all others are left as they are. Errors: WEFT_UNAVAILABLE without a display, OpenGL 3.3 or a
/// thread, or from `start`; WEFT_INVALID; and those of weft_glfw_attach.
WEFT_API weft_result weft_window_create(weft_bus *bus, const weft_window_desc *desc,
                                        weft_window **window);

/// Stops the renderer and frees the window, as destroying the bus would. Ignores NULL.
WEFT_API void weft_window_destroy(weft_window *window);

/// Posts the pending events of all windows. Returns false once a close of this one has been
/// dispatched without being consumed.
WEFT_API bool weft_window_poll(weft_window *window);

/// weft_window_poll that first sleeps until there is input or an outside event, or for
/// `timeout_ns`, which may be WEFT_FOREVER. It may return early, and with `gamepads` does so 60
/// times a second, since those can only be polled. From the first call on, the last frame is drawn
/// again whenever the window is uncovered. GLFW must stay initialised for as long as other threads
/// post.
WEFT_API bool weft_window_wait(weft_window *window, uint64_t timeout_ns);

/// The `data_bytes` to fill for the next frame, aligned to 64. They are the caller's until
/// weft_window_present, and start out as zeros or as some earlier frame.
WEFT_API void *weft_window_data(weft_window *window);

/// Hands the data over, without waiting. A renderer that is behind skips to the newest.
WEFT_API void weft_window_present(weft_window *window);

/// The size now, which may be ahead of the events.
WEFT_API weft_size weft_window_size(const weft_window *window);

/// GLFW's window, from which glfw3native.h gives the system's. It lives as long as `window`.
WEFT_API struct GLFWwindow *weft_window_handle(const weft_window *window);

/// Takes effect with the next frame drawn.
WEFT_API void weft_window_set_vsync(weft_window *window, bool vsync);
WEFT_API bool weft_window_vsync(const weft_window *window);

WEFT_END_C
#endif
