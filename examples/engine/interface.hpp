// Dear ImGui. It takes input before the game does, and is drawn on the render thread.
#pragma once

#include "game.hpp"

#include <imgui.h>
#include <memory>
#include <weft/render.hpp>

/// One frame for the render thread: copies of ImGui's lists, which the next frame overwrites.
struct Picture {
    std::vector<std::shared_ptr<ImDrawList>> lists;
};

class Interface {
  public:
    bool paused = false;

    explicit Interface(weft_bus *bus);

    void build(const Game &game, weft_size size, Picture &picture);

    // The render thread's.
    bool start();
    void draw(const Picture &picture, weft_size size);
    void stop();

  private:
    weft_verdict take_mouse(const weft_event *event);

    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext *)> context_;
    std::vector<std::string> log_;
    bool down_ = false, clicked_ = false;
    weft::Subscription mouse_, notices_;
};
