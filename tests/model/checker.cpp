// Runs the shipped C source under Relacy.
//
// Atomics arrive through shim/stdatomic.h. Plain reads and writes arrive because the source is
// compiled with -fsanitize=thread, whose hooks are defined here in place of its runtime. Each
// address gets a Relacy variable when it is first touched. This file also stands in for the bus's
// os.c.
//
//   checker ITERATIONS [MUTANT]   runs all scenarios, with one ordering weakened
//   checker                       lists the mutants
#include "checker.h"

#include <relacy/relacy.hpp>

#undef new
#undef delete
#undef errno

extern "C" {
extern const Scenario __start_model_scenarios[], __stop_model_scenarios[];
extern const Site __start_model_sites[], __stop_model_sites[];
extern char __start_model_locals[], __stop_model_locals[]; // The source's thread-locals.
__attribute__((section("model_locals"))) uint32_t weft_os_hint;
}

namespace {

enum { RELAXED, ACQUIRE = 2, RELEASE, ACQ_REL, SEQ_CST };
const char *const ORDERS[] = {"relaxed", "", "acquire", "release", "acq_rel", "seq_cst"};

struct Shadow {
    uintptr_t address;
    rl::var_data *plain;
    rl::atomic_data *atomic;
    uint64_t values[rl::atomic_history_size];
};

const Scenario *scenario;
const Site *mutant;
int mutant_order;
bool concurrent;
const char *failure;
unsigned calm; // A thread goes on for about this many steps, so that long stalls occur too.
Shadow shadows[1 << 18];
Shadow *touched[1 << 17];
size_t touched_count, arena_used;
alignas(64) char arena[8 << 20];
char locals[MODEL_THREADS][64];
unsigned locals_owner;

rl::thread_info_base &self() {
    return *rl::ctx().threadx_;
}

// Threads are fibers, so their thread-locals are swapped after each switch.
void resume() {
    size_t size = size_t(__stop_model_locals - __start_model_locals);
    memcpy(locals[locals_owner], __start_model_locals, size);
    memcpy(__start_model_locals, locals[locals_owner = unsigned(self().index_)], size);
}

Shadow &shadow_of(uintptr_t address) {
    size_t i = address * 0x9e3779b97f4a7c15 >> 46;
    while (shadows[i].address && shadows[i].address != address) i = (i + 1) % std::size(shadows);
    if (!shadows[i].address) {
        if (touched_count == std::size(touched)) abort();
        (touched[touched_count++] = &shadows[i])->address = address;
    }
    return shadows[i];
}

// Only the start of a large range is followed.
void access(const void *memory, size_t size, bool write) {
    if (!concurrent || (memory >= __start_model_locals && memory < __stop_model_locals)) return;
    for (size_t i = 0; i < size && i<256; i += size> 32 ? 4 : 1) {
        Shadow &shadow = shadow_of(uintptr_t(memory) + i);
        if (!shadow.plain) shadow.plain = rl::ctx().var_ctor();
        if (write && shadow.atomic) rl::ctx().atomic_dtor(std::exchange(shadow.atomic, nullptr));
        if (!(write ? shadow.plain->store(self()) : shadow.plain->load(self())))
            model_fail("a data race", "", 0);
    }
}

int order_of(const Site *site) {
    bool mutated = mutant && site->line == mutant->line && site->operation == mutant->operation &&
                   !strcmp(site->object, mutant->object) &&
                   !strcmp(strrchr(site->file, '/'), strrchr(mutant->file, '/'));
    return mutated ? mutant_order : site->order;
}

void begin_history(Shadow &shadow, uint64_t value) {
    unsigned first = self().atomic_init(shadow.atomic = rl::ctx().atomic_ctor(nullptr));
    shadow.values[first] = value;
    // Relacy leaves these unset. It would take the value as seen, and never give it as a stale one.
    auto &record =
        static_cast<rl::atomic_data_impl<MODEL_THREADS> *>(shadow.atomic)->history_[first];
    for (auto &seen : record.first_seen_order_) seen = rl::timestamp_t(-1);
}

unsigned load(rl::atomic_data *data, int order) {
    return order == SEQ_CST   ? self().atomic_load_seq_cst(data)
           : order == ACQUIRE ? self().atomic_load_acquire(data)
                              : self().atomic_load_relaxed(data);
}

unsigned store(rl::atomic_data *data, int order) {
    return order == SEQ_CST   ? self().atomic_store_seq_cst(data)
           : order == RELEASE ? self().atomic_store_release(data)
                              : self().atomic_store_relaxed(data);
}

unsigned modify(rl::atomic_data *data, int order) {
    bool aba;
    switch (order) {
    case SEQ_CST: return self().atomic_rmw_seq_cst(data, aba);
    case ACQ_REL: return self().atomic_rmw_acq_rel(data, aba);
    case RELEASE: return self().atomic_rmw_release(data, aba);
    case ACQUIRE: return self().atomic_rmw_acquire(data, aba);
    default: return self().atomic_rmw_relaxed(data, aba);
    }
}

struct Run : rl::test_suite<Run, MODEL_THREADS> {
    static inline Run *current;
    rl::mutex mutex;
    rl::condition_variable condition;
    rl::atomic<int> running;
    struct {
        void (*run)(void *);
        void *argument;
    } created[MODEL_THREADS] = {};
    size_t created_count = 0;
    const void *sleeps_on[MODEL_THREADS] = {};

