// Discarding, saving, restoring and rewinding what is pending. Every call belongs to the bus
// thread.
#ifndef WEFT_STATE_H
#define WEFT_STATE_H

#include "bus.h"

WEFT_BEGIN_C

/// Discards the visible, delayed and unread events of a type, or with NULL of all types, critical
/// ones too. It flushes the bus's writer first. In a handler, the event or batch at hand goes on.
/// It spares the outside events that wait while frames are simulated again.
/// Errors: WEFT_UNREGISTERED.
WEFT_API weft_result weft_bus_discard(weft_bus *bus, const weft_type *type);

/// Between frames, writes the frame, the time, the delayed, carried and the bus writer's events,
/// and the unread ones of readers, to `buffer`, and their size to `*size`. With a NULL
/// `buffer` it only gives the size. Outside events, types and subscriptions are not saved. Errors:
/// WEFT_FULL if `*size` is past `capacity`; WEFT_BUSY in a handler, or while forked work is
/// unjoined or undelivered; WEFT_CONFLICT if a payload to be saved owns memory; WEFT_NO_MEMORY.
WEFT_API weft_result weft_bus_save(weft_bus *bus, void *buffer, size_t capacity, size_t *size);

/// Replaces all that weft_bus_save covers with what it once wrote, in any process and in this or an
/// earlier release. It is a move in the game, such as a retry, a loaded game or a new match: ids
/// and hashes go back, but a recording goes on, and a replay expects the game to repeat it. The
/// budget must hold the old and the new events at once. Errors, which leave the bus as it was:
/// WEFT_DAMAGED, WEFT_NEWER, WEFT_UNREGISTERED for a type or a reader, WEFT_CONFLICT if a type's
/// size or fields changed or it now owns memory, or if it has unread events and another number of
/// readers with no name; WEFT_FULL, and WEFT_BUSY or WEFT_NO_MEMORY as for saving.
WEFT_API weft_result weft_bus_restore(weft_bus *bus, const void *buffer, size_t size);

/// weft_bus_restore as if nothing later had ever happened, for rollback. If it goes back at most
/// 256 frames, those are then simulated again, and live outside events wait for the first new one.
/// A recording marks them as abandoned. Subscriptions stay, and observers are told. Errors: as
/// there.
WEFT_API weft_result weft_bus_rewind(weft_bus *bus, const void *buffer, size_t size);

/// Whether a rewind has abandoned an earlier run of the current frame.
/// Thread: the bus thread, or work that it joins.
WEFT_API bool weft_bus_is_resimulating(const weft_bus *bus);

WEFT_END_C
#endif
