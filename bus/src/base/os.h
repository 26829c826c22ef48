// All that the bus asks of the operating system. To port the bus, extend os.c.
#pragma once

#include "atomics.h"

#include <stddef.h>
#include <stdint.h>

// A word in which the calling thread keeps a hint. Thread-locals have the default model, so that
// the bus loads anywhere. A linker makes them plain accesses if the bus is part of the program.
extern _Thread_local _Atomic(uint32_t) weft_os_hint;
#define weft_os_thread_hint() (&weft_os_hint)

void *weft_os_allocate(size_t size, size_t alignment);
void weft_os_free(void *memory);

void weft_os_yield(void);

/// Never zero, and another in a forked child.
uint32_t weft_os_process(void);

/// A monotonic clock.
uint64_t weft_os_now_ns(void);

/// Sleeps while `*word` is `value`, until woken or timed out. May return early.
void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns);
void weft_os_wake(_Atomic(uint32_t) *word);
