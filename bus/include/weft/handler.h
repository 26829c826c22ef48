// Typed handlers, which get their payload with no cast or check. Include <weft/weft.h> rather than
// this file.
//
//     static weft_verdict on_damage(const Damage *hit, weft_writer *writer, void *user) { ... }
//     WEFT_HANDLER(Damage, on_damage);
//
//     weft_listen(bus, on_damage, .user = world);
//
// That is an ordinary subscription in every way. Where it is a type's only one, the handler is also
// inlined into a loop that takes a whole run of events in one call.
#ifndef WEFT_HANDLER_H
#define WEFT_HANDLER_H

#include "subscription.h"

WEFT_BEGIN_C

/// Makes `function` a handler of the declared type `T` for weft_listen, within this source file. It
/// goes after the function. Any other parameter or result types are an error at compile time.
/// For C only: in C++, weft::subscribe does the same for a lambda or a member function.
#define WEFT_HANDLER(T, function)                                                                  \
    static WEFT_UNUSED_ weft_verdict function##_weft_one(                                          \
        const weft_event *weft_event_, weft_writer *weft_writer_, void *weft_user_) {              \
        return function((const T *)weft_payload_(weft_event_, WEFT_ALIGNOF_(T)), weft_writer_,     \
                        weft_user_);                                                               \
    }                                                                                              \
    static WEFT_UNUSED_ weft_verdict function##_weft_run(                                          \
        const weft_event *weft_event_, weft_writer *weft_writer_, void *weft_user_) {              \
        weft_run_ weft_at_ = weft_run_begin_(weft_event_, weft_writer_);                           \
        if (WEFT_LIKELY_(!weft_run_goes_on_(&weft_at_)))                                           \
            return function##_weft_one(weft_event_, weft_writer_, weft_user_);                     \
        do                                                                                         \
            weft_at_.verdict =                                                                     \
                function((const T *)weft_payload_(weft_at_.event, WEFT_ALIGNOF_(T)), weft_writer_, \
                         weft_user_);                                                              \
        while (weft_run_next_(&weft_at_));                                                         \
        return weft_run_end_(&weft_at_);                                                           \
    }                                                                                              \
    WEFT_INLINE_ const weft_type *function##_weft_handles(void) {                                  \
        return weft_typeof(T);                                                                     \
    }                                                                                              \
    _Static_assert(                                                                                \
        _Generic(&function, weft_verdict(*)(const T *, weft_writer *, void *) : 1, default : 0),   \
        #function " must be: weft_verdict " #function "(const " #T " *, weft_writer *, void *)")

/// weft_listen(bus, function, designators...) is weft_subscribe for a function that WEFT_HANDLER
/// has named. The designators are optional, and `name` is the function's by default. Thread and
/// errors: as weft_bus_subscribe.
#define weft_listen(bus, ...) WEFT_LISTEN_(bus, __VA_ARGS__, )

/// The bus that a writer publishes to, or NULL if it never began. Thread: the writer's owner.
WEFT_API weft_bus *weft_writer_bus(const weft_writer *writer);

/// For the writer that a handler gets: the event that it is handling, to read its size or amend it.
/// It lives until the handler returns. NULL for any other writer, outside a handler and in a span
/// handler. Thread: the writer's owner.
WEFT_API const weft_event *weft_writer_event(const weft_writer *writer);

// The rest of this file is the inline path.

#define WEFT_LISTEN_(bus, function, ...)                                                \
    weft_bus_listen_as_(bus, function##_weft_handles(), function##_weft_run, #function, \
                        &(weft_subscription_desc){.handler = function##_weft_one, __VA_ARGS__})

WEFT_API weft_result weft_bus_listen_(weft_bus *bus, const weft_type *type,
                                      weft_handler *run_handler,
                                      const weft_subscription_desc *desc);

WEFT_API weft_result weft_bus_listen_as_(weft_bus *bus, const weft_type *type,
                                         weft_handler *run_handler, const char *name,
                                         weft_subscription_desc *desc);

typedef struct weft_delivery_ {
    const weft_event *event;
    const struct weft_stretch_ *source;
    const struct weft_subscriber_ *calling; // Who is being called,
    const weft_event *calling_for;          // if this is `event`. Else it is the only listener.
    uint64_t blame;                         // Outside the loop: what stands for it as a cause.
} weft_delivery_;

// The bus's writer, and behind it where the dispatch loop stands.
typedef struct weft_loop_ {
    weft_writer writer;
    weft_delivery_ delivery;        // All NULL unless the loop is in a wave.
    const unsigned char *run_limit; // The end of the stretch, or NULL once any route has changed.
    uint32_t run_count;             // What a run of several leaves for the loop: how many it took,
    weft_verdict run_verdict;       // and the verdict on the last.
} weft_loop_;

typedef struct weft_run_ {
    weft_loop_ *loop;
    const weft_event *event;
    uint64_t header;
    size_t stride;
    uint32_t count;
    weft_verdict verdict;
} weft_run_;

// Read as what it is, so that a compiler can tell it from the loop's and the handler's stores.
WEFT_INLINE_ uint64_t weft_header_(const void *event) {
    weft_event header = *(const weft_event *)event;
    return header.type_ | (uint64_t)header.size_ << 16 | (uint64_t)header.offset_ << 32 |
           (uint64_t)header.stride_ << 48;
}

WEFT_INLINE_ weft_run_ weft_run_begin_(const weft_event *event, weft_writer *writer) {
    weft_run_ run = {
        (weft_loop_ *)(void *)writer, event, weft_header_(event), event->stride_, 1, WEFT_HANDLED};
    return run;
}

WEFT_INLINE_ bool weft_run_goes_on_(const weft_run_ *run) {
    const unsigned char *next = (const unsigned char *)run->event + run->stride;
    return (uintptr_t)next < (uintptr_t)run->loop->run_limit && weft_header_(next) == run->header;
}

// This asks again after each call, since a handler may discard the next event or change a route.
// Each test has a hint of its own, or gcc lays the loop out with two jumps.
WEFT_INLINE_ bool weft_run_next_(weft_run_ *run) {
    const unsigned char *next = (const unsigned char *)run->event + run->stride;
    if (!WEFT_LIKELY_(run->verdict == WEFT_HANDLED)) return false;
    if (!WEFT_LIKELY_((uintptr_t)next < (uintptr_t)run->loop->run_limit)) return false;
    if (!WEFT_LIKELY_(weft_header_(next) == run->header)) return false;
    WEFT_PREFETCH_((const char *)((uintptr_t)next + 1024));
    run->event = run->loop->delivery.event = (const weft_event *)(const void *)next;
    run->count++;
    return true;
}

// After several events, WEFT_IGNORED makes the loop look at where the run has left it.
WEFT_INLINE_ weft_verdict weft_run_end_(const weft_run_ *run) {
    if (run->count == 1) return run->verdict;
    run->loop->run_count = run->count;
    run->loop->run_verdict = run->verdict;
    return WEFT_IGNORED;
}

WEFT_END_C
#endif
