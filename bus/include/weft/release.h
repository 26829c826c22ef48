// Payloads that own memory, or anything else that must be given back.
//
// Publishing such a payload hands it to the bus, unless it is refused: then it stays the caller's.
// Once it lies in the bus it is never moved or copied. So its type cannot be batched, delayed,
// asked, saved, replayed from outside, spied on, or given to a reader or an outlet.
#ifndef WEFT_RELEASE_H
#define WEFT_RELEASE_H

#include "bus.h"

WEFT_BEGIN_C

/// Runs on the bus thread, in serial order. It may do what a handler may.
typedef void weft_release(void *payload, void *user);

/// Has `release` called exactly once for each accepted event of a type: after the wave that
/// delivers or coalesces it, or after its send. For one that is discarded, replaced by a load or
/// left in a bus that is destroyed, it is called as soon as no handler is running.
///
/// Setting the same hook again adds an owner. Once weft_unsubscribe_owner has taken the last, and
/// no handler is running, the hook ends. Pending events of the type are then discarded and
/// released, and new ones are refused until it has a hook again.
///
/// Thread: the bus thread. While a hook is set or ended, no other thread may be publishing the type
/// or hold unflushed events of it.
/// Errors: WEFT_UNREGISTERED, WEFT_INVALID, WEFT_NO_MEMORY; WEFT_BUSY if events of the type are
/// waiting; WEFT_CONFLICT if it is batched, or has another hook, a reader or an outlet.
WEFT_API weft_result weft_bus_on_release(weft_bus *bus, const weft_type *type,
                                         weft_release *release, void *user, const void *owner);

/// Whether a type has, or has had, a release hook. Thread: any.
WEFT_API bool weft_bus_is_owning(const weft_bus *bus, const weft_type *type);

// weft_bus_on_release that stands by behind any other hook, until the owners of that have left.
WEFT_API weft_result weft_bus_offer_release_(weft_bus *bus, const weft_type *type,
                                             weft_release *release, const void *owner);

WEFT_END_C
#endif
