// All that the bus asks of the operating system. To port the bus, extend os.c.
#pragma once

#include "atomics.h"

#include <stddef.h>
#include <stdint.h>

// A word in which the calling thread keeps a hint. It may be shared with other threads, and getting
// it never allocates. Only an initial-exec thread-local promises that.
#if defined(__ELF__)
extern _Thread_local _Atomic(uint32_t) weft_os_hint __attribute__((tls_model("initial-exec")));
#define weft_os_thread_hint() (&weft_os_hint)
#else
_Atomic(uint32_t) *weft_os_thread_hint(void);
#endif

void *weft_os_allocate(size_t size, size_t alignment);
void weft_os_free(void *memory);

void weft_os_yield(void);

/// A monotonic clock.
uint64_t weft_os_now_ns(void);

/// Sleeps while `*word` is `value`, until woken or timed out. May return early.
void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns);
void weft_os_wake(_Atomic(uint32_t) *word);
