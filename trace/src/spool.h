// The queue between the bus thread and the disk, and the thread that empties it.
//
// The bus thread appends to one chunk while the spool's thread writes another. That takes the first
// when it is full, and by its own clock, so a game that sleeps or hangs has its frames written too.
// The mutex is never held across the disk. Only the bus thread allocates.
#pragma once

#include "../../port/thread.h"
#include "output.h"

typedef struct Spool {
    weft_bus *bus;
    long process; // That has the thread.
    Thread thread;
    Mutex mutex;
    Condition changed;

    // The bus thread's.
    bool wakes;        // The thread has yet to be told of a full chunk.
    uint64_t reported; // Failures.

    // Under the mutex.
    Chunk waiting;
    enum { SPOOL_OPENS, SPOOL_RUNS, SPOOL_STOPS } phase;
    bool busy, urgent;
    uint64_t failures;
    int error;

    // The thread's, while it opens the file or is busy.
    Chunk writing;
    Output output;
    bool filtered;
} Spool;

/// A forked child has the file, but not the thread, and its mutex may be locked for ever.
static inline bool spool_is_parents(const Spool *spool) {
    return spool->process != process_id();
}

// All of these belong to the bus thread, and report what fails.

/// `spool` starts as zeros, and needs no closing after a failure.
weft_result weft_spool_open(Spool *spool, weft_bus *bus, const char *path, bool filtered);

/// Queues a chunk's parts, and waits while there is no room. Returns false if they are lost, or if
/// earlier ones were and they continue those.
bool weft_spool_put(Spool *spool, const Bytes *glossary, Chunk *more);

/// Marks a frame as lost.
void weft_spool_skip(Spool *spool);

/// For when the game's workers have nothing to do.
void weft_spool_wake(Spool *spool);
void weft_spool_trim(Spool *spool);

/// Waits until all is written. Returns WEFT_FULL if anything could not be.
weft_result weft_spool_close(Spool *spool);
