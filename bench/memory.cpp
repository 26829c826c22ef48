// What a frame takes in memory, and how its time divides. One thread plays all the jobs.
#include "bench.hpp"
#include "tally.hpp"

#include <algorithm>
#include <cmath>
#include <weft/weft.h>

struct Packed : Tick {};
WEFT_DECLARE(Packed);
WEFT_DEFINE(Packed, .batched());

namespace {

enum Mode { ORDERED, BATCHED, POSTED };

void publish_frame(Tally &tally, Mode mode, size_t events, size_t per_job) {
    weft_fork fork = weft_writer_fork(tally.writer);
    for (size_t begin = 0; begin < events; begin += per_job) {
        weft::Writer writer(fork, begin);
        for (size_t i = begin; i < std::min(begin + per_job, events); i++)
            mode == ORDERED   ? weft::publish(writer, Tick{})
            : mode == BATCHED ? weft::publish(writer, Packed{})
                              : weft::post(tally.bus, Tick{});
    }
}

Row memory_row(const char *name, Mode mode, size_t events, size_t per_job) {
    size_t calls = 0;
    weft_bus_desc desc{};
    desc.allocator = {[](size_t size, size_t alignment, void *user) {
                          ++*static_cast<size_t *>(user);
                          weft_allocator plain{};
                          return weft_allocate(&plain, size, alignment);
                      },
                      [](void *memory, size_t size, void *) {
                          weft_allocator plain{};
                          weft_free(&plain, memory, size);
                      },
                      &calls};
    Tally tally(desc);
    weft::register_types<Packed>(tally.bus);
    for (int frame = 0; frame < 6; frame++) {
        if (frame == 1) calls = 0;
        publish_frame(tally, mode, events, per_job);
        tally.end_frame(0);
    }
    auto peak = double(weft_bus_memory(tally.bus).peak_bytes);
    // A block ends where its job does, or its slab. The last slab may be empty.
    double allowed = double(events) * (sizeof(Tick) + 8) +
                     64 * (double(events) / double(per_job) + peak / 65536) + 65536;
    return {name,
            {peak / double(events), peak / 1024, double(calls) / 5,
             mode == POSTED ? NAN : peak / allowed},
            ""};
}

// A marker is the frame's first event, so its handler runs where the merge ends.
Row phases_row(const Bench &bench, const char *name, size_t events, size_t per_job) {
    Tally tally;
    tally.subscribe();
    weft_type marker = weft::Options("Marker", 0, 0);
    weft_bus_register(tally.bus, &marker, 0, 0);
    double merged = 0;
    weft_subscription_desc desc{};
    desc.user = &merged;
    desc.handler = [](const weft_event *, weft_writer *, void *user) {
        return *static_cast<double *>(user) = now_ns(), WEFT_HANDLED;
    };
    weft_bus_subscribe(tally.bus, &marker, &desc);
    std::vector<double> phases[3];
    bench.repeat("phases", 0.5, [&] {
        weft_writer_publish(tally.writer, &marker, nullptr, 0);
        phases[0].push_back(
            time_each(events, [&] { publish_frame(tally, ORDERED, events, per_job); }));
        double joined = now_ns();
        tally.end_frame(events);
        phases[2].push_back((now_ns() - merged) / double(events));
        phases[1].push_back((merged - joined) / double(events));
    });
    return {
        name, {quantile(phases[0], 0.5), quantile(phases[1], 0.5), quantile(phases[2], 0.5)}, ""};
}

} // namespace

void run_memory(Bench &bench) {
    size_t events = bench.sized(500000), frame = bench.sized(50000);
    if (bench.wants("phases"))
        bench.results.add({"phases",
                           "ns per ordered event, on one thread",
                           {"publish", "merge", "dispatch"},
                           {phases_row(bench, "jobs of 256", frame, 256),
                            phases_row(bench, "jobs of 16", frame, 16),
                            phases_row(bench, "jobs of 1", frame, 1)}});
    if (bench.wants("memory"))
        bench.results.add({"memory",
                           "500,000 payloads of 16 bytes in a frame",
                           {"bytes/event", "peak KiB", "allocations", "x allowed"},
                           {memory_row("jobs of 256", ORDERED, events, 256),
                            memory_row("jobs of 16", ORDERED, events, 16),
                            memory_row("batched", BATCHED, events, 256),
                            memory_row("posted", POSTED, events, 256)}});
}
