// The delayed store: where waiting timers lie, within the budget.
//
// A timer is copied to a slab of timers. With no slab to spare it stays where it was published and
// pins that slab, so nothing accepted is lost. But it must not pin the reserve, which others need
// in every frame, so from there it is spilled to the allocator.
//
// Timers end in any order and leave holes. Repacking closes them, and needs no free memory: a slab
// that only timers pin is the bus thread's alone, so they can slide within it.
#pragma once

#include "../produce/slab.h"
#include "../types/record.h"

/// Belongs to the bus thread.
typedef struct DelayedStore {
    SlabPool *slabs;
    const weft_allocator *allocator;
    Slab *slab; // The one being filled, on which it keeps a pin.
    unsigned char *cursor;
    size_t slab_count;    // That timers pin.
    size_t spilled_bytes; // Of the timers that are in no slab.
    bool stuck;           // Some lie where they should not, since there was nowhere else.
} DelayedStore;

static inline size_t delayed_store_bytes(const DelayedStore *store) {
    return store->slab_count * SLAB_BYTES + store->spilled_bytes;
}

/// `to` may overlap `from`, if it lies before it.
Timer *weft_timer_copy(Timer *to, const Timer *from, TimerHome home);

/// A new timer of `bytes` in a slab, for the caller to fill, or NULL if the budget is spent.
Timer *weft_delayed_allot(DelayedStore *store, size_t bytes);

/// Keeps a timer that lies in a pending piece. Returns where it is now. Cannot fail.
Timer *weft_delayed_keep(DelayedStore *store, Timer *published);
void weft_delayed_let_go(DelayedStore *store, Timer *timer);

/// Stops filling the current slab, so that it is freed with its last timer.
void weft_delayed_close(DelayedStore *store);

// To repack: close the store, mark every timer on it, and then move each. That updates `*holder`,
// and overwrites the timer's links.
void weft_delayed_mark(DelayedStore *store, Timer **holder);
void weft_delayed_move(DelayedStore *store, Timer **holder);
