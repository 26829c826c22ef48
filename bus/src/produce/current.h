// The calling thread's current writer.
#pragma once

#include "../../include/weft/current.h"
#include "../base/compiler.h"

extern _Thread_local weft_writer *weft_current;

/// For a writer that is about to end or go away.
static inline void current_forget(const weft_writer *writer) {
    if (weft_current == writer) weft_current = NULL;
}
