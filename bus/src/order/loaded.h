// The timers and blocks of a state that is being loaded. They are built beside those that they are
// to replace, where nothing else reaches them, so that putting them in place cannot fail. It all
// belongs to the bus thread.
#pragma once

#include "order.h"

/// Empty between loads, but it keeps its room.
typedef struct Loaded {
    Order *order;
    Timers timers;
    ARRAY(Pending) pending;
    Lane lane;          // Of its own, to write the blocks as a producer would,
    weft_writer writer; // with this.
} Loaded;

/// An event, a delay or a cancel.
typedef struct LoadedItem {
    const Type *type; // NULL for a cancel.
    const void *payload;
    size_t size;
    uint64_t cause;
    weft_when when;
    bool delayed, repeats, carried;
    uint64_t end, serial; // Of a timer that waits already. It ends at a frame, or at a time_key.
} LoadedItem;

void weft_loaded_init(Loaded *loaded, Order *order);

// Errors of these two: WEFT_FULL, WEFT_NO_MEMORY.
weft_result weft_loaded_add_timer(Loaded *loaded, const LoadedItem *item);
weft_result weft_loaded_add_record(Loaded *loaded, const LoadedItem *item);

/// Puts it in place of the timers and of the collected blocks that are not from outside.
void weft_loaded_commit(Loaded *loaded);

/// Lets go of whatever has not been put in place.
void weft_loaded_clear(Loaded *loaded);

void weft_loaded_trim(Loaded *loaded);
void weft_loaded_destroy(Loaded *loaded);
