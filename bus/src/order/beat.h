// When a timer is due, and when one that repeats is due again.
#pragma once

#include "wave.h"

enum { BY_TIME, BY_FRAME };

/// A repeat that has fallen further behind than this in one dispatch skips the rest.
enum { MOST_BEATS = 255 };

static inline uint64_t time_bits(double time) {
    uint64_t bits;
    memcpy(&bits, &time, sizeof bits);
    return bits;
}

static inline double time_of(uint64_t bits) {
    double time;
    memcpy(&time, &bits, sizeof time);
    return time;
}

/// Time is a sum of steps, so sixty sixtieths may fall a hair short of a second, or past it.
static inline double clock_slack(const Clock *clock) {
    return 1e-9 + clock->time * 1e-13;
}

/// Whatever is due at this or before is due now.
static inline uint64_t due_limit(const Clock *clock, int queue) {
    return queue == BY_FRAME ? clock->frame : time_bits(clock->time + clock_slack(clock));
}

static inline int queue_for(const weft_when *when) {
    return when->frames ? BY_FRAME : BY_TIME;
}

static inline uint64_t frames_later(uint64_t frame, uint64_t frames) {
    return frame + frames < frames ? UINT64_MAX : frame + frames;
}

/// The beat after `due`, which has come. It counts from that and not from now, so nothing drifts.
/// One that has fallen on this very frame counts from it, which sheds the sums' rounding errors.
static inline uint64_t next_beat(const weft_when *when, uint64_t due, const Clock *clock) {
    if (when->frames) return frames_later(due, when->frames);
    double from = time_of(due) < clock->time - clock_slack(clock) ? time_of(due) : clock->time;
    return time_bits(from + when->seconds);
}

/// The first beat from `due` on that is still to come. Says how many it passed over.
static inline uint64_t skip_beats(const weft_when *when, uint64_t due, const Clock *clock,
                                  uint64_t *skipped) {
    uint64_t limit = due_limit(clock, queue_for(when));
    if (when->frames) {
        *skipped = (limit - due) / when->frames + 1;
        return frames_later(due + (*skipped - 1) * when->frames, when->frames);
    }
    double beats = (time_of(limit) - time_of(due)) / when->seconds;
    *skipped = (beats < 1e15 ? (uint64_t)beats : UINT64_C(1000000000000000)) + 1;
    due = time_bits(time_of(due) + (double)*skipped * when->seconds);
    return due > limit ? due : limit + 1;
}
