// C11 threads on Windows; see thread.h.
#pragma once

#include <process.h>
#include <windows.h>

typedef SRWLOCK mtx_t;
typedef CONDITION_VARIABLE cnd_t;
enum { thrd_success = 0 };

#define thrd_yield SwitchToThread
#define mtx_init(mutex, kind) (InitializeSRWLock(mutex), thrd_success)
#define mtx_destroy(mutex) ((void)(mutex))
#define mtx_lock AcquireSRWLockExclusive
#define mtx_unlock ReleaseSRWLockExclusive
#define cnd_init(condition) (InitializeConditionVariable(condition), thrd_success)
#define cnd_destroy(condition) ((void)(condition))
#define cnd_wait(condition, mutex) SleepConditionVariableSRW(condition, mutex, INFINITE, 0)
#define cnd_wait_for(condition, mutex, milliseconds) \
    SleepConditionVariableSRW(condition, mutex, milliseconds, 0)
#define cnd_signal WakeConditionVariable
#define cnd_broadcast WakeAllConditionVariable

// Unlike a real thrd_t, this one must stay where it is until it is joined.
typedef struct {
    HANDLE handle;
    int (*run)(void *);
    void *argument;
} thrd_t;

static inline unsigned __stdcall thrd_start(void *self) {
    thrd_t *thread = self;
    return (unsigned)thread->run(thread->argument);
}

static inline int thrd_create(thrd_t *thread, int (*run)(void *), void *argument) {
    thread->run = run;
    thread->argument = argument;
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, thrd_start, thread, 0, NULL);
    return !thread->handle;
}

#define thrd_join(thread, result) \
    (WaitForSingleObject((thread).handle, INFINITE), CloseHandle((thread).handle))
