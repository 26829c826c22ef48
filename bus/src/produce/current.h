// The calling thread's current writer.
#pragma once

#include "../../include/weft/current.h"
#include "../base/atomics.h"
#include "../base/compiler.h"

extern _Thread_local weft_writer *weft_current;

/// Emits that found no writer, and so no bus to tell. Relaxed: work that was joined is ordered by
/// that, and any other is seen by a later dispatch.
typedef struct LostEmits {
    _Atomic(uint32_t) count, last_type;
} LostEmits;

extern LostEmits weft_lost_emits;

/// For a writer that is about to end or go away.
static inline void current_forget(const weft_writer *writer) {
    if (weft_current == writer) weft_current = NULL;
}
