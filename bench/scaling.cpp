// Pairs of a small and a large case, whose costs should be alike.
#include "bench.hpp"
#include "frames.hpp"
#include "spikes.h"
#include "tally.hpp"

WEFT_DEFINE(Tick, .key(WEFT_KEY(Tick, target, "target")).fields(WEFT_FIELDS(Tick, target, time)));

namespace {

void compare_frames(Bench &bench, const std::string &name,
                    const std::vector<std::pair<std::string, Workload>> &variants) {
    if (!bench.wants(name)) return;
    std::vector<Case> cases;
    auto crew = std::make_shared<Crew>(bench.threads);
    for (auto [label, workload] : variants) {
        workload.events = bench.sized(workload.events);
        auto player = std::make_shared<Player>(find_contestant("weft-ordered"), workload);
        auto frames = std::make_shared<Frames>(workload, crew);
        cases.push_back({label, [=, events = double(workload.events)] {
                             FrameTime time = frames->run_warm(*player);
                             return (time.publish_ns + time.deliver_ns) / events;
                         }});
    }
    bench.compare(name, "ordered, per event", 2, cases);
}

// A job publishes one event. Jobs lie side by side, or each is forked from the one before.
Case jobs_case(size_t count, bool nested) {
    auto tally = std::make_shared<Tally>();
    tally->subscribe();
    return {std::to_string(count), [=] {
                return time_each(count, [&] {
                    weft_fork fork = weft_writer_fork(tally->writer);
                    for (size_t i = 0; i < count; i++) {
                        weft::Writer writer(fork, i);
                        weft::publish(writer, Tick{});
                        if (nested) fork = weft_writer_fork(writer);
                    }
                    tally->end_frame(count);
                });
            }};
}

Case empty_case(const char *name, size_t types, size_t writers) {
    auto tally = std::make_shared<Tally>();
    tally->subscribe();
    for (size_t i = 0; i < types; i++) {
        std::string text = "Idle" + std::to_string(i);
        weft_type type = weft::Options(text.c_str(), 0, 0);
        weft_bus_register(tally->bus, &type, 0, 0);
    }
    std::vector<weft::Writer> open;
    for (size_t i = 0; i < writers; i++) weft::publish(open.emplace_back(tally->bus), Tick{});
    open.clear();
    tally->end_frame(writers);
    return {name, [=] {
                return time_each(1000, [&] {
                    for (int i = 0; i < 1000; i++) weft_end_frame(tally->bus, 1);
                });
            }};
}

// Events go to random targets among `count`, each of which has a subscription.
Case targets_case(size_t count) {
    auto tally = std::make_shared<Tally>();
    for (uint64_t key = 0; key < count; key++) tally->subscribe(true, key);
    return {std::to_string(count), [=, random = std::minstd_rand()]() mutable {
                return time_each(20000, [&] {
                    for (int i = 0; i < 20000; i++)
                        weft::publish(tally->writer, Tick{random() * count >> 31, 0});
                    tally->end_frame(20000);
                });
            }};
}

// Each event that falls due is delayed again, by a random time, so that `count` are always waiting.
Case delays_case(size_t count) {
    auto tally = std::make_shared<Tally>();
    auto wait = [tally = tally.get(), count, random = std::minstd_rand()]() mutable {
        weft::delay(tally->writer,
                    weft_in_seconds(double(random()) / 0x1p31 * double(count) / 100, 0), Tick{});
    };
    tally->subscribe();
    for (size_t i = 0; i < count; i++) wait();
    return {std::to_string(count), [=]() mutable {
                double start = now_ns();
                uint64_t total = 0;
                while (total < 20000) {
                    uint64_t due = weft_end_frame(tally->bus, 1).delivered;
                    for (total += due; due--;) wait();
                }
                return (now_ns() - start) / double(total);
            }};
}

// A small frame on a bus that has lived through so many, with spikes.
Case age_case(const char *name, size_t frames) {
    weft_bus_desc desc{};
    desc.memory_bytes = 16 << 20;
    desc.logger.log = [](const weft_diagnostic *, void *) {}; // One spike spends the budget.
    auto bus = std::make_shared<weft::Bus>(desc);
    std::shared_ptr<Life> life(life_begin(*bus), [bus](Life *ended) { life_end(ended); });
    life_pass(life.get(), frames);
    return {name, [=] { return time_each(1000, [&] { life_pass(life.get(), 1000); }); }};
}

} // namespace

void run_scaling(Bench &bench) {
    Workload burst = burst_workload(bench.threads), lanes = burst, types = burst, few = burst;
    lanes.lanes = std::max(64U, bench.threads);
    types.idle_types = 992;
    few.events = 5000;
    compare_frames(bench, "scale/setup",
                   {{"burst", burst}, {"64 lanes", lanes}, {"1000 types", types}});
    compare_frames(bench, "scale/events", {{"5000", few}, {"50000", burst}});
    if (bench.wants("scale/jobs"))
        bench.compare("scale/jobs", "per job, by jobs on one fork", 1,
                      {jobs_case(200, false), jobs_case(2000, false)});
    if (bench.wants("scale/depth"))
        bench.compare("scale/depth", "per job, by depth of forks", 1,
                      {jobs_case(200, true), jobs_case(2000, true)});
    if (bench.wants("scale/empty"))
        bench.compare("scale/empty", "an empty frame", 1,
                      {empty_case("fresh", 0, 0), empty_case("1000 types", 1000, 0),
                       empty_case("after 500 writers", 0, 500)});
    if (bench.wants("scale/age"))
        bench.compare(
            "scale/age", "a small frame, after 1,000 and after a million", 1,
            {age_case("young", 1000), age_case("after spikes", bench.tiny ? 2000 : 1000000)});
    if (bench.wants("scale/targets"))
        bench.compare("scale/targets", "per event, by targeted subscriptions", 2,
                      {targets_case(1000), targets_case(bench.sized(100000))});
    if (bench.wants("scale/delays"))
        bench.compare("scale/delays", "per event, by delayed events waiting", 2,
                      {delays_case(1000), delays_case(bench.sized(100000))});
}
