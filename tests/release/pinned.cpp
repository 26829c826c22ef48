// The released C++ API, in every form that a program can write. Like pinned.c, this only has to
// compile and link. Add to it with each release, and never edit what is here.
#include <weft/weft.hpp>

namespace pinned {

struct Hit {
    uint32_t target;
    float push[2];
};
WEFT_DECLARE(Hit);
WEFT_DEFINE(Hit, .name("Hit")
                     .critical()
                     .command()
                     .keep_last(1)
                     .categories(1)
                     .fields(WEFT_FIELDS(Hit, target, push))
                     .key(WEFT_KEY(Hit, target, "thing")));

struct Spark {
    int heat;
};
WEFT_DECLARE(Spark);
WEFT_DEFINE(Spark, .batched());

WEFT_DECLARE_SIGNAL(Pause);
WEFT_DEFINE(Pause);

template <class Expected, class Actual>
void gives(Actual && /*unused*/) {
    static_assert(std::is_same_v<Expected, std::remove_reference_t<Actual>>);
}

template <class T>
constexpr bool only_moves =
    std::is_nothrow_move_constructible_v<T> &&std::is_move_assignable_v<T> &&
    !std::is_copy_constructible_v<T>;
static_assert(only_moves<weft::Bus> && only_moves<weft::Writer> && only_moves<weft::Subscription>);
static_assert(std::is_default_constructible_v<weft::Subscription>);
static_assert(std::is_convertible_v<const weft::Bus &, weft_bus *>);
static_assert(std::is_convertible_v<weft::Writer &, weft_writer *>);
static_assert(std::is_convertible_v<weft::Options, weft_type>);

struct Listener {
    void plain(const Hit & /*unused*/) {}
    weft_verdict full(Hit & /*unused*/, weft_writer * /*unused*/) { return verdict; }
    weft_verdict verdict;
};

void sending(const weft_event *event) {
    weft::Bus usual, bus(weft_bus_desc{});
    weft::Writer open(bus), forked(weft_writer_fork(open), 0);
    char text[8];
    gives<weft_type *>(weft::type_of<Hit>());
    gives<weft_result>(weft::register_types<Hit, Spark, Pause>(bus));
    gives<weft_result>(weft::publish(forked, Hit{}));
    gives<weft_result>(weft::publish<Spark>(forked, {1}));
    gives<weft_result>(weft::publish_at(weft_writer_fork(open), 1, Hit{}));
    gives<weft_result>(weft::post(bus, Pause{}));
    gives<weft_sent>(weft::send(bus, Hit{}));
    gives<weft_result>(weft::delay(open, weft_in_frames(1, 0), Hit{}));
    gives<const Hit *>(weft::payload<Hit>(event));
    gives<size_t>(weft::text(Hit{}, text, sizeof text));
}

void receiving(weft_bus *bus, Listener *listener) {
    using weft::Subscription;
    weft_subscription_desc desc{};
    gives<Subscription>(weft::subscribe<Hit>(bus, [](const Hit &) {}));
    gives<Subscription>(weft::subscribe<Hit>(
        bus, [](Hit &, weft_writer *) { return WEFT_CONSUMED; }, desc));
    gives<Subscription>(weft::subscribe<Hit, &Listener::plain>(bus, listener));
    gives<Subscription>(weft::subscribe<Hit, &Listener::full>(bus, listener, desc));
    gives<weft_result>(Subscription().result());
    gives<Subscription>(weft::subscribe_spans<Spark>(bus, [](weft::Batch<Spark> batch) {
        gives<size_t>(batch.event_count());
        for (weft::Span<Spark> span : batch) {
            gives<const Spark *>(span.data);
            gives<size_t>(span.size + span.first);
            for (const Spark &spark : span) gives<const int>(spark.heat);
        }
    }));
}

} // namespace pinned
