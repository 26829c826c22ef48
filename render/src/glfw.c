// GLFW's callbacks carry no pointer of ours, and a window's user pointer is the engine's. So
// attachments are found in a list, which like GLFW itself is global and the main thread's.
//
// A callback can fire inside any GLFW call, so also inside a handler; posting is safe there. It
// calls the engine's own last, since that may detach.
#include "window.h"

#include <limits.h>

// Our name for it, GLFW's setter, and its type.
#define EACH_CALLBACK(X)                             \
    X(close, WindowClose, windowclose)               \
    X(resize, FramebufferSize, framebuffersize)      \
    X(focus, WindowFocus, windowfocus)               \
    X(move, WindowPos, windowpos)                    \
    X(minimize, WindowIconify, windowiconify)        \
    X(scale, WindowContentScale, windowcontentscale) \
    X(refresh, WindowRefresh, windowrefresh)         \
    X(drop, Drop, drop)                              \
    X(key, Key, key)                                 \
    X(type, Char, char)                              \
    X(click, MouseButton, mousebutton)               \
    X(point, CursorPos, cursorpos)                   \
    X(scroll, Scroll, scroll)

typedef struct Attachment {
    struct Attachment *next;
    GLFWwindow *window;
    weft_bus *bus;
    uint32_t id;
    int scale_factor; // Pixels for each screen coordinate.
    float x, y; // Of the last move: buttons carry no position, and the live pointer has moved on.
    void (*uncovered)(void *user);
    void *uncovered_user;
#define MEMBER(name, setter, kind) GLFW##kind##fun name;
    EACH_CALLBACK(MEMBER)
} Attachment;

static Attachment *attachments;

static Attachment **find(const GLFWwindow *window) {
    Attachment **link = &attachments;
    while (*link && (*link)->window != window) link = &(*link)->next;
    return link;
}

// An engine's callback may cancel the close by clearing the flag, so here it goes first.
static void on_close(GLFWwindow *window) {
    Attachment *at = *find(window);
    if (at && at->close) at->close(window);
    at = *find(window);
    if (at && glfwWindowShouldClose(window)) weft_post(at->bus, weft_window_closing, at->id);
}

static void post_size(Attachment *at, int width, int height) {
    int across, down;
    glfwGetWindowSize(at->window, &across, &down);
    // The scale is a whole number, except where a resize is ahead of its event and the sizes
    // differ.
    int scale = across ? width / across : 0;
    bool agree = scale && width == scale * across && height == scale * down;
    if (agree || at->scale_factor == 0) at->scale_factor = agree ? scale : 1;
    weft_post(at->bus, weft_window_resized, at->id, width, height);
}

// Whoever chained to one of these may still call it after a detach.
#define ATTACHMENT(window)          \
    Attachment *at = *find(window); \
    if (!at) return

static void on_resize(GLFWwindow *window, int width, int height) {
    ATTACHMENT(window);
    post_size(at, width, height);
    if (at->resize) at->resize(window, width, height);
}

static void on_focus(GLFWwindow *window, int focused) {
    ATTACHMENT(window);
    if (focused)
        weft_post(at->bus, weft_window_focused, at->id);
    else
        weft_post(at->bus, weft_window_unfocused, at->id);
    if (at->focus) at->focus(window, focused);
}

static void on_move(GLFWwindow *window, int x, int y) {
    ATTACHMENT(window);
    weft_post(at->bus, weft_window_moved, at->id, x, y);
    if (at->move) at->move(window, x, y);
}

static void on_minimize(GLFWwindow *window, int minimized) {
    ATTACHMENT(window);
    weft_post(at->bus, weft_window_minimized, at->id, minimized);
    if (at->minimize) at->minimize(window, minimized);
}

static void on_scale(GLFWwindow *window, float x, float y) {
    ATTACHMENT(window);
    weft_post(at->bus, weft_window_scaled, at->id, x, y);
    if (at->scale) at->scale(window, x, y);
}

static void on_refresh(GLFWwindow *window) {
    ATTACHMENT(window);
    if (at->uncovered) at->uncovered(at->uncovered_user);
    if (at->refresh) at->refresh(window);
}

void weft_glfw_on_uncover(GLFWwindow *window, void (*uncovered)(void *user), void *user) {
    ATTACHMENT(window);
    at->uncovered = uncovered;
    at->uncovered_user = user;
}

static void on_drop(GLFWwindow *window, int count, const char **paths) {
    ATTACHMENT(window);
    weft_writer writer = weft_writer_open(at->bus);
    for (int i = 0; i < count; i++) {
        size_t length = strlen(paths[i]), size = sizeof(weft_file_dropped) + length;
        weft_file_dropped *file = weft_emplace(&writer, weft_file_dropped, size);
        if (!file) continue;
        *file = (weft_file_dropped){at->id, (uint32_t)i, (uint32_t)count, ""};
        memcpy((char *)file + offsetof(weft_file_dropped, path), paths[i], length + 1);
    }
    weft_writer_end(&writer);
    if (at->drop) at->drop(window, count, paths);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int mods) {
    ATTACHMENT(window);
    if (action == GLFW_RELEASE)
        weft_post(at->bus, weft_key_released, at->id, key, scancode, (uint32_t)mods);
    else
        weft_post(at->bus, weft_key_pressed, at->id, key, scancode, (uint32_t)mods,
                  action == GLFW_REPEAT);
    if (at->key) at->key(window, key, scancode, action, mods);
}

