// What release 1.1 added to the C++ API. Like pinned.cpp, this only has to compile and link, and
// what is here is never edited.
#include <string>
#include <vector>
#include <weft/jobs.hpp>
#include <weft/render.hpp>
#include <weft/scene.hpp>
#include <weft/trace.hpp>

namespace pinned_1_1 {

struct Point {
    float x, y;
};

template <class Value, int slot>
struct Changed {
    uint32_t entity;
    Value value;
};
using Moved = Changed<Point, 1>;

struct Say {
    std::string line;
};

} // namespace pinned_1_1

WEFT_DESCRIBE(pinned_1_1::Point, x, y);
WEFT_EVENT(pinned_1_1::Say);
WEFT_EVENT((pinned_1_1::Changed<pinned_1_1::Point, 1>),
           .fields(WEFT_FIELDS(pinned_1_1::Moved, entity, value))
               .key(WEFT_KEY((pinned_1_1::Changed<pinned_1_1::Point, 1>), entity, "entity")));

namespace pinned_1_1 {

template <class Expected, class Actual>
void gives(Actual && /*unused*/) {
    static_assert(std::is_same_v<Expected, std::remove_reference_t<Actual>>);
}

template <class Object, class Owner>
void owns(Owner owner) {
    Object *object = owner;
    gives<Object *>(object);
    gives<weft_result>(owner.result());
    owner.reset();
    static_assert(std::is_nothrow_move_constructible_v<Owner>);
}

template <class... Owner>
constexpr bool start_empty = (std::is_default_constructible_v<Owner> && ...);
static_assert(start_empty<weft::Reader<Moved>, weft::Outlet, weft::Spy, weft::Scene,
                          weft::Window<Say>, weft::Hasher, weft::Recorder, weft::Replay>);

struct Hooks {
    void begin(const char * /*unused*/) {}
    void end() {}
    void event(const weft_observation & /*unused*/) {}
    void verdict(const weft_observation & /*unused*/) {}
    void dispatch(uint32_t /*unused*/) {}
    void frame(uint64_t /*unused*/, double /*unused*/, const weft_report & /*unused*/) {}
    void outside_delay(weft_when /*unused*/, const weft_event * /*unused*/) {}
    void outside_repeat(weft_when /*unused*/, const weft_event * /*unused*/) {}
    void rewind(uint64_t /*unused*/) {}
    void start() {}
    void draw(const Say & /*unused*/, weft_size /*unused*/) {}
    void stop() {}
};

void sending(weft_bus *bus, const weft_event *event) {
    weft::WriterScope lent(weft_bus_writer(bus)), own(weft_writer_fork(lent), 0);
    std::vector<int> items;
    Moved moved{};
    gives<weft_result>(weft::register_types<Say, Moved>(bus, &items));
    gives<weft_result>(weft::emit(moved));
    gives<weft_result>(weft::emit(Say{}));
    gives<weft_result>(weft::emit(moved, items));
    gives<weft_result>(weft::emplace<Say>(own, "hello"));
    gives<weft_result>(weft::publish(own, Say{}));
    gives<weft_result>(weft::publish(own, moved, items));
    gives<weft_result>(weft::publish_at(weft_writer_fork(own), 1, Say{}));
    gives<weft_result>(weft::post(bus, Say{}));
    gives<weft_result>(weft::post(bus, moved, items));
    gives<weft_result>(weft::repeat(own, weft_in_frames(1, 0), moved));
    gives<weft_sent>(weft::send(bus, Say{}));
    gives<weft_sent>(weft::ask(bus, moved));
    gives<weft::Span<int>>(weft::tail<int>(own));
    gives<weft::Span<int>>(weft::tail<int>(bus, event));
}

void receiving(weft_bus *bus, weft::Batch<Moved> batch) {
    weft::Reader<Moved> reader(bus, 4);
    gives<weft::Span<Moved>>(reader.take());
    gives<bool>(reader.part(0).empty());
    gives<weft::Span<int>>(reader.tail<int>(reader.part(0)[0]));
    gives<uint64_t>(reader.cause(reader.part(0)[0]));
    gives<const Moved>(*batch.events().begin());
    gives<weft::Batch<Moved>::Events::Iterator>(batch.events().end());
    gives<size_t>(batch.events().size());
    gives<weft_result>(weft::Outlet(bus).subscribe<Moved>({}));
    gives<size_t>(weft::Spy(bus).count<Moved>());
    gives<const Moved *>(weft::Spy(bus).get<Moved>(0));
    gives<bool>(weft::subscribe_categories(bus, 1, [](const weft_event *) {}, {}).alive());
    owns<weft_reader>(weft::Reader<Moved>(bus, weft_reader_desc{}));
    owns<weft_outlet>(weft::Outlet(bus, weft_outlet_desc{}));
    owns<weft_spy>(weft::Spy(bus));
}

void hooking(weft_bus *bus, Hooks &hooks) {
    weft::set_fallback(bus, [](const weft_event *) {});
    weft::set_gate(bus, [](const weft_type &) { return true; });
    auto nothing = [] {};
    auto release = [](Moved &) {};
    gives<weft_result>(weft::on_trim(bus, nothing, &hooks));
    gives<weft_result>(weft::on_release<Moved>(bus, release, &hooks));
    gives<weft_result>(weft::profile(bus, hooks, {}));
    gives<weft_logger>(weft::logger([](const weft_diagnostic &) {}));
    gives<weft_waker>(weft::waker(nothing));
    gives<weft::Subscription>(weft::observe(bus, hooks, &hooks));
}

void other_libraries(weft_bus *bus, weft_jobs *jobs, weft_scene *scene, Hooks &hooks) {
    weft_writer *writer = weft_bus_writer(bus);
    gives<weft_result>(weft::parallel_for(jobs, writer, 1, [](size_t) {}));
    gives<weft_result>(weft::parallel_for(jobs, writer, 1, [](size_t, weft_writer *) {}));
    gives<weft_result>(weft::parallel_for(jobs, writer, 1, [](size_t, size_t) {}));
    auto range = [](size_t, size_t, weft_writer *) {};
    auto job = [](weft_writer *) {};
    gives<weft_result>(weft::parallel_for(jobs, writer, 1, range, 1));
    gives<weft_result>(weft::parallel_for(jobs, writer, 1, range, 1, "name"));
    gives<weft_result>(weft::start_job(jobs, writer, [] {}));
    gives<weft_result>(weft::start_job(jobs, writer, job, weft_job_desc{}));
    gives<weft_result>(weft::register_components<Moved>(scene));
    gives<weft_result>(weft::spawn(scene, writer, {}, Moved{}));
    gives<weft_result>(weft::add(scene, writer, 1, Moved{}));
    gives<Moved *>(weft::get<Moved>(scene, 1));
    weft::Components<Moved> all = weft::components<Moved>(scene);
    gives<bool>(all.begin() == all.values && all.end() == all.values + all.count && all.objects);
    gives<Say *>(weft::Pool<Say>().take());
    gives<Say>(weft::Window<Say>(bus, hooks).data());
    owns<weft_jobs>(weft::Jobs(weft_jobs_desc{}));
    owns<weft_scene>(weft::Scene(bus));
    owns<weft_pool>(weft::Pool<Say>(weft_pool_desc{}));
    owns<weft_window>(weft::Window<Say>(bus, hooks, weft_window_desc{}));
    owns<weft_hasher>(weft::Hasher(bus));
    owns<weft_recorder>(weft::Recorder(bus, "path"));
    owns<weft_recorder>(weft::Recorder(bus, weft_recorder_desc{}));
    owns<weft_recorder>(weft::Recorder(bus, {}, [](const weft_type &) { return true; }));
    owns<weft_replay>(weft::Replay(bus, "path"));
}

} // namespace pinned_1_1
