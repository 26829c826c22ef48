// Tells a nested call, which is fine, from a call by a second thread, which is not.
#include "guard.h"

#include "compiler.h"
#include "os.h"

enum { MOST_COMPLAINTS = 8, NESTED_STACK_BYTES = 256 << 10 };

void weft_guard_complain(Guard *guard, const char *call, const char *other, const char *advice) {
    if (load_relaxed(&guard->clashes) >= MOST_COMPLAINTS) return;
    add_relaxed(&guard->clashes, 1);
    weft_log(&guard->logger, WEFT_BUSY, call, NULL, "another thread is inside %s; %s", other,
             advice);
}

#ifndef NDEBUG
bool weft_guard_enter(Guard *guard, const char *call) {
    uintptr_t thread = (uintptr_t)weft_os_thread_hint(), stack = stack_address();
    const char *other = NULL;
    if (cas_relaxed(&guard->call, &other, call)) {
        store_relaxed(&guard->thread, thread);
        store_relaxed(&guard->stack, stack);
        return true;
    }
    // A fiber may move to another thread in the middle of a handler, but it keeps its stack.
    if (load_relaxed(&guard->thread) != thread &&
        load_relaxed(&guard->stack) - stack > NESTED_STACK_BYTES)
        weft_guard_complain(guard, call, other, guard->advice);
    return false;
}

void weft_guard_leave(Guard *guard, bool outermost) {
    if (!outermost) return;
    store_relaxed(&guard->thread, 0);
    store_relaxed(&guard->stack, 0);
    store_relaxed(&guard->call, NULL);
}
#endif
