// Real keys and clicks, sent by xdotool to a window that the "engine" made itself.
#include "rig.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/render.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

static char story[1 << 16];
static const char *read_to = story;
static int engine_keys;

static weft_verdict tell(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    size_t used = strlen(story);
    weft_event_text(bus, event, story + used, sizeof story - used);
    return WEFT_IGNORED;
}

static void pump(void) {
    glfwWaitEventsTimeout(0.01);
    end_frame();
}

static pid_t start(const char *command) {
    pid_t child = fork();
    if (child == 0) _exit(execlp("sh", "sh", "-c", command, (char *)NULL));
    return child;
}

// Events are taken while it runs: xdotool maps a key for a moment to type a rare character.
static void run(const char *command) {
    pid_t child = start(command);
    int status;
    while (waitpid(child, &status, WNOHANG) == 0) pump();
    CHECK_EQ(status, 0);
}

// Waits for an event that comes after the last one awaited.
static void await(const char *text) {
    for (int tries = 0; !strstr(read_to, text); tries++, pump())
        if (tries == 3000) rig_fail(__FILE__, __LINE__, "no %s in %s", text, read_to);
    read_to = strstr(read_to, text) + strlen(text);
}

static void engine_key(GLFWwindow *window, int key, int scancode, int action, int mods) {
    (void)key, (void)scancode, (void)action, (void)mods;
    ++*(int *)glfwGetWindowUserPointer(window);
}

static GLFWwindow *attach(void) {
    CHECK(glfwInit());
    GLFWwindow *window = glfwCreateWindow(300, 200, "engine", NULL, NULL);
    glfwSetWindowUserPointer(window, &engine_keys);
    glfwSetKeyCallback(window, engine_key);
    CHECK_OK(weft_glfw_attach(bus, window, 4));
    weft_subscribe_categories(bus, UINT64_MAX, .handler = tell, .priority = 1);
    await("weft_window_resized{window=4, width=300, height=200}");
    run("xdotool search --sync --onlyvisible --name ^engine$ windowactivate --sync");
    return window;
}

TEST(glfw, real_input_arrives_in_order_and_the_engines_callbacks_keep_working) {
    GLFWwindow *window = attach();
    run("xdotool search --name ^engine$ mousemove --window %1 30 40; xdotool key a click 1 click 4;"
        "xdotool type --delay 600 '\xc3\xa9\xe6\xbc\xa2'; xdotool keydown b sleep 1 keyup b");
    await("weft_mouse_moved{window=4, x=30, y=40}");
    await("weft_key_pressed{window=4, key=65");
    await("weft_key_typed{window=4, codepoint=97}");
    await("weft_key_released{window=4, key=65");
    await("weft_mouse_pressed{window=4, button=0, mods=0, x=30, y=40}");
    await("weft_mouse_released{window=4, button=0");
    await("weft_mouse_scrolled{window=4, x=0, y=1}");
    await("codepoint=233}");
    await("codepoint=28450}");
    await("repeat=true}");
    await("weft_key_released{window=4, key=66");
    CHECK(engine_keys >= 4);
    CHECK_EQ(weft_glfw_attach(bus, window, 5), WEFT_CONFLICT);
    CHECK_OK(weft_glfw_detach(window));
    CHECK(glfwSetKeyCallback(window, NULL) == engine_key);
    CHECK(!glfwSetCharCallback(window, NULL));
    CHECK_EQ(weft_glfw_detach(window), WEFT_STALE);
}

TEST(glfw, a_click_is_where_the_pointer_was_also_after_the_program_has_set_it) {
    GLFWwindow *window = attach();
    run("xdotool search --name ^engine$ mousemove --window %1 30 40");
    await("weft_mouse_moved{window=4, x=30, y=40}");
    glfwSetCursorPos(window, 70, 20);
    run("xdotool click 1");
    await("weft_mouse_pressed{window=4, button=0, mods=0, x=70, y=20}");
    run("xdotool mousemove_relative 5 5");
    await("weft_mouse_moved{window=4, x=75, y=25}");
    waitpid(start("xdotool click 1 mousemove_relative 9 9"), NULL, 0); // Both come in one poll.
    await("weft_mouse_pressed{window=4, button=0, mods=0, x=75, y=25}");
}

