// One-way latencies under a paced load. Each is timed from when the event was planned to be sent,
// so a stall counts against every event that it holds up.
#include "bench.hpp"
#include "frames.hpp"
#include "tally.hpp"

#include <weft/render.h>

#ifdef HAS_readerwriterqueue
#include <readerwriterqueue.h>
#endif

namespace {

using Samples = std::vector<double>;

struct Channel {
    std::string name;
    double period_ns;
    std::function<void(double planned)> send;
    std::function<void(Samples &samples)> receive; // Adds a sample for whatever has arrived.
    Samples samples = {};
};

void relax() {
    if (core_count() == 1) std::this_thread::yield();
}

void pace(size_t count, double period_ns, const std::function<void(double planned)> &send) {
    double start = now_ns() + 2e5;
    for (size_t i = 0; i < count; i++) {
        double planned = start + double(i) * period_ns;
        while (now_ns() < planned) relax();
        send(planned);
    }
}

void run_channels(Bench &bench, const std::string &name, const char *title,
                  std::vector<Channel> channels) {
    Crew crew(2);
    size_t count = bench.sized(2000);
    bench.repeat(name, 3, [&] {
        for (Channel &channel : channels) {
            size_t goal = channel.samples.size() + count;
            channel.samples.reserve(2 * goal);
            crew.run([&](unsigned thread) {
                if (thread == 0) return pace(count, channel.period_ns, channel.send);
                for (; channel.samples.size() < goal; relax()) channel.receive(channel.samples);
            });
        }
    });
    Table table = {name, title, LATENCY_COLUMNS, {}};
    for (Channel &channel : channels)
        table.rows.push_back(latency_row(channel.name, channel.samples));
    bench.results.add(table);
}

void run_post(Bench &bench) {
    Tally tally;
    Samples *into = nullptr;
    auto subscription = weft::subscribe<Tick>(
        tally.bus, [&](const Tick &tick) { into->push_back(now_ns() - tick.time); });
    run_channels(bench, "latency/post", "ns from a post to its handler, dispatching continuously",
                 {{"weft-post", 5000,
                   [&](double planned) {
                       weft::post(tally.bus, Tick{0, planned});
                   },
                   [&](Samples &samples) {
                       into = &samples;
                       weft_dispatch(tally.bus);
                   }}});
}

void run_outlet(Bench &bench) {
    Tally tally;
    weft_subscription_desc desc{};
    weft_outlet_create(tally.bus, nullptr, &desc.outlet);
    weft_bus_subscribe(tally.bus, weft::type_of<Tick>(), &desc);
    auto send = [&](double planned) { weft::send(tally.bus, Tick{0, planned}); };
    auto take = [](Samples &samples, const weft_event *event) {
        const Tick *tick = event ? weft::payload<Tick>(event) : nullptr;
        double planned = tick ? tick->time : 0;
        if (planned != 0) samples.push_back(now_ns() - planned);
    };
    std::vector<Channel> channels = {
        {"polling", 5000, send,
         [&](Samples &samples) { take(samples, weft_outlet_poll(desc.outlet)); }},
        {"sleeping", 50000, send,
         [&](Samples &samples) { take(samples, weft_outlet_wait(desc.outlet, WEFT_FOREVER)); }}};
#ifdef HAS_readerwriterqueue
    moodycamel::ReaderWriterQueue<Tick> queue(4096);
    channels.push_back({"readerwriterqueue", 5000,
                        [&](double planned) {
                            queue.enqueue(Tick{0, planned});
                        },
                        [&](Samples &samples) {
                            if (Tick tick; queue.try_dequeue(tick))
                                samples.push_back(now_ns() - tick.time);
                        }});
#endif
    run_channels(bench, "latency/outlet", "ns from a send, through an outlet, to its reader",
                 channels);
}

void run_pause(Bench &bench) {
    Table table = {"latency/pause",
                   "ns in weft_end_frame, by ordered events in the frame",
                   LATENCY_COLUMNS,
                   {}};
    for (size_t events : {2000UL, 50000UL}) {
        Workload workload = burst_workload(bench.threads);
        workload.events = bench.sized(events);
        Player player(find_contestant("weft-ordered"), workload);
        Frames frames(workload);
        Samples samples;
        bench.repeat(table.name, 1.5,
                     [&] { samples.push_back(frames.run_warm(player).deliver_ns); });
        table.rows.push_back(latency_row(std::to_string(events), samples));
    }
    bench.results.add(table);
}

// Posts what GLFW's callback posts, dispatches at once, and waits for the draw at the new size.
Row resize_row(const Bench &bench) {
    weft_bus_desc quiet{};
    quiet.logger.log = [](const weft_diagnostic *, void *) {};
    weft::Bus bus(quiet);
    std::atomic<double> drawn_at{0};
    weft_window_desc desc{};
    desc.width = desc.height = 64;
    desc.no_vsync = true;
    desc.user = &drawn_at;
    desc.draw = [](const void *, weft_size, void *user) {
        *static_cast<std::atomic<double> *>(user) = now_ns();
    };
    weft_window *window;
    if (weft_window_create(bus, &desc, &window) != WEFT_OK)
        return {"render thread", {}, "not measured: no display"};
    weft_window_present(window);
    weft_dispatch(bus);
    while (drawn_at == 0) std::this_thread::yield();
    Samples samples;
    pace(bench.sized(size_t(1000 * bench.effort)), 3e6, [&](double planned) {
        drawn_at = 0;
        weft::post(bus, weft_window_resized{0, 64, 64});
        weft_dispatch(bus);
        while (drawn_at == 0) std::this_thread::yield();
        samples.push_back(drawn_at - planned);
    });
    weft_window_destroy(window);
    return latency_row("render thread", samples);
}

} // namespace

void run_latency(Bench &bench) {
    if (bench.wants("latency/post")) run_post(bench);
    if (bench.wants("latency/pause")) run_pause(bench);
    if (bench.wants("latency/outlet")) run_outlet(bench);
    if (bench.wants("latency/resize"))
        bench.results.add({"latency/resize",
                           "ns from a resize's post to the draw",
                           LATENCY_COLUMNS,
                           {resize_row(bench)}});
}
