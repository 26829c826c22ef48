// The targets. Each is a ratio of medians from this run. A goal is what Weft aims for. A guard only
// notices a step back: it allows a tenth worse than a ratio that was measured.
#include "bench.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace {

using Names = std::vector<std::string>;

struct Checker {
    const Results &results;
    Table table = {"targets", "each a ratio from this run", {"measured", "bound"}, {}};
    bool all_met = true;

    // NaN, which spreads, stands for what was not measured.
    double get(const std::string &name, const std::string &row,
               const std::string &column = "ns/event") const {
        return results.find(name, row, column).value_or(NAN);
    }

    double over(const std::string &name, const std::string &row, const std::string &other,
                const std::string &column = "ns/event") const {
        return get(name, row, column) / get(name, other, column);
    }

    double least(const std::string &name, const Names &rows,
                 const std::string &column = "ns/event") const {
        double best = INFINITY;
        for (const std::string &row : rows) {
            double value = get(name, row, column);
            if (std::isnan(value) || value < best) best = value;
        }
        return best;
    }

    void add(const std::string &what, double ratio, double bound, bool met, const char *sense) {
        all_met &= met || std::isnan(ratio);
        table.rows.push_back({what,
                              {ratio, bound},
                              std::string(sense) + (std::isnan(ratio) ? "not measured"
                                                    : met             ? "met"
                                                                      : "MISSED")});
    }
    void at_most(const std::string &what, double ratio, double bound) {
        add(what, ratio, bound, ratio <= bound, "or less: ");
    }
    void at_least(const std::string &what, double ratio, double bound) {
        add(what, ratio, bound, ratio >= bound, "or more: ");
    }
    void guard_below(const std::string &what, double ratio, double measured) {
        at_most(what + " (guard)", ratio, measured * 1.1);
    }
    void guard_above(const std::string &what, double ratio, double measured) {
        at_least(what + " (guard)", ratio, measured / 1.1);
    }
};

const Names &libraries() {
    static const Names all = {"entt", "readerwriterqueue", "concurrentqueue", "ck-ring", "tbb",
                              "sdl2"};
    return all;
}

void check_game(Checker &c) {
    c.at_most("game: typed / floor", c.get("game", "weft-typed", "x floor"), 0.8);
    c.at_most("game: C++ / floor", c.get("game", "weft-c++", "x floor"), 0.8);
    c.at_least("game: entt / batched", c.over("game", "entt", "batched"), 1.15);
    for (std::string name : {"listeners/3", "listeners/8"})
        c.at_most(name + ": typed / floor", c.get(name, "weft-typed", "x floor"), 0.9);
    for (std::string name : {"burst", "random"})
        c.at_most(name + ": batched, typed / spans",
                  c.over(name, "weft-batched-typed", "weft-batched"), 1.15);
    for (auto [name, bound] :
         {std::pair("game", 1.35), {"hashing/random", 1.35}, {"hashing/burst", 1.9}})
        c.at_most(std::string(name) + ": hashed / plain", c.over(name, "hashed", "weft-typed"),
                  bound);
    c.at_most("game: hashed and recorded / plain",
              c.over("game", "hashed and recorded", "weft-typed"), 1.7);
}

void check_typed(Checker &c) {
    for (auto [name, bound] :
         {std::pair("burst", 0.8), {"random", 1.15}, {"small", 1.15}, {"large", 1.0}})
        c.at_most(std::string(name) + ": typed / floor", c.get(name, "weft-typed", "x floor"),
                  bound);
    c.at_most("burst: typed / inline floor", c.over("burst", "weft-typed", "floor-inline"), 1.15);
    auto lead = [&](const std::string &name) {
        Names peers = libraries();
        if (name == "large") peers.pop_back(); // SDL refuses so many.
        return c.least(name, peers) / c.get(name, "weft-typed");
    };
    c.at_least("burst: fastest library / typed", lead("burst"), 1);
    c.at_least("large: fastest library / typed", lead("large"), 1);
    c.guard_above("small: fastest library / typed", lead("small"), 0.93);
    c.guard_below("burst: C++ / typed", c.over("burst", "weft-c++", "weft-typed"), 1.17);
}

void check_systems(Checker &c) {
    c.at_most("burst: emit / publish", c.over("burst", "weft-emit", "weft-typed"), 1.3);
    c.at_least("heavy: one handler / reader", c.over("heavy", "one handler", "reader in 64 parts"),
               1.7);
    c.at_most("heavy: serial % of one thread", c.get("heavy", "the same on one thread", "serial %"),
              3);
}

void check_single_events(Checker &c) {
    c.guard_above("keyed: stable_sort / publish_at", c.over("keyed", "vectors-sorted", "weft-at"),
                  2.29);
    c.at_least(
        "keyed: fastest sorter / publish_at",
        c.least("keyed", {"vectors-sorted", "pdqsort", "vqsort"}) / c.get("keyed", "weft-at"), 1);
    for (const char *keys : {"equal", "sorted", "high bits", "low bits", "two bodies"})
        c.at_most(std::string("keys: ") + keys + " / random", c.get("keys", keys, "x first"), 3);
    c.at_most("alone: post / mutex and vector", c.over("alone", "weft-post", "mutex-vector"), 1.25);
    c.guard_above("burst: mutex and vector / post", c.over("burst", "mutex-vector", "weft-post"),
                  1.26);
    c.guard_above("burst: tbb / post", c.over("burst", "tbb", "weft-post"), 1.49);
}

