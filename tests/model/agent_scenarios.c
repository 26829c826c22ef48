// Naming forks while a recorder starts and reads the names.
#include "../../bus/src/produce/blame.h"
#include "rig.h"

static weft_fork shared_fork;
static uint64_t causes[2];
static uint32_t number; // That of "physics", which is the same in every empty table.

static void open_with_fork(void) {
    static Agents empty;
    if (!number) number = weft_agent_number(&empty, "physics", 0);
    open_bus();
    shared_fork = weft_writer_fork(weft_bus_writer(bus));
}

static void name_first(void) {
    causes[0] = weft_fork_named(shared_fork, "physics").cause_;
}

static void name_second(void) {
    causes[1] = weft_fork_named(shared_fork, "physics").cause_;
}

static void record(void) {
    ENSURE(weft_bus_keep_agents_(bus));
    for (int i = 0; i < 2; i++) {
        uint32_t count = i ? weft_bus_agent_count_(bus) : 0;
        weft_agent_ agent = weft_bus_agent_(bus, number);
        ENSURE(agent.name ? agent.name[0] == 'p' : count == 0);
    }
}

static void one_number(void) {
    for (int i = 0; i < 2; i++) ENSURE(!causes[i] || causes[i] == with_agent(0, number));
    ENSURE(weft_bus_agent_count_(bus) == (causes[0] || causes[1]));
}
SCENARIO(a_name_is_whole_when_it_is_counted, open_with_fork, {record, name_first, name_second},
         one_number);
