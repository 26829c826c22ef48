// Turns a window's GLFW callbacks into posts.
//
// A callback can fire inside any GLFW call, so also inside a handler; posting is safe there. It
// calls the engine's own last, since that may detach.
#include "chain.h"
#include "window.h"

#include <limits.h>

// The main thread's, but for the atomics, which the bus thread reads. They are relaxed, since they
// publish nothing else.
typedef struct Attachment {
    weft_tether_ tether;
    struct Attachment *next;
    GLFWwindow *window;
    weft_bus *bus;
    uint32_t id;
    _Atomic(uint64_t) size;  // The last that was posted.
    double scale_x, scale_y; // Pixels for each screen coordinate.
    float x, y; // Of the last move: buttons carry no position, and the live pointer may be ahead.
    _Atomic(uint64_t) left, found; // Two places, if a click has found the pointer elsewhere.
    void (*uncovered)(void *user);
    void *uncovered_user;
} Attachment;

#define NO_PLACE UINT64_MAX

static Attachment *attachments;

static Attachment **find(const GLFWwindow *window) {
    Attachment **link = &attachments;
    while (*link && (*link)->window != window) link = &(*link)->next;
    return link;
}

// An event may be behind the window, so both sizes are asked for afresh.
static void measure_scale(Attachment *at) {
    int width, height, across, down;
    glfwGetFramebufferSize(at->window, &width, &height);
    glfwGetWindowSize(at->window, &across, &down);
    if (width <= 0 || height <= 0 || across <= 0 || down <= 0) return;
    at->scale_x = (double)width / across;
    at->scale_y = (double)height / down;
}

static void post_resize(Attachment *at, int width, int height) {
    measure_scale(at);
    store_relaxed(&at->size, (uint64_t)(uint32_t)width << 32 | (uint32_t)height);
    weft_post(at->bus, weft_window_resized, at->id, width, height);
}

// A renderer cannot do without the size.
static void repeat_size(Attachment *at, const weft_event *event) {
    const weft_window_resized *lost = weft_payload(event, weft_window_resized);
    uint64_t size = load_relaxed(&at->size);
    if (lost && lost->window == at->id &&
        size == ((uint64_t)(uint32_t)lost->width << 32 | (uint32_t)lost->height))
        weft_post_value(at->bus, weft_window_resized, lost);
}

static void post_focus(Attachment *at, int focused) {
    if (focused)
        weft_post(at->bus, weft_window_focused, at->id);
    else
        weft_post(at->bus, weft_window_unfocused, at->id);
}

static void post_move(Attachment *at, int x, int y) {
    weft_post(at->bus, weft_window_moved, at->id, x, y);
}

static void post_minimize(Attachment *at, int minimized) {
    weft_post(at->bus, weft_window_minimized, at->id, minimized);
}

static void post_scale(Attachment *at, float x, float y) {
    measure_scale(at);
    weft_post(at->bus, weft_window_scaled, at->id, x, y);
}

static void post_drop(Attachment *at, int count, const char **paths) {
    weft_writer writer = weft_writer_open(at->bus);
    for (int i = 0; i < count; i++) {
        size_t length = strlen(paths[i]), size = sizeof(weft_file_dropped) + length;
        weft_file_dropped *file = weft_emplace(&writer, weft_file_dropped, size);
        if (!file) continue;
        *file = (weft_file_dropped){at->id, (uint32_t)i, (uint32_t)count, ""};
        memcpy((char *)file + offsetof(weft_file_dropped, path), paths[i], length + 1);
    }
    weft_writer_end(&writer);
}

static void post_key(Attachment *at, int key, int scancode, int action, int mods) {
    if (action == GLFW_RELEASE)
        weft_post(at->bus, weft_key_released, at->id, key, scancode, (uint32_t)mods);
    else
        weft_post(at->bus, weft_key_pressed, at->id, key, scancode, (uint32_t)mods,
                  action == GLFW_REPEAT);
}

static void post_type(Attachment *at, unsigned codepoint) {
    weft_post(at->bus, weft_key_typed, at->id, codepoint);
}

static uint64_t as_place(float x, float y) {
    uint64_t place;
    memcpy(&place, (float[]){x, y}, sizeof place);
    return place;
}

// The pointer moves with no callback when the program sets it, or changes the cursor's mode. But it
// may also have moved on since the click. Only the rest of the poll can tell, by bringing a move.
static void correct_click(Attachment *at, weft_event *event) {
    const weft_mouse_pressed *pressed = weft_payload(event, weft_mouse_pressed);
    const weft_mouse_released *released = weft_payload(event, weft_mouse_released);
    if (!(pressed && pressed->window == at->id) && !(released && released->window == at->id))
        return;
    float *x = (float *)(pressed ? &pressed->x : &released->x);
    float *y = (float *)(pressed ? &pressed->y : &released->y), found[2];
    if (as_place(*x, *y) != load_relaxed(&at->left)) return;
    memcpy(found, &(uint64_t){load_relaxed(&at->found)}, sizeof found);
    *x = found[0];
    *y = found[1];
}

static void hear_window(weft_event *event, unsigned fate, void *at) {
    if (fate == WEFT_LIVE_) correct_click(at, event);
    if (fate & WEFT_DISCARDED_) repeat_size(at, event);
}

static void post_click(Attachment *at, int button, int action, int mods) {
    double x, y;
    glfwGetCursorPos(at->window, &x, &y);
    store_relaxed(&at->found, as_place((float)(x * at->scale_x), (float)(y * at->scale_y)));
    store_relaxed(&at->left, as_place(at->x, at->y));
    if (action == GLFW_RELEASE)
        weft_post(at->bus, weft_mouse_released, at->id, button, (uint32_t)mods, at->x, at->y);
    else
        weft_post(at->bus, weft_mouse_pressed, at->id, button, (uint32_t)mods, at->x, at->y);
}

