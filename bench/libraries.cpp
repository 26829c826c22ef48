// The libraries beside the bus: jobs, pools, scenes and recording.
#include "bench.hpp"
#include "sandbox_runs.h"
#include "tally.hpp"

#include <algorithm>
#include <filesystem>
#include <random>
#include <unistd.h>
#include <weft/pool.h>
#include <weft/scene.h>
#include <weft/trace.hpp>

#ifdef HAS_tbb
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#endif

namespace {

template <class T, class Destroy>
std::shared_ptr<T> own(T *object, Destroy destroy) {
    if (!object) throw std::runtime_error("out of memory, threads or disk");
    return std::shared_ptr<T>(object, destroy);
}

std::shared_ptr<weft_jobs> make_jobs(unsigned threads) {
    weft_jobs_desc desc{};
    desc.threads = threads;
    weft_jobs *jobs;
    weft_jobs_create(&desc, &jobs);
    return own(jobs, weft_jobs_destroy);
}

void empty_job(weft_writer *, size_t, size_t, void *) {
}

// Long rounds, so that one system's workers are asleep for nearly all of the other's.
void run_jobs(Bench &bench) {
    Tally tally;
    auto jobs = make_jobs(bench.threads);
    weft_loop_desc loop = {1000, empty_job, nullptr, 1, nullptr};
    size_t loops = bench.sized(1000);
    std::vector<Case> cases = {{"weft", [&] {
                                    double time = time_each(loops, [&] {
                                        for (size_t i = 0; i < loops; i++)
                                            weft_jobs_loop(jobs.get(), tally.writer, &loop);
                                    });
                                    tally.end_frame(0);
                                    return time;
                                }}};
#ifdef HAS_tbb
    tbb::global_control limit(tbb::global_control::max_allowed_parallelism, bench.threads);
    auto *volatile run = empty_job;
    cases.push_back({"tbb", [&] {
                         return time_each(loops, [&] {
                             for (size_t i = 0; i < loops; i++)
                                 tbb::parallel_for(0UL, 1000UL, [&](size_t k) {
                                     run(nullptr, k, k + 1, nullptr);
                                 });
                         });
                     }});
#endif
    bench.compare("jobs", "a parallel loop of 1,000 empty jobs", 2, cases);
}

void run_pool(Bench &bench) {
    weft_pool_desc desc{};
    desc.size = 64;
    weft_pool *made;
    weft_pool_create(&desc, &made);
    auto pool = own(made, weft_pool_destroy);
    std::vector<void *> objects(10000);
    auto churn = [&](auto take, auto give) {
        return time_each(objects.size(), [&] {
            for (void *&object : objects) object = take();
            for (size_t i = 0; i < objects.size(); i++) give(objects[i * 7919 % objects.size()]);
        });
    };
    bench.compare("scene/pool", "taking and returning one of 10,000 objects", 1,
                  {{"malloc", [&] { return churn([] { return malloc(64); }, free); }},
                   {"pool", [&] {
                        return churn([&] { return weft_pool_take(made); },
                                     [&](void *object) { weft_pool_return(made, object); });
                    }}});
}

// The rival keeps each object's components in a list of its own, and searches that.
void run_lookup(Bench &bench) {
    enum { OBJECTS = 1000, KINDS = 16 };
    weft::Bus bus;
    weft_scene *made;
    weft_scene_create(bus, &made);
    auto scene = own(made, weft_scene_destroy);
    weft_type types[KINDS];
    std::string names[KINDS];
    std::vector<weft_part> parts;
    for (size_t i = 0; i < KINDS; i++) {
        types[i] = weft::Options((names[i] = "Component" + std::to_string(i)).c_str(), 16, 8);
        weft_scene_register(made, &types[i]);
        parts.push_back({&types[i], &types});
    }
    std::vector<std::vector<weft_part>> lists(OBJECTS, parts);
    parts.push_back({});
    weft_spawn_desc desc = {0, nullptr, 0, parts.data()};
    for (size_t i = 0; i < OBJECTS; i++) weft_scene_spawn(made, weft_bus_writer(bus), &desc);
    weft_dispatch(bus);
    const weft_object *objects = weft_scene_layer(made, 0).objects;
    std::minstd_rand random;
    auto look_up = [&](auto find) {
        return time_each(10000, [&] {
            for (int i = 0; i < 10000; i++)
                if (size_t bits = random(); !find(bits / KINDS % OBJECTS, &types[bits % KINDS]))
                    throw std::runtime_error("a component is missing");
        });
    };
    auto search = [&](size_t object, const weft_type *type) {
        return std::find_if(lists[object].begin(), lists[object].end(),
                            [&](weft_part part) { return part.type == type; })
            ->value;
    };
    bench.compare("scene/lookup", "finding one of an object's 16 components", 1,
                  {{"linear search", [&] { return look_up(search); }},
                   {"weft_get", [&] {
                        return look_up([&](size_t object, const weft_type *type) {
                            return weft_object_get(made, objects[object], type);
                        });
                    }}});
}

struct Session {
    weft::Bus bus;
    std::shared_ptr<Game> game;
    uint64_t events = 0;

