#include "few_threads.h"
#include "rig.h"

#include <stdatomic.h>
#include <time.h>
#include <weft/gl.h>
#include <weft/render.h>

#include <GLFW/glfw3.h>

static weft_window *window;
static atomic_int started, stopped, draws, drawn_value, drawn_width, viewport_width;
static atomic_bool on_main_thread;
static pthread_t main_thread;

static bool start(void *user) {
    (void)user;
    on_main_thread = pthread_equal(pthread_self(), main_thread);
    started++;
    return true;
}

static void draw(const void *data, weft_size size, void *user) {
    (void)user;
    GLint viewport[4];
    glGetIntegerv(GL_VIEWPORT, viewport);
    CHECK(started);
    CHECK(size.width > 0);
    CHECK(size.height > 0);
    draws++;
    viewport_width = viewport[2];
    drawn_width = size.width;
    drawn_value = *(const int *)data;
}

static void stop(void *user) {
    (void)user;
    stopped += glGetString(GL_VERSION) != NULL;
}

static void open_window(bool on_main) {
    main_thread = pthread_self();
    weft_window_desc desc = {.width = 320,
                             .height = 200,
                             .id = 7,
                             .data_bytes = sizeof(int),
                             .main_thread = on_main,
                             .start = start,
                             .draw = draw,
                             .stop = stop};
    CHECK_OK(weft_window_create(bus, &desc, &window));
}

static void present(int value) {
    end_frame();
    *(int *)weft_window_data(window) = value;
    weft_window_present(window);
}

