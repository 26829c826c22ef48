// Weft's window on a display with a scale of 2, opened twice. It must come to draw in pixels, and
// close while it is minimised.
#include <stdatomic.h>
#include <stdio.h>
#include <weft/render.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

static void draw(const void *data, weft_size size, void *width) {
    (void)data;
    *(atomic_int *)width = size.width;
}

int main(void) {
    weft_bus *bus;
    if (weft_bus_create(NULL, &bus)) return 1;
    for (int on_main = 0; on_main < 2; on_main++, glfwTerminate()) {
        atomic_int width = 0;
        weft_window *window;
        weft_window_desc desc = {
            .width = 200, .height = 100, .main_thread = on_main, .draw = draw, .user = &width};
        if (weft_window_create(bus, &desc, &window)) return 1;
        for (int tries = 0; width != 400 && tries < 3000 && weft_window_wait(window, 10000000);
             tries++) {
            weft_end_frame(bus, 0);
            weft_window_present(window);
        }
        glfwIconifyWindow(weft_window_handle(window));
        for (int frame = 0; frame < 30 && weft_window_wait(window, 10000000); frame++) {
            weft_end_frame(bus, 0);
            weft_window_present(window);
        }
        weft_window_destroy(window);
        printf("%s drew %d pixels wide\n", glfwGetVersionString(), width);
        if (width != 400) return 1;
    }
    weft_bus_destroy(bus);
}
