// A small engine on glm, oneTBB, Dear ImGui and Tracy. Usage: engine [FRAMES [THREADS]]
#include "interface.hpp"
#include "zones.hpp"

#include <cinttypes>
#include <cstdio>
#include <tbb/global_control.h>
#include <thread>
#include <weft/trace.hpp>

int main(int argc, char **argv) {
    uint64_t frames = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : UINT64_MAX;
    tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                std::max(1UL, argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 64));
    weft::Bus bus;
    weft_input_register(bus);
    weft::register_types<Contact, Blast, Notice>(bus);
    for (size_t i = 0; const weft_type *type = weft_bus_type_at(bus, i); i++)
        weft_bus_set_cosmetic(bus, type,
                              type->categories || type == weft_bus_find_type(bus, "Notice"));
    weft::Hasher hasher(bus);
#ifdef TRACY_ENABLE
    Zones zones;
    weft::profile(bus, zones);
#endif

    Game game(bus);
    Interface ui(bus);
    weft_window_desc desc{};
    desc.title = "Weft engine";
    desc.width = int32_t(Physics::WIDTH);
    desc.height = int32_t(Physics::HEIGHT);
    weft::Window<Picture> window(bus, ui, desc);
    if (!window) return 1;

    auto due = std::chrono::steady_clock::now();
    while (weft_window_poll(window) && weft_bus_frame(bus) < frames) {
        ui.build(game, weft_window_size(window), window.data());
        weft_window_present(window);
        if (!ui.paused) game.step(weft_bus_writer(bus));
        if (weft_end_frame(bus, 1.0 / 60).result != WEFT_OK) return 1;
        std::this_thread::sleep_until(due += std::chrono::microseconds(16667));
    }

    std::printf("%u blasts, %s\n", game.blasts, ui.paused ? "paused" : "running");
#ifdef TRACY_ENABLE
    std::printf("%zu zones\n", zones.count);
    weft_bus_profile(bus, nullptr);
#endif
    std::printf("%016" PRIx64 "\n", weft_hasher_value(hasher));
}
