// A long run with spikes of every kind of work ends as it was after its first thousand frames.
#include "../../bench/spikes.h"
#include "rig.h"

// A scene keeps a slot for each object that it ever held at once, and its names keep spare chunks.
enum { SCENE_KEEPS = 2 * 24 * SPIKE_OBJECTS + (512 << 10), NAME_CHUNK = 40 << 10 };

TEST(spikes, leave_no_memory_behind) {
    rig_open(&(weft_bus_desc){.memory_bytes = 16 << 20});
    Life *life = life_begin(bus);
    life_pass(life, 100);
    size_t untouched = heap.live_bytes, bookkeeping = weft_bus_bookkeeping(bus).used_bytes;
    for (uint64_t kind = 0; kind < SPIKE_KINDS; kind++) life_spike(life, kind);
    CHECK(heap.live_bytes > untouched + (16 << 20));
    life_pass(life, 1000 - weft_bus_frame(bus));
    size_t settled = heap.live_bytes, used = weft_bus_memory(bus).used_bytes;
    uint64_t delivered = life_frame(life);
    CHECK(settled < untouched + SCENE_KEEPS);

    life_pass(life, rig_setting("SPIKE_FRAMES", 20000));
    CHECK(heap.live_bytes < settled + NAME_CHUNK);
    CHECK(weft_bus_bookkeeping(bus).used_bytes < bookkeeping + (16 << 10));
    CHECK(weft_bus_memory(bus).used_bytes <= used + (128 << 10)); // Timers are swept now and then.
    size_t calls = heap.calls;
    for (int frame = 0; frame < 1000; frame++) CHECK_EQ(life_frame(life), delivered);
    CHECK_EQ(heap.calls, calls);
    life_end(life);
}
