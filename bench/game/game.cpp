// The tables of game.h.
#include "../bench.hpp"
#include "../frames.hpp"
#include "peers.hpp"

#include <algorithm>
#include <cmath>

namespace {

struct Entrant {
    std::string name;
    const Contestant *contestant;
    unsigned extra = EXTRA_PLAIN;
    bool idle = false;
};

// The median time for each event, round by round.
std::vector<std::vector<double>> measure(const Bench &bench, const std::string &table,
                                         Workload workload, const std::vector<Entrant> &entrants,
                                         double seconds) {
    workload.events = bench.sized(workload.events);
    std::vector<Player> players;
    for (const Entrant &entrant : entrants) {
        workload.extra = entrant.extra;
        workload.extra_is_idle = entrant.idle;
        players.emplace_back(entrant.contestant, workload);
    }
    std::vector<std::vector<double>> samples(players.size());
    Frames frames(workload);
    bench.repeat(table, seconds, [&] {
        for (size_t i = 0; i < players.size(); i++) {
            FrameTime time = frames.run_warm(players[i]);
            samples[i].push_back((time.publish_ns + time.deliver_ns) / double(workload.events));
        }
    });
    return samples;
}

void compare(Bench &bench, const std::string &name, const char *title, const Workload &workload,
             const std::vector<Entrant> &entrants, double seconds) {
    if (!bench.wants(name)) return;
    auto samples = measure(bench, name, workload, entrants, seconds);
    Table table = {name, title, {"ns/event", "spread %", "x floor"}, {}};
    for (size_t i = 0; i < entrants.size(); i++) {
        double median = quantile(samples[i], 0.5);
        table.rows.push_back({entrants[i].name,
                              {median, spread(samples[i]), median / quantile(samples[0], 0.5)},
                              ""});
    }
    bench.results.add(table);
}

// Hashing, recording, a fallback, an observer and the profiler are for a whole bus, and a tail for
// one event.
bool is_for_a_type(unsigned extra) {
    const unsigned others[] = {EXTRA_PLAIN,    EXTRA_HASHED,   EXTRA_RECORDED, EXTRA_FALLBACK,
                               EXTRA_OBSERVER, EXTRA_PROFILER, EXTRA_TIMING,   EXTRA_TAIL};
    return !std::count(std::begin(others), std::end(others), extra);
}

void run_extras(Bench &bench, const Workload &game) {
    if (!bench.wants("extras")) return;
#define AS_TEXT(name, text) text,
    const char *names[] = {EACH_EXTRA(AS_TEXT)};
    std::vector<Entrant> entrants;
    for (unsigned extra = 0; extra < EXTRAS; extra++) {
        entrants.push_back({names[extra], &game_weft, extra});
        if (is_for_a_type(extra)) entrants.push_back({names[extra], &game_weft, extra, true});
    }
    auto samples = measure(bench, "extras", game, entrants, 8);
    Table table = {"extras",
                   "`game` with one thing switched on: for all its types, and for one that it does "
                   "not publish",
                   {"ns/event", "x plain", "x plain, idle"},
                   {}};
    for (size_t i = 0; i < entrants.size(); i++) {
        double median = quantile(samples[i], 0.5), ratio = median / quantile(samples[0], 0.5);
        if (entrants[i].idle)
            table.rows.back().values[2] = ratio;
        else
            table.rows.push_back({entrants[i].name, {median, ratio, NAN}, ""});
    }
    bench.results.add(table);
}

} // namespace

void run_game(Bench &bench) {
    Workload burst = burst_workload(bench.threads), game = burst;
    game.run_length = 4;
    game.listeners = 3;
    game.follow_ups = true;
    const Entrant floor = {"floor", &game_floor}, typed = {"weft-typed", &game_weft},
                  hashed = {"hashed", &game_weft, EXTRA_HASHED},
                  batched = {"batched", &game_weft, EXTRA_BATCHED};
    std::vector<Entrant> all = {
        floor,   typed,  {"weft-c++", &game_weft_cpp},
        batched, hashed, {"hashed and recorded", &game_weft, EXTRA_RECORDED}};
#ifdef HAS_entt
    all.push_back({"entt", &game_entt});
#endif
    compare(bench, "game",
            "50,000 events in runs of 4, with 3 listeners and a follow-up for one in four", game,
            all, 8);
    for (unsigned listeners : {3U, 8U}) {
        burst.listeners = listeners;
        compare(bench, "listeners/" + std::to_string(listeners),
                "`burst`, with so many listeners for each type", burst, {floor, typed}, 2);
    }
    burst.listeners = 1;
    compare(bench, "hashing/burst", "`burst` with a hasher", burst, {floor, typed, hashed}, 2);
    burst.run_length = 1;
    compare(bench, "hashing/random", "`random` with a hasher", burst, {floor, typed, hashed}, 2);
    run_extras(bench, game);
}
