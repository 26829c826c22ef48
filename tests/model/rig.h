// The bus that scenarios start from. Events carry a number, and the handler notes it down.
#pragma once

#include "../../bus/src/base/os.h"
#include "../../bus/src/frame/bus.h"

#include <weft/weft.h>

typedef struct Note {
    uint32_t value;
} Note;
typedef Note Alarm, Spark;
WEFT_DECLARE(Note);
WEFT_DECLARE(Alarm); // Critical.
WEFT_DECLARE(Spark); // Batched.

extern weft_bus *bus;
extern uint32_t seen[16], seen_count, logged_count;
extern _Atomic(uint32_t) signal_flag;

void open_bus(void);
void dispatch_once(void);
void dispatch_twice(void);

/// Whether each of 1 to `count` was seen once, and nothing else.
bool saw_each(uint32_t count);
bool saw_before(uint32_t first, uint32_t second);

/// Orders the signaller's past before the awaiter's future, and no more.
void send_signal(void);
void await_signal(void);
