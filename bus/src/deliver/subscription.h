// Subscriptions, which belong to the bus thread. Observers are subscribers too, and a subscription
// to categories has a copy of itself in the list of each type that matches.
//
// Handlers may change them in the middle of a walk down a list. So a removed subscriber keeps its
// `next` and is not reused until no handler is running, and a walk skips those whose serial number
// was not yet given out when its event began. Its `on_end` waits just as long.
#pragma once

#include "../../include/weft/observer.h"
#include "../base/map.h"
#include "../base/spares.h"
#include "../types/type.h"

#define REMOVED UINT64_MAX

// A handler's rank is its priority. Readers come after any, and outlets last.
#define RANK_OF_OUTLETS INT64_MIN
#define RANK_OF_READERS (INT64_MIN + 1)

typedef struct Dispatcher Dispatcher;
typedef struct Audience Audience;

/// The ways in which subscriptions are found to be ended. Each is a kind in Subscriptions.index.
typedef enum Tie { TIE_ID = 1, TIE_OWNER, TIE_OUTLET, TIE_KEY, TIE_END } Tie;

typedef struct Subscriber {
    // What a walk reads.
    struct Subscriber *next;
    uint64_t serial; // In order of subscription, or REMOVED.
    weft_handler *handler;
    void *user;
    int64_t rank;
    weft_span_handler *span_handler;
    weft_outlet *outlet;
    struct Latest *latest;

    struct Subscriber *previous, *parent, *children[2]; // See list.h.
    union {
        struct Subscriber *next_copy; // Of a subscription to categories.
        struct Subscriber *next_removed;
    };
    struct {
        struct Subscriber *next, *previous;
    } ties[TIE_END - TIE_OWNER]; // To those with the same owner, outlet and key.

    Audience *audience;        // NULL unless it is in a type's list.
    weft_handler *run_handler; // `handler` in a loop of its own, or NULL; see <weft/handler.h>.
    weft_observer_desc *observer;
    void (*trim)(void *user);
    weft_loss_ *loss;
    void (*on_end)(void *user);
    const void *owner;
    const char *name;
    uint64_t key, categories;
    uint16_t agent; // Zero until it is first needed, and WEFT_AGENTS_ if the table was full.
    bool keyed, wants_latest, has_id;
} Subscriber;

typedef struct Subscriptions {
    Subscriber *to_categories, *observers, *hooks, *losses; // Lists.
    Map by_key;                                             // From a type's id and a key to a list.
    Map index;                                              // From a Tie and its word to a chain.
    uint64_t serial;
    uint64_t first_id; // An id is this plus a serial number, so those of two buses are far apart.
    Subscriber *removed, *last_removed; // A queue of those that have yet to be swept.
    Spares spares;
    bool closed; // The bus is being destroyed.
    struct {
        uint64_t id;
        const Type *type;
    } ended[16]; // Some that have lately, to say which type a stale id was for.
} Subscriptions;

void weft_subscriptions_init(Subscriptions *all);

/// Adds a copy of `model` to the list where it belongs. Returns false if memory ran out.
bool weft_subscriber_add(Dispatcher *dispatcher, const Subscriber *model, weft_subscription *id);

/// The same for a public call, which it reports as failing.
weft_result weft_subscriber_enrol(Dispatcher *dispatcher, const Subscriber *model,
                                  weft_subscription *id, const char *call, const char *type);

/// Gives a new type the subscriptions to its categories. If memory runs out, gives it none.
bool weft_subscriptions_join(Audience *audience);

// These do what the public calls to unsubscribe say.
weft_result weft_subscriptions_end_id(Dispatcher *dispatcher, weft_subscription id);
size_t weft_subscriptions_end_key(Dispatcher *dispatcher, const char *space, uint64_t key);

/// Ends the subscriptions of an owner or to an outlet, and returns how many.
size_t weft_subscriptions_end_all(Dispatcher *dispatcher, Tie tie, const void *whose);

bool weft_subscriptions_have(const Subscriptions *all, weft_subscription id);

/// Whether a subscriber with this `user` has been removed, and is yet to be told.
bool weft_subscriptions_is_ending(const Subscriptions *all, const void *user);

/// Ends all that get a type, and its release hook. The caller sweeps.
void weft_subscriptions_leave(Audience *audience);

/// Ends those that have an `on_end`, and lets no more begin.
void weft_subscriptions_close(Dispatcher *dispatcher);

/// Calls the `on_end` of removed subscribers, and makes them fit for reuse.
void weft_subscriptions_sweep(Dispatcher *dispatcher);
void weft_subscriptions_trim(Subscriptions *all, const weft_allocator *allocator);
void weft_subscriptions_destroy(Dispatcher *dispatcher);

// In subscribe.c: the public calls that add one, with their checks.
weft_result weft_subscribe_checked(Dispatcher *dispatcher, const weft_type *type,
                                   const weft_subscription_desc *desc, weft_handler *run_handler);
weft_result weft_observe_checked(Dispatcher *dispatcher, const weft_observer_desc *desc);
weft_result weft_on_trim_checked(Dispatcher *dispatcher, void (*trim)(void *user), void *user,
                                 const void *owner);
