// Threads, mutexes and conditions, for the libraries that start threads. A file that starts
// or joins a thread includes spawn.h.
#ifndef WEFT_PORT_THREAD_H
#define WEFT_PORT_THREAD_H

#include "../bus/include/weft/base.h"
#include "../bus/src/base/atomics.h"

#if defined(_WIN32)

#include <windows.h>

typedef HANDLE ThreadHandle;
typedef SRWLOCK Mutex;
typedef CONDITION_VARIABLE Condition;

#define thread_yield SwitchToThread
#define thread_sleep(nanoseconds) Sleep((DWORD)((nanoseconds) / 1000000))
#define process_id() 1L
#define mutex_init(mutex) (InitializeSRWLock(mutex), true)
#define mutex_destroy(mutex) ((void)(mutex))
#define mutex_lock AcquireSRWLockExclusive
#define mutex_unlock ReleaseSRWLockExclusive
#define condition_init(condition) (InitializeConditionVariable(condition), true)
#define condition_destroy(condition) ((void)(condition))
#define condition_wait(condition, mutex) SleepConditionVariableSRW(condition, mutex, INFINITE, 0)
#define condition_wait_for(condition, mutex, milliseconds) \
    SleepConditionVariableSRW(condition, mutex, milliseconds, 0)
#define condition_signal WakeConditionVariable
#define condition_broadcast WakeAllConditionVariable

#else

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

typedef pthread_t ThreadHandle;
typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;

#define thread_yield sched_yield
#define thread_sleep(nanoseconds) nanosleep(&(struct timespec){.tv_nsec = (nanoseconds)}, NULL)
#define process_id() ((long)getpid())
#define mutex_init(mutex) (pthread_mutex_init(mutex, NULL) == 0)
#define mutex_destroy pthread_mutex_destroy
#define mutex_lock pthread_mutex_lock
#define mutex_unlock pthread_mutex_unlock
#define condition_init(condition) (pthread_cond_init(condition, NULL) == 0)
#define condition_destroy pthread_cond_destroy
#define condition_wait pthread_cond_wait
#define condition_signal pthread_cond_signal
#define condition_broadcast pthread_cond_broadcast

WEFT_UNUSED_ static inline void condition_wait_for(Condition *condition, Mutex *mutex,
                                                   unsigned milliseconds) {
    struct timespec until;
    timespec_get(&until, TIME_UTC);
    long nanoseconds = until.tv_nsec + (long)(milliseconds % 1000) * 1000000;
    until.tv_sec += (time_t)(milliseconds / 1000) + nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_timedwait(condition, mutex, &until);
}

#endif

/// Its creator fills it in, and leaves it in place until it has been joined.
typedef struct Thread {
    void (*run)(void *argument);
    void *argument;
    char name[16];      // Linux takes no more.
    uint32_t worker;    // From 1. Any other thread is not tied to its creator's cores.
    size_t stack_bytes; // Zero: DEFAULT_STACK_BYTES.
    weft_thread_hooks hooks;
    ThreadHandle handle;
} Thread;

#endif
