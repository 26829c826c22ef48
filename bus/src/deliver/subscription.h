// Subscriptions, which belong to the bus thread. Observers are subscribers too, and a subscription
// to categories has a copy of itself in the list of each type that matches.
//
// Handlers may change them in the middle of a walk down a list. So a removed subscriber keeps its
// `next` and is not reused until no handler is running, and a walk skips those whose serial number
// was not yet given out when its event began.
#pragma once

#include "../../include/weft/observer.h"
#include "../base/map.h"
#include "../base/spares.h"
#include "../types/type.h"

#define REMOVED UINT64_MAX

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
    int64_t rank; // The priority; for an outlet, less than any.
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
    const void *owner;
    const char *name;
    uint64_t key, categories;
    bool keyed, wants_latest, has_id;
} Subscriber;

typedef struct Subscriptions {
    Subscriber *to_categories, *observers, *trimmers; // Lists.
    Map by_key;                                       // From a type's id and a key to a list.
    Map index;                                        // From a Tie and its word to a chain.
    uint64_t serial;
    uint64_t first_id;   // An id is this plus a serial number, so those of two buses are far apart.
    Subscriber *removed; // Since a handler began to run.
    Spares spares;
    struct {
        uint64_t id;
        const Type *type;
    } ended[16]; // Some that have lately, to say which type a stale id was for.
} Subscriptions;

void weft_subscriptions_init(Subscriptions *all);

/// Adds a copy of `model` to the list where it belongs. Returns false if memory ran out.
bool weft_subscriber_add(Dispatcher *dispatcher, const Subscriber *model, weft_subscription *id);

/// Gives a new type the subscriptions to its categories. If memory runs out, gives it none.
bool weft_subscriptions_join(Audience *audience);

// These do what the public calls to unsubscribe say.
weft_result weft_subscriptions_end_id(Dispatcher *dispatcher, weft_subscription id);
size_t weft_subscriptions_end_key(Dispatcher *dispatcher, const char *space, uint64_t key);

/// Ends the subscriptions of an owner or to an outlet, and returns how many.
size_t weft_subscriptions_end_all(Dispatcher *dispatcher, Tie tie, const void *whose);

/// Makes removed subscribers fit for reuse. No handler may be running.
void weft_subscriptions_sweep(Subscriptions *all);
void weft_subscriptions_trim(Subscriptions *all, const weft_allocator *allocator);
void weft_subscriptions_destroy(Dispatcher *dispatcher);

// In subscribe.c: the public calls that add one, with their checks.
weft_result weft_subscribe_checked(Dispatcher *dispatcher, const weft_type *type,
                                   const weft_subscription_desc *desc, weft_handler *run_handler);
weft_result weft_observe_checked(Dispatcher *dispatcher, const weft_observer_desc *desc);
weft_result weft_on_trim_checked(Dispatcher *dispatcher, void (*trim)(void *user), void *user,
                                 const void *owner);
