// Watching every event, and controlling what comes in from outside. Recorders are built on this.
//
// Every call and callback belongs to the bus thread. What a callback gets lives until it returns.
#ifndef WEFT_OBSERVER_H
#define WEFT_OBSERVER_H

#include "delay.h"

WEFT_BEGIN_C

typedef enum weft_origin {
    WEFT_FROM_FRAME,   ///< The bus's writer, or work forked from it.
    WEFT_FROM_OUTSIDE, ///< A post or an open writer.
    WEFT_FROM_LATE,
    WEFT_FROM_CARRIED,
    WEFT_FROM_DELAYED,
    WEFT_FROM_SENT,
} weft_origin;

/// The event whose handler published another. It is known if the bus was observed or recorded at
/// the time, and may be forgotten after 2^22 frames.
typedef struct weft_cause {
    uint64_t frame;
    uint32_t index;
    bool known;
    bool batch;    ///< A span handler did, and `index` is that of the batch's first event.
    bool cosmetic; ///< Which of the frame's two counts `index` is in.
} weft_cause;

typedef struct weft_observation {
    const weft_event *event;
    const weft_type *type;
    const void *payload; ///< The event's,
    size_t size;         ///< and its size.
    uint64_t frame;
    uint32_t dispatch; ///< How many dispatches of this frame have ended.
    uint32_t wave;
    uint32_t index; ///< Counts the frame's events from zero, cosmetic ones apart from the others.
    bool cosmetic;
    weft_origin origin;
    weft_verdict verdict; ///< Set for the `verdict` callback.
    weft_cause cause;
    uint32_t agent_; ///< Set in a recording.
} weft_observation;

/// Any callback may be NULL. They must not publish, send or subscribe, but `dispatch` may post and
/// feed.
typedef struct weft_observer_desc {
    /// Before an event's handlers, with the payload as it was published.
    void (*event)(const weft_observation *observation, void *user);
    /// After them. Sent events, and the rest of a batch, can come between the two.
    void (*verdict)(const weft_observation *observation, void *user);
    /// Before a dispatch looks for events. `number` counts from zero in each frame.
    void (*dispatch)(uint32_t number, void *user);
    /// When a frame has ended.
    void (*frame)(uint64_t frame, double dt, const weft_report *report, void *user);
    /// When an outside writer's delay or repeat takes effect, or with a NULL `event` its cancel.
    void (*outside_delay)(weft_when when, bool repeats, const weft_event *event, void *user);
    void *user;
    const void *owner;     ///< For weft_unsubscribe_owner.
    weft_subscription *id; ///< Receives the id for weft_unsubscribe, if not NULL.
    /// When weft_bus_rewind has gone back to `frame`. It may do what a handler may.
    void (*rewind)(uint64_t frame, void *user);
    const struct weft_witness_ *witness_;
} weft_observer_desc;

/// Adds an observer, starting with the next event. With `event` or `verdict`, typed handlers get
/// their events one by one. With only `rewind`, it costs nothing. Errors: WEFT_INVALID,
/// WEFT_NO_MEMORY.
WEFT_API weft_result weft_bus_observe(weft_bus *bus, const weft_observer_desc *desc);

/// Marks a type as lying outside the simulation. Its events are observed as `cosmetic`, and hashes
/// and replays leave them out. What they cause goes by its own type. Errors: WEFT_UNREGISTERED.
WEFT_API weft_result weft_bus_set_cosmetic(weft_bus *bus, const weft_type *type, bool cosmetic);

/// Whether a type is marked so.
WEFT_API bool weft_bus_is_cosmetic(const weft_bus *bus, const weft_type *type);

/// Says whether outside events of a type get in. It may test the type's categories.
typedef bool weft_gate(const weft_type *type, void *user);

/// Discards the outside events, delays and cancels whose type `gate` refuses. NULL admits all.
WEFT_API void weft_bus_set_gate(weft_bus *bus, weft_gate *gate, void *user);

/// weft_writer_open for events that pass the gate, and are never held. What it flushes in an
/// observer's `dispatch` callback enters that very dispatch. A replay has the recorded ones
/// already, and so admits only those that are cosmetic. Thread: any.
WEFT_API weft_writer weft_writer_feed(weft_bus *bus);

WEFT_END_C
#endif
