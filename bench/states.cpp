// What a save and a rewind cost, by how much is waiting.
#include "bench.hpp"
#include "tally.hpp"

#include <weft/scene.hpp>

namespace {

struct Counted {
    size_t allocations = 0;

    weft_bus_desc desc() {
        weft_bus_desc made{};
        made.allocator.user = this;
        made.allocator.allocate = [](size_t size, size_t alignment, void *user) {
            static_cast<Counted *>(user)->allocations++;
            weft_allocator usual{};
            return weft_allocate(&usual, size, alignment);
        };
        made.allocator.free = [](void *memory, size_t size, void *) {
            weft_allocator usual{};
            weft_free(&usual, memory, size);
        };
        return made;
    }
};

// `save` takes a buffer, its capacity and where to put the size.
template <class Save, class Load>
Row measure(Bench &bench, const std::string &name, size_t count, const Counted &heap, Save save,
            Load load) {
    size_t size;
    save(nullptr, 0, &size);
    std::vector<unsigned char> bytes(size);
    std::vector<double> saves, loads;
    auto round = [&] {
        weft_result result = WEFT_OK;
        saves.push_back(time_each(count, [&] { result = save(bytes.data(), size, &size); }));
        loads.push_back(
            time_each(count, [&] { result = result ? result : load(bytes.data(), size); }));
        if (result != WEFT_OK) throw std::runtime_error("a state could not be saved or loaded");
    };
    round(), round();
    size_t warm = heap.allocations;
    bench.repeat("states", 0.5, round);
    return {name,
            {quantile(saves, 0.5), quantile(loads, 0.5), double(size) / double(count),
             double(heap.allocations - warm)},
            ""};
}

Row measure_bus(Bench &bench, size_t nominal) {
    Counted heap;
    Tally tally(heap.desc());
    size_t count = bench.sized(nominal);
    for (size_t i = 0; i < count; i++)
        weft::delay(tally.writer, weft_in_frames(5 + i * 7919 % 1000, i + 1), Tick{i, 0});
    tally.end_frame(0);
    return measure(
        bench, std::to_string(nominal) + " delays", count, heap,
        [&](void *to, size_t capacity, size_t *size) {
            return weft_bus_save(tally.bus, to, capacity, size);
        },
        [&](auto... from) { return weft_bus_rewind(tally.bus, from...); });
}

Row measure_scene(Bench &bench, size_t nominal) {
    Counted heap;
    Tally tally(heap.desc());
    weft::Scene scene(tally.bus);
    weft::register_components<Tick>(scene);
    size_t count = bench.sized(nominal);
    for (size_t i = 0; i < count; i++) weft::spawn(scene, tally.writer, {}, Tick{i, 0});
    tally.end_frame(0);
    return measure(
        bench, std::to_string(nominal) + " objects", count, heap,
        [&](void *to, size_t capacity, size_t *size) {
            return weft_scene_save(scene, to, capacity, size);
        },
        [&](auto... from) { return weft_scene_restore(scene, from...); });
}

} // namespace

void run_states(Bench &bench) {
    if (!bench.wants("states")) return;
    bench.results.add({"states",
                       "saving a bus or a scene and going back to it, for each thing in it",
                       {"save ns", "load ns", "bytes", "allocations"},
                       {measure_bus(bench, 1000), measure_bus(bench, 10000),
                        measure_scene(bench, 1000), measure_scene(bench, 10000)}});
}
