// Setting up and tearing down n things, and ten times as many. Nothing may be quadratic.
#include "bench.hpp"
#include "tally.hpp"

#include <algorithm>
#include <random>
#include <weft/pool.h>
#include <weft/scene.h>

namespace {

// A fresh bus for each measurement. Only what runs inside `timed` counts.
struct Trial : Tally {
    size_t n;
    double ns = 0;
    std::minstd_rand random;
    std::vector<weft_subscription> ids;

    explicit Trial(size_t things) : n(things) { ids.reserve(n); }

    // From cold caches, or the smaller case would be measured from a nearer one than the larger.
    template <class Work>
    void timed(Work work) {
        static std::vector<unsigned char> other(64 << 20);
        for (size_t i = 0; n > 100 && i < other.size(); i += 64) other[i]++;
        ns += time_each(1, work);
    }

    void expect(size_t actual) const {
        if (actual != n) throw std::runtime_error("a set-up or tear-down lost something");
    }

    // `fill` completes each subscription's descriptor.
    template <class Fill>
    void subscribe_all(Fill fill) {
        for (size_t i = 0; i < n; i++) {
            weft_subscription_desc desc{};
            desc.handler = [](const weft_event *, weft_writer *, void *) { return WEFT_HANDLED; };
            desc.id = &ids.emplace_back();
            fill(desc, i);
            weft_bus_subscribe(bus, weft::type_of<Tick>(), &desc);
        }
    }

    void subscribe_latest(weft_outlet *outlet) {
        subscribe_all([&](weft_subscription_desc &desc, size_t i) {
            desc.handler = nullptr, desc.outlet = outlet, desc.latest = true, desc.key = i + 1;
        });
    }

