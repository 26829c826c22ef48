#include <vector>
#include <weft/weft.hpp>

// After the headers, whose parameters would shadow its globals.
#include "rig.h"
#include "shared.h"

namespace game::ui {
enum class Mood : int16_t { calm = -2 };
struct Hit {
    uint32_t target;
    Mood mood;
    float at[2];
};
WEFT_DECLARE(Hit);
WEFT_DEFINE(
    Hit,
    .keep_last(3).key(WEFT_KEY(Hit, target, "entity")).fields(WEFT_FIELDS(Hit, target, mood, at)));
} // namespace game::ui

namespace other {
struct Hit : game::ui::Hit {};
WEFT_DECLARE(Hit);
} // namespace other
WEFT_DEFINE(other::Hit);

namespace {
struct Local {};
WEFT_DECLARE(Local);
WEFT_DEFINE(Local);
} // namespace

TEST(cpp, types_in_namespaces_are_apart_and_have_their_options) {
    CHECK_OK((weft::register_types<game::ui::Hit, other::Hit, Local>(bus)));
    CHECK_TEXT(weft::type_of<other::Hit>()->name, "other::Hit");
    CHECK_TEXT(weft::type_of<Local>()->name, "Local");
    CHECK_EQ(weft::type_of<game::ui::Hit>()->keep_last, 3);
    weft_bus_set_fallback(bus, weft_log_unhandled, nullptr);
    weft::send(bus, game::ui::Hit{7, game::ui::Mood::calm, {1, 2}});
    CHECK(strstr(last_message, "game::ui::Hit{target=7, mood=-2, at=[1, 2]}"));
    char text[16];
    CHECK_EQ(weft::text(Local{}, text, sizeof text), strlen("Local(1 bytes)"));
    CHECK_TEXT(text, "Local(1 bytes)");
    CHECK_EQ(weft_version(), WEFT_VERSION);
}

struct Listener {
    uint32_t offset;
    void on_both(const Both &both) const { see(both.value + offset); }
    weft_verdict on_ping(const Ping &, weft_writer *out) {
        weft::publish(out, Both{++offset});
        return WEFT_CONSUMED;
    }
};

TEST(cpp, lambdas_and_members_handle_a_type_shared_with_c) {
    weft::register_types<Both>(bus);
    Listener listener = {10};
    auto member = weft::subscribe<Both, &Listener::on_both>(bus, &listener);
    auto relay = weft::subscribe<Ping, &Listener::on_ping>(bus, &listener);
    weft_subscription_desc first{};
    first.priority = 1;
    auto amend = weft::subscribe<Both>(
        bus, [](Both &both) { both.value *= 2; }, first);
    publish_from_c(writer);
    weft::delay(writer, weft_in_frames(1, 0), Both{100});
    weft::post(bus, Ping{});
    end_frame();
    amend = {};
    end_frame();
    CHECK_SEEN("12 33 111");
}

TEST(cpp, writers_end_themselves_and_spans_are_typed) {
    auto spans = weft::subscribe_spans<Spark>(bus, [](weft::Batch<Spark> batch) {
        for (weft::Span<Spark> span : batch)
            for (const Spark &spark : span) see(spark.value);
    });
    weft_fork fork = weft_writer_fork(writer);
    for (uint32_t index = 3; index; index--) {
        weft::Writer job(fork, index), moved = std::move(job);
        weft::publish(moved, Spark{index});
    }
    CHECK_OK(end_frame().result);
    CHECK_SEEN("1 2 3");
}

TEST(cpp, a_handler_may_end_its_own_subscription_and_keeps_its_state) {
    weft::Subscription self;
    self = weft::subscribe<Ping>(bus, [&self, owned = std::vector<uint32_t>{4}](const Ping &) {
        self = {};
        see(owned[0]);
    });
    auto counter = weft::subscribe<Ping>(bus, [count = 0U](const Ping &) mutable { see(++count); });
    weft::send(bus, Ping{});
    weft::send(bus, Ping{});
    CHECK_SEEN("4 1 2");
    CHECK_EQ(weft::subscribe<Stranger>(bus, [](const Stranger &) {}).result(), WEFT_UNREGISTERED);
}

TEST(cpp, a_handler_may_end_its_own_subscription_in_the_middle_of_a_run) {
    weft::Subscription self;
    self = weft::subscribe<Note>(bus, [&self, seven = std::vector<uint32_t>{7}](const Note &note) {
        if (note.value == 3) self = {};
        see(note.value * seven[0]);
    });
    weft_fork fork = weft_writer_fork(writer);
    for (uint32_t i = 1; i <= 5; i++) weft::publish_at(fork, i, Note{i});
    weft_report report = end_frame();
    CHECK_SEEN("7 14 21");
    CHECK_EQ(report.delivered, 5);
    CHECK_EQ(report.unhandled, 2);
}
