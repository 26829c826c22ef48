// Memory, the clock and sleeping on a word, for Linux, macOS and Windows.
#if defined(__linux__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE
#endif

#include "os.h"

#include <stdlib.h>

// Callers wait in a loop, so one sleep may be capped at what every system can express.
#define LONGEST_SLEEP_NS (UINT64_C(3600) * 1000000000)

static uint64_t capped(uint64_t timeout_ns) {
    return timeout_ns < LONGEST_SLEEP_NS ? timeout_ns : LONGEST_SLEEP_NS;
}

#if defined(_WIN32)

#include <malloc.h>
#include <windows.h>

_Atomic(uint32_t) *weft_os_thread_hint(void) {
    static _Atomic(uint32_t) hints[256];
    return &hints[GetCurrentThreadId() / 4 % 256];
}

void *weft_os_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void weft_os_free(void *memory) {
    _aligned_free(memory);
}

void weft_os_yield(void) {
    SwitchToThread();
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

uint64_t weft_os_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#if defined(__linux__)

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local _Atomic(uint32_t) weft_os_hint __attribute__((tls_model("initial-exec")));

void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    // SYS_futex takes two longs, whatever the width of the C library's time_t.
    long timeout[2] = {(long)(capped(timeout_ns) / 1000000000), (long)(timeout_ns % 1000000000)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, timeout, NULL, 0);
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

#elif defined(__APPLE__)

#include <os/os_sync_wait_on_address.h>
#include <pthread.h>

_Atomic(uint32_t) *weft_os_thread_hint(void) {
    static _Atomic(uint32_t) hints[251];
    return &hints[(uintptr_t)pthread_self() % 251];
}

void weft_os_wait(_Atomic(uint32_t) *word, uint32_t value, uint64_t timeout_ns) {
    os_sync_wait_on_address_with_timeout((void *)word, value, sizeof value,
                                         OS_SYNC_WAIT_ON_ADDRESS_NONE, OS_CLOCK_MACH_ABSOLUTE_TIME,
                                         capped(timeout_ns));
}

void weft_os_wake(_Atomic(uint32_t) *word) {
    os_sync_wake_by_address_any((void *)word, sizeof(uint32_t), OS_SYNC_WAKE_BY_ADDRESS_NONE);
}

#else
#error "Weft needs weft_os_wait, weft_os_wake and a thread hint for this system: add them to os.c"
#endif
#endif
