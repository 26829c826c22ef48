// These are never inlined: a fiber that has moved would go on using its last thread's address.
#include "current.h"

_Thread_local weft_writer *weft_current;

NOINLINE weft_writer *weft_writer_use(weft_writer *writer) {
    weft_writer *before = weft_current;
    weft_current = writer;
    return before;
}

NOINLINE weft_writer *weft_writer_current(void) {
    return weft_current;
}
