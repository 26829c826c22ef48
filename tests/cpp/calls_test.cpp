// Owning classes, lifetimes, and the typed forms of calls that take callbacks.
#include <atomic>
#include <memory>
#include <vector>
#include <weft/jobs.hpp>
#include <weft/scene.hpp>
#include <weft/trace.hpp>

// After the headers, whose parameters would shadow its globals.
#include "rig.h"

TEST(cpp_calls, a_subscription_keeps_the_owner_id_and_on_end_that_it_was_given) {
    weft_subscription id{};
    weft_subscription_desc desc{};
    desc.owner = desc.id = &id;
    desc.user = TAG(9);
    desc.on_end = [](void *user) { see(uint32_t(uintptr_t(user))); };
    auto hearing = weft::subscribe<Note>(
        bus, [](const Note &note) { see(note.value); }, desc);
    CHECK(weft_subscription_alive(bus, id));
    weft::send(bus, Note{1});
    CHECK_EQ(weft_unsubscribe_owner(bus, &id), 1);
    CHECK(!hearing.alive());
    weft::send(bus, Note{2});
    hearing = {};
    CHECK_SEEN("1 9");
    CHECK_EQ(logged_count, 0);
}

struct Tally {
    mutable uint32_t count = 0;
    void operator()(const Note &) const { see(++count); }
};

TEST(cpp_calls, a_small_const_handler_keeps_its_state) {
    auto tally = weft::subscribe<Note>(bus, Tally{});
    weft::send(bus, Note{});
    for (int frame = 0; frame < 2; frame++) {
        weft::publish(writer, Note{});
        weft::publish(writer, Note{});
        end_frame();
    }
    CHECK_SEEN("1 2 3 4 5");
}

TEST(cpp_calls, whatever_outlives_its_bus_is_destroyed_with_it_and_harmless_after) {
    auto captured = std::make_shared<int>();
    std::vector<weft::Subscription> subscriptions;
    std::vector<weft::Reader<Note>> readers;
    for (int i = 0; i < 20; i++) { // The vectors move them as they grow.
        subscriptions.push_back(weft::subscribe<Note>(bus, [captured](const Note &) {}));
        readers.emplace_back(bus); // NOLINT(performance-inefficient-vector-operation)
    }
    subscriptions.erase(subscriptions.begin() + 5);
    readers.erase(readers.begin() + 5);
    weft::Outlet outlet(bus);
    weft::Spy spy(bus);
    weft::Scene scene(bus);
    weft::Hasher hasher(bus);
    weft::Recorder recorder(bus, "/dev/null");
    weft::Replay replay(bus, DATA "format-1.weft");
    const auto count_live = [&] {
        return !!outlet + !!spy + !!scene + !!hasher + !!recorder + !!replay;
    };
    CHECK_EQ(count_live(), 6);
    rig_close();
    CHECK_EQ(captured.use_count(), 1);
    CHECK_EQ(count_live(), 0);
    CHECK(!subscriptions[0].alive());
    CHECK(readers[0].take().empty());
}

TEST(cpp_calls, an_owner_that_could_not_be_created_is_null_and_says_why) {
    weft::Reader<Stranger> strangers(bus);
    CHECK(!strangers);
    CHECK_EQ(strangers.result(), WEFT_UNREGISTERED);
    CHECK_EQ(weft::Replay(bus, "missing").result(), WEFT_UNAVAILABLE);
}

TEST(cpp_calls, ask_repeat_and_the_spy_are_typed) {
    weft::Spy spy(bus);
    auto doubling = weft::subscribe<Note>(bus, [](Note &note) { note.value *= 2; });
    Note note = {4};
    CHECK_EQ(weft::ask(bus, note).verdict, WEFT_HANDLED);
    CHECK_EQ(note.value, 8);
    weft::repeat(writer, weft_in_frames(1, 0), note);
    for (int frame = 0; frame < 3; frame++) end_frame();
    CHECK_EQ(spy.count<Note>(), 3);
    CHECK_EQ(spy.get<Note>(2)->value, 8);
    CHECK(!spy.get<Other>());
}

