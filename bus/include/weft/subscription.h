// Handlers and their subscriptions. Include <weft/weft.h> rather than this file.
#ifndef WEFT_SUBSCRIPTION_H
#define WEFT_SUBSCRIPTION_H

#include "writer.h"

WEFT_BEGIN_C

typedef enum weft_verdict {
    WEFT_IGNORED = 0, ///< Not for this handler. If all say so, the event is unhandled.
    WEFT_HANDLED,     ///< Dealt with. Later handlers still get it.
    WEFT_CONSUMED,    ///< Dealt with. No later handler or outlet gets it.
} weft_verdict;

/// Runs on the bus thread, and must return: no longjmp and no exception. `writer` is the bus's.
typedef weft_verdict weft_handler(const weft_event *event, weft_writer *writer, void *user);

/// Payloads of one batched type that lie side by side.
typedef struct weft_span {
    const void *payloads;
    size_t count;
    size_t first; ///< How many events the earlier spans of the batch hold.
    size_t size;  ///< Of each payload: the type's, or more for one that was emplaced so.
} weft_span;

/// A wave's events of one batched type. It lives, with all it points to, until the handler returns.
typedef struct weft_batch {
    const weft_type *type;
    const weft_span *spans;
    size_t span_count;
    size_t event_count;
} weft_batch;

/// A handler of a whole batch. Its verdict covers every event in it.
typedef weft_verdict weft_span_handler(const weft_batch *batch, weft_writer *writer, void *user);

typedef struct weft_outlet weft_outlet;

/// Names a subscription on one bus. All zero names none, and a stale one never names a newer one.
typedef struct weft_subscription {
    uint64_t id;
} weft_subscription;

/// Set exactly one of `handler`, `span_handler` and `outlet`.
typedef struct weft_subscription_desc {
    weft_handler *handler;
    weft_span_handler *span_handler; ///< For a batched type.
    weft_outlet *outlet;             ///< Gets a copy after the handlers; see <weft/outlet.h>.
    void *user;
    int priority;          ///< Higher runs first; equals run in subscription order.
    bool latest;           ///< With `outlet`: the newest event reaches it even when it is full.
    weft_subscription *id; ///< Receives the id, if not NULL.
    uint64_t categories;   ///< In place of a type: all that have any of these, now or later.
    uint64_t key;          ///< Only events with this key.
    bool keyed;            ///< Whether `key` counts even if it is zero. The macros set it for you.
    const void *owner;     ///< For weft_unsubscribe_owner.
    const char *name;      ///< For profiles and recordings. It must outlast the subscription.
    /// Called once with `user` when the subscription has ended, however that happened, as soon as
    /// no handler is running. It may do what a handler may. If subscribing fails, it is never
    /// called.
    void (*on_end)(void *user);
    /// With `outlet`: the fields that make two events the same, as in "id, source", when a frame is
    /// simulated again. By default all do.
    const char *same;
} weft_subscription_desc;

/// Subscribes to a type, or with NULL to `categories`, starting with the next event; for a type
/// that has a span handler, with the next batch. Thread: the bus thread, also in a handler. Errors:
/// WEFT_UNREGISTERED, WEFT_INVALID, WEFT_NO_MEMORY; WEFT_CONFLICT for a command's second handler,
/// or an outlet for payloads that own memory; WEFT_BUSY while the bus is being destroyed.
WEFT_API weft_result weft_bus_subscribe(weft_bus *bus, const weft_type *type,
                                        const weft_subscription_desc *desc);

/// Ends a subscription: its handler is never called again.
/// Thread: the bus thread, also in a handler. Errors: WEFT_STALE, also for another bus's id.
WEFT_API weft_result weft_unsubscribe(weft_bus *bus, weft_subscription subscription);

/// Ends all subscriptions and observers of an owner, and returns how many. Thread: as above.
WEFT_API size_t weft_unsubscribe_owner(weft_bus *bus, const void *owner);

/// Ends all subscriptions to one key, over the types whose keys count `space`, and returns how
/// many. Thread: as above.
WEFT_API size_t weft_unsubscribe_key(weft_bus *bus, const char *space, uint64_t key);

/// Whether a subscription or an observer has begun on this bus and not ended. Thread: as above.
WEFT_API bool weft_subscription_alive(const weft_bus *bus, weft_subscription subscription);

