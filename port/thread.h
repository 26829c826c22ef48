// C11 threads and Weft's atomics, for the libraries that start threads.
//
// On Windows, the few names that Weft uses are mapped onto the system's own calls. Elsewhere they
// are mapped onto pthreads, if <threads.h> is missing (macOS) or hides threads from the sanitizers
// (glibc's calls pthreads behind their interceptors).
#pragma once

#include "../bus/src/base/atomics.h"

#if defined(__has_feature)
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
#define WEFT_PTHREADS
#endif
#endif

#if defined(_WIN32)
#include "thread_windows.h"
#elif defined(WEFT_PTHREADS) || defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__) || \
    defined(__EMSCRIPTEN__) || !__has_include(<threads.h>)
#include "thread_posix.h"
#else
#include <threads.h>
#endif

#if !defined(_WIN32)
#include <time.h>

/// cnd_wait for a limited time.
static inline void cnd_wait_for(cnd_t *condition, mtx_t *mutex, unsigned milliseconds) {
    struct timespec until;
    timespec_get(&until, TIME_UTC);
    long nanoseconds = until.tv_nsec + (long)(milliseconds % 1000) * 1000000;
    until.tv_sec += (time_t)(milliseconds / 1000) + nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    cnd_timedwait(condition, mutex, &until);
}
#endif