    Session(weft_jobs *jobs, size_t crowd)
        : game(own(bench_game_create(bus, jobs, uint32_t(crowd)), bench_game_destroy)) {}
    double play(size_t frames) {
        return time_each(frames, [&] { events += bench_game_play(game.get(), frames); });
    }
};

void run_crowds(Bench &bench) {
    auto jobs = make_jobs(bench.threads);
    Session small(jobs.get(), bench.sized(10000)), large(jobs.get(), bench.sized(100000));
    bench.compare(
        "sandbox/crowd", "a frame of the sandbox, by entities", 6,
        {{"10000", [&] { return small.play(10); }}, {"100000", [&] { return large.play(10); }}});
}

struct TracedSession : Session {
    std::string path = std::filesystem::temp_directory_path() / "weft-bench-XXXXXX";
    weft::Hasher hasher;
    weft::Recorder recorder;

    TracedSession(weft_jobs *jobs, size_t crowd, bool hashed, bool recorded,
                  uint32_t last_frames = 0)
        : Session(jobs, crowd) {
        close(mkstemp(path.data()));
        if (hashed) hasher = weft::Hasher(bus);
        if (recorded)
            recorder = weft::Recorder(
                bus, {last_frames ? nullptr : path.c_str(), last_frames, nullptr, nullptr});
        if (hasher.result() || recorder.result()) throw std::runtime_error("cannot trace the game");
    }
    ~TracedSession() { std::remove(path.c_str()); }
};

void run_tracing(Bench &bench) {
    auto jobs = make_jobs(bench.threads);
    size_t crowd = bench.sized(2000), frames = bench.sized(200);
    TracedSession plain(jobs.get(), crowd, false, false), hashed(jobs.get(), crowd, true, false),
        recorded(jobs.get(), crowd, false, true), both(jobs.get(), crowd, true, true),
        in_memory(jobs.get(), crowd, true, true, 600);
    bench.compare("sandbox/trace", "a frame of the sandbox at its default crowd", 12,
                  {{"plain", [&] { return plain.play(frames); }},
                   {"hashed", [&] { return hashed.play(frames); }},
                   {"recorded", [&] { return recorded.play(frames); }},
                   {"both", [&] { return both.play(frames); }},
                   {"both, last frames", [&] { return in_memory.play(frames); }}});
    recorded.recorder.reset();
    auto bytes = double(std::filesystem::file_size(recorded.path));
    auto added = [&](const char *row) {
        double frame_ns = *bench.results.find("sandbox/trace", row, "ns") -
                          *bench.results.find("sandbox/trace", "plain", "ns");
        return frame_ns * double(weft_bus_frame(plain.bus)) / double(plain.events);
    };
    bench.results.add({"sandbox/trace-cost",
                       "what that adds for each event",
                       {"ns", "disk bytes"},
                       {{"hashed", {added("hashed"), 0}, ""},
                        {"recorded", {added("recorded"), bytes / double(recorded.events)}, ""}}});
}

struct MatchSession : Session {
    std::shared_ptr<weft_rollback> match;

    MatchSession(weft_jobs *jobs, size_t crowd)
        : Session(jobs, crowd), match(bench_match_start(game.get()), weft_rollback_destroy) {
        if (!match) throw std::runtime_error("cannot start a match");
    }
    double play_late(size_t frames, bool wrong) {
        return time_each(frames, [&] {
            if (!bench_match_play(match.get(), frames, 8, wrong))
                throw std::runtime_error("the match has failed");
        });
    }
};

void run_rollback(Bench &bench) {
    auto jobs = make_jobs(bench.threads);
    size_t crowd = bench.sized(2000), frames = bench.sized(100);
    Session plain(jobs.get(), crowd);
    MatchSession right(jobs.get(), crowd), wrong(jobs.get(), crowd);
    auto idle = [&] { bench_game_idle(plain.game.get(), frames); };
    bench.compare("sandbox/rollback", "a frame of the sandbox in a match, with input 8 frames late",
                  8,
                  {{"plain", [&] { return time_each(frames, idle); }},
                   {"guessed right", [&] { return right.play_late(frames, false); }},
                   {"guessed wrong, of 9", [&] { return wrong.play_late(frames, true) / 9; }}});
}

} // namespace

void run_libraries(Bench &bench) {
    if (bench.wants("jobs")) run_jobs(bench);
    if (bench.wants("scene/pool")) run_pool(bench);
    if (bench.wants("scene/lookup")) run_lookup(bench);
    if (bench.wants("sandbox/crowd")) run_crowds(bench);
    if (bench.wants("sandbox/trace")) run_tracing(bench);
    if (bench.wants("sandbox/rollback")) run_rollback(bench);
}