/// Whether any handler, reader or outlet subscribes to a type, for any key. Observers and the
/// fallback do not count. It costs two loads. Thread: any.
WEFT_API bool weft_bus_has_listener(const weft_bus *bus, const weft_type *type);

/// Sets who gets the events that nobody handled, or with NULL nobody. They still count as
/// unhandled. Thread: the bus thread, also in a handler.
WEFT_API void weft_bus_set_fallback(weft_bus *bus, weft_handler *fallback, void *user);

enum { WEFT_MAX_SEND_DEPTH = 32 };

typedef struct weft_sent {
    weft_result result;
    weft_verdict verdict;
} weft_sent;

/// Runs the handlers of a copy of the payload now, with no batching or coalescing. What they
/// publish waits as usual. It may flush the bus's writer. Thread: as above. Errors:
/// WEFT_UNREGISTERED, WEFT_TOO_LARGE, WEFT_INVALID, WEFT_NO_MEMORY; WEFT_LIMIT if sends nest deeper
/// than WEFT_MAX_SEND_DEPTH.
WEFT_API weft_sent weft_bus_send(weft_bus *bus, const weft_type *type, const void *payload,
                                 size_t size);

/// weft_bus_send that writes the payload back as the handlers amended it.
/// Thread and errors: as there; also WEFT_INVALID if the payload owns memory.
WEFT_API weft_sent weft_bus_ask(weft_bus *bus, const weft_type *type, void *payload, size_t size);

/// weft_bus_ask for a declared type.
#define weft_ask(bus, T, pointer) \
    weft_bus_ask(bus, weft_typeof(T), 1 ? (pointer) : (T *)NULL, WEFT_SIZEOF_(T))

/// weft_send(bus, T, designators...) is weft_bus_send for a declared type.
#define weft_send(bus, ...) weft_bus_send(bus, WEFT_EVENT_(__VA_ARGS__))

/// weft_subscribe_categories(bus, mask, designators...) is weft_bus_subscribe for categories.
#define weft_subscribe_categories(bus, mask, ...) \
    WEFT_SUBSCRIBE_(bus, NULL, NULL, NULL, .categories = (mask), __VA_ARGS__)

/// weft_subscribe(bus, T, designators...) is weft_bus_subscribe for a declared type.
#define weft_subscribe(bus, T, ...) WEFT_SUBSCRIBE_(bus, weft_typeof(T), NULL, NULL, __VA_ARGS__)

// The macros start with a key that nobody has, so that `.key = 0` can be told from no key. The
// user's designator then overrides it, as C allows.
#define WEFT_NO_KEY_ UINT64_C(0xd6e8feb86659fd93)
#define WEFT_SUBSCRIBE_(bus, type, loops, name, ...) \
    WEFT_OVERRIDING_(weft_bus_listen_as_(            \
        bus, type, loops, name, &(weft_subscription_desc){.key = WEFT_NO_KEY_, __VA_ARGS__}))
// clang-format off
#if defined(__clang__)
#define WEFT_OVERRIDING_(call)                                    \
    _Pragma("clang diagnostic push")                              \
    _Pragma("clang diagnostic ignored \"-Winitializer-overrides\"") \
    call                                                          \
    _Pragma("clang diagnostic pop")
#elif defined(__GNUC__)
#define WEFT_OVERRIDING_(call)                                \
    __extension__({                                           \
        _Pragma("GCC diagnostic push")                        \
        _Pragma("GCC diagnostic ignored \"-Woverride-init\"") \
        weft_result weft_result_ = call;                      \
        _Pragma("GCC diagnostic pop")                         \
        weft_result_;                                         \
    })
#else
#define WEFT_OVERRIDING_(call) call
#endif
// clang-format on

struct weft_loops_;
WEFT_API weft_result weft_bus_listen_as_(weft_bus *bus, const weft_type *type,
                                         const struct weft_loops_ *loops, const char *name,
                                         weft_subscription_desc *desc);

// weft_bus_send for a payload that is built in place.
WEFT_API weft_sent weft_bus_send_built_(weft_bus *bus, const weft_type *type, size_t size,
                                        weft_builder_ *build, void *from);

WEFT_END_C
#endif
