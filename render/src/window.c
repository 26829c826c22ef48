// The main thread's side of a window.
#include "window.h"

#include "../../port/spawn.h"

#include <limits.h>

#define CALL "weft_window_create"

// The largest size is what graphics cards can draw. X11 ends the process soon after that.
enum { GAMEPAD_NS = 1000000000 / 60, LARGEST_SIDE = 16384 };

static size_t open_windows; // The main thread's.

static weft_result unavailable(weft_bus *bus, const char *what) {
    const char *cause = NULL;
    glfwGetError(&cause);
    return weft_bus_fail(bus, WEFT_UNAVAILABLE, CALL, NULL, "%s (%s)", what,
                         cause ? cause : "no reason given");
}

// The pointers are global, so they are loaded only while no renderer can be calling them. The
// library that they led to may have been unloaded since the last window.
static bool load_gl(GLFWwindow *handle) {
    if (open_windows++ && weft_GLAD_GL_VERSION_3_3) return true;
    GLFWwindow *current = glfwGetCurrentContext();
    glfwMakeContextCurrent(handle);
    weft_gladLoadGL(glfwGetProcAddress);
    glfwMakeContextCurrent(current);
    return weft_GLAD_GL_VERSION_3_3;
}

static weft_result open_window(weft_window *window) {
    const weft_window_desc *desc = &window->desc;
    if (!glfwInit()) return unavailable(window->bus, "there is no display");
    glfwWindowHint(GLFW_CLIENT_API, GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    window->handle =
        glfwCreateWindow(desc->width ? desc->width : 1280, desc->height ? desc->height : 720,
                         desc->title ? desc->title : "Weft", NULL, NULL);
    return window->handle && load_gl(window->handle)
               ? WEFT_OK
               : unavailable(window->bus, "there is no OpenGL 3.3 core context");
}

// GLFW's own flag will not do: it is set on a click, before any handler could cancel it.
static weft_verdict note_close(const weft_event *event, weft_writer *writer, void *user) {
    (void)event, (void)writer;
    ((weft_window *)user)->closing = true;
    return WEFT_HANDLED;
}

static weft_result connect_bus(weft_window *window) {
    weft_bus *bus = window->bus;
    weft_result result = weft_glfw_attach(bus, window->handle, window->desc.id);
    window->attached = result == WEFT_OK;
    if (result == WEFT_OK)
        result = weft_outlet_create(bus, &(weft_outlet_desc){4096}, &window->outlet);
    weft_subscription_desc desc = {.outlet = window->outlet, .key = window->desc.id, .keyed = true};
    if (result == WEFT_OK)
        result = weft_bus_subscribe(bus, weft_typeof(weft_window_resized), &desc);
    if (result == WEFT_OK)
        result = weft_bus_subscribe(bus, weft_typeof(weft_window_closing), &desc);
    if (result == WEFT_OK)
        result = weft_subscribe(bus, weft_window_closing, .handler = note_close, .user = window,
                                .priority = INT_MIN, .key = desc.key, .owner = &window->closing);
    return result;
}

// On Wayland, a swap that waits for the display waits for ever while the window is minimised, or
// with GLFW 3.5 drops the frame. Nothing tears there, so the clock can do in its place.
static double period_by_clock(void) {
#if GLFW_VERSION_MINOR >= 4
    if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) return 0;
#else
    if (!strstr(glfwGetVersionString(), "Wayland")) return 0;
#endif
    int count, hertz = 60;
    GLFWmonitor **monitors = glfwGetMonitors(&count);
    for (int i = 0; i < count; i++) {
        const GLFWvidmode *mode = glfwGetVideoMode(monitors[i]);
        if (mode && mode->refreshRate > hertz) hertz = mode->refreshRate;
    }
    return 1.0 / hertz;
}

static weft_result start_renderer(weft_window *window) {
    window->period = period_by_clock();
    window->thread = (Thread){weft_renderer_thread, window, "weft-render",
                              .hooks = *weft_bus_thread_hooks_(window->bus)};
    window->size = weft_window_size(window); // A gate may keep the event from it.
    bool own_thread = !window->desc.main_thread;
    if (own_thread && !thread_start(&window->thread))
        return weft_bus_fail(window->bus, WEFT_UNAVAILABLE, CALL, NULL,
                             "the system would not start the render thread");
    window->started = own_thread ? weft_renderer_await_start(window) : weft_renderer_start(window);
    if (window->started) return WEFT_OK;
    if (own_thread) thread_join(&window->thread);
    return weft_bus_fail(window->bus, WEFT_UNAVAILABLE, CALL, NULL, "start returned false");
}

