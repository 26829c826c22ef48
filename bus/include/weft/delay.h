// Events that are delivered later, by the bus's time or frames and never by the wall clock.
//
// A delay or a cancel takes effect at its place in the serial order. A delay counts from the frame
// and time of that dispatch, and its event opens the first dispatch that starts at or after the
// end. A cancel that this dispatch finds still stops it. Waiting events draw on the memory budget.
#ifndef WEFT_DELAY_H
#define WEFT_DELAY_H

#include "bus.h"

WEFT_BEGIN_C

/// Set `seconds` or `frames`. With neither, the event waits for the next dispatch.
typedef struct weft_when {
    double seconds;
    uint64_t frames;
    uint64_t tag; ///< For weft_cancel. Zero: none. Many events may share one.
} weft_when;

/// weft_writer_publish, for later. Thread, progress and errors: as there; also WEFT_INVALID if both
/// `seconds` and `frames` are set, `seconds` is negative or not finite, or the payload owns memory.
WEFT_API weft_result weft_writer_delay(weft_writer *writer, weft_when when, const weft_type *type,
                                       const void *payload, size_t size);

/// weft_writer_delay that delivers the event again every `seconds` or `frames`, until it is
/// cancelled or discarded. Each beat counts from when the last was due, so it does not drift. If a
/// step of time covers several, they all come, up to 255; the rest count as coalesced. All but the
/// first draw on the budget, and count as dropped if half of what is free does not hold them.
/// Errors: as there; also WEFT_INVALID for less than a frame or a microsecond.
WEFT_API weft_result weft_writer_repeat(weft_writer *writer, weft_when when, const weft_type *type,
                                        const void *payload, size_t size);

/// Cancels every waiting event with this tag. A handler's cancel also stops those that are still to
/// come in its wave. It may draw on the reserve. Thread: the writer's owner. Progress: lock-free.
/// Errors: WEFT_FULL, WEFT_ENDED; WEFT_INVALID for zero, which is no tag.
WEFT_API weft_result weft_cancel(weft_writer *writer, uint64_t tag);

/// weft_delay(writer, when, T, designators...) is weft_writer_delay for a declared type.
#define weft_delay(writer, when, ...) weft_writer_delay(writer, when, WEFT_EVENT_(__VA_ARGS__))

/// weft_repeat(writer, when, T, designators...) is weft_writer_repeat for a declared type.
#define weft_repeat(writer, when, ...) weft_writer_repeat(writer, when, WEFT_EVENT_(__VA_ARGS__))

/// Make a weft_when. Thread: any.
WEFT_API weft_when weft_in_seconds(double seconds, uint64_t tag);
WEFT_API weft_when weft_in_frames(uint64_t frames, uint64_t tag);

WEFT_END_C
#endif
