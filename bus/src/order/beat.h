// When a timer is due, and when one that repeats is due again.
//
// The bus's time is exact, and a delay's end is rounded only once. But a step or a delay may have
// been a float. So a delay counts as over a little before its end, by more than a float's error and
// far less than a step.
#pragma once

#include "wave.h"

enum { BY_TIME, BY_FRAME };

/// A repeat that has fallen further behind than this in one dispatch skips the rest.
enum { MOST_BEATS = 255 };

/// Bits that order as times do.
static inline uint64_t time_key(double seconds) {
    uint64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    return bits;
}

static inline double seconds_of_key(uint64_t key) {
    double seconds;
    memcpy(&seconds, &key, sizeof seconds);
    return seconds;
}

/// The second term covers the rounding of the end itself.
static inline double slack_of(const Timer *timer) {
    double slack = timer->seconds * 0x1p-22 + timer->end * 0x1p-48;
    return slack < 0x1p-9 ? slack : 0x1p-9;
}

/// The key of the time from which a timer is due.
static inline uint64_t due_key(const Timer *timer) {
    return time_key(timer->end > slack_of(timer) ? timer->end - slack_of(timer) : 0);
}

/// Whatever is due at this or before is due now.
static inline uint64_t due_limit(const Simulation *now, int queue) {
    return queue == BY_FRAME ? now->frame : time_key(time_seconds(now->time));
}

static inline int queue_of(const Timer *timer) {
    return timer->counts_frames ? BY_FRAME : BY_TIME;
}

static inline uint64_t frames_later(uint64_t frame, uint64_t frames) {
    return frame + frames < frames ? UINT64_MAX : frame + frames;
}

/// Makes a timer wait from now, and returns when it is due.
static inline uint64_t wait_from_now(Timer *timer, const Simulation *now) {
    if (timer->counts_frames) return frames_later(now->frame, timer->frames);
    timer->end = time_seconds(time_after(now->time, timer->seconds));
    return due_key(timer);
}

/// Whether a timer that is due ends at this very frame's time, as one that counts frames does.
static inline bool ends_with_frame(const Timer *timer, const Simulation *now) {
    return timer->counts_frames || timer->end + slack_of(timer) >= time_seconds(now->time);
}

/// Moves a repeat that was due at `due` on by some beats, and returns when it is due next. A beat
/// counts from the one before and not from now, so nothing drifts. One that ends with the frame
/// counts from that, which sheds the error of a rounded period.
static inline uint64_t pass_beats(Timer *timer, uint64_t due, uint64_t beats,
                                  const Simulation *now) {
    if (timer->counts_frames) return frames_later(due + (beats - 1) * timer->frames, timer->frames);
    timer->end += (double)(beats - 1) * timer->seconds;
    if (ends_with_frame(timer, now)) return wait_from_now(timer, now);
    timer->end += timer->seconds;
    return due_key(timer);
}

/// How many beats of a repeat that is due at `due` have come.
static inline uint64_t beats_behind(const Timer *timer, uint64_t due, const Simulation *now) {
    if (timer->counts_frames) return (now->frame - due) / timer->frames + 1;
    double beats = (time_seconds(now->time) - seconds_of_key(due)) / timer->seconds;
    return (beats < 1e15 ? (uint64_t)beats : UINT64_C(1000000000000000)) + 1;
}
