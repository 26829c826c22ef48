// Weft with lambdas. Types are static there, so each run of one type picks its loop.
#include "peers.hpp"

#include <vector>
#include <weft/weft.hpp>

template <int type>
struct Deed : Payload {};
#define DECLARE(type) WEFT_EVENT(Deed<type>);
EACH_HANDLER(DECLARE)
DECLARE(HANDLER_COUNT)

namespace {

struct Weft {
    weft::Bus bus;
    weft_fork fork;
    std::vector<weft::Subscription> subscriptions;

    template <int type, int nth, bool follows>
    void listen() {
        subscriptions.push_back(
            weft::subscribe<Deed<type>>(bus, [](const Deed<type> &event, weft_writer *writer) {
                sums[(type + nth) % HANDLER_COUNT] += uint64_t(event.value) + nth;
                if (follows && has_follow_up(&event))
                    weft::publish(writer, Deed<HANDLER_COUNT>{event});
            }));
    }

    explicit Weft(const Workload &load) : fork(weft_writer_fork(weft_bus_writer(bus))) {
#define LISTEN(type)                       \
    weft::register_types<Deed<type>>(bus); \
    listen<type, 0, true>(), listen<type, 1, false>(), listen<type, 2, false>();
        EACH_HANDLER(LISTEN)
        weft::register_types<Deed<HANDLER_COUNT>>(bus);
        subscriptions.push_back(weft::subscribe<Deed<HANDLER_COUNT>>(
            bus, [](const Payload &event) { sums[0] += event.item; }));
        (void)load; // It serves the `game` workload alone.
    }
    void publish(Job job) const {
        weft::Writer writer(fork, job.begin);
#define PUBLISH(n)                                              \
    case n:                                                     \
        do weft::publish(writer, Deed<n>{payload_of(&job, i)}); \
        while (++i < job.end && job.types[i] == n);             \
        break;
        for (size_t i = job.begin; i < job.end;) switch (job.types[i]) {
                EACH_HANDLER(PUBLISH)
            }
    }
    void deliver() {
        weft_end_frame(bus, 1.0 / 60);
        fork = weft_writer_fork(weft_bus_writer(bus));
    }
};

} // namespace

const Contestant game_weft_cpp = game_contestant<Weft>("weft-c++", "serial", ROLE_WEFT);
