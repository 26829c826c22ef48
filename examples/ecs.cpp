// Systems in the style of an ECS. Each pulls its events as an array, handles them in parts on every
// core, and emits from helpers that have no writer. Any thread count gives the same hash.
#include <cinttypes>
#include <cstdio>
#include <vector>
#include <weft/weft.hpp>

#ifdef PLAIN_THREADS // oneTBB is not built for ThreadSanitizer.
#include <atomic>
#include <thread>
#else
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

struct Damage {
    uint32_t target, amount;
};
WEFT_DECLARE(Damage);
WEFT_DEFINE(Damage, .key(WEFT_KEY(Damage, target, "entity")));

struct Death {
    uint32_t who;
};
WEFT_DECLARE(Death);
WEFT_DEFINE(Death);

constexpr uint32_t ENTITIES = 10000, CHUNK = 250, PARTS = 64;

struct World {
    std::vector<uint32_t> health = std::vector<uint32_t>(ENTITIES, 100);
    uint64_t hash = 0;
};

template <class Body>
static void parallel_for(unsigned threads, size_t count, Body body) {
#ifdef PLAIN_THREADS
    std::atomic<size_t> next{0};
    std::vector<std::thread> crew(threads);
    for (std::thread &thread : crew)
        thread = std::thread([&] {
            for (size_t i; (i = next++) < count;) body(i);
        });
    for (std::thread &thread : crew) thread.join();
#else
    tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(int(threads)).execute([&] { tbb::parallel_for(size_t{0}, count, body); });
#endif
}

// Gameplay code, far from any scheduler.

static void attack(const World &world, uint32_t who) {
    uint32_t target = (who * 7919 + world.health[who] * 31) % ENTITIES;
    weft::emit(Damage{target, 1 + who % 40});
}

// The order of a target's hits decides whether it dies.
static void wound(uint32_t &health, const Damage &hit) {
    if (hit.amount >= health) weft::emit(Death{hit.target});
    health = hit.amount >= health ? 0 : health - hit.amount + health % 7;
}

static uint64_t play(unsigned threads) {
    World world;
    weft::Bus bus;
    weft::register_types<Damage, Death>(bus);
    weft::Reader<Damage> hits(bus, PARTS);
    weft::Reader<Death> deaths(bus);
    for (int frame = 0; frame < 50; frame++) {
        weft_fork attacks = weft_writer_fork(weft_bus_writer(bus));
        parallel_for(threads, ENTITIES / CHUNK, [&](size_t chunk) {
            weft::WriterScope scope(attacks, chunk);
            for (uint32_t i = 0; i < CHUNK; i++) attack(world, uint32_t(chunk) * CHUNK + i);
        });
        weft_dispatch(bus);

        // All of one target's hits lie in one part, so no two tasks touch the same health.
        hits.take();
        weft_fork wounds = weft_writer_fork(weft_bus_writer(bus));
        parallel_for(threads, PARTS, [&](size_t part) {
            weft::WriterScope scope(wounds, part);
            for (const Damage &hit : hits.part(part)) wound(world.health[hit.target], hit);
        });
        if (weft_end_frame(bus, 1.0 / 60).result != WEFT_OK) return 0;

        for (const Death &death : deaths.take()) {
            world.hash = world.hash * 1000003 + death.who;
            world.health[death.who] = 100 + uint32_t(world.hash % 50);
        }
    }
    return world.hash;
}

int main() {
    uint64_t first = play(1);
    for (unsigned threads : {1U, 2U, 8U}) {
        uint64_t hash = play(threads);
        std::printf("%016" PRIx64 " on %u threads\n", hash, threads);
        if (hash != first || hash == 0) return 1;
    }
}
