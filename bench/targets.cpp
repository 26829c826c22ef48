// The targets. Each is a ratio of medians from this run.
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
};

const Names &libraries() {
    static const Names all = {"entt", "readerwriterqueue", "concurrentqueue", "ck-ring", "tbb",
                              "sdl2"};
    return all;
}

void check_typed(Checker &c) {
    for (auto [name, bound] :
         {std::pair("burst", 0.75), {"random", 1.15}, {"small", 1.15}, {"large", 1.0}})
        c.at_most(std::string(name) + ": typed / floor", c.get(name, "weft-typed", "x floor"),
                  bound);
    c.at_most("burst: typed / inline floor", c.over("burst", "weft-typed", "floor-inline"), 1.15);
    for (const char *name : {"burst", "small", "large"}) {
        Names peers = libraries();
        if (name == std::string("large")) peers.pop_back(); // SDL refuses so many.
        c.at_least(std::string(name) + ": fastest library / typed",
                   c.least(name, peers) / c.get(name, "weft-typed"), 1);
    }
    c.at_most("burst: C++ / typed", c.over("burst", "weft-c++", "weft-typed"), 1.1);
}

void check_systems(Checker &c) {
    c.at_most("burst: emit / publish", c.over("burst", "weft-emit", "weft-typed"), 1.3);
    c.at_least("heavy: one handler / reader", c.over("heavy", "one handler", "reader in 64 parts"),
               1.7);
    c.at_most("heavy: serial % of one thread", c.get("heavy", "the same on one thread", "serial %"),
              7);
}

void check_single_events(Checker &c) {
    c.at_least("keyed: stable_sort / publish_at", c.over("keyed", "vectors-sorted", "weft-at"),
               2.5);
    c.at_least(
        "keyed: fastest sorter / publish_at",
        c.least("keyed", {"vectors-sorted", "pdqsort", "vqsort"}) / c.get("keyed", "weft-at"), 1);
    for (const char *keys : {"equal", "sorted", "high bits", "low bits", "two bodies"})
        c.at_most(std::string("keys: ") + keys + " / random", c.get("keys", keys, "x first"), 3);
    c.at_most("alone: post / mutex and vector", c.over("alone", "weft-post", "mutex-vector"), 1.25);
    c.at_least("burst: mutex and vector / post", c.over("burst", "mutex-vector", "weft-post"), 1.5);
    c.at_least("burst: tbb / post", c.over("burst", "tbb", "weft-post"), 2);
}

void check_throughput(Checker &c) {
    Names peers = libraries();
    peers.insert(peers.end(), {"vector-per-thread", "vectors-sorted", "mutex-vector", "textbook"});
    for (auto [name, bound] :
         {std::pair("burst", 1.25), {"random", 1.15}, {"small", 1.9}, {"large", 1.4}})
        c.at_most(std::string(name) + ": ordered / floor", c.get(name, "weft-ordered", "x floor"),
                  bound);
    c.at_least("burst: fastest library / ordered",
               c.least("burst", libraries()) / c.get("burst", "weft-ordered"), 1);
    for (auto [name, bound] : {std::pair("burst", 3.0), {"large", 10.0}, {"keyed", 1.0}})
        c.at_least(std::string(name) + ": sorted vectors / ordered",
                   c.get(name, "vectors-sorted") / c.get(name, "weft-ordered"), bound);
    for (auto [name, bound] : {std::pair("burst", 1.8), {"random", 3.5}})
        c.at_least(std::string(name) + ": fastest peer / batched",
                   c.least(name, peers) / c.get(name, "weft-batched"), bound);
    for (const char *name : {"burst", "random", "small", "tiny", "large"})
        c.at_most(std::string(name) + ": batched / ordered",
                  c.over(name, "weft-batched", "weft-ordered"), 1);
    c.at_most("1 KiB payloads: ordered / floor",
              c.over("sweep/payload", "weft-ordered", "floor", "1024"), 1.4);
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
                 {"sandbox/trace", "both", 1.15}};
    for (auto pair : pairs)
        c.at_most(std::string(pair.table) + ": " + pair.row, c.get(pair.table, pair.row, "x first"),
                  pair.bound);
    for (const Table &table : c.results.tables)
        if (table.name == "growth")
            for (const Row &row : table.rows)
                c.at_most("growth: " + row.name, c.get(table.name, row.name, "x at 10 n"), 15);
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
    check_typed(checker);
    check_systems(checker);
    check_single_events(checker);
    check_throughput(checker);
    check_scaling(checker);
    check_the_rest(checker);
    bench.results.add(checker.table);
    return checker.all_met;
}
