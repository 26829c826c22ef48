// Wall time per event for whole frames, with the contestants interleaved round by round.
#include "bench.hpp"
#include "frames.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace {

struct Samples {
    std::vector<double> total, publish, deliver;
};

// One for each contestant, and empty where it refuses. With no events, the times are per frame.
std::vector<Samples> measure(const Bench &bench, const std::vector<const Contestant *> &contestants,
                             const std::string &name, Workload workload, double seconds) {
    workload.events = bench.sized(workload.events);
    std::vector<Player> players;
    players.reserve(contestants.size());
    for (const Contestant *contestant : contestants) players.emplace_back(contestant, workload);
    std::vector<Samples> samples(players.size());
    Frames frames(workload);
    double events = double(std::max<size_t>(workload.events, 1));
    bench.repeat(name, seconds, [&] {
        for (size_t i = 0; i < players.size(); i++) {
            if (!players[i].self) continue;
            FrameTime time = frames.run_warm(players[i]);
            samples[i].total.push_back((time.publish_ns + time.deliver_ns) / events);
            samples[i].publish.push_back(time.publish_ns / events);
            samples[i].deliver.push_back(time.deliver_ns / events);
        }
    });
    return samples;
}

// With `only`, it is for the contestants that keep that order.
void run_workload(Bench &bench, const std::string &name, const char *title,
                  const Workload &workload, const char *only = nullptr) {
    if (!bench.wants(name)) return;
    std::vector<const Contestant *> contestants = bench.contestants;
    auto stays_out = [&](const Contestant *c) {
        if (only && c->role != ROLE_FLOOR && std::strcmp(c->order, only) != 0) return true;
        return c->keys == (workload.keyed ? IGNORES_KEYS : NEEDS_KEYS);
    };
    contestants.erase(std::remove_if(contestants.begin(), contestants.end(), stays_out),
                      contestants.end());
    std::vector<Samples> samples = measure(bench, contestants, name, workload, 8);
    Table table = {name, title, {"ns/event", "spread %", "x floor", "publish", "deliver"}, {}};
    double floor = NAN;
    for (size_t i = 0; i < contestants.size(); i++) {
        if (samples[i].total.empty()) {
            table.rows.push_back({contestants[i]->name, {}, "refuses this workload"});
            continue;
        }
        double total = quantile(samples[i].total, 0.5);
        if (contestants[i]->role == ROLE_FLOOR) floor = total;
        table.rows.push_back(
            {contestants[i]->name,
             {total, spread(samples[i].total), total / floor, quantile(samples[i].publish, 0.5),
              quantile(samples[i].deliver, 0.5)},
             std::string("order: ") + contestants[i]->order});
    }
    for (const std::string &peer : bench.missing)
        if (!only && workload.keyed == (peer.find("sort") != std::string::npos))
            table.rows.push_back({peer, {}, "missing from this build"});
    bench.results.add(table);
}

// Peers have their types and payloads compiled in, so only some sweeps can include them.
template <class Member>
void sweep(Bench &bench, const std::string &name, const char *title, Member Workload::*member,
           const std::vector<Member> &values, bool with_peers) {
    if (!bench.wants(name)) return;
    std::vector<const Contestant *> contestants;
    Table table = {name, title, {}, {}};
    for (const Contestant *contestant : bench.contestants) {
        if (contestant->keys == NEEDS_KEYS || (!with_peers && !contestant->sweeps)) continue;
        contestants.push_back(contestant);
        table.rows.push_back({contestant->name, {}, ""});
    }
    for (Member value : values) {
        Workload workload = burst_workload(bench.threads);
        workload.*member = value;
        table.columns.push_back(std::to_string(value));
        std::vector<Samples> samples =
            measure(bench, contestants, name + " " + table.columns.back(), workload, 1);
        for (size_t i = 0; i < samples.size(); i++)
            table.rows[i].values.push_back(
                samples[i].total.empty() ? NAN : quantile(samples[i].total, 0.5));
    }
    bench.results.add(table);
}

void compare_keys(Bench &bench, Workload workload) {
    if (!bench.wants("keys") || !find_contestant("weft-at")) return;
    workload.events = bench.sized(workload.events);
    auto crew = std::make_shared<Crew>(bench.threads);
    std::vector<Case> cases;
    for (const char *name : {"random", "equal", "sorted", "high bits", "low bits", "two bodies"}) {
        workload.key_pattern = KeyPattern(cases.size());
        auto player = std::make_shared<Player>(find_contestant("weft-at"), workload);
        auto frames = std::make_shared<Frames>(workload, crew);
        cases.push_back({name, [=] {
                             frames->shuffle();
                             FrameTime time = frames->run(*player);
                             return (time.publish_ns + time.deliver_ns) / double(workload.events);
                         }});
    }
    bench.compare("keys", "weft_publish_at, per event, by kind of key", 3, cases);
}

} // namespace

void run_throughput(Bench &bench) {
    Workload burst = burst_workload(bench.threads), random = burst, small = burst, large = burst,
             keyed = burst, tiny = burst, alone = burst_workload(1);
    random.run_length = 1;
    small.events = 2000;
    small.items_per_job = 16;
    large.events = 1000000;
    keyed.keyed = true;
    tiny.events = 4000;
    tiny.items_per_job = 2;
    alone.events = 20000;
    run_workload(bench, "burst", "50,000 events, 8 types that change every 64", burst);
    run_workload(bench, "random", "50,000 events, 8 types at random", random);
    run_workload(bench, "small", "2,000 events in jobs of 16", small);
    run_workload(bench, "tiny", "2,000 jobs of 2 events", tiny);
    run_workload(bench, "large", "1,000,000 events", large);
    run_workload(bench, "keyed", "50,000 events, each ordered by a random key", keyed);
    std::thread([] {
    }).join(); // Until a second thread has existed, glibc's mutex skips its atomics.
    run_workload(bench, "alone", "20,000 posts from one thread", alone, "causal");
    compare_keys(bench, keyed);
}

void run_sweeps(Bench &bench) {
    std::vector<unsigned> threads;
    for (unsigned count = 1; count < core_count(); count *= 2) threads.push_back(count);
    for (unsigned factor : {1U, 2U, 4U}) threads.push_back(factor * core_count());
    sweep(bench, "sweep/threads", "ns per event, by threads", &Workload::threads, threads, true);
    sweep<size_t>(bench, "sweep/events",
                  "ns per event (with none, per frame), by events in a frame", &Workload::events,
                  {0, 100, 5000, 50000, 1000000}, false);
    sweep(bench, "sweep/payload", "ns per event, by payload bytes", &Workload::payload_bytes,
          {8, 16, 64, 256, 1024}, false);
    sweep(bench, "sweep/types", "ns per event, by types in use", &Workload::types, {1, 8, 64, 1000},
          false);
    sweep(bench, "sweep/handlers", "ns per event, by handlers for each type", &Workload::handlers,
          {1, 2, 4, 8}, false);
}
