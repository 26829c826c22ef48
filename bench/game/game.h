// Work that is shaped like a game: short runs, several listeners, and follow-up events.
//
// Each listener is a function of its own, and those of a type add to different sums. The first of a
// type publishes a follow-up for one event in four, and that has one listener. The floor and EnTT
// make the same calls as Weft.
#pragma once

#include "../contestant.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_LISTENERS = 8 };

#define EACH_LISTENER(X, type) \
    X(type, 0) X(type, 1) X(type, 2) X(type, 3) X(type, 4) X(type, 5) X(type, 6) X(type, 7)

static inline bool has_follow_up(const Payload *payload) {
    return payload->value % 4 == 0;
}

// clang-format off
/// One ordinary thing that a game may switch on, for Workload's `extra`.
#define EACH_EXTRA(X) \
    X(PLAIN, "plain") X(HASHED, "hashed") X(RECORDED, "hashed and recorded") X(BATCHED, "batched") \
    X(UNTYPED, "plain handlers") X(KEYED, "a keyed subscription") X(CATEGORY, "a category subscription") \
    X(FALLBACK, "a fallback") X(READER, "a reader") X(OUTLET, "an outlet") X(OBSERVER, "an observer") \
    X(PROFILER, "the profiler") X(TIMING, "the profiler, with timing") X(KEEP_LAST, "keep_last") X(TAIL, "a tail") X(OWNING, "an owning type") \
    X(CONSUMING, "a consuming listener") X(IGNORING, "a handler that ignores")
// clang-format on
#define AS_EXTRA(name, text) EXTRA_##name,
enum { EACH_EXTRA(AS_EXTRA) EXTRAS };

extern const Contestant game_floor, game_weft;

#ifdef __cplusplus
}
#endif