static void post_point(Attachment *at, double x, double y) {
    store_relaxed(&at->left, NO_PLACE);
    at->x = (float)(x * at->scale_x);
    at->y = (float)(y * at->scale_y);
    weft_post(at->bus, weft_mouse_moved, at->id, at->x, at->y);
}

static void post_scroll(Attachment *at, double x, double y) {
    weft_post(at->bus, weft_mouse_scrolled, at->id, (float)x, (float)y);
}

// RELAY(name, (parameters), arguments...) defines on_name, which posts and passes the call on.
#define RELAY(name, parameters, ...)                                    \
    static void on_##name(GLFWwindow *window, WEFT_ALL_ parameters) {   \
        Link link = weft_chain_enter(window, CALLBACK_##name);          \
        if (link.attachment) post_##name(link.attachment, __VA_ARGS__); \
        if (link.earlier.name) link.earlier.name(window, __VA_ARGS__);  \
        weft_chain_exit(CALLBACK_##name);                               \
    }
// clang-format off
RELAY(resize, (int width, int height), width, height)
RELAY(focus, (int focused), focused)
RELAY(move, (int x, int y), x, y)
RELAY(minimize, (int minimized), minimized)
RELAY(scale, (float x, float y), x, y)
RELAY(drop, (int count, const char **paths), count, paths)
RELAY(key, (int key, int scancode, int action, int mods), key, scancode, action, mods)
RELAY(type, (unsigned codepoint), codepoint)
RELAY(click, (int button, int action, int mods), button, action, mods)
RELAY(point, (double x, double y), x, y)
RELAY(scroll, (double x, double y), x, y)

// An engine's callback may cancel the close by clearing the flag, so here it goes first.
static void on_close(GLFWwindow *window) {
    // clang-format on
    Link link = weft_chain_enter(window, CALLBACK_close);
    if (link.earlier.close) link.earlier.close(window);
    weft_chain_exit(CALLBACK_close);
    const Attachment *at = link.attachment ? *find(window) : NULL;
    if (at && glfwWindowShouldClose(window)) weft_post(at->bus, weft_window_closing, at->id);
}

static void on_refresh(GLFWwindow *window) {
    Link link = weft_chain_enter(window, CALLBACK_refresh);
    const Attachment *at = link.attachment;
    if (at && at->uncovered) at->uncovered(at->uncovered_user);
    if (link.earlier.refresh) link.earlier.refresh(window);
    weft_chain_exit(CALLBACK_refresh);
}

#define OUR_CALLBACK(name, setter, kind) on_##name,
static const Callbacks our_callbacks = {EACH_CALLBACK(OUR_CALLBACK)};

void weft_glfw_on_uncover(GLFWwindow *window, void (*uncovered)(void *user), void *user) {
    Attachment *at = *find(window);
    if (!at) return;
    at->uncovered = uncovered;
    at->uncovered_user = user;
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
                          .priority = priority, .key = at->id, .owner = at);
}

static void free_attachment(Attachment *at) {
    weft_tether_untie_(&at->tether);
    weft_unsubscribe_owner(at->bus, at);
    weft_free(weft_bus_allocator(at->bus), at, sizeof *at);
}

// The window may be gone by now, so its callbacks stay as they are, and only pass calls on.
static void cut_attachment(weft_tether_ *tether) {
    Attachment *at = (Attachment *)(void *)tether;
    *find(at->window) = at->next;
    weft_chain_abandon(at);
    free_attachment(at);
}

weft_result weft_glfw_attach(weft_bus *bus, GLFWwindow *window, uint32_t id) {
    static const weft_porter_ porter = {.hear = hear_window};
    const char *call = "weft_glfw_attach";
    if (!window) return weft_bus_fail(bus, WEFT_INVALID, call, NULL, "the window is NULL");
    for (const Attachment *other = attachments; other; other = other->next)
        if (other->window == window || (other->bus == bus && other->id == id))
            return weft_bus_fail(bus, WEFT_CONFLICT, call, NULL,
                                 "the window is attached already, or another has the id %u",
                                 (unsigned)id);
    Attachment *at = weft_allocate(weft_bus_allocator(bus), sizeof *at, 8);
    if (!at) return weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    *at = (Attachment){.tether.cut = cut_attachment,
                       .next = attachments,
                       .window = window,
                       .bus = bus,
                       .id = id,
                       .scale_x = 1,
                       .scale_y = 1};
    weft_result result = weft_input_register(bus);
    if (result == WEFT_OK) result = follow_close(at, clear_close_flag, INT_MAX);
    if (result == WEFT_OK) result = follow_close(at, set_close_flag, INT_MIN);
    if (result == WEFT_OK) result = weft_bus_add_porter_(bus, &porter, at, at);
    if (result == WEFT_OK && !weft_chain_join(window, at, &our_callbacks))
        result = weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "out of memory");
    if (result != WEFT_OK) {
        free_attachment(at);
        return result;
    }
    attachments = at;
    weft_bus_tie_(bus, &at->tether);
    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    post_resize(at, width, height);
    double x, y;
    glfwGetCursorPos(window, &x, &y);
    post_point(at, x, y);
    return WEFT_OK;
}

weft_result weft_glfw_detach(GLFWwindow *window) {
    Attachment **link = find(window), *at = *link;
    if (!at) return WEFT_STALE;
    *link = at->next;
    weft_chain_leave(window, &our_callbacks);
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
