// A program that sleeps until something happens. A background job takes a while to load, and its
// event wakes the window. Frames are made only for input, for that event and for a delay.
#include <stdio.h>
#include <threads.h>
#include <time.h>
#include <weft/gl.h>
#include <weft/jobs.h>
#include <weft/render.h>

typedef struct Loaded {
    double at;
} Loaded;
WEFT_DECLARE(Loaded);
WEFT_DEFINE(Loaded);

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void load(weft_writer *writer, void *user) {
    (void)writer, (void)user;
    thrd_sleep(&(struct timespec){.tv_sec = 2}, NULL);
    weft_emit(Loaded, .at = now());
}

static weft_verdict show(const Loaded *loaded, weft_writer *writer, void *shade) {
    printf("the event took %.0f microseconds to reach its handler\n", (now() - loaded->at) * 1e6);
    *(float *)shade = 1;
    weft_delay(writer, weft_in_seconds(1, 0), weft_window_closing, .window = 0);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Loaded, show);

static void draw(const void *shade, weft_size size, void *user) {
    (void)size, (void)user;
    glClearColor(0, *(const float *)shade, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

int main(void) {
    weft_bus *bus;
    weft_jobs *jobs;
    weft_window *window;
    weft_window_desc desc = {
        .width = 320, .height = 200, .data_bytes = sizeof(float), .draw = draw};
    if (weft_bus_create(NULL, &bus) || weft_jobs_create(NULL, &jobs) ||
        weft_window_create(bus, &desc, &window))
        return 1;
    float shade = 0;
    weft_register(bus, Loaded);
    weft_listen(bus, show, .user = &shade);
    weft_job_start(jobs, weft_bus_writer(bus), .run = load, .background = true);

    for (double last = now(); weft_window_wait(window, weft_bus_next_delay_ns(bus));) {
        double slept = now() - last;
        last += slept;
        weft_end_frame(bus, slept);
        *(float *)weft_window_data(window) = shade;
        weft_window_present(window);
    }

    uint64_t frames = weft_bus_frame(bus);
    printf("%llu frames in all\n", (unsigned long long)frames);
    weft_window_destroy(window);
    weft_jobs_destroy(jobs);
    weft_bus_destroy(bus);
    return shade == 0 || frames > 40;
}