static void on_type(GLFWwindow *window, unsigned codepoint) {
    ATTACHMENT(window);
    weft_post(at->bus, weft_key_typed, at->id, codepoint);
    if (at->type) at->type(window, codepoint);
}

static void on_click(GLFWwindow *window, int button, int action, int mods) {
    ATTACHMENT(window);
    if (action == GLFW_RELEASE)
        weft_post(at->bus, weft_mouse_released, at->id, button, (uint32_t)mods, at->x, at->y);
    else
        weft_post(at->bus, weft_mouse_pressed, at->id, button, (uint32_t)mods, at->x, at->y);
    if (at->click) at->click(window, button, action, mods);
}

static void point_at(Attachment *at, double x, double y) {
    at->x = (float)(x * at->scale_factor);
    at->y = (float)(y * at->scale_factor);
}

static void on_point(GLFWwindow *window, double x, double y) {
    ATTACHMENT(window);
    point_at(at, x, y);
    weft_post(at->bus, weft_mouse_moved, at->id, at->x, at->y);
    if (at->point) at->point(window, x, y);
}

static void on_scroll(GLFWwindow *window, double x, double y) {
    ATTACHMENT(window);
    weft_post(at->bus, weft_mouse_scrolled, at->id, (float)x, (float)y);
    if (at->scroll) at->scroll(window, x, y);
}

// These two run before and after all other handlers, so a close that is consumed is cancelled.

static weft_verdict clear_close_flag(const weft_event *event, weft_writer *writer, void *window) {
    (void)event, (void)writer;
    glfwSetWindowShouldClose(window, GLFW_FALSE);
    return WEFT_IGNORED;
}

static weft_verdict set_close_flag(const weft_event *event, weft_writer *writer, void *window) {
    (void)event, (void)writer;
    glfwSetWindowShouldClose(window, GLFW_TRUE);
    return WEFT_HANDLED;
}

static weft_result follow_close(Attachment *at, weft_handler *handler, int priority) {
    return weft_subscribe(at->bus, weft_window_closing, .handler = handler, .user = at->window,
                          .priority = priority, .key = at->id, .keyed = true, .owner = at);
}

static void free_attachment(Attachment *at) {
    weft_unsubscribe_owner(at->bus, at);
    weft_free(weft_bus_allocator(at->bus), at, sizeof *at);
}

weft_result weft_glfw_attach(weft_bus *bus, GLFWwindow *window, uint32_t id) {
    const char *call = "weft_glfw_attach";
    if (!window) return weft_bus_fail(bus, WEFT_INVALID, call, NULL, "the window is NULL");
    for (const Attachment *other = attachments; other; other = other->next)
        if (other->window == window || (other->bus == bus && other->id == id))
            return weft_bus_fail(bus, WEFT_CONFLICT, call, NULL,
                                 "the window is attached already, or another has the id %u",
                                 (unsigned)id);
    Attachment *at = weft_allocate(weft_bus_allocator(bus), sizeof *at, 8);
    if (!at) return weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    *at = (Attachment){.next = attachments, .window = window, .bus = bus, .id = id};
    weft_result result = weft_input_register(bus);
    if (result == WEFT_OK) result = follow_close(at, clear_close_flag, INT_MAX);
    if (result == WEFT_OK) result = follow_close(at, set_close_flag, INT_MIN);
    if (result != WEFT_OK) {
        free_attachment(at);
        return result;
    }
    attachments = at;
#define CHAIN(name, setter, kind) at->name = glfwSet##setter##Callback(window, on_##name);
    EACH_CALLBACK(CHAIN)
    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    post_size(at, width, height);
    double x, y;
    glfwGetCursorPos(window, &x, &y);
    point_at(at, x, y);
    return WEFT_OK;
}

weft_result weft_glfw_detach(GLFWwindow *window) {
    Attachment **link = find(window), *at = *link;
    if (!at) return WEFT_STALE;
    *link = at->next;
    // A callback that the engine has set since then stays.
#define RESTORE(name, setter, kind)                                     \
    GLFW##kind##fun name = glfwSet##setter##Callback(window, at->name); \
    if (name != on_##name) glfwSet##setter##Callback(window, name);
    EACH_CALLBACK(RESTORE)
    free_attachment(at);
    return WEFT_OK;
}

void weft_glfw_poll_gamepads(weft_bus *bus, weft_gamepad last[WEFT_MAX_GAMEPADS]) {
    for (int pad = 0; pad < WEFT_MAX_GAMEPADS; pad++) {
        GLFWgamepadstate state;
        weft_gamepad now = {.connected = glfwGetGamepadState(pad, &state)};
        for (int i = 0; now.connected && i < WEFT_BUTTON_COUNT; i++)
            now.buttons[i] = state.buttons[i];
        if (now.connected) memcpy(now.axes, state.axes, sizeof now.axes);
        weft_gamepad_post(bus, (uint32_t)pad, &last[pad], &now);
    }
}