TEST(cpp_calls, loops_and_jobs_take_lambdas_and_keep_their_order) {
    weft_jobs_desc four{};
    four.threads = 4;
    weft::Jobs jobs(four);
    WATCH(Note);
    weft_job first, second;
    weft_job_desc desc{};
    desc.id = &first;
    weft::start_job(
        jobs, writer, [one = 1U] { weft::emit(Note{one}); }, desc);
    desc = {nullptr, nullptr, &first, 1, &second, false, nullptr};
    auto owned = std::make_unique<uint32_t>(2);
    weft::start_job(
        jobs, writer,
        [two = std::move(owned)](weft_writer *own) { weft::publish(own, Note{*two}); }, desc);
    weft::parallel_for(jobs, writer, 2, [](size_t i) { weft::emit(Note{uint32_t(3 + i)}); });
    weft::parallel_for(jobs, writer, 2, [](size_t begin, size_t end, weft_writer *own) {
        while (begin < end) weft::publish(own, Note{uint32_t(5 + begin++)});
    });
    weft_job_wait(jobs, second);
    end_frame();
    CHECK_SEEN("1 2 3 4 5 6");
}

TEST(cpp_calls, a_scope_puts_the_earlier_writer_back) {
    weft::WriterScope outer(writer);
    {
        weft::WriterScope inner(weft_writer_fork(outer), 0);
        CHECK(weft_writer_current() == inner);
        weft::emit(Ping{});
    }
    CHECK(weft_writer_current() == writer);
    CHECK_EQ(end_frame().delivered, 1);
}

struct Watcher {
    void event(const weft_observation &observed) { see(10 + observed.index); }
    void frame(uint64_t, double, const weft_report &report) {
        see(uint32_t(20 + report.delivered));
    }
    void begin(const char *) { depth++; }
    void end() { see(30 + depth--); }
    uint32_t depth = 0;
};

TEST(cpp_calls, hooks_take_lambdas_and_objects) {
    Watcher watcher;
    auto watching = weft::observe(bus, watcher);
    weft::profile(bus, watcher);
    weft::set_gate(bus, [](const weft_type &type) { return !type.critical; });
    weft::set_fallback(bus,
                       [](const weft_event *event) { see(weft::payload<Note>(event)->value); });
    uint32_t base = 40;
    auto release = [&](Note &note) { see(base + note.value); };
    weft::on_release<Note>(bus, release);
    const weft_waker waker = weft::waker([] { see(50); });
    weft_bus_arm_waker(bus, &waker);
    weft::post(bus, Note{1});
    weft::post(bus, Alarm{2});
    end_frame();
    CHECK_SEEN("50 10 1 31 41 21");
    watching = {};
    weft_bus_profile(bus, nullptr);
    weft::on_trim(bus, [] { see(60); });
    pass_quiet_frames();
    CHECK_SEEN("60 60");
}

TEST(cpp_calls, a_logger_and_a_filter_take_lambdas) {
    weft_bus_desc desc{};
    desc.logger =
        weft::logger([](const weft_diagnostic &said) { see(said.code == WEFT_UNREGISTERED); });
    weft::send(weft::Bus(desc), Note{});
    weft::Recorder recorder(bus, {"/dev/null", 0, nullptr, nullptr},
                            [](const weft_type &type) { return see(uint32_t(type.size)), true; });
    weft::send(bus, Note{});
    CHECK_OK(recorder.reset());
    CHECK_SEEN("1 4");
}

TEST(cpp_calls, scenes_and_pools_are_typed) {
    weft::Scene scene(bus);
    CHECK_OK((weft::register_components<Note, Other>(scene)));
    weft::spawn(scene, writer, {}, Note{1});
    weft::spawn(scene, writer, {}, Note{2}, Other{3});
    end_frame();
    weft::Components<Note> notes = weft::components<Note>(scene);
    for (Note &note : notes) see(note.value);
    weft_object first = notes.objects[0];
    weft::add(scene, writer, first, Other{4});
    end_frame();
    see(weft::get<Other>(scene, first)->value);
    CHECK_SEEN("1 2 4");

    auto captured = std::make_shared<int>();
    {
        weft::Pool<std::shared_ptr<int>> pool;
        *pool.take() = captured;
        CHECK_EQ(captured.use_count(), 2);
    }
    CHECK_EQ(captured.use_count(), 1);
}