TEST(glfw, window_events_arrive_and_a_real_close_can_be_cancelled) {
    GLFWwindow *window = attach();
    run("xdotool search --name ^engine$ windowmove 111 122 windowminimize");
    await("weft_window_moved{window=4");
    await("weft_window_minimized{window=4, minimized=true}");
    CHECK(strstr(story, "weft_window_focused{window=4}"));
    // X11 sends no change of scale, and xdotool cannot drop files.
    glfwSetDropCallback(window, NULL)(window, 2, (const char *[]){"a", "/a long/n\xc3\xa4me"});
    glfwSetWindowContentScaleCallback(window, NULL)(window, 2, 2);
    await("weft_file_dropped{window=4, index=1, count=2, path=\"/a long/n\xc3\xa4me\"}");
    await("weft_window_scaled{window=4, x=2, y=2}");

    weft_subscribe(bus, weft_window_closing, .handler = mark_consumed, .owner = story);
    for (int cancelled = 1; cancelled >= 0; cancelled--) {
        run("wmctrl -F -c engine");
        await("weft_window_closing{window=4}");
        CHECK_EQ(glfwWindowShouldClose(window), !cancelled);
        weft_unsubscribe_owner(bus, story);
    }
    CHECK(strstr(story, "weft_window_unfocused{window=4}"));
    weft_glfw_detach(window);
}

TEST(glfw, several_windows_are_told_apart_by_id) {
    weft_window *first, *second, *third;
    CHECK_OK(weft_window_create(bus, &(weft_window_desc){.gamepads = true}, &first));
    CHECK_OK(weft_window_create(bus, &(weft_window_desc){.id = 1}, &second));
    CHECK_EQ(weft_window_create(bus, NULL, &third), WEFT_CONFLICT);
    weft_post(bus, weft_window_closing, 1);
    end_frame();
    CHECK(weft_window_poll(first));
    CHECK(!weft_window_poll(second));
    weft_window_destroy(first);
    weft_window_destroy(second);
}

// X11 has no scale, so this stands in for a system that does.
static double scale = 1;

// NOLINTBEGIN(bugprone-reserved-identifier)
void __real_glfwGetFramebufferSize(GLFWwindow *window, int *width, int *height);
void __wrap_glfwGetFramebufferSize(GLFWwindow *window, int *width, int *height) {
    __real_glfwGetFramebufferSize(window, width, height);
    *width = (int)(*width * scale);
    *height = (int)(*height * scale);
}
// NOLINTEND(bugprone-reserved-identifier)

TEST(glfw, the_pointer_is_in_pixels_at_any_scale_and_known_before_it_moves) {
    GLFWwindow *window = attach();
    run("xdotool search --name ^engine$ mousemove --window %1 40 80");
    await("x=40, y=80}");
    const char *const places[] = {"x=50, y=100}", "x=60, y=120}", "x=70, y=140}", "x=80, y=160}"};
    for (size_t i = 0; i < COUNT(places); i++) {
        weft_glfw_detach(window);
        scale += 0.25;
        weft_glfw_attach(bus, window, 4);
        await(places[i]);
    }
    weft_glfw_detach(window);
}

// Two other libraries, which chain as Dear ImGui does.
static GLFWkeyfun before[2];
#define LIBRARY(n)                                                                             \
    static void library_##n(GLFWwindow *window, int key, int scancode, int action, int mods) { \
        see(n);                                                                                \
        before[n](window, key, scancode, action, mods);                                        \
    }
LIBRARY(0)
LIBRARY(1)

static void press_key(GLFWwindow *window) {
    GLFWkeyfun first = glfwSetKeyCallback(window, NULL);
    glfwSetKeyCallback(window, first);
    engine_keys = 0;
    first(window, 7, 0, GLFW_PRESS, 0);
    end_frame();
    CHECK_EQ(engine_keys, 1);
}

TEST(glfw, each_link_of_a_chain_gets_a_key_once_however_often_weft_attaches) {
    GLFWwindow *window = attach();
    weft_subscribe(bus, weft_key_pressed, .handler = mark_handled, .user = TAG(9));
    for (int n = 0; n < 2; n++) {
        before[n] = glfwSetKeyCallback(window, n ? library_1 : library_0);
        weft_glfw_detach(window);
        press_key(window);
        CHECK_SEEN(n ? "1 0" : "0");
        weft_glfw_attach(bus, window, 4);
        press_key(window);
        CHECK_SEEN(n ? "1 0 9" : "0 9");
    }
    weft_glfw_detach(window);
}

_Static_assert(WEFT_KEY_9 == GLFW_KEY_9 && WEFT_KEY_RIGHT_BRACKET == GLFW_KEY_RIGHT_BRACKET &&
                   WEFT_KEY_END == GLFW_KEY_END && WEFT_KEY_PAUSE == GLFW_KEY_PAUSE &&
                   WEFT_KEY_F25 == GLFW_KEY_F25 && WEFT_KEY_PAD_EQUAL == GLFW_KEY_KP_EQUAL &&
                   WEFT_KEY_COUNT == GLFW_KEY_LAST + 1 &&
                   WEFT_BUTTON_LEFT == GLFW_GAMEPAD_BUTTON_DPAD_LEFT,
               "the codes are GLFW's");