    void before() {
        current = this;
        concurrent = false;
        while (touched_count) *touched[--touched_count] = {};
        arena_used = 0;
        calm = 1U << 2 * rl::rand(4);
        scenario->before();
        running.store(int(created_count), rl::mo_relaxed, RL_INFO);
        memset(locals, 0, sizeof locals);
        memset(__start_model_locals, 0, size_t(__stop_model_locals - __start_model_locals));
    }

    void thread(unsigned number) {
        concurrent = true;
        resume();
        if (scenario->threads[number]) return scenario->threads[number]();
        if (!created_count) return;
        auto thread = created[--created_count];
        thread.run(thread.argument);
        running.fetch_sub(1, rl::mo_release, RL_INFO);
    }

    void after() {
        concurrent = false;
        for (size_t i = 0; i < touched_count; i++) {
            if (touched[i]->plain) rl::ctx().var_dtor(touched[i]->plain);
            if (touched[i]->atomic) rl::ctx().atomic_dtor(touched[i]->atomic);
        }
        if (scenario->after) scenario->after();
    }
};

// Calls `visit` with each ordering of the shipped source, made one step weaker.
template <class Visit>
void each_mutant(Visit visit) {
    std::set<std::string> names;
    for (const Site *site = __start_model_sites; site != __stop_model_sites; site++) {
        const char *const operations[] = {"load", "store", "add", "swap", "cas"};
        int below_seq_cst = site->operation == MODEL_LOAD    ? ACQUIRE
                            : site->operation == MODEL_STORE ? RELEASE
                                                             : ACQ_REL;
        for (int order : {int(RELAXED), int(ACQUIRE), int(RELEASE), int(ACQ_REL)}) {
            bool weaker = site->order == SEQ_CST   ? order == below_seq_cst
                          : site->order == ACQ_REL ? order == ACQUIRE || order == RELEASE
                                                   : site->order != RELAXED && order == RELAXED;
            std::string name = std::string(strrchr(site->file, '/') + 1) + ":" +
                               std::to_string(site->line) + " " + operations[site->operation] +
                               "(" + site->object + ") " + ORDERS[site->order] + ">" +
                               ORDERS[order];
            if (weaker && !strstr(site->file, "_scenarios.c") && names.insert(name).second)
                visit(name, site, order);
        }
    }
}

} // namespace

