// Memory, the clock and sleeping on a word, for Windows and for POSIX systems.
#if (defined(__linux__) || defined(__EMSCRIPTEN__)) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE
#endif

#include "os.h"

#include <stdlib.h>

// Callers wait in a loop, so one sleep may be capped at what every system can express.
#define LONGEST_SLEEP_NS (UINT64_C(3600) * 1000000000)

_Thread_local _Atomic(uint32_t) weft_os_hint;

static uint64_t capped(uint64_t timeout_ns) {
    return timeout_ns < LONGEST_SLEEP_NS ? timeout_ns : LONGEST_SLEEP_NS;
}

#if defined(_WIN32)

#include <malloc.h>
#include <windows.h>

#if defined(_MSC_VER)
#pragma comment(lib, "synchronization")
#endif

void *weft_os_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void weft_os_free(void *memory) {
    _aligned_free(memory);
}

void weft_os_yield(void) {
    SwitchToThread();
}

uint32_t weft_os_process(void) {
    return 1;
}

uint64_t weft_os_now_ns(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(ticks.QuadPart / rate.QuadPart * 1000000000 +
                      ticks.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart);
}

void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    WaitOnAddress((void *)word, &value, sizeof value,
                  (DWORD)((capped(timeout_ns) + 999999) / 1000000));
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    WakeByAddressSingle((void *)word);
}

#else

#include <sched.h>
#include <time.h>
#include <unistd.h>

void *weft_os_allocate(size_t size, size_t alignment) {
    void *memory = NULL;
    if (alignment < sizeof memory) alignment = sizeof memory;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

void weft_os_free(void *memory) {
    free(memory);
}

void weft_os_yield(void) {
    sched_yield();
}

uint32_t weft_os_process(void) {
    return (uint32_t)getpid();
}

uint64_t weft_os_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#if defined(__linux__) && !defined(WEFT_PORTABLE_WAIT)

#include <sys/syscall.h>

// The kernel's numbers, whose header musl does not bring along.
enum { PRIVATE_FUTEX_WAIT = 128, PRIVATE_FUTEX_WAKE = 129 };

void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    // SYS_futex takes two longs, whatever the width of the C library's time_t.
    long timeout[2] = {(long)(capped(timeout_ns) / 1000000000), (long)(timeout_ns % 1000000000)};
    syscall(SYS_futex, word, PRIVATE_FUTEX_WAIT, value, timeout, NULL, 0);
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    syscall(SYS_futex, word, PRIVATE_FUTEX_WAKE, 1, NULL, NULL, 0);
}

#elif defined(__EMSCRIPTEN_PTHREADS__)

#include <emscripten/threading.h>

void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    emscripten_futex_wait((void *)word, value, (double)capped(timeout_ns) / 1e6);
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    emscripten_futex_wake((void *)word, 1);
}

#elif defined(__EMSCRIPTEN__)

// With no other thread, only the time can end a wait.
void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    struct timespec time = {(time_t)(capped(timeout_ns) / 1000000000),
                            (long)(timeout_ns % 1000000000)};
    if (load_relaxed(word) == value) nanosleep(&time, NULL);
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    (void)word;
}

#elif __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ >= 140400 && \
    __has_include(<os/os_sync_wait_on_address.h>)

#include <os/os_sync_wait_on_address.h>

void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    os_sync_wait_on_address_with_timeout((void *)word, value, sizeof value,
                                         OS_SYNC_WAIT_ON_ADDRESS_NONE, OS_CLOCK_MACH_ABSOLUTE_TIME,
                                         capped(timeout_ns));
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    os_sync_wake_by_address_any((void *)word, sizeof(uint32_t), OS_SYNC_WAKE_BY_ADDRESS_NONE);
}

#else

#include <pthread.h>

// Few threads sleep, so all share one condition, and each looks at its own word when it wakes. The
// mutex is held only around that look, so a waker never waits for long.
static pthread_mutex_t sleepers_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t sleepers = PTHREAD_COND_INITIALIZER;

void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    uint64_t ns = (uint64_t)end.tv_nsec + capped(timeout_ns);
    end.tv_sec += (time_t)(ns / 1000000000);
    end.tv_nsec = (long)(ns % 1000000000);
    pthread_mutex_lock(&sleepers_mutex);
    // Relaxed: the mutex orders it after the change, or else before the broadcast.
    if (load_relaxed(word) == value) pthread_cond_timedwait(&sleepers, &sleepers_mutex, &end);
    pthread_mutex_unlock(&sleepers_mutex);
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    (void)word;
    pthread_mutex_lock(&sleepers_mutex);
    pthread_mutex_unlock(&sleepers_mutex);
    pthread_cond_broadcast(&sleepers);
}

#endif
#endif
