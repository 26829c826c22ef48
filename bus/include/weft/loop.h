// The loops that a typed handler is inlined into. Include <weft/weft.h> rather than this file.
// Nothing here is for programs.
#ifndef WEFT_LOOP_H
#define WEFT_LOOP_H

#include "subscription.h"

WEFT_BEGIN_C

// Takes payloads that lie side by side, one by one through the loop's event. Returns how many.
typedef size_t weft_packed_handler_(const void *payloads, size_t count, weft_writer *writer,
                                    void *user);

// A handler in its loops, each for a run of events. Any may be NULL.
typedef struct weft_loops_ {
    weft_handler *alone;          // For a type's only listener,
    weft_handler *leading;        // for the first of several, with a weft_team_ as `user`,
    weft_packed_handler_ *packed; // and for the only one of a batched type.
} weft_loops_;

WEFT_API weft_result weft_bus_listen_(weft_bus *bus, const weft_type *type,
                                      const weft_loops_ *loops, const weft_subscription_desc *desc);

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
    const unsigned char *run_end;   // The end in any case.
    uint64_t run_serial;            // The first of a subscription that a team's run does not know.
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

// A type's first listeners, in order. Those that it does not have are zeros.
typedef struct weft_team_ {
    struct {
        weft_handler *call;
        void *user;
        const struct weft_subscriber_ *subscriber;
    } members[8];
    uint64_t serial;
    bool has_more;
} weft_team_;

// Takes the loop's event on from the listener that was called last, and gave `verdict`. `before`
// is all verdicts so far, joined by `|`.
WEFT_API weft_verdict weft_team_finish_(weft_writer *writer, weft_verdict verdict, unsigned before);

WEFT_INLINE_ weft_run_ weft_team_begin_(const weft_team_ *team, const weft_event *event,
                                        weft_writer *writer) {
    weft_run_ run = weft_run_begin_(event, writer);
    run.loop->run_limit = run.loop->run_end;
    run.loop->run_serial = team->serial;
    return run;
}

// Returns the first listener's `user`.
WEFT_INLINE_ void *weft_team_first_(const weft_team_ *team, const weft_run_ *run) {
    run->loop->delivery.calling_for = run->event;
    run->loop->delivery.calling = team->members[0].subscriber;
    return team->members[0].user;
}

// A processor predicts an indirect call best if it always has one target. So each place in the team
// has a call of its own, in a loop that is the first listener's own.
#define WEFT_TEAM_CALL_(nth)                                                               \
    if (!WEFT_LIKELY_(!(verdict & WEFT_CONSUMED) && loop->run_limit)) break;               \
    if (!team->members[nth].call) return (weft_verdict)all;                                \
    loop->delivery.calling = team->members[nth].subscriber;                                \
    verdict = team->members[nth].call(run->event, &loop->writer, team->members[nth].user); \
    all |= verdict;

WEFT_INLINE_ weft_verdict weft_team_others_(const weft_team_ *team, const weft_run_ *run,
                                            weft_verdict verdict) {
    weft_loop_ *loop = run->loop;
    unsigned all = verdict;
    do {
        // clang-format off
        WEFT_TEAM_CALL_(1) WEFT_TEAM_CALL_(2) WEFT_TEAM_CALL_(3) WEFT_TEAM_CALL_(4)
        WEFT_TEAM_CALL_(5) WEFT_TEAM_CALL_(6) WEFT_TEAM_CALL_(7)
            // clang-format on
            if (!(verdict & WEFT_CONSUMED) && loop->run_limit &&
                !team->has_more) return (weft_verdict)all;
    } while (0);
    return weft_team_finish_(&loop->writer, verdict, all);
}

WEFT_INLINE_ void *weft_packed_place_(weft_writer *writer, size_t alignment) {
    return (void *)weft_payload_(((weft_loop_ *)(void *)writer)->delivery.event, alignment);
}

WEFT_INLINE_ bool weft_packed_next_(weft_writer *writer, weft_verdict verdict, bool more) {
    weft_loop_ *loop = (weft_loop_ *)(void *)writer;
    if (WEFT_LIKELY_(verdict == WEFT_HANDLED) && WEFT_LIKELY_(loop->run_limit) &&
        WEFT_LIKELY_(more))
        return true;
    loop->run_verdict = verdict;
    return false;
}

WEFT_END_C
#endif
