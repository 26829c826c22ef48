// weft::Window and its renderer.
#include "rig.h"

#include <weft/render.hpp>

namespace {

struct Renderer {
    bool works, started = false, stopped = false;

    bool start() { return started = works; }
    void draw(const int & /*unused*/, weft_size /*unused*/) {}
    void stop() { stopped = true; }
};

} // namespace

TEST(renderer, has_started_when_its_window_exists) {
    Renderer renderer{true};
    weft::Window<int> window(bus, renderer);
    CHECK_OK(window.result());
    CHECK(renderer.started);
    window.reset();
    CHECK(renderer.stopped);
}

TEST(renderer, that_cannot_start_gets_no_window) {
    Renderer renderer{false};
    weft::Window<int> window(bus, renderer);
    CHECK_EQ(window.result(), WEFT_UNAVAILABLE);
    CHECK_LOGGED(WEFT_UNAVAILABLE, "weft_window_create", "");
    CHECK(!renderer.stopped);
}
