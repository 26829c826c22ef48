// Subscribers: all that can be ended by an id or an owner. They belong to the bus thread. Each role
// has a struct of its own, which starts with what they share.
//
// Handlers may change them in the middle of a walk down a list. So one that has ended keeps its
// `next` and is not reused until no handler is running, and a walk skips those whose serial number
// was not yet given out when its event began. Its `on_end` waits just as long.
#pragma once

#include "../../include/weft/observer.h"
#include "../../include/weft/release.h"
#include "../base/map.h"
#include "../base/spares.h"
#include "sameness.h"

#define REMOVED UINT64_MAX

// A handler's rank is its priority. Readers come after any, and outlets last.
#define RANK_OF_OUTLETS INT64_MIN
#define RANK_OF_READERS (INT64_MIN + 1)

typedef enum Role {
    ROLE_HANDLER, // These three are a Listener,
    ROLE_SPAN_HANDLER,
    ROLE_READER,
    ROLE_OUTLET,   // this an OutletListener,
    ROLE_OBSERVER, // these two an Observer, of which the second hears only of rewinds,
    ROLE_REWIND,
    ROLE_TRIM, // and the rest need nothing more.
    ROLE_PORTER,
    ROLE_RELEASE,
    ROLES,
} Role;

/// What subscribers can share, and be ended by. Each is a kind in Subscriptions.index.
typedef enum Chain { CHAIN_ID = 1, CHAIN_OWNER, CHAIN_TYPE, CHAIN_KEY, CHAIN_OUTLET, CHAINS } Chain;

typedef struct Links {
    struct weft_subscriber_ *next, *previous;
} Links;

typedef struct weft_subscriber_ {
    // What a walk reads.
    struct weft_subscriber_ *next;
    uint64_t serial; // In order of subscription, or REMOVED.
    union {
        weft_handler *handler;
        weft_span_handler *span_handler;
        void (*trim)(void *user);
        const weft_porter_ *porter;
        weft_release *release;
    };
    void *user;
    int64_t rank;
    uint8_t role;
    bool has_id;
    struct Audience *audience; // NULL unless it is for one type.
    const void *owner;

    void (*on_end)(void *user);
    struct weft_subscriber_ *previous, *children[2]; // See list.h.
    union {
        struct weft_subscriber_ *parent;
        struct weft_subscriber_ *next_ended;
    };
    Links by_owner, by_type;
} Subscriber;

/// A listener for the key of an object that is gone, but that a rewind may bring back. It is in no
/// list, and a walk takes it for one that has ended. It can still be found, and ended.
typedef struct Suspension {
    const void *by; // NULL unless it is suspended.
    uint64_t serial, since;
    Links by_age;
    bool superseded; // Its key has gone to another object.
} Suspension;

/// One that gets events. For categories it has no audience, and owns a copy of itself in the list
/// of each type that matches.
typedef struct Listener {
    Subscriber subscriber;
    weft_loops_ loops;
    const char *name;
    uint64_t categories, key;
    Links by_key;
    Suspension suspension;
    uint16_t agent; // Zero until it is first needed, and WEFT_AGENTS_ if the table was full.
    bool keyed;
} Listener;

typedef struct OutletListener {
    Listener listener;
    weft_outlet *outlet;
    struct Latest *latest;
    Links by_outlet;
    Sameness same;
    bool wants_latest;
} OutletListener;

typedef struct Observer {
    Subscriber subscriber;
    weft_observer_desc desc;
} Observer;

static inline bool is_listener(const Subscriber *subscriber) {
    return subscriber->role <= ROLE_OUTLET;
}

static inline Listener *as_listener(const Subscriber *subscriber) {
    assert(is_listener(subscriber));
    return (Listener *)subscriber;
}

static inline OutletListener *as_outlet_listener(const Subscriber *subscriber) {
    assert(subscriber->role == ROLE_OUTLET);
    return (OutletListener *)subscriber;
}

static inline const weft_observer_desc *observer_of(const Subscriber *subscriber) {
    assert(subscriber->role == ROLE_OBSERVER || subscriber->role == ROLE_REWIND);
    return &((const Observer *)subscriber)->desc;
}

/// Declares `at` for each subscriber of a list that had begun by `serial_limit`, and has not ended.
#define FOR_SUBSCRIBERS(at, first, serial_limit)              \
    for (const Subscriber *at = first; at; (at) = (at)->next) \
        if ((at)->serial < (serial_limit))

typedef struct Subscriptions {
    Subscriber *lists[ROLES]; // Of those with no audience. All listeners are in the first.
    Map by_key;               // From a type's id and a key to a list.
    Map index;                // From a Chain and its word to the newest subscriber in it.
    uint64_t serial;
    uint64_t first_id; // An id is this plus a serial number, so those of two buses are far apart.
    Subscriber *first_ended, *last_ended; // A queue of those that have yet to be finished with.
    Subscriber *oldest_suspended, *newest_suspended;
    uint64_t age; // In new frames. It may stand still while none is suspended.
    Spares spares[ROLES];
    bool closed; // The bus is being destroyed.
    struct {
        uint64_t id;
        const Type *type;
    } stale[16]; // Some that have ended lately, to say which type a stale id was for.
} Subscriptions;