void check_throughput(Checker &c) {
    Names peers = libraries();
    peers.insert(peers.end(), {"vector-per-thread", "vectors-sorted", "mutex-vector", "textbook"});
    c.at_most("burst: ordered / floor", c.get("burst", "weft-ordered", "x floor"), 1.3);
    for (auto [name, measured] : {std::pair("random", 1.16), {"small", 2.06}, {"large", 1.49}})
        c.guard_below(std::string(name) + ": ordered / floor",
                      c.get(name, "weft-ordered", "x floor"), measured);
    c.guard_above("burst: fastest library / ordered",
                  c.least("burst", libraries()) / c.get("burst", "weft-ordered"), 0.8);
    for (auto [name, bound] : {std::pair("burst", 3.0), {"keyed", 1.0}})
        c.at_least(std::string(name) + ": sorted vectors / ordered",
                   c.over(name, "vectors-sorted", "weft-ordered"), bound);
    c.guard_above("large: sorted vectors / ordered",
                  c.over("large", "vectors-sorted", "weft-ordered"), 6.82);
    for (auto [name, measured] : {std::pair("burst", 1.11), {"random", 1.55}})
        c.guard_above(std::string(name) + ": fastest peer / batched",
                      c.least(name, peers) / c.get(name, "weft-batched"), measured);
    for (const char *name : {"burst", "random", "small", "large"})
        c.at_most(std::string(name) + ": batched / ordered",
                  c.over(name, "weft-batched", "weft-ordered"), 1);
    c.guard_below("tiny: batched / ordered", c.over("tiny", "weft-batched", "weft-ordered"), 1.34);
    c.guard_below("1 KiB payloads: ordered / floor",
                  c.over("sweep/payload", "weft-ordered", "floor", "1024"), 1.48);
}

void check_scaling(Checker &c) {
    const struct {
        const char *table, *row;
        double bound;
    } pairs[] = {{"scale/setup", "64 lanes", 1.25},
                 {"scale/setup", "1000 types", 1.25},
                 {"scale/events", "50000", 1.5},
                 {"scale/jobs", "2000", 1.5},
                 {"scale/depth", "2000", 1.5},
                 {"scale/empty", "1000 types", 1.5},
                 {"scale/empty", "after 500 writers", 1.5},
                 {"scale/targets", "100000", 3},
                 {"scale/delays", "100000", 3},
                 {"scale/age", "after spikes", 1.25},
                 {"sandbox/crowd", "100000", 15},
                 {"sandbox/trace", "both", 1.1},
                 {"sandbox/rollback", "guessed right", 1.25},
                 {"sandbox/rollback", "guessed wrong, of 9", 1.3}};
    for (auto pair : pairs)
        c.at_most(std::string(pair.table) + ": " + pair.row, c.get(pair.table, pair.row, "x first"),
                  pair.bound);
    for (const Table &table : c.results.tables)
        if (table.name == "growth")
            for (const Row &row : table.rows) {
                double ratio = c.get(table.name, row.name, "x at 10 n");
                if (row.name == "subscribe at any priority")
                    c.guard_below("growth: " + row.name, ratio, 16.7);
                else
                    c.at_most("growth: " + row.name, ratio, 15);
            }
}

void check_the_rest(Checker &c) {
    const char *crowded = "latency/publish-crowded";
    double best_peer = c.least(crowded, {"mutex-vector", "tbb", "textbook", "sdl2"}, "p99.9");
    for (const char *row : {"weft-ordered", "weft-post"})
        c.at_most(std::string("p99.9: ") + row + " / causal peers",
                  c.get(crowded, row, "p99.9") / best_peer, 1);
    c.at_most("p50: outlet / readerwriterqueue",
              c.get("latency/outlet", "polling", "p50") /
                  c.get("latency/outlet", "readerwriterqueue", "p50"),
              1.5);
    c.at_most("empty jobs: weft / tbb", c.get("jobs", "weft", "ns") / c.get("jobs", "tbb", "ns"),
              1);
    double allocations = 0;
    for (const char *row : {"jobs of 256", "jobs of 16", "batched", "posted"})
        allocations += c.get("memory", row, "allocations");
    for (std::string things : {" delays", " objects"}) {
        for (const char *column : {"save ns", "load ns"})
            c.at_most("states: " + (column + (", ten times the" + things)),
                      c.over("states", "10000" + things, "1000" + things, column), 1.5);
        allocations += c.get("states", "10000" + things, "allocations");
    }
    for (const char *row : {"jobs of 256", "jobs of 16", "batched"})
        c.at_most(std::string("memory / allowed: ") + row, c.get("memory", row, "x allowed"), 1);
    c.at_most("allocations in a steady frame", allocations, 0);
}

} // namespace

bool check_targets(Bench &bench) {
    Checker checker = {bench.results};
    check_game(checker);
    check_typed(checker);
    check_systems(checker);
    check_single_events(checker);
    check_throughput(checker);
    check_scaling(checker);
    check_the_rest(checker);
    bench.results.add(checker.table);
    return checker.all_met;
}
