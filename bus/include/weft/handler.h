// Typed handlers, which get their payload with no cast or check. Include <weft/weft.h> rather than
// this file.
//
//     static weft_verdict on_damage(const Damage *hit, weft_writer *writer, void *user) { ... }
//     WEFT_HANDLER(Damage, on_damage);
//
//     weft_listen(bus, on_damage, .user = world);
//
// That is an ordinary subscription in every way. Where it is a type's first one, the handler is
// also inlined into a loop that takes a whole run of events in one call, and calls the others.
#ifndef WEFT_HANDLER_H
#define WEFT_HANDLER_H

#include "loop.h"

WEFT_BEGIN_C

/// Makes `function` a handler of the declared type `T` for weft_listen, within this source file. It
/// goes after the function. Any other parameter or result types are an error at compile time.
/// For C only: in C++, weft::subscribe does the same for a lambda or a member function.
#define WEFT_HANDLER(T, function)                                                                \
    WEFT_LOOPS_(T, function)                                                                     \
    WEFT_INLINE_ const weft_type *function##_weft_handles(void) {                                \
        return weft_typeof(T);                                                                   \
    }                                                                                            \
    _Static_assert(                                                                              \
        _Generic(&function, weft_verdict(*)(const T *, weft_writer *, void *) : 1, default : 0), \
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

#define WEFT_LISTEN_(bus, function, ...)                                               \
    WEFT_SUBSCRIBE_(bus, function##_weft_handles(), &function##_weft_loops, #function, \
                    .handler = function##_weft_one, __VA_ARGS__)

#define WEFT_CALL_(T, function, event, user) \
    function((const T *)weft_payload_(event, WEFT_ALIGNOF_(T)), weft_writer_, user)

#define WEFT_LOOPS_(T, function)                                                                  \
    static WEFT_UNUSED_ weft_verdict function##_weft_one(                                         \
        const weft_event *weft_event_, weft_writer *weft_writer_, void *weft_user_) {             \
        return WEFT_CALL_(T, function, weft_event_, weft_user_);                                  \
    }                                                                                             \
    static weft_verdict function##_weft_alone(const weft_event *weft_event_,                      \
                                              weft_writer *weft_writer_, void *weft_user_) {      \
        weft_run_ weft_at_ = weft_run_begin_(weft_event_, weft_writer_);                          \
        if (WEFT_LIKELY_(!weft_run_goes_on_(&weft_at_)))                                          \
            return function##_weft_one(weft_event_, weft_writer_, weft_user_);                    \
        do weft_at_.verdict = WEFT_CALL_(T, function, weft_at_.event, weft_user_);                \
        while (weft_run_next_(&weft_at_));                                                        \
        return weft_run_end_(&weft_at_);                                                          \
    }                                                                                             \
    static weft_verdict function##_weft_leading(const weft_event *weft_event_,                    \
                                                weft_writer *weft_writer_, void *weft_all_) {     \
        weft_run_ weft_at_ = weft_team_begin_(weft_all_, weft_event_, weft_writer_);              \
        do                                                                                        \
            weft_at_.verdict = weft_team_others_(                                                 \
                weft_all_, &weft_at_,                                                             \
                WEFT_CALL_(T, function, weft_at_.event, weft_team_first_(weft_all_, &weft_at_))); \
        while (weft_run_next_(&weft_at_));                                                        \
        return weft_run_end_(&weft_at_);                                                          \
    }                                                                                             \
    static size_t function##_weft_packed(const void *weft_all_, size_t weft_count_,               \
                                         weft_writer *weft_writer_, void *weft_user_) {           \
        T *weft_place_ = weft_packed_place_(weft_writer_, WEFT_ALIGNOF_(T));                      \
        size_t weft_done_ = 0;                                                                    \
        do                                                                                        \
            *weft_place_ =                                                                        \
                *(const T *)(const void *)((const char *)weft_all_ + sizeof(T) * weft_done_++);   \
        while (weft_packed_next_(weft_writer_, function(weft_place_, weft_writer_, weft_user_),   \
                                 weft_done_ != weft_count_));                                     \
        return weft_done_;                                                                        \
    }                                                                                             \
    static WEFT_UNUSED_ const weft_loops_ function##_weft_loops = {                               \
        function##_weft_alone, function##_weft_leading, function##_weft_packed};

WEFT_END_C
#endif
