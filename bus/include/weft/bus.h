// Creating a bus, and running its frames. Include <weft/weft.h> rather than this file.
#ifndef WEFT_BUS_H
#define WEFT_BUS_H

#include "handler.h"
#include "subscription.h"
#include "type.h"
#include "writer.h"

WEFT_BEGIN_C

/// Zero means the default, for each member.
typedef struct weft_bus_desc {
    size_t memory_bytes;      ///< The budget for all events: 64 MiB. Valid from 1 MiB to 64 GiB.
    size_t reserve_bytes;     ///< The part of it kept for critical types: 1/64. At most half.
    uint32_t max_waves;       ///< Waves in one dispatch: 64.
    weft_allocator allocator; ///< Called on the bus thread only.
    weft_logger logger;       ///< The same, except to say that two threads met in a debug build.
    /// How much of the budget outside events may take between two dispatches: all of it. Each
    /// counts with 56 bytes more than its payload. Critical and fed ones do not count.
    size_t outside_bytes;
    weft_thread_hooks thread_hooks; ///< For the threads of its recorders and windows.
} weft_bus_desc;

/// What happened in a frame, over all its dispatches.
typedef struct weft_report {
    weft_result result;  ///< The frame's first failure, of any call on any thread, or WEFT_OK.
    uint32_t waves;      ///< Waves that had anything to do.
    uint64_t delivered;  ///< Includes `late` and `unhandled`.
    uint64_t late;       ///< Became visible after their fork's place was delivered.
    uint64_t unhandled;  ///< Neither handled nor consumed by any handler.
    uint64_t dropped;    ///< Refused with WEFT_FULL, or by a full reader or outlet.
    uint64_t carried;    ///< Left for the next dispatch.
    uint64_t duplicates; ///< Writers with another's index on one fork, and unsettled ties of keys.
    uint64_t coalesced;  ///< Left out because of `keep_last`, or skipped by a repeat far behind.
    uint64_t discarded;  ///< By weft_bus_discard or the gate.
    uint64_t unjoined;   ///< Writers on the frame's forks that still hold unflushed events.
} weft_report;

/// Creates a bus, or sets `*bus` to NULL. `desc` may be NULL. The whole budget is allocated now,
/// and touched only as it is used. Thread: any. Errors: WEFT_INVALID, WEFT_NO_MEMORY.
WEFT_API weft_result weft_bus_create(const weft_bus_desc *desc, weft_bus **bus);

/// Ends all subscriptions, frees the bus with its outlets, readers and pending events, and logs
/// unjoined writers. Ignores NULL.
/// Thread: the bus thread, with no producer or outlet receiver running. Errors: WEFT_BUSY in a
/// handler.
WEFT_API weft_result weft_bus_destroy(weft_bus *bus);

/// The bus's own writer, where a frame's work starts. It lives as long as the bus.
/// Thread: the bus thread.
WEFT_API weft_writer *weft_bus_writer(weft_bus *bus);

/// Delivers what is visible, and what its handlers publish, without ending the frame.
/// Thread: the bus thread. Errors: WEFT_BUSY in a handler; WEFT_CARRIED at `max_waves`;
/// WEFT_NO_MEMORY if the merge could not grow. In each case undelivered events wait.
WEFT_API weft_result weft_dispatch(weft_bus *bus);

/// Dispatches, then advances the frame by one and the time by `dt` seconds, which may be zero.
/// After a sleep (<weft/idle.h>) the time comes first, since it has passed already. Thread: the bus
/// thread. Errors: with WEFT_BUSY in a handler, or WEFT_INVALID for a `dt` that is negative or not
/// finite, the report is otherwise empty and the frame goes on.
WEFT_API weft_report weft_end_frame(weft_bus *bus, double dt);

/// The number of the current frame, from zero. Thread: the bus thread, or work that it joins.
WEFT_API uint64_t weft_bus_frame(const weft_bus *bus);

/// The sum of `dt` over all ended frames, in seconds. Thread: as weft_bus_frame.
WEFT_API double weft_bus_time(const weft_bus *bus);

/// The `dt` of the running weft_end_frame, or else of the last one. Thread: as weft_bus_frame.
WEFT_API double weft_bus_dt(const weft_bus *bus);

/// The bus's allocator, for libraries built on it. It lives as long as the bus. Thread: any.
WEFT_API const weft_allocator *weft_bus_allocator(const weft_bus *bus);

/// Has `trim` called at the end of every 256th frame, when the bus gives back the memory that it
/// has not needed since the last time, so that libraries built on it can do the same. `trim` must
/// not publish, send or subscribe. weft_unsubscribe_owner ends it. Thread: the bus thread. Errors:
/// WEFT_INVALID, WEFT_NO_MEMORY.
WEFT_API weft_result weft_bus_on_trim(weft_bus *bus, void (*trim)(void *user), void *user,
                                      const void *owner);

/// Gives 1, 2, 3 and so on. A rewind takes the count back. Thread: the bus thread.
WEFT_API uint64_t weft_bus_next_id(weft_bus *bus);

/// Reports a failure as the bus reports its own, for libraries built on it: logged once per frame
/// for each code, call and type, and shown in the frame's report. `type` may be NULL; `format` is
/// printf's. Returns `code`. Thread: the bus thread.
WEFT_API weft_result weft_bus_fail(weft_bus *bus, weft_result code, const char *call,
                                   const char *type, const char *format, ...);

// Ties an object to a bus, in a ring. Destroying the bus first calls `cut`, which must
// untie.
typedef struct weft_tether_ {
    struct weft_tether_ *next, *previous;
    void (*cut)(struct weft_tether_ *tether);
} weft_tether_;

WEFT_API void weft_bus_tie_(weft_bus *bus, weft_tether_ *tether);

WEFT_INLINE_ void weft_tether_untie_(weft_tether_ *tether) {
    if (!tether->next) return;
    tether->next->previous = tether->previous;
    tether->previous->next = tether->next;
    tether->next = tether->previous = NULL;
}

WEFT_END_C
#endif
