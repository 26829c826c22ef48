// The dispatcher takes a wave and calls the handlers. All in this file belongs to the bus thread.
#pragma once

#include "../base/atomics.h"
#include "../order/wave.h"
#include "../types/counts.h"
#include "subscriber.h"

typedef struct Dispatcher Dispatcher;

/// What the loop calls for a record.
typedef struct Route {
    weft_handler *call;
    void *user;
} Route;

/// The event now being handled, and where it came from. The loop has one, and a send or a batch
/// makes its own on the stack.
typedef weft_delivery_ Delivery;

/// The release hook that a type's payloads get; see frame/drain.h.
typedef struct Release {
    weft_release *call;
    void *user;
} Release;

/// Who listens to one type.
typedef struct Audience {
    weft_team_ team;         // First, so that a team's loop leads here.
    Subscriber *subscribers; // To any key.
    Dispatcher *dispatcher;
    const Type *type;
    Route handlers;                         // Calls the subscribers for one event,
    Route runs;                             // and for a run of them in the loop.
    uint32_t counts[ROLE_OUTLET + 1];       // Of its listeners, by role,
    uint32_t keyed_count;                   // and how many of those are for one key.
    uint32_t first_gathered, last_gathered; // Of this wave, if it is batched. Counted from one.
    uint32_t unnamed_readers;
    uint32_t copy;          // Which copy of team.c's loop it has, counted from one.
    bool unpacking;         // It is batched, but its events are now going through the loop.
    uint32_t needed_by;     // How many keep it from being unregistered,
    const char *why_needed; // and why the last of them does.
    Subscriber *hooks;      // The owners of its release hook.
    Release release;        // The first of those, or the last while it ends.
} Audience;

static inline bool has_handler(const Audience *audience) {
    const uint32_t *counts = audience->counts;
    return counts[ROLE_HANDLER] || counts[ROLE_SPAN_HANDLER] || counts[ROLE_READER];
}

/// Payloads of one batched type that lie side by side in a stretch's slab.
typedef struct Gathered {
    uint64_t cause;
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
    void *single;            // Room for the largest event, to give packed payloads headers.
    bool unpacking;          // The loop is in that room.
} Batches;

/// An event that the witnesses have been told of.
typedef struct Told {
    uint32_t index;
    bool cosmetic;
    uint64_t digest, position; // Among all that were digested. Zero if it was not.
} Told;

/// A sum of digests, since the witnesses last took it.
typedef struct Digests {
    uint64_t sum;
    uint64_t count, taken; // Of all that were ever added.
} Digests;

/// How far the witnesses have been told; see witness.c.
typedef struct Telling {
    const unsigned char *next; // The first record of the loop's stretch that they have not met,
    uint64_t cause;            // and its cause.
    const weft_event *newest;  // The last that they have met, until its handlers are done with it.
    Told told;
    Digests events, delays;
    size_t sighted;
    bool awaits_verdicts;
} Telling;

enum { MOST_SIGHTINGS = 128, MOST_STRETCH_BYTES = 64 << 10 };

/// Room that is touched only while there are witnesses.
typedef struct Scratch {
    weft_sighting_ sightings[MOST_SIGHTINGS];
    _Alignas(8) unsigned char stretch[MOST_STRETCH_BYTES + 16]; // As it was published.
} Scratch;

/// Observers and the profiler. While neither is in use, no route leads to them.
typedef struct Watch {
    bool on;      // There are observers, or profiling is on.
    bool singly;  // Some must be called before and after each event.
    bool counts;  // Some want counts,
    bool blames;  // some causes,
    bool digests; // some digests,
    bool sights;  // and some sightings.
    bool zones;   // Handlers are timed or hooked.
    bool profiled;
    uint64_t late_causes_from; // The first frame whose number no other has had.
    weft_profile_desc profile;
    Telling telling;
} Watch;

/// A bus's outlets, and all that they need of it.
typedef struct Outlets {
    weft_outlet *first;
    const Types *types;
    const Simulation *now;
    const Horizon *horizon;
    const weft_allocator *allocator;
    Counts *counts;
} Outlets;

/// A bus's readers, in order of creation.
typedef struct Readers {
    struct weft_reader *first, *last;
    Map by_name; // From its hash.
} Readers;

struct Dispatcher {
    weft_loop_ loop;   // First, so that a handler's writer leads here.
    Delivery *current; // The innermost.
    uint32_t depth;    // How many calls are under way that run the program's code.
    uint32_t send_depth;
    uint32_t teams; // How many audiences have had one.

    const Wave *wave;
    Simulation *now;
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

    Scratch scratch;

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
    dispatcher->now->report.delivered--;
    return WEFT_HANDLED;
}

// These declare `observer` for each one that has this callback.
#define FOR_OBSERVERS_IN(list, callback, serial_limit)                                             \
    FOR_SUBSCRIBERS (at, list, serial_limit)                                                       \
        for (const weft_observer_desc *observer = observer_of(at); observer && observer->callback; \
             observer = NULL)
#define FOR_OBSERVERS(dispatcher, callback, serial_limit) \
    FOR_OBSERVERS_IN ((dispatcher)->subscriptions.lists[ROLE_OBSERVER], callback, serial_limit)
#define FOR_WITNESSES(dispatcher, callback) \
    FOR_OBSERVERS (dispatcher, witness_ && observer->witness_->callback, REMOVED)

// These two go around the program's code. Inside, it may do what a handler may.

static inline void dispatcher_enter(Dispatcher *dispatcher) {
    dispatcher->depth++;
}

static inline void dispatcher_leave(Dispatcher *dispatcher) {
    assert(dispatcher->depth > 0);
    dispatcher->depth--;
}

/// What the loop has yet to deliver of its stretch, which may be an unpacked one.
static inline WaveRest dispatcher_place(const Dispatcher *dispatcher) {
    const Delivery *at = &dispatcher->loop.delivery;
    return at->source ? (WaveRest){at->source, (unsigned char *)at->event + at->event->stride_}
                      : (WaveRest){0};
}

/// What it has yet to deliver of the wave.
static inline WaveRest dispatcher_rest(const Dispatcher *dispatcher) {
    return dispatcher->batches.unpacking ? (WaveRest){0} : dispatcher_place(dispatcher);
}

static inline void audience_choose_release(Audience *audience) {
    const Subscriber *first = audience->hooks;
    audience->release = first ? (Release){first->release, first->user} : (Release){0};
}

static inline void audience_need(Audience *audience, const char *why) {
    assert(why || audience->needed_by);
    audience->needed_by += why ? 1 : UINT32_MAX;
    if (why) audience->why_needed = why;
}

/// For a call that changes what later input does. A replay then feeds none in ahead of it.
static inline void dispatcher_note_act(Dispatcher *dispatcher, const Type *type) {
    Simulation *now = dispatcher->now;
    now->has_acted |= now->dispatch && !dispatcher->depth && !(type && type->cosmetic);
}

static inline void dispatcher_set_fallback(Dispatcher *dispatcher, Route fallback) {
    dispatcher_note_act(dispatcher, NULL);
    dispatcher->fallback = fallback;
}
