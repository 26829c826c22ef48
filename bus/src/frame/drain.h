// The drain: the one place that calls release hooks and `on_end` outside a send. Discarding,
// loading, unsubscribing, unregistering and destroying only mark what is due. The drain runs after
// each wave and as the outermost public call returns, so never while a handler does.
//
// A payload that owns memory stays where it was published, in a piece that is flagged HOLDS_OWNED.
// Releasing it turns its record into a RECORD_SKIP, so that happens only once.
#pragma once

#include "bus.h"

/// Discards what waits of a type, or with NULL of all, wherever that is. It needs no memory.
void weft_bus_mark_discarded(weft_bus *bus, const Type *only, bool spares_posts);

/// Releases all that the wave has delivered or skipped, in its order.
void weft_bus_release_wave(weft_bus *bus);

static inline bool drain_is_due(const weft_bus *bus) {
    return bus->order.owes_releases || bus->dispatcher.subscriptions.first_ended;
}

/// Runs what is due, and what that makes due, with the bus's writer current. It cannot fail.
void weft_bus_drain(weft_bus *bus);
