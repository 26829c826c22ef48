// The dispatcher takes a wave and calls the handlers. All in this file belongs to the bus thread.
#pragma once

#include "../../include/weft/release.h"
#include "../base/atomics.h"
#include "../order/wave.h"
#include "../types/counts.h"
#include "subscription.h"

/// What the loop calls for a record.
typedef struct Route {
    weft_handler *call;
    void *user;
} Route;

/// The event now being handled, and where it came from. The loop has one, and a send or a batch
/// makes its own on the stack.
typedef weft_delivery_ Delivery;

/// A type's release hook; see frame/release.h.
typedef struct Release {
    weft_release *call;
    void *user;
    const void *owner;
} Release;

/// Who listens to one type.
struct Audience {
    Subscriber *subscribers; // To any key.
    Dispatcher *dispatcher;
    const Type *type;
    Route handlers; // Calls the subscribers for one event.
    uint32_t handler_count, span_handler_count, keyed_count;
    uint32_t copier_count;                  // Readers and outlets.
    uint32_t first_gathered, last_gathered; // Of this wave, if it is batched. Counted from one.
    uint32_t needed_by;                     // Scenes that have it as a component.
    bool cosmetic;
    bool owning; // It has, or has had, this:
    Release release;
};

/// Payloads of one batched type that lie side by side in a stretch's slab.
typedef struct Gathered {
    uint32_t stretch; // Its number in the wave.
    uint32_t next;    // Of the same type, counted from one.
    int32_t offset;   // From the stretch's beginning.
    uint16_t size, count;
} Gathered;

/// A wave gathers the events of batched types, and delivers them at its end.
typedef struct Batches {
    ARRAY(const Type *) types; // In order of name.
    ARRAY(Gathered) gathered;
    ARRAY(weft_span) spans;
    ARRAY(uint8_t) verdicts; // One for each event, where handlers get events singly as well.
    void *single;            // Room for one event, to give a packed payload a header.
} Batches;

enum { SERIES_EVENTS = 256, SERIES_BYTES = 4096 };

/// Events that the observers have yet to be told of; see watch.c.
typedef struct Series {
    size_t count;
    bool in_handler; // The last has no verdict yet.
    weft_observation first;
    uint8_t verdicts[SERIES_EVENTS];
    unsigned char payloads[SERIES_BYTES];
} Series;

/// Observers and the profiler. While neither is in use, no route leads to them.
typedef struct Watch {
    bool on;    // There are observers, or profiling is on.
    bool zones; // Handlers are timed or hooked.
    bool profiled;
    bool in_series;      // Every observer can take its events so.
    uint32_t indexes[2]; // The next in this frame: of the simulation, and cosmetic.
    Agents *agents;      // NULL unless an observer wants them.
    weft_profile_desc profile;
    Series series;
} Watch;

/// A bus's outlets, and all that they need of it.
typedef struct Outlets {
    weft_outlet *first;
    const Types *types;
    const Clock *clock;
    const weft_allocator *allocator;
    Reporter *reporter;
} Outlets;

/// A bus's readers, in order of creation.
typedef struct Readers {
    struct weft_reader *first, *last;
    Map by_name; // From its hash.
} Readers;

struct Dispatcher {
    weft_loop_ loop;   // First, so that a handler's writer leads here.
    Delivery *current; // The innermost.
    uint32_t depth;    // Dispatches and sends under way.
    uint32_t send_depth;
    const char *restored_by; // The call that has loaded a state, until the next dispatch has ended.

    const Wave *wave;
    const Clock *clock;
    const Types *types;
    Counts *counts;
    const weft_allocator *allocator;

    ARRAY(Audience *) audiences; // By id.
    Subscriptions subscriptions;
    Route fallback;
    Batches batches;
    Watch watch;
    Outlets outlets;
    Readers readers;
    ARRAY(unsigned char) sent[WEFT_MAX_SEND_DEPTH]; // For events too large for the stack.

    // The handler array. Last, because only the entries of registered types are ever touched.
    weft_handler *routes[RECORD_IDS];
    void *route_users[RECORD_IDS];
    _Atomic(bool) has_listener[TYPE_IDS]; // Any thread reads it. Relaxed: it publishes nothing.
};

static inline Audience *audience_of(const Dispatcher *dispatcher, const Type *type) {
    return dispatcher->audiences.at[type->desc.id_];
}

static inline void set_route(Dispatcher *dispatcher, uint32_t id, Route route) {
    dispatcher->loop.run_limit = NULL; // A run under way must come back and look again.
    dispatcher->routes[id] = route.call;
    dispatcher->route_users[id] = route.user;
}

/// What a route returns for a record that it did not deliver. The loop counts every record.
static inline weft_verdict pass_record(Dispatcher *dispatcher) {
    dispatcher->counts->reporter.frame.delivered--;
    return WEFT_HANDLED;
}

/// Finishes with the subscriptions that have ended. No handler may be running.
static inline void subscriptions_sweep(Dispatcher *dispatcher) {
    if (dispatcher->subscriptions.removed) weft_subscriptions_sweep(dispatcher);
}

// In dispatcher.c.

/// `dispatcher` starts zeroed, up to its routes. The caller begins the writer.
void weft_dispatcher_init(Dispatcher *dispatcher, const Wave *wave, const Clock *clock,
                          const Types *types, Counts *counts, const weft_allocator *allocator);

/// Gives a new type its audience and its route. Returns false if memory ran out.
bool weft_dispatcher_admit(Dispatcher *dispatcher, const Type *type);

/// Makes room for a wave. Returns false if memory ran out.
bool weft_dispatcher_reserve(Dispatcher *dispatcher, const Needs *needs);

/// Refuses a call that a handler must not make, and names the type that it is handling.
weft_result weft_dispatcher_fail_busy(Dispatcher *dispatcher, const char *call);

void weft_dispatcher_trim(Dispatcher *dispatcher);
void weft_dispatcher_destroy(Dispatcher *dispatcher);

/// Delivers the wave: its stretches, and then its batches. In loop.c.
void weft_deliver_wave(Dispatcher *dispatcher);

/// weft_bus_send, or weft_bus_ask if there is somewhere to put the `answer`. In send.c.
weft_sent weft_deliver_now(Dispatcher *dispatcher, const weft_type *type, Source source,
                           void *answer, const char *call);

#ifdef WEFT_VALIDATE
/// Asserts all that must hold between waves.
void weft_dispatcher_validate(const Dispatcher *dispatcher);
#endif
