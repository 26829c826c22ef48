// weft-bench: Weft against the floor and its peers.
#include "../tools/flags.h"
#include "bench.hpp"
#include "frames.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <popt.h>
#include <sstream>
#include <sys/utsname.h>

namespace {

struct Flags {
    long long threads = 0;
    int quick = 0, tiny = 0, check = 0;
    char *json = nullptr, *workloads = nullptr, *contestants = nullptr;
} flags;

const char *const WORKLOADS =
    "game, listeners, hashing, extras, burst, random, small, tiny, large, keyed, keys, alone, "
    "heavy, "
    "sweep, phases, memory, scale, growth, "
    "latency, states, jobs, scene, sandbox; or one table, such as sweep/threads";

bool parse(int argc, const char **argv) {
    static char *threads;
    const poptOption table[] = {
        {"quick", 0, POPT_ARG_NONE, &flags.quick, 0, "fewer rounds: under two minutes", nullptr},
        {"check", 0, POPT_ARG_NONE, &flags.check, 0,
         "print the targets, and exit 1 if one is missed", nullptr},
        {"json", 0, POPT_ARG_STRING, &flags.json, 0, "also write the results there", "FILE"},
        {"workloads", 0, POPT_ARG_STRING, &flags.workloads, 0, WORKLOADS, "A,B"},
        {"contestants", 0, POPT_ARG_STRING, &flags.contestants, 0, "only these, and the floor",
         "A,B"},
        {"threads", 0, POPT_ARG_STRING, &threads, 0, "default: one per core", "N"},
        {"tiny", 0, POPT_ARG_NONE, &flags.tiny, 0,
         "run everything once at a tiny size, to check the sums", nullptr},
        POPT_AUTOHELP POPT_TABLEEND};
    poptContext context = poptGetContext(nullptr, argc, argv, table, 0);
    int code = poptGetNextOpt(context);
    std::string mistake =
        code < -1              ? std::string(poptBadOption(context, 0)) + ": " + poptStrerror(code)
        : poptPeekArg(context) ? std::string(poptPeekArg(context)) + ": unexpected argument"
        : !read_flag_number(threads, 0, 1024, &flags.threads) ? "--threads must be from 1 to 1024"
                                                              : "";
    for (const char *value : {flags.json, flags.workloads, flags.contestants})
        if (value && !*value) mistake = "a flag's value is empty";
    if (!mistake.empty()) {
        std::fprintf(stderr, "weft-bench: %s\n", mistake.c_str());
        poptPrintHelp(context, stderr, 0);
    }
    poptFreeContext(context);
    return mistake.empty();
}

std::vector<std::string> split(const char *list) {
    std::vector<std::string> words;
    std::istringstream stream(list ? list : "");
    for (std::string word; std::getline(stream >> std::ws, word, ',');) words.push_back(word);
    return words;
}

void choose_contestants(Bench &bench) {
    std::vector<std::string> only = split(flags.contestants);
    std::string known;
    for (const Contestant *contestant : all_contestants()) {
        known += std::string(" ") + contestant->name;
        if (only.empty() || contestant->role == ROLE_FLOOR ||
            std::count(only.begin(), only.end(), contestant->name))
            bench.contestants.push_back(contestant);
    }
    for (const std::string &name : only)
        if (!find_contestant(name))
            throw std::runtime_error("this build has no contestant '" + name + "', only:" += known);
    std::sort(bench.contestants.begin(), bench.contestants.end(),
              [](const Contestant *a, const Contestant *b) {
                  return a->role != b->role ? a->role < b->role : std::strcmp(a->name, b->name) < 0;
              });
    for (const char *peer : {"ck-ring", "concurrentqueue", "entt", "pdqsort", "vqsort",
                             "readerwriterqueue", "sdl2", "tbb"})
        if (!find_contestant(peer)) bench.missing.emplace_back(peer);
}

std::string describe_machine(unsigned threads) {
    utsname system{};
    uname(&system);
    std::string processor = system.machine;
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);)
        if (line.rfind("model name", 0) == 0) processor = line.substr(line.find(':') + 2);
#ifdef __clang__
    const char *compiler = "clang " __clang_version__;
#else
    const char *compiler = "gcc " __VERSION__;
#endif
    return processor + ", " + std::to_string(core_count()) + " cores, " + system.sysname + ", " +
           compiler + ", " BUILD_TYPE ", " + std::to_string(threads) + " threads";
}

int run() {
    Bench bench;
    bench.threads = flags.threads ? unsigned(flags.threads) : core_count();
    bench.effort = flags.quick ? 0.3 : 1;
    bench.tiny = flags.tiny;
    bench.only_tables = split(flags.workloads);
    choose_contestants(bench);
    if (flags.json && !std::ofstream(flags.json, std::ios::app))
        throw std::runtime_error(std::string("cannot write ") + flags.json + ": " +
                                 std::strerror(errno));
    handlers_init();
    std::string machine = describe_machine(bench.threads);
    std::printf("%s\n", machine.c_str());
    for (auto section : {run_game, run_throughput, run_heavy, run_sweeps, run_memory, run_scaling,
                         run_growth, run_publish_latency, run_latency, run_states, run_libraries})
        section(bench);
    for (const std::string &name : bench.only_tables)
        if (std::none_of(bench.results.tables.begin(), bench.results.tables.end(),
                         [&](const Table &t) { return (t.name + "/").rfind(name + "/", 0) == 0; }))
            throw std::runtime_error("there is no workload '" + name + "', only: " += WORKLOADS);
    bool met = !flags.check || check_targets(bench);
    if (flags.json) bench.results.write_json(flags.json, machine);
    return met ? 0 : 1;
}

} // namespace

int main(int argc, const char **argv) {
    std::atexit([] { check_output("weft-bench", 2); });
    try {
        return parse(argc, argv) ? run() : 2;
    } catch (const std::exception &error) {
        progress("");
        std::fprintf(stderr, "weft-bench: %s\n", error.what());
        return 2;
    }
}
