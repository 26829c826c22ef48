// Sleeping while there is nothing to dispatch, for editors and servers.
//
//     for (;;) {
//         weft_bus_wait(bus, weft_bus_next_delay_ns(bus));
//         weft_end_frame(bus, seconds_since_last_time());
//     }
//
// In the frame after a sleep, the time advances before the dispatch. So the delays that are over
// come in that frame, and new ones count from its end.
//
// Only the post or flush that finds the bus thread asleep pays for waking it. Every call here
// belongs to the bus thread, between dispatches; in a handler it fails with WEFT_BUSY.
#ifndef WEFT_IDLE_H
#define WEFT_IDLE_H

#include "bus.h"

WEFT_BEGIN_C

/// Sleeps until an outside event is visible, and returns true. It does so at once if any event is
/// waiting for a dispatch, other than a delayed one. Returns false after `timeout_ns`, which may be
/// WEFT_FOREVER. It flushes the bus's writer.
WEFT_API bool weft_bus_wait(weft_bus *bus, uint64_t timeout_ns);

/// How far the bus's time must advance until the next delay is due, or WEFT_FOREVER if none waits.
/// It is zero while any delay counts frames, since only frames bring that nearer.
WEFT_API uint64_t weft_bus_next_delay_ns(weft_bus *bus);

/// Ends a wait of your own, as glfwPostEmptyEvent does, or else makes the next one return at once.
typedef struct weft_waker {
    void (*wake)(void *user); ///< Runs on the thread that posted.
    void *user;
} weft_waker;

/// weft_bus_wait for an engine with its own wait: the next outside event calls `waker`, once.
/// Returns how long it is safe to sleep. That is WEFT_FOREVER, or zero if events wait already, or a
/// moment if another thread is in the middle of a post. Call it before every sleep.
///
/// The next dispatch disarms it, as does NULL. A post may still be about to call it then, so
/// `waker` is not copied, and must stay usable for as long as any thread posts.
/// Errors, which give zero: WEFT_INVALID without `wake`.
WEFT_API uint64_t weft_bus_arm_waker(weft_bus *bus, const weft_waker *waker);

WEFT_END_C
#endif
