// Notices, in debug builds, when two threads are at once inside calls that belong to one.
//
// The message goes out at once, from the thread that came second, since the program may not live to
// the next dispatch. Every atomic here is relaxed, so the guard hides no race from a sanitizer.
#pragma once

#include "../../include/weft/base.h"
#include "atomics.h"

/// Any thread writes it.
typedef struct Guard {
    _Atomic(const char *) call; // The outermost one under way, or NULL.
    _Atomic(uintptr_t) thread, stack;
    _Atomic(uint32_t) clashes;
    weft_logger logger;
    const char *advice; // For a program in which two threads meet here.
} Guard;

/// Logs that `call` began while another thread was inside `other`, the first few times.
void weft_guard_complain(Guard *guard, const char *call, const char *other, const char *advice);

#ifdef NDEBUG
static inline bool weft_guard_enter(Guard *guard, const char *call) {
    (void)guard, (void)call;
    return false;
}

static inline void weft_guard_leave(Guard *guard, bool outermost) {
    (void)guard, (void)outermost;
}
#else
/// Marks the start of a call. Pass what it returns to weft_guard_leave.
bool weft_guard_enter(Guard *guard, const char *call);
void weft_guard_leave(Guard *guard, bool outermost);
#endif
