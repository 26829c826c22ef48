// The current writer, for code that is too deep in a call to be handed one.
//
//     weft_emit(Footstep, .who = id);
//
// Inside a handler and inside a job of <weft/jobs.h> it is set already. Under another scheduler,
// every task must set its own and put the earlier one back. A thread that waits runs other tasks,
// and one that set none would emit through the waiter's writer, at the wrong place in the order.
#ifndef WEFT_CURRENT_H
#define WEFT_CURRENT_H

#include "bus.h"

WEFT_BEGIN_C

/// Makes `writer`, or with NULL none, the calling thread's current writer. Returns the one before.
/// It stays so until the next call, or until it is ended on this thread, and must not move
/// meanwhile. A fiber that may resume on another thread puts the earlier one back before it waits,
/// and sets its own again after. Thread: any. Progress: wait-free.
WEFT_API weft_writer *weft_writer_use(weft_writer *writer);

/// The calling thread's current writer, or NULL. Thread: any. Progress: wait-free.
WEFT_API weft_writer *weft_writer_current(void);

/// weft_emit(T, designators...) is weft_publish through the current writer. If there is none, it
/// returns WEFT_ENDED. The event has no bus then, so the frame of every bus fails.
#define weft_emit(...) weft_emit_value(WEFT_FIRST_(__VA_ARGS__), &WEFT_VALUE_(__VA_ARGS__))

/// weft_emit for an existing struct.
#define weft_emit_value(T, ...) WEFT_JOIN_(T, _weft_emit)(weft_writer_current(), __VA_ARGS__)

WEFT_END_C
#endif
