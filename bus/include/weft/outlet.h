// Outlets: bounded channels from the bus thread to one other thread, the receiver.
//
// Fill one with `weft_subscribe(bus, T, .outlet = outlet)`. A full outlet never stalls the bus: it
// drops the new event and fails the frame. But the newest event of a critical type or a `latest`
// subscription always arrives, even if the subscription has ended since. What arrives is in the
// order of delivery.
//
// From a frame that is simulated again, an outlet passes only what no earlier run of that frame
// gave it. Critical types and `latest` subscriptions always pass.
#ifndef WEFT_OUTLET_H
#define WEFT_OUTLET_H

#include "bus.h"

WEFT_BEGIN_C

typedef struct weft_outlet_desc {
    /// Rounded up to a power of two: 256 KiB by default, valid up to 1 GiB. Only an event of at
    /// most half this size is sure to fit an empty outlet.
    size_t memory_bytes;
} weft_outlet_desc;

/// Creates an outlet, or sets `*outlet` to NULL. `desc` may be NULL.
/// Thread: the bus thread. Errors: WEFT_INVALID, WEFT_NO_MEMORY.
WEFT_API weft_result weft_outlet_create(weft_bus *bus, const weft_outlet_desc *desc,
                                        weft_outlet **outlet);

/// Frees the outlet and ends its subscriptions. Ignores NULL.
/// Thread: the bus thread, once the receiver has stopped reading.
WEFT_API void weft_outlet_destroy(weft_outlet *outlet);

/// The next event, or NULL. It lives until the next poll or wait.
/// Thread: the receiver. Progress: wait-free.
WEFT_API const weft_event *weft_outlet_poll(weft_outlet *outlet);

/// weft_outlet_poll that sleeps while there is nothing. Returns NULL after `timeout_ns`, which may
/// be WEFT_FOREVER, or after weft_outlet_wake. Thread: the receiver.
WEFT_API const weft_event *weft_outlet_wait(weft_outlet *outlet, uint64_t timeout_ns);

/// Makes one wait return NULL: the current or next one that finds nothing. So the receiver first
/// gets all that was delivered before this call. Thread: any.
WEFT_API void weft_outlet_wake(weft_outlet *outlet);

/// How many events have been dropped or replaced by a newer one so far. Thread: any.
WEFT_API uint64_t weft_outlet_dropped(const weft_outlet *outlet);

/// Keeps all but critical events from the outlet.
/// Thread: the bus thread.
WEFT_API void weft_outlet_set_muted(weft_outlet *outlet, bool muted);

WEFT_END_C
#endif
