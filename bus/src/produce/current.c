#include "current.h"

_Thread_local weft_writer *weft_current;
LostEmits weft_lost_emits;

weft_result weft_emit_lost_(const weft_type *type) {
    store_relaxed(&weft_lost_emits.last_type, type->id_);
    add_relaxed(&weft_lost_emits.count, 1);
    return WEFT_ENDED;
}

// These two are never inlined: a fiber that has moved would go on using its last thread's address.

NOINLINE weft_writer *weft_writer_use(weft_writer *writer) {
    weft_writer *before = weft_current;
    weft_current = writer;
    return before;
}

NOINLINE weft_writer *weft_writer_current(void) {
    return weft_current;
}
