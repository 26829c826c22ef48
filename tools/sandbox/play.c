#include "play.h"

#include "clock.h"
#include "painter.h"

#include <stdio.h>
#include <weft/weft.h>

bool play_headless(Session *session) {
    if (!session_begin(session)) return false;
    do
        if (!session->options.replay && session->options.players == 1)
            autopilot_play(session->game);
    while (session_step(session));
    return true;
}

// The keys of whoever watches a replay. The simulation never hears of them.
typedef struct Watcher {
    weft_input input;
    bool paused;
} Watcher;

static void follow_watcher(Watcher *watcher, Game *game) {
    const weft_button *keys = watcher->input.keys;
    Vector wish = {(float)(keys[WEFT_KEY_RIGHT].down - keys[WEFT_KEY_LEFT].down),
                   (float)(keys[WEFT_KEY_DOWN].down - keys[WEFT_KEY_UP].down)};
    game->camera = plus(game->camera, times(wish, 10));
    watcher->paused ^= keys[WEFT_KEY_SPACE].pressed;
    game->caption = watcher->paused ? "REPLAY    Arrows: camera    Space: go on"
                                    : "REPLAY    Arrows: camera    Space: pause";
    weft_input_next_frame(&watcher->input);
}

static void run_window(Session *session, weft_window *window) {
    static Watcher watcher;
    if (session->replay)
        weft_replay_set_watcher(session->replay, weft_input_handler, &watcher.input);
    weft_bus_profile(session->bus, &(weft_profile_desc){0}); // For the overlay's counts.
    for (double due = clock_seconds(); weft_window_poll(window);) {
        if (watcher.paused)
            weft_replay_poll(session->replay);
        else if (!session_step(session))
            break;
        if (session->replay) follow_watcher(&watcher, session->game);
        weft_size size = weft_window_size(window);
        game_paint(session->game, weft_window_data(window),
                   size.height ? VIEW_HEIGHT * (float)size.width / (float)size.height : 0);
        weft_window_present(window);
        // A machine that cannot keep up slows the game down, and never skips a step.
        double now = clock_seconds();
        due = due + STEP_SECONDS > now ? due + STEP_SECONDS : now;
        clock_sleep(due - now);
    }
}

bool play_in_window(Session *session) {
    Painter painter = {.screenshot = session->options.screenshot};
    weft_window_desc desc = {.title = "Weft sandbox",
                             .data_bytes = sizeof(Picture),
                             .main_thread = session->options.main_thread,
                             .start = painter_start,
                             .draw = painter_draw,
                             .stop = painter_stop,
                             .user = &painter};
    weft_window *window;
    if (weft_window_create(session->bus, &desc, &window) != WEFT_OK) {
        fprintf(stderr, "weft-sandbox: cannot open a window; --headless runs without one\n");
        return false;
    }
    bool begun = session_begin(session);
    if (begun) run_window(session, window);
    weft_window_destroy(window);
    if (!begun) return false;
    printf("drew %llu frames, the last at %dx%d\n", (unsigned long long)painter.frames,
           painter.last_size.width, painter.last_size.height);
    return !painter.failed;
}
