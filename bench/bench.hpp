// One run of the benchmark, and its sections.
#pragma once

#include "contestant.h"
#include "crew.hpp"
#include "results.hpp"

/// One thing to time. It returns its cost for one round.
struct Case {
    std::string name;
    std::function<double()> run;
};

struct Bench {
    unsigned threads = 0;
    double effort = 1; // Scales the time that each table gets.
    bool tiny = false; // Check the sums at a tiny size, and time nothing worth reading.
    std::vector<std::string> only_tables;
    std::vector<const Contestant *> contestants;
    std::vector<std::string> missing; // Peers that this build lacks.
    Results results;

    /// Whether the filters let a table through: by its name, or by the part before a slash.
    bool wants(const std::string &table) const;

    /// `count`, or a small part of it in a tiny run.
    size_t sized(size_t count) const { return tiny && count > 100 ? count / 100 : count; }

    /// Calls `round` until its share of time is spent, but often enough for a median.
    void repeat(const std::string &table, double seconds, const std::function<void()> &round) const;

    /// Times cases round by round, and adds a table that compares each with the first.
    void compare(const std::string &table, const std::string &title, double seconds,
                 const std::vector<Case> &cases);
};

/// Nanoseconds for each of the `count` things that `work` does.
template <class Work>
double time_each(size_t count, Work work) {
    double start = now_ns();
    work();
    return (now_ns() - start) / double(count);
}

void run_game(Bench &bench);
void run_throughput(Bench &bench);
void run_heavy(Bench &bench);
void run_sweeps(Bench &bench);
void run_scaling(Bench &bench);
void run_growth(Bench &bench);
void run_publish_latency(Bench &bench);
void run_latency(Bench &bench);
void run_memory(Bench &bench);
void run_states(Bench &bench);
void run_libraries(Bench &bench);

/// Prints each target with its ratio. Returns false if one is missed.
bool check_targets(Bench &bench);