    weft_outlet *tiny_outlet() const {
        weft_outlet *outlet;
        weft_outlet_desc desc{64};
        weft_outlet_create(bus, &desc, &outlet);
        return outlet;
    }
};

void subscribe_at_priorities(Trial &t, uint32_t levels) {
    t.timed([&] {
        t.subscribe_all([&](auto &desc, size_t) { desc.priority = int(t.random() % levels); });
    });
}

void unsubscribe_by_id(Trial &t) {
    t.subscribe_all([&](auto &desc, size_t) { desc.priority = int(t.random() % 1000); });
    std::shuffle(t.ids.begin(), t.ids.end(), t.random);
    size_t ended = 0;
    t.timed([&] {
        for (weft_subscription id : t.ids) ended += weft_unsubscribe(t.bus, id) == WEFT_OK;
    });
    t.expect(ended);
}

void unsubscribe_by_owner(Trial &t) {
    t.subscribe_all([&](auto &desc, size_t i) { desc.owner = t.ids.data() + i; });
    size_t ended = 0;
    t.timed([&] {
        for (size_t i = 0; i < t.n; i++) ended += weft_unsubscribe_owner(t.bus, t.ids.data() + i);
    });
    t.expect(ended);
}

// Registers a type for every fifty things.
std::vector<const weft_type *> make_types(Trial &t, weft_scene *scene) {
    std::vector<const weft_type *> types;
    for (size_t i = 0; i <= t.n / 50; i++) {
        std::string name = "Grown" + std::to_string(i);
        weft_type type = weft::Options(name.c_str(), 8, 8).key({"target", 0, 8});
        scene ? weft_scene_register(scene, &type) : weft_bus_register(t.bus, &type, 8, 8);
        types.push_back(weft_bus_find_type(t.bus, name.c_str()));
    }
    return types;
}

void unsubscribe_by_key(Trial &t) {
    std::vector<const weft_type *> types = make_types(t, nullptr);
    weft_subscription_desc desc{};
    desc.handler = weft_log_unhandled;
    for (desc.key = 1; desc.key <= t.n; desc.key++)
        weft_bus_subscribe(t.bus, types[desc.key % types.size()], &desc);
    size_t ended = 0;
    t.timed([&] {
        for (size_t key = 1; key <= t.n; key++) ended += weft_unsubscribe_key(t.bus, "target", key);
    });
    t.expect(ended);
}

void poll_latest(Trial &t) {
    weft_outlet *outlet = t.tiny_outlet();
    t.subscribe_latest(outlet);
    for (size_t i = t.n; i > 0; i--) weft::send(t.bus, Tick{i, 0});
    size_t read = 0;
    t.timed([&] {
        while (weft_outlet_poll(outlet)) read++;
    });
    t.expect(read);
}

void destroy_outlets(Trial &t) {
    std::vector<weft_outlet *> outlets;
    t.subscribe_all([&](auto &desc, size_t) {
        desc.handler = nullptr, desc.outlet = outlets.emplace_back(t.tiny_outlet());
    });
    t.timed([&] {
        for (weft_outlet *outlet : outlets) weft_outlet_destroy(outlet);
    });
}

void delay_and_cancel(Trial &t) {
    t.timed([&] {
        for (size_t i = 0; i < 2 * t.n; i++) {
            if (i < t.n) weft::delay(t.writer, weft_in_seconds(1e9, i + 1), Tick{});
            if (i >= t.n) weft_cancel(t.writer, i - t.n + 1);
            if (i % 50 == 49) t.end_frame(0);
        }
    });
}

struct Staged {
    weft_scene *scene = nullptr;
    explicit Staged(Trial &t) { weft_scene_create(t.bus, &scene); }
    Staged(const Staged &) = delete;
    Staged &operator=(const Staged &) = delete;
    ~Staged() { weft_scene_destroy(scene); }
};

void spawn_and_destroy(Trial &t) {
    Staged staged(t);
    std::vector<const weft_type *> types = make_types(t, staged.scene);
    t.timed([&] {
        for (size_t i = 0; i < t.n; i++) {
            weft_part parts[] = {{types[i % types.size()], &i}, {}};
            weft_spawn_desc desc{0, "thing", 0, parts};
            weft_scene_spawn(staged.scene, t.writer, &desc);
        }
        t.end_frame(0);
        weft_view layer = weft_scene_layer(staged.scene, 0);
        t.expect(layer.count);
        for (size_t i = 0; i < t.n; i++)
            weft_object_destroy(staged.scene, t.writer, layer.objects[i]);
        t.end_frame(0);
    });
}

void components_of_one_object(Trial &t) {
    Staged staged(t);
    weft_type *type = weft::type_of<Tick>();
    weft_scene_register(staged.scene, type);
    weft_scene_spawn(staged.scene, t.writer, nullptr);
    t.end_frame(0);
    weft_object object = weft_scene_layer(staged.scene, 0).objects[0];
    t.timed([&] {
        for (size_t i = 0; i < t.n; i++)
            weft_object_add(staged.scene, t.writer, object, {type, nullptr});
        for (size_t id = t.n; id > 0; id--)
            weft_object_remove(staged.scene, t.writer, object, type, id);
        t.end_frame(0);
    });
    t.expect(t.n + weft_scene_components(staged.scene, type).count);
}

void take_and_return(Trial &t) {
    weft_pool *pool;
    weft_pool_desc desc{};
    desc.size = 64, desc.max_idle = 8;
    weft_pool_create(&desc, &pool);
    std::vector<void *> objects(t.n);
    t.timed([&] {
        for (void *&object : objects) object = weft_pool_take(pool);
        for (void *object : objects) weft_pool_return(pool, object);
    });
    weft_pool_destroy(pool);
}

constexpr struct Operation {
    const char *name;
    void (*run)(Trial &);
} OPERATIONS[] = {
    {"subscribe at 3 priorities", [](Trial &t) { subscribe_at_priorities(t, 3); }},
    {"subscribe at any priority", [](Trial &t) { subscribe_at_priorities(t, INT32_MAX); }},
    {"subscribe as latest",
     [](Trial &t) { t.timed([&] { t.subscribe_latest(t.tiny_outlet()); }); }},
    {"unsubscribe by id", unsubscribe_by_id},
    {"unsubscribe by owner", unsubscribe_by_owner},
    {"unsubscribe by key", unsubscribe_by_key},
    {"poll the latest", poll_latest},
    {"destroy outlets", destroy_outlets},
    {"delay and cancel", delay_and_cancel},
    {"spawn and destroy", spawn_and_destroy},
    {"components of one object", components_of_one_object},
    {"pool take and return", take_and_return}};

} // namespace

void run_growth(Bench &bench) {
    if (!bench.wants("growth")) return;
    size_t n = bench.sized(4000);
    Table table = {"growth",
                   "n things, and ten times as many; n is " + std::to_string(n),
                   {"ns each", "x at 10 n"},
                   {}};
    for (const Operation &operation : OPERATIONS) {
        std::vector<double> samples[2];
        bench.repeat("growth", 0.5, [&] {
            for (int large = 0; large < 2; large++) {
                Trial trial(large ? 10 * n : n);
                operation.run(trial);
                samples[large].push_back(trial.ns);
            }
        });
        double small = quantile(samples[0], 0.5);
        table.rows.push_back(
            {operation.name, {small / double(n), quantile(samples[1], 0.5) / small}, ""});
    }
    bench.results.add(table);
}
