// Handlers that do real work: one handler on the bus thread, against a reader in parts.
#include "bench.hpp"
#include "tally.hpp"

#include <random>
#include <weft/weft.h>

namespace {

enum { KEYS = 10000, PARTS = 64, JOB_ITEMS = 256, ROUNDS_OF_WORK = 150 };

struct Work {
    uint64_t key, value;
};
WEFT_DECLARE(Work);
WEFT_DEFINE(Work, .key(WEFT_KEY(Work, key, "entity")));

struct alignas(64) State {
    uint64_t words[8];
};

// About 250 ns, of which each step needs the one before.
void handle(State &state, const Work &work) {
    uint64_t word = state.words[work.value % 8] + work.value;
    for (int i = 0; i < ROUNDS_OF_WORK; i++) word = (word ^ word >> 29) * 0xbf58476d1ce4e5b9;
    state.words[work.value % 8] = word;
}

class Heavy {
  public:
    double serial_ns = 0; // Of the last frame.

    Heavy(Crew &crew, const std::vector<Work> &items, bool in_parts) : crew_(crew), items_(items) {
        weft::register_types<Work>(bus_);
        if (in_parts)
            reader_ = weft::Reader<Work>(bus_, PARTS);
        else
            handler_ =
                weft::subscribe<Work>(bus_, [this](const Work &w) { handle(states_[w.key], w); });
    }

    double run_frame() {
        return time_each(items_.size(), [&] {
            weft_fork fork = weft_writer_fork(weft_bus_writer(bus_));
            share((items_.size() - 1) / JOB_ITEMS + 1, [&](size_t job) {
                weft::Writer writer(fork, job);
                for (size_t i = job * JOB_ITEMS; i < std::min(items_.size(), (job + 1) * JOB_ITEMS);
                     i++)
                    weft::publish(writer, items_[i]);
            });
            serial_ns = time_each(items_.size(), [&] {
                weft_end_frame(bus_, 0);
                if (reader_) reader_.take();
            });
            if (!reader_) return;
            share(PARTS, [&](size_t part) {
                for (const Work &work : reader_.part(part)) handle(states_[work.key], work);
            });
        });
    }

    uint64_t hash() const {
        uint64_t hash = 0;
        for (const State &state : states_)
            for (uint64_t word : state.words) hash = hash * 31 + word;
        return hash;
    }

  private:
    template <class Job>
    void share(size_t count, Job job) {
        std::atomic<size_t> next{0};
        crew_.run([&](unsigned) {
            for (size_t i; (i = next++) < count;) job(i);
        });
    }

    Crew &crew_;
    const std::vector<Work> &items_;
    std::vector<State> states_ = std::vector<State>(KEYS);
    weft::Bus bus_;
    weft::Reader<Work> reader_;
    weft::Subscription handler_;
};

} // namespace

void run_heavy(Bench &bench) {
    if (!bench.wants("heavy")) return;
    std::vector<Work> items(bench.sized(50000));
    std::minstd_rand random;
    for (Work &item : items) item = {random() % KEYS, random()};
    Crew all(bench.threads), one(1);
    Heavy ways[] = {{all, items, false}, {all, items, true}, {one, items, true}};
    const char *names[] = {"one handler", "reader in 64 parts", "the same on one thread"};
    std::vector<double> totals[3], shares[3];
    bench.repeat("heavy", 6, [&] {
        for (size_t i = 0; i < 3; i++) {
            ways[i].run_frame(); // Warms the caches.
            totals[i].push_back(ways[i].run_frame());
            shares[i].push_back(100 * ways[i].serial_ns / totals[i].back());
        }
    });
    Table table = {"heavy",
                   "events over 10,000 keys, each with work on its key's state",
                   {"ns/event", "spread %", "serial %"},
                   {}};
    for (size_t i = 0; i < 3; i++) {
        if (ways[i].hash() != ways[0].hash()) throw std::runtime_error("heavy: the results differ");
        table.rows.push_back(
            {names[i],
             {quantile(totals[i], 0.5), spread(totals[i]), quantile(shares[i], 0.5)},
             ""});
    }
    bench.results.add(table);
}
