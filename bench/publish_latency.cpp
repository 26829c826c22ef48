// One publish, from call to return. Each is a job of one item, so Weft's includes the begin and end
// of a writer, which an ordinary job pays once for all its events.
#include "bench.hpp"
#include "frames.hpp"

namespace {

Row clock_row() {
    std::vector<double> samples(100000);
    for (double &sample : samples) {
        double start = now_ns();
        sample = now_ns() - start;
    }
    return latency_row("(the clock alone)", samples);
}

void run_with(Bench &bench, const std::string &name, unsigned threads) {
    if (!bench.wants(name)) return;
    Workload workload = burst_workload(threads);
    workload.events = bench.sized(workload.events);
    std::vector<Player> players;
    players.reserve(bench.contestants.size());
    for (const Contestant *contestant : bench.contestants)
        if (contestant->keys != NEEDS_KEYS) players.emplace_back(contestant, workload);
    std::vector<std::vector<double>> samples(players.size());
    std::vector<float> times(workload.events);
    Frames frames(workload);
    frames.shuffle();
    for (const Player &player : players) frames.run(player, times.data());
    bench.repeat(name, 2, [&] {
        frames.shuffle();
        for (size_t i = 0; i < players.size(); i++) {
            frames.run(players[i], times.data());
            samples[i].insert(samples[i].end(), times.begin(), times.end());
        }
    });
    Table table = {name,
                   "ns from call to return, " + std::to_string(threads) + " threads",
                   LATENCY_COLUMNS,
                   {clock_row()}};
    for (size_t i = 0; i < players.size(); i++)
        table.rows.push_back(latency_row(players[i].contestant->name, samples[i]));
    bench.results.add(table);
}

} // namespace

void run_publish_latency(Bench &bench) {
    run_with(bench, "latency/publish", bench.threads);
    run_with(bench, "latency/publish-crowded", 4 * core_count());
}