static void await(atomic_int *value, int wanted) {
    for (int tries = 0; *value != wanted; tries++) {
        CHECK(tries < 60000);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

TEST(window, the_renderer_gets_the_first_size_and_the_newest_data) {
    for (int on_main = 0; on_main < 2; on_main++) {
        open_window(on_main);
        CHECK(weft_window_handle(window));
        CHECK(weft_window_size(window).height == 200);
        CHECK(weft_window_vsync(window));
        weft_window_set_vsync(window, false);
        CHECK(!weft_window_vsync(window));
        for (int i = 1; i <= 50; i++) present(100 * on_main + i);
        weft_window_destroy(window);
        CHECK_EQ(drawn_value, 100 * on_main + 50);
        CHECK(drawn_width == 320);
        CHECK(viewport_width == 320);
        CHECK(on_main_thread == on_main);
        CHECK(started == on_main + 1);
        CHECK(stopped == on_main + 1);
    }
}

TEST(window, nothing_is_drawn_at_zero_size_and_a_resize_draws_again) {
    open_window(false);
    weft_post(bus, weft_window_resized, 7, 0, 100);
    present(1);
    weft_post(bus, weft_window_resized, 7, 100, 0);
    present(2);
    CHECK_EQ(draws, 0);
    weft_post(bus, weft_window_resized, 7, 50, 50);
    end_frame();
    await(&drawn_value, 2);
    weft_post(bus, weft_window_resized, 7, 60, 50);
    end_frame();
    await(&viewport_width, 60);
    weft_window_destroy(window);
}

TEST(window, a_handler_can_cancel_a_close) {
    open_window(false);
    weft_subscription veto;
    weft_subscribe(bus, weft_window_closing, .handler = mark_consumed, .id = &veto);
    weft_post(bus, weft_window_closing, 7);
    present(1);
    await(&drawn_value, 1);
    CHECK(weft_window_poll(window));
    CHECK(!stopped);
    weft_unsubscribe(bus, veto);
    weft_post(bus, weft_window_closing, 7);
    end_frame();
    CHECK(!weft_window_poll(window));
    await(&stopped, 1);
    weft_window_destroy(window);
}

TEST(window, an_invalid_descriptor_is_refused) {
    CHECK(weft_window_create(bus, &(weft_window_desc){.width = -1}, &window) == WEFT_INVALID);
    CHECK_LOGGED(WEFT_INVALID, "weft_window_create", "");
    CHECK_EQ(weft_window_create(bus, &(weft_window_desc){.height = 65536}, &window), WEFT_INVALID);
    CHECK_OK(weft_window_create(bus, &(weft_window_desc){.width = 16384, .height = 1}, &window));
    weft_window_destroy(window);
}

static bool admit_none(const weft_type *type, void *user) {
    (void)type, (void)user;
    return false;
}

TEST(window, draws_although_its_size_was_gated_or_discarded) {
    weft_bus_set_gate(bus, admit_none, NULL);
    open_window(false);
    present(1);
    await(&drawn_width, 320);
    weft_bus_set_gate(bus, NULL, NULL);
    glfwSetWindowSize(weft_window_handle(window), 400, 200);
    for (int tries = 0; drawn_width != 400; tries++) {
        CHECK(tries < 60000);
        weft_window_wait(window, 1000000);
        weft_bus_discard(bus, NULL);
        present(2);
    }
    weft_window_destroy(window);
}

TEST(window, opens_after_glfw_was_terminated_and_with_a_hint_for_another_api) {
    for (int round = 1; round <= 3; round++) {
        open_window(round % 2);
        present(round);
        await(&drawn_value, round);
        weft_window_destroy(window);
        if (round == 1) glfwTerminate();
        if (round == 2) glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    }
}

static bool try_start(void *succeeds) {
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    started += glGetString(GL_VERSION) != NULL;
    return succeeds;
}

static void release_data(void *data, void *user) {
    (void)user;
    CHECK(stopped);
    drawn_value += *(int *)data;
}

TEST(window, a_start_that_fails_is_reported_and_each_buffer_is_released) {
    for (int on_main = 0; on_main < 2; on_main++) {
        weft_window_desc desc = {.data_bytes = sizeof(int),
                                 .main_thread = on_main,
                                 .stop = stop,
                                 .start = try_start,
                                 .release_data = release_data};
        started = stopped = drawn_value = 0;
        CHECK_EQ(weft_window_create(bus, &desc, &window), WEFT_UNAVAILABLE);
        CHECK_EQ(started, 1);
        CHECK_EQ(stopped, 0);
        desc.user = &desc;
        CHECK_OK(weft_window_create(bus, &desc, &window));
        CHECK_EQ(started, 2);
        for (int i = 0; i < 20; i++) {
            ++*(int *)weft_window_data(window);
            weft_window_present(window);
        }
        weft_window_destroy(window);
        CHECK_EQ(drawn_value, 20);
    }
}

TEST(window, a_failed_allocation_or_thread_is_a_clear_error) {
    weft_result result = WEFT_NO_MEMORY;
    for (size_t nth = 1; result == WEFT_NO_MEMORY; nth++) {
        rig_open(NULL);
        heap.fail_at = heap.calls + nth;
        result = weft_window_create(bus, NULL, &window);
        CHECK_EQ(result, heap.calls >= heap.fail_at ? WEFT_NO_MEMORY : WEFT_OK);
        weft_window_destroy(window);
    }
    rig_open(NULL);
    threads_left = 0;
    CHECK(weft_window_create(bus, NULL, &window) == WEFT_UNAVAILABLE);
    CHECK(!window);
}

static void post_later(size_t number) {
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    weft_post(bus, Note, (uint32_t)number + 1);
}

TEST(window, a_post_ends_its_wait) {
    open_window(false);
    WATCH(Note);
    for (int round = 0; round < 5; round++) {
        threads_start(1, post_later);
        for (; !seen.count; end_frame()) CHECK(weft_window_wait(window, WEFT_FOREVER));
        threads_join();
        CHECK_SEEN("1");
    }
    weft_post(bus, weft_window_closing, 7);
    end_frame();
    CHECK(!weft_window_wait(window, WEFT_FOREVER));
    weft_window_destroy(window);
}

TEST(window, one_that_waits_is_drawn_again_when_it_is_uncovered) {
    for (int on_main = 0; on_main < 2; on_main++) {
        open_window(on_main);
        present(1 + on_main);
        await(&drawn_value, 1 + on_main);
        weft_window_wait(window, 0);
        glfwHideWindow(weft_window_handle(window));
        for (int i = 0; i < 10; i++, end_frame()) weft_window_wait(window, 10000000);
        int before = draws;
        glfwShowWindow(weft_window_handle(window));
        for (int tries = 0; draws == before; tries++) {
            CHECK(tries < 60000);
            weft_window_wait(window, 1000000);
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        }
        weft_window_destroy(window);
    }
}
