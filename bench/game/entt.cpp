// EnTT's dispatcher, one for each thread and one for follow-ups. It keeps order only within a type.
#include "../contestant.hpp"
#include "peers.hpp"

#include <entt/signal/dispatcher.hpp>

namespace {

template <int type>
struct Event : Payload {};
using FollowUp = Event<HANDLER_COUNT>;

template <int type, int nth>
void receive([[maybe_unused]] entt::dispatcher &follow_ups, const Event<type> &event) {
    sums[(type + nth) % HANDLER_COUNT] += uint64_t(event.value) + nth;
#ifndef __clang_analyzer__ // It misreads how EnTT hashes a type's name, inside EnTT's header.
    if (nth == 0 && has_follow_up(&event)) follow_ups.enqueue(FollowUp{event});
#endif
}

void receive_follow_up(const FollowUp &event) {
    sums[0] += event.item;
}

struct Dispatchers {
    PerThread<entt::dispatcher> dispatchers;
    entt::dispatcher follow_ups;

    explicit Dispatchers(const Workload &workload) : dispatchers(workload.threads) {
#ifndef __clang_analyzer__
#define CONNECT(type, nth) dispatcher.sink<Event<type>>().connect<&receive<type, nth>>(follow_ups);
#define CONNECT_ALL(type) CONNECT(type, 0) CONNECT(type, 1) CONNECT(type, 2)
        for (entt::dispatcher &dispatcher : dispatchers) {
            EACH_HANDLER(CONNECT_ALL)
        }
        follow_ups.sink<FollowUp>().connect<&receive_follow_up>();
#endif
    }
    void publish(Job job) {
        [[maybe_unused]] entt::dispatcher &dispatcher = dispatchers[job.thread];
#define ENQUEUE(n) \
    case n: dispatcher.enqueue(Event<n>{payload_of(&job, i)}); break;
        for (size_t i = job.begin; i < job.end; i++) switch (job.types[i]) {
#ifndef __clang_analyzer__
                EACH_HANDLER(ENQUEUE)
#endif
            }
    }
    void deliver() {
        for (entt::dispatcher &dispatcher : dispatchers) dispatcher.update();
        follow_ups.update();
    }
};

} // namespace

const Contestant game_entt = game_contestant<Dispatchers>("entt", "by type", ROLE_LIBRARY);
