// SDL2's events as Weft's input events, with no GLFW. Touch is a type of the engine's own.
#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <weft/input.h>

typedef struct Touch {
    int64_t finger;
    float x, y;
} Touch;
WEFT_DECLARE(Touch);
WEFT_DEFINE(Touch, .categories = WEFT_CATEGORY_INPUT, .fields = WEFT_FIELDS(Touch, finger, x, y));

static int32_t key_of(SDL_Scancode code) {
    if (code >= SDL_SCANCODE_A && code <= SDL_SCANCODE_Z)
        return WEFT_KEY_A + (int32_t)(code - SDL_SCANCODE_A);
    return code == SDL_SCANCODE_SPACE ? WEFT_KEY_SPACE : WEFT_KEY_UNKNOWN; // And so on.
}

// SDL gives positions in screen coordinates, and Weft's are in framebuffer pixels.
static void post_motion(weft_bus *bus, const SDL_MouseMotionEvent *motion) {
    SDL_Window *window = SDL_GetWindowFromID(motion->windowID);
    int width = 1, height = 1, across = 1, down = 1;
    if (window) SDL_GetWindowSizeInPixels(window, &width, &height);
    if (window) SDL_GetWindowSize(window, &across, &down);
    weft_post(bus, weft_mouse_moved, motion->windowID,
              (float)motion->x * (float)width / (float)across,
              (float)motion->y * (float)height / (float)down);
}

static void pump(weft_bus *bus) {
    for (SDL_Event e; SDL_PollEvent(&e);) {
        if (e.type == SDL_KEYDOWN)
            weft_post(bus, weft_key_pressed, .window = e.key.windowID,
                      .key = key_of(e.key.keysym.scancode), .repeat = e.key.repeat);
        if (e.type == SDL_KEYUP)
            weft_post(bus, weft_key_released, .window = e.key.windowID,
                      .key = key_of(e.key.keysym.scancode));
        if (e.type == SDL_MOUSEMOTION) post_motion(bus, &e.motion);
        if (e.type == SDL_FINGERDOWN)
            weft_post(bus, Touch, e.tfinger.fingerId, e.tfinger.x, e.tfinger.y);
        if (e.type == SDL_QUIT) weft_post(bus, weft_window_closing, .window = 0);
    }
}

static weft_verdict on_touch(const weft_event *event, weft_writer *writer, void *last) {
    (void)writer;
    *(Touch *)last = *weft_payload(event, Touch);
    return WEFT_HANDLED;
}

int main(void) {
    static weft_input input;
    Touch touch = {0};
    weft_bus *bus;
    if (SDL_Init(SDL_INIT_EVENTS) || weft_bus_create(NULL, &bus)) return 1;
    weft_input_follow(bus, &input);
    weft_register(bus, Touch);
    weft_subscribe(bus, Touch, .handler = on_touch, .user = &touch);

    SDL_PushEvent(&(SDL_Event){.key = {.type = SDL_KEYDOWN, .keysym.scancode = SDL_SCANCODE_W}});
    SDL_PushEvent(&(SDL_Event){.tfinger = {.type = SDL_FINGERDOWN, .fingerId = 2}});
    pump(bus);
    weft_end_frame(bus, 1.0 / 60);

    weft_bus_destroy(bus);
    SDL_Quit();
    return !input.keys[WEFT_KEY_W].down || touch.finger != 2;
}
