// On Windows and macOS, dragging a window keeps the main thread inside its poll. So here that
// thread only polls, and the bus and the simulation have a thread of their own, which goes on
// meanwhile.
#include <pthread.h>
#include <stdatomic.h>
#include <threads.h>
#include <weft/glfw.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

static atomic_int frames;
static atomic_bool closed;

static weft_verdict note_close(const weft_window_closing *closing, weft_writer *writer,
                               void *user) {
    (void)closing, (void)writer, (void)user;
    closed = true;
    return WEFT_HANDLED;
}
WEFT_HANDLER(weft_window_closing, note_close);

static void *simulate(void *bus) {
    static weft_input input;
    weft_input_follow(bus, &input);
    weft_listen(bus, note_close);
    for (; !closed; frames++) {
        weft_input_next_frame(&input);
        weft_end_frame(bus, 1.0 / 60);
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000000 / 60}, NULL);
    }
    glfwPostEmptyEvent();
    return NULL;
}

int main(void) {
    weft_bus *bus;
    pthread_t thread;
    GLFWwindow *window = glfwInit() ? glfwCreateWindow(320, 200, "Drag me", NULL, NULL) : NULL;
    // Attach while the bus is still this thread's. From then on the callbacks only post.
    if (!window || weft_bus_create(NULL, &bus) || weft_glfw_attach(bus, window, 0) ||
        pthread_create(&thread, NULL, simulate, bus))
        return 1;

    // This stands in for a drag, and then for a click on the close button.
    while (frames < 30) thrd_sleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    weft_post(bus, weft_window_closing, .window = 0);

    while (!closed) glfwWaitEvents();
    pthread_join(thread, NULL); // The bus is this thread's again.
    weft_glfw_detach(window);
    weft_bus_destroy(bus);
    glfwTerminate();
}
