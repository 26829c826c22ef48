#include "frames.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

Workload burst_workload(unsigned threads) {
    Workload workload{};
    workload.events = 50000;
    workload.items_per_job = 256;
    workload.types = 8;
    workload.run_length = 64;
    workload.threads = threads;
    workload.payload_bytes = sizeof(Payload);
    workload.handlers = 1;
    return workload;
}

std::vector<const Contestant *> &all_contestants() {
    static std::vector<const Contestant *> all;
    return all;
}

void contestant_enter(const Contestant *contestant) {
    all_contestants().push_back(contestant);
}

const Contestant *find_contestant(const std::string &name) {
    for (const Contestant *contestant : all_contestants())
        if (name == contestant->name) return contestant;
    return nullptr;
}

Frames::Frames(const Workload &workload, std::shared_ptr<Crew> crew)
    : workload_(workload), crew_(crew ? std::move(crew) : std::make_shared<Crew>(workload.threads)),
      types_(workload.events), keys_(workload.keyed ? workload.events : 0) {
}

static uint64_t make_key(KeyPattern pattern, size_t item, uint64_t random) {
    switch (pattern) {
    case KEYS_EQUAL: return 7;
    case KEYS_SORTED: return item;
    case KEYS_HIGH_BITS: return random << 48;
    case KEYS_LOW_BITS: return ~(random >> 48);
    case KEYS_TWO_BODIES: return random & 0x3ff00003fff;
    default: return random;
    }
}

void Frames::shuffle() {
    salt_ = uint32_t(random_());
    expected_ = {};
    uint64_t type = 0, types = workload_.types;
    for (size_t i = 0; i < types_.size(); i++) {
        if (workload_.run_length == 1)
            type = random_() % types;
        else if (i % workload_.run_length == 0 && types > 1)
            type = (type + 1 + random_() % (types - 1)) % types;
        types_[i] = uint16_t(type);
        uint64_t value = uint32_t(i + salt_);
        if (!workload_.listeners) expected_[type % HANDLER_COUNT] += value * workload_.handlers;
        for (unsigned nth = 0; nth < workload_.listeners; nth++)
            expected_[(type + nth) % HANDLER_COUNT] += value + nth;
        if (workload_.follow_ups && value % 4 == 0) expected_[0] += i;
    }
    for (size_t i = 0; i < keys_.size(); i++)
        keys_[i] = make_key(workload_.key_pattern, i, random_());
}

void Frames::work(const Player &player, unsigned thread, float *publish_ns) {
    Job job = {thread, 0, 0, types_.data(), keys_.data(), salt_};
    size_t events = workload_.events, step = workload_.items_per_job;
    while ((job.begin = next_.fetch_add(step, std::memory_order_relaxed)) < events) {
        size_t end = job.end = std::min(job.begin + step, events);
        if (!publish_ns) player.contestant->publish(player.self.get(), &job);
        for (; publish_ns && job.begin < end; job.begin++) {
            job.end = job.begin + 1;
            double start = now_ns();
            player.contestant->publish(player.self.get(), &job);
            publish_ns[job.begin] = float(now_ns() - start);
        }
    }
}

FrameTime Frames::run(const Player &player, float *publish_ns) {
    std::function<void(unsigned)> each = [&](unsigned thread) { work(player, thread, publish_ns); };
    std::fill_n(sums, HANDLER_COUNT, 0);
    next_ = 0;
    double start = now_ns();
    if (player.contestant->begin) player.contestant->begin(player.self.get());
    crew_->run(each);
    double joined = now_ns();
    player.contestant->deliver(player.self.get());
    double end = now_ns();
    if (!std::equal(expected_.begin(), expected_.end(), sums))
        throw std::runtime_error(std::string(player.contestant->name) + " delivered wrong sums");
    return {joined - start, end - joined};
}

FrameTime Frames::run_warm(const Player &player) {
    shuffle();
    run(player);
    shuffle();
    return run(player);
}
