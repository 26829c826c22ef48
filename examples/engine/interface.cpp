#include "interface.hpp"

#include <backends/imgui_impl_opengl3.h>
#include <weft/gl.h>

Interface::Interface(weft_bus *bus) : context_(ImGui::CreateContext(), ImGui::DestroyContext) {
    ImGui::GetIO().IniFilename = nullptr;
    weft_subscription_desc first{};
    first.priority = 100;
    first.name = "interface";
    mouse_ = weft::subscribe_categories(
        bus, WEFT_CATEGORY_MOUSE, [this](const weft_event *event) { return take_mouse(event); },
        first);
    notices_ =
        weft::subscribe<Notice>(bus, [this](const Notice &notice) { log_.push_back(notice.text); });
}

// A click that ImGui wants is consumed, and so never reaches the game.
weft_verdict Interface::take_mouse(const weft_event *event) {
    ImGuiIO &io = ImGui::GetIO();
    if (const auto *moved = weft::payload<weft_mouse_moved>(event))
        io.MousePos = {moved->x, moved->y};
    if (weft::payload<weft_mouse_pressed>(event)) down_ = clicked_ = true;
    if (weft::payload<weft_mouse_released>(event)) down_ = false;
    return io.WantCaptureMouse ? WEFT_CONSUMED : WEFT_HANDLED;
}

void Interface::build(const Game &game, weft_size size, Picture &picture) {
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = {float(size.width), float(size.height)};
    io.MouseDown[0] = std::exchange(clicked_, false) || down_;
    ImGui::NewFrame();
    for (const Physics::Ball &ball : game.physics.balls)
        ImGui::GetBackgroundDrawList()->AddCircleFilled({ball.at.x, ball.at.y}, Physics::RADIUS,
                                                        IM_COL32(255, 180, 84, 255), 12);
    ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
    ImGui::SetNextWindowSize({240, 160}, ImGuiCond_Once);
    ImGui::Begin("Engine");
    ImGui::Checkbox("Paused", &paused);
    ImGui::Text("%u contacts", game.contacts);
    for (const std::string &line : log_) ImGui::TextUnformatted(line.c_str());
    ImGui::End();
    ImGui::Render();

    const ImDrawData &data = *ImGui::GetDrawData();
    picture.lists.clear();
    for (int i = 0; i < data.CmdListsCount; i++)
        picture.lists.emplace_back(data.CmdLists[i]->CloneOutput(), IM_DELETE<ImDrawList>);
}

bool Interface::start() {
    return ImGui_ImplOpenGL3_Init("#version 330 core") && ImGui_ImplOpenGL3_CreateDeviceObjects();
}

void Interface::draw(const Picture &picture, weft_size size) {
    std::vector<ImDrawList *> lists;
    lists.reserve(picture.lists.size());
    for (const auto &list : picture.lists) lists.push_back(list.get());
    ImDrawData data;
    data.CmdLists = lists.data();
    data.CmdListsCount = int(lists.size());
    data.DisplaySize = {float(size.width), float(size.height)};
    data.FramebufferScale = {1, 1};
    glClearColor(0.07F, 0.08F, 0.12F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(&data);
}

void Interface::stop() {
    ImGui_ImplOpenGL3_Shutdown();
}
