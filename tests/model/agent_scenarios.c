// Naming forks while a recorder starts and reads the names.
#include "../../bus/src/produce/blame.h"
#include "rig.h"

#include <stdio.h>

static weft_fork shared_fork;
static uint64_t causes[2];
static char name[16];

// The checker follows only the start of a table, so the name is one that gets the first slot.
static void find_name(void) {
    static Agents table;
    for (int i = 0; !name[0] || weft_agent_number(&table, name, 0) != 1; i++) {
        memset(&table, 0, sizeof table);
        snprintf(name, sizeof name, "physics %d", i);
    }
}

static void open_with_fork(void) {
    if (!name[0]) find_name();
    open_bus();
    shared_fork = weft_writer_fork(weft_bus_writer(bus));
    causes[0] = causes[1] = 0;
}

static void keep_names(void) {
    ENSURE(weft_bus_keep_agents_(bus));
}

static void open_with_table(void) {
    open_with_fork();
    keep_names();
}

static void name_first(void) {
    causes[0] = weft_fork_named(shared_fork, name).cause_;
}

static void name_second(void) {
    causes[1] = weft_fork_named(shared_fork, name).cause_;
}

static void read_names(void) {
    uint32_t count = weft_bus_agent_count_(bus);
    weft_agent_ agent = weft_bus_agent_(bus, 1);
    ENSURE(agent.name ? agent.name[0] == 'p' : count == 0);
}

static void one_number(void) {
    for (int i = 0; i < 2; i++) ENSURE(!causes[i] || causes[i] == with_agent(0, 1));
    ENSURE(weft_bus_agent_count_(bus) == (causes[0] || causes[1]));
}
SCENARIO(a_table_is_empty_when_it_is_seen, open_with_fork, {keep_names, name_first, name_second},
         one_number);
SCENARIO(a_name_is_whole_when_it_is_counted, open_with_table, {read_names, name_first, name_second},
         one_number);
