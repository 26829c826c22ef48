// Counts, memory use, slow handlers and profiler zones. Every call belongs to the bus thread.
#ifndef WEFT_PROFILE_H
#define WEFT_PROFILE_H

#include "bus.h"

WEFT_BEGIN_C

/// All zero only counts deliveries by type.
typedef struct weft_profile_desc {
    bool timing;         ///< Log each slow handler as WEFT_SLOW, which leaves the report alone.
    double slow_seconds; ///< 1 ms by default.
    /// These two nest, around each wave ("wave") and each handler (its name, or else its type's).
    void (*begin)(const char *name, void *user);
    void (*end)(void *user);
    void *user;
} weft_profile_desc;

/// Switches profiling on, or with NULL off.
/// Errors: WEFT_BUSY in a handler; WEFT_INVALID for one hook alone or a negative threshold.
WEFT_API weft_result weft_bus_profile(weft_bus *bus, const weft_profile_desc *desc);

/// A type's events since it was registered.
typedef struct weft_counts {
    uint64_t delivered; ///< Counted only while the bus is profiled or observed.
    uint64_t unhandled, dropped, coalesced, discarded;
} weft_counts;

/// All zero for a type that is not registered.
WEFT_API weft_counts weft_bus_counts(const weft_bus *bus, const weft_type *type);

/// Event memory, which is taken 64 KiB at a time.
typedef struct weft_memory {
    size_t used_bytes, peak_bytes, budget_bytes;
} weft_memory;

WEFT_API weft_memory weft_bus_memory(const weft_bus *bus);

/// What the bus holds from its allocator for ordering, timers, subscriptions and outlets. It grows
/// with the work, and goes back within 512 quieter frames. It has no budget, so that member is
/// zero.
WEFT_API weft_memory weft_bus_bookkeeping(const weft_bus *bus);

WEFT_END_C
#endif
