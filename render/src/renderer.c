// The side of a window that owns the context.
#include "window.h"

static void make_current(weft_window *window) {
    if (glfwGetCurrentContext() != window->handle) glfwMakeContextCurrent(window->handle);
}

enum { START_PENDING, START_DONE, START_FAILED };

bool weft_renderer_start(weft_window *window) {
    make_current(window);
    window->swap_interval = -1;
    bool done = !window->desc.start || window->desc.start(window->desc.user);
    if (!done) glfwMakeContextCurrent(NULL);
    store_release(&window->start, done ? START_DONE : START_FAILED);
    return done;
}

// Some systems need the main thread to take messages before another can use the window.
bool weft_renderer_await_start(weft_window *window) {
    if (!window->desc.start) return true;
    while (load_acquire(&window->start) == START_PENDING) glfwWaitEventsTimeout(0.001);
    return load_relaxed(&window->start) == START_DONE;
}

static void receive(weft_window *window, const weft_event *event) {
    const weft_window_resized *resized = weft_payload(event, weft_window_resized);
    if (resized) {
        window->size = (weft_size){resized->width, resized->height};
        window->resized = true;
    } else {
        window->closed = true;
    }
}

static void await_next_frame(weft_window *window) {
    double now = glfwGetTime(), wait = window->next_frame - now;
    if (wait < 0 || wait > window->period) wait = 0; // It is behind, or the game has set the clock.
    window->next_frame = now + wait + window->period;
    thread_sleep((long)(wait * 1e9));
}

void weft_renderer_step(weft_window *window) {
    for (const weft_event *event; (event = weft_outlet_poll(window->outlet));)
        receive(window, event);
    weft_size size = window->size;
    if (window->closed || size.width <= 0 || size.height <= 0) return;
    bool fresh = triple_take(&window->handover);
    window->has_data |= fresh;
    window->resized |= swap_relaxed(&window->uncovered, false);
    if (!fresh && !(window->resized && window->has_data)) return;
    window->resized = false;

    make_current(window);
    bool vsync = load_relaxed(&window->vsync);
    int interval = vsync && window->period == 0;
    if (interval != window->swap_interval) glfwSwapInterval(window->swap_interval = interval);
    glViewport(0, 0, size.width, size.height);
    if (window->desc.draw)
        window->desc.draw(window->buffers + window->handover.front * window->buffer_bytes, size,
                          window->desc.user);
    glfwSwapBuffers(window->handle);
    if (vsync && !interval) await_next_frame(window);
}

void weft_renderer_stop(weft_window *window) {
    make_current(window);
    if (window->desc.stop) window->desc.stop(window->desc.user);
    glfwMakeContextCurrent(NULL);
}

void weft_renderer_thread(void *user) {
    weft_window *window = user;
    if (!weft_renderer_start(window)) return;
    // It steps once more after being told to stop, so that the last frame presented is drawn.
    for (bool stopping = false; !stopping && !window->closed;) {
        const weft_event *event = weft_outlet_wait(window->outlet, WEFT_FOREVER);
        if (event)
            receive(window, event);
        else
            stopping = load_acquire(&window->stopping);
        weft_renderer_step(window);
    }
    weft_renderer_stop(window);
}