extern "C" {

uint64_t model_atomic(const Site *site, volatile void *object, size_t size, uint64_t value,
                      uint64_t expected) {
    if (concurrent && (calm == 1 || rl::rand(calm) == 0)) {
        rl::ctx().sched();
        resume();
    }
    void *memory = const_cast<void *>(object);
    uint64_t latest = 0, mask = ~uint64_t(0) >> (64 - 8 * size);
    memcpy(&latest, memory, size);
    bool writes = site->operation != MODEL_LOAD &&
                  (site->operation != MODEL_CAS || latest == (expected & mask));
    value = (site->operation == MODEL_ADD ? latest + value : value) & mask;
    if (writes) memcpy(memory, &value, size);
    if (!concurrent || memory == &weft_os_hint) return latest;

    Shadow &shadow = shadow_of(uintptr_t(memory));
    if (!shadow.atomic) begin_history(shadow, latest);
    int order = order_of(site);
    if (site->operation == MODEL_LOAD) return shadow.values[load(shadow.atomic, order)];
    if (writes)
        shadow.values[site->operation == MODEL_STORE ? store(shadow.atomic, order)
                                                     : modify(shadow.atomic, order)] = value;
    else if (site->failure_order != RELAXED && order != RELAXED && order != RELEASE)
        self().atomic_load_acquire_rmw(shadow.atomic);
    else
        self().atomic_load_relaxed_rmw(shadow.atomic);
    return latest;
}

void model_fail(const char *what, const char *file, int line) {
    failure = what;
    rl::ctx().fail_test(what, rl::test_result_user_assert_failed,
                        rl::debug_info("", file, unsigned(line)));
}

void model_yield(void) {
    rl::yield(1, RL_INFO);
    resume();
}

void model_create(void (*run)(void *), void *argument) {
    Run::current->created[Run::current->created_count++] = {run, argument};
}

void model_join(void) {
    while (Run::current->running.load(rl::mo_acquire, RL_INFO)) model_yield();
    resume();
}

void model_lock(bool locked) {
    locked ? Run::current->mutex.lock(RL_INFO) : Run::current->mutex.unlock(RL_INFO);
    resume();
}

void model_wait(void) {
    Run::current->condition.wait(Run::current->mutex, RL_INFO);
    resume();
}

void model_signal(bool all) {
    all ? Run::current->condition.notify_all(RL_INFO) : Run::current->condition.notify_one(RL_INFO);
    resume();
}

// The futex orders nothing, and only a nap times out: a lost wake-up shows as a deadlock.
void weft_os_wait(const uint32_t *word, uint32_t value, uint64_t timeout_ns) {
    if (timeout_ns < 1000000) return model_yield();
    if (*word != value) return;
    Run::current->sleeps_on[self().index_] = word;
    rl::ctx().park_current_thread(false, false, true, RL_INFO);
    resume();
}

void weft_os_wake(const uint32_t *word) {
    for (int i = 0; i < MODEL_THREADS; i++) {
        if (Run::current->sleeps_on[i] != word) continue;
        Run::current->sleeps_on[i] = nullptr;
        rl::ctx().unpark_thread(i, false, RL_INFO);
    }
}

uint32_t weft_os_process(void) {
    return 1;
}

void weft_os_yield(void) {
    model_yield();
}

uint64_t weft_os_now_ns(void) {
    return 0;
}

void *weft_os_allocate(size_t size, size_t) {
    arena_used += (size + 63) / 64 * 64;
    return arena_used > sizeof arena ? nullptr : arena + sizeof arena - arena_used;
}

void weft_os_free(void *) {
}

void *model_memmove(void *to, const void *from, size_t size) {
    access(from, size, false);
    access(to, size, true);
    return memmove(to, from, size);
}

void *model_memset(void *to, int byte, size_t size) {
    access(to, size, true);
    return memset(to, byte, size);
}

#define HOOKS(size)                     \
    void __tsan_read##size(void *at) {  \
        access(at, size, false);        \
    }                                   \
    void __tsan_write##size(void *at) { \
        access(at, size, true);         \
    }
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(void *at, size_t size) {
    access(at, size, false);
}

void __tsan_write_range(void *at, size_t size) {
    access(at, size, true);
}

void __tsan_init(void) {
}
}

int main(int argc, char **argv) {
    each_mutant([&](const std::string &name, const Site *site, int order) {
        if (argc == 1) puts(name.c_str());
        if (argc == 3 && name == argv[2]) mutant = site, mutant_order = order;
    });
    if (argc == 1) return 0;
    if (argc == 3 && !mutant) return 2;
    // Short rounds first, so that most faults are found at once.
    unsigned long total = strtoul(argv[1], nullptr, 10);
    for (unsigned long iterations : {total / 100, total / 10, total}) {
        for (scenario = __start_model_scenarios; scenario != __stop_model_scenarios; scenario++) {
            std::ostream silence(nullptr);
            rl::test_params params;
            params.iteration_count = iterations + 1;
            params.execution_depth_limit = 20000;
            params.output_stream = &silence;
            params.progress_stream = &silence;
            if (rl::simulate<Run>(params)) continue;
            printf("%s fails: %s\n", scenario->name,
                   params.test_result == rl::test_result_user_assert_failed
                       ? failure
                       : rl::test_result_str(params.test_result));
            fflush(stdout);
            _exit(1);
        }
    }
    printf("%td scenarios, %lu schedules each\n", __stop_model_scenarios - __start_model_scenarios,
           total);
}
