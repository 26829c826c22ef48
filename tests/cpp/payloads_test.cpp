// Payloads with destructors and with tails, and the ranges that hold payloads.
#include "outside.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>
#if __cplusplus >= 202002L
#include <ranges>
#endif

// After the headers, whose parameters would shadow its globals.
#include "rig.h"

// It notices being moved as bytes, as a short string would.
struct Counted {
    static inline int alive, copies, moves;
    const Counted *self = this;
    uint32_t value;

    explicit Counted(uint32_t number) : value(number) { alive++; }
    Counted(const Counted &other) : Counted(other.value) { copies++; }
    Counted(Counted &&other) noexcept : Counted(std::exchange(other.value, 0)) { moves++; }
    ~Counted() {
        CHECK(self == this);
        alive--;
    }
};
WEFT_EVENT(Counted);

struct Gift {
    std::unique_ptr<std::vector<int>> box;
};
WEFT_DECLARE(Gift);
WEFT_DEFINE(Gift, .keep_last(1));

static weft::Subscription count_in() {
    Counted::alive = Counted::copies = Counted::moves = 0;
    CHECK_OK(weft::register_types<Counted>(bus));
    return weft::subscribe<Counted>(bus, [](const Counted &counted) { see(counted.value); });
}

TEST(cpp_payloads, each_way_to_send_builds_in_place_and_destroys_once) {
    auto counting = count_in();
    {
        const Counted kept(9);
        weft::send(bus, Counted(1));
        weft::send(bus, kept);
        weft::emplace<Counted>(writer, 2U);
        weft::publish(writer, Counted(3));
        weft::publish(writer, kept);
        weft_fork fork = weft_writer_fork(writer);
        weft::publish_at(fork, 2, kept);
        weft::publish_at(fork, 1, Counted(4));
        weft::WriterScope scope(fork, 3);
        weft::emit(Counted(5));
        weft::emit(kept);
        weft::post(bus, Counted(6));
        weft::post(bus, kept);
    }
    CHECK_EQ(Counted::alive, 9);
    end_frame();
    CHECK_SEEN("1 9 2 3 9 4 9 5 9 6 9");
    CHECK_EQ(Counted::alive, 0);
    CHECK_EQ(Counted::copies, 5);
    CHECK_EQ(Counted::moves, 5);
}

TEST(cpp_payloads, a_refused_one_is_not_moved_from_and_the_bus_destroys_what_is_pending) {
    weft_bus_desc smallest{};
    smallest.memory_bytes = 1 << 20;
    rig_open(&smallest);
    auto counting = count_in();
    while (weft::emplace<Counted>(writer, 1U) == WEFT_OK) continue;
    {
        Counted kept(7);
        CHECK_EQ(weft::publish(writer, std::move(kept)), WEFT_FULL);
        CHECK_EQ(kept.value, 7); // NOLINT(bugprone-use-after-move)
    }
    rig_close();
    CHECK_EQ(Counted::alive, 0);
}

TEST(cpp_payloads, strings_and_unique_pointers_arrive_whole_and_a_handler_may_take_them) {
    weft::register_types<Say, Gift>(bus);
    std::string heard;
    Gift kept;
    auto hearing = weft::subscribe<Say>(bus, [&](const Say &say) { heard += say.line; });
    auto keeping = weft::subscribe<Gift>(bus, [&](Gift &gift) { kept = std::move(gift); });
    weft::emplace<Say>(writer, "short");
    weft::post(bus, Say{std::string(100, '!')});
    for (size_t size = 1; size <= 3; size++)
        weft::publish(writer, Gift{std::make_unique<std::vector<int>>(size)});
    end_frame();
    CHECK(heard == "short" + std::string(100, '!'));
    CHECK_EQ(kept.box->size(), 3);
}

TEST(cpp_payloads, one_that_c_registered_is_refused_until_it_has_its_hook) {
    weft_register(bus, Gift);
    CHECK_EQ(weft::post(bus, Gift{}), WEFT_INVALID);
    weft::register_types<Gift, Gift>(bus);
    CHECK_OK(weft::post(bus, Gift{}));
}

TEST(cpp_payloads, a_tail_is_written_and_read_with_no_casts) {
    weft::Reader<Note> notes(bus);
    weft::Outlet outlet(bus);
    CHECK_OK(outlet.subscribe<Note>());
    auto hearing = weft::subscribe<Note>(bus, [](const Note &, weft_writer *out) {
        for (uint64_t item : weft::tail<uint64_t>(out)) see(uint32_t(item));
    });
    weft::publish(writer, Note{1}, std::vector<uint64_t>{5, 6});
    weft::publish(writer, Note{2});
    const uint64_t more[] = {7};
    weft::post(bus, Note{3}, more);
    end_frame();
    CHECK_SEEN("5 6 7");
    for (const Note &note : notes.take()) see(uint32_t(notes.tail<uint64_t>(note).size));
    CHECK_SEEN("2 0 1");
    CHECK_EQ(weft::tail<uint64_t>(bus, weft_outlet_poll(outlet))[1], 6);
    CHECK(weft::tail<char>(writer).empty());
}

TEST(cpp_payloads, batches_and_slices_work_with_the_standard_algorithms) {
    auto add = [](uint32_t sum, const Spark &spark) { return sum + spark.value; };
    auto odd = [](const Spark &spark) { return spark.value % 2; };
    weft::Reader<Spark> sparks(bus);
    auto spans = weft::subscribe_spans<Spark>(bus, [&](weft::Batch<Spark> batch) {
        auto events = batch.events();
        see(std::accumulate(events.begin(), events.end(), 0U, add));
        see(std::find_if(events.begin(), events.end(), odd)->value);
        CHECK(std::distance(batch.begin(), batch.end()) > 1);
#if __cplusplus >= 202002L
        static_assert(std::ranges::forward_range<weft::Batch<Spark>>);
        static_assert(std::ranges::contiguous_range<weft::Span<Spark>>);
        CHECK_EQ(std::ranges::count_if(events, odd), 2);
#if !defined(__clang__) || __clang_major__ >= 16 // Older ones cannot compile libstdc++'s views.
        CHECK_EQ(std::ranges::distance(batch | std::views::join | std::views::filter(odd)), 2);
#endif
#endif
    });
    weft::publish(writer, Spark{2});
    weft::publish(writer, Spark{3}, std::string_view("tail"));
    weft::post(bus, Spark{5});
    end_frame();
    weft::Span<Spark> all = sparks.take();
    see(uint32_t(std::count_if(all.begin(), all.end(), odd)));
    CHECK_SEEN("10 3 2");
}