static size_t whole_lines(size_t bytes) {
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static size_t total_bytes(size_t data_bytes) {
    return whole_lines(sizeof(weft_window)) + 3 * whole_lines(data_bytes);
}

static void cut_window(weft_tether_ *tether) {
    weft_window_destroy((weft_window *)(void *)tether);
}

weft_result weft_window_create(weft_bus *bus, const weft_window_desc *desc, weft_window **window) {
    weft_window_desc full = desc ? *desc : (weft_window_desc){0};
    *window = NULL;
    if (full.width < 0 || full.height < 0 || full.data_bytes > 1 << 30)
        return weft_bus_fail(bus, WEFT_INVALID, CALL, NULL,
                             "the size must not be negative, and data_bytes at most 1 GiB");
    if (full.width > LARGEST_SIDE || full.height > LARGEST_SIDE)
        return weft_bus_fail(bus, WEFT_INVALID, CALL, NULL,
                             "%d by %d is past the largest size, %d by %d", (int)full.width,
                             (int)full.height, LARGEST_SIDE, LARGEST_SIDE);
#if defined(__APPLE__)
    full.main_thread = true; // Resizing while another thread draws crashes there.
#endif
    size_t bytes = total_bytes(full.data_bytes);
    weft_window *made = weft_allocate(weft_bus_allocator(bus), bytes, CACHE_LINE);
    if (!made) return weft_bus_fail(bus, WEFT_NO_MEMORY, CALL, NULL, "the allocator failed");
    memset(made, 0, bytes);
    *made = (weft_window){.desc = full,
                          .bus = bus,
                          .buffers = (unsigned char *)made + whole_lines(sizeof *made),
                          .buffer_bytes = whole_lines(full.data_bytes),
                          .handover = TRIPLE_START,
                          .process = process_id(),
                          .vsync = !full.no_vsync};
    weft_result result = open_window(made);
    if (result == WEFT_OK) result = connect_bus(made);
    if (result == WEFT_OK) result = start_renderer(made);
    made->tether.cut = cut_window;
    weft_bus_tie_(bus, &made->tether); // After its attachment, so as to be cut before that.
    if (result == WEFT_OK)
        *window = made;
    else
        weft_window_destroy(made);
    return result;
}

// A forked child shares the connection to the display, so any call would act for its parent.
static bool is_parents(const weft_window *window) {
    return window->process != process_id();
}

static void close_window(weft_window *window) {
    if (window->started && window->desc.main_thread) {
        weft_renderer_stop(window);
    } else if (window->started) {
        store_release(&window->stopping, true);
        weft_outlet_wake(window->outlet);
        thread_join(&window->thread);
    }
    for (size_t i = 0; window->started && window->desc.release_data && i < 3; i++)
        window->desc.release_data(window->buffers + i * window->buffer_bytes, window->desc.user);
    if (window->attached) weft_glfw_detach(window->handle);
    if (window->handle) glfwDestroyWindow(window->handle);
    if (window->handle) open_windows--;
}

void weft_window_destroy(weft_window *window) {
    if (!window) return;
    weft_tether_untie_(&window->tether);
    if (!is_parents(window)) close_window(window);
    weft_unsubscribe_owner(window->bus, &window->closing);
    weft_outlet_destroy(window->outlet);
    weft_free(weft_bus_allocator(window->bus), window, total_bytes(window->desc.data_bytes));
}

bool weft_window_poll(weft_window *window) {
    if (is_parents(window)) return false;
    glfwPollEvents();
    if (window->desc.gamepads) weft_glfw_poll_gamepads(window->bus, window->gamepads);
    return !window->closing;
}

static void nudge_renderer(weft_window *window) {
    if (window->desc.main_thread)
        weft_renderer_step(window);
    else
        weft_outlet_wake(window->outlet);
}

static void draw_again(void *user) {
    weft_window *window = user;
    store_relaxed(&window->uncovered, true);
    nudge_renderer(window);
}

static void end_glfw_wait(void *user) {
    (void)user;
    glfwPostEmptyEvent();
}

bool weft_window_wait(weft_window *window, uint64_t timeout_ns) {
    static const weft_waker waker = {.wake = end_glfw_wait};
    if (is_parents(window)) return false;
    weft_glfw_on_uncover(window->handle, draw_again, window);
    uint64_t ns = weft_bus_arm_waker(window->bus, &waker);
    if (window->closing) ns = 0;
    if (timeout_ns < ns) ns = timeout_ns;
    if (window->desc.gamepads && GAMEPAD_NS < ns) ns = GAMEPAD_NS;
    // GLFW's timeouts are signed, so the longest are better left out.
    if (ns > UINT64_C(1) << 60)
        glfwWaitEvents();
    else if (ns)
        glfwWaitEventsTimeout((double)ns / 1e9);
    return weft_window_poll(window);
}

void *weft_window_data(weft_window *window) {
    return window->buffers + window->handover.back * window->buffer_bytes;
}

void weft_window_present(weft_window *window) {
    if (is_parents(window)) return;
    triple_give(&window->handover);
    nudge_renderer(window);
}

weft_size weft_window_size(const weft_window *window) {
    int width = 0, height = 0;
    if (!is_parents(window)) glfwGetFramebufferSize(window->handle, &width, &height);
    return (weft_size){width, height};
}

GLFWwindow *weft_window_handle(const weft_window *window) {
    return window->handle;
}

void weft_window_set_vsync(weft_window *window, bool vsync) {
    store_relaxed(&window->vsync, vsync);
}

bool weft_window_vsync(const weft_window *window) {
    return load_relaxed(&((weft_window *)window)->vsync);
}
