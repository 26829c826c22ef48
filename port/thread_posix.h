// C11 threads on pthreads; see thread.h.
#pragma once

#include <pthread.h>
#include <sched.h>

typedef pthread_mutex_t mtx_t;
typedef pthread_cond_t cnd_t;
enum { thrd_success = 0 };

#define thrd_yield sched_yield
#define mtx_init(mutex, kind) pthread_mutex_init(mutex, NULL)
#define mtx_destroy pthread_mutex_destroy
#define mtx_lock pthread_mutex_lock
#define mtx_unlock pthread_mutex_unlock
#define cnd_init(condition) pthread_cond_init(condition, NULL)
#define cnd_destroy pthread_cond_destroy
#define cnd_wait pthread_cond_wait
#define cnd_timedwait pthread_cond_timedwait
#define cnd_signal pthread_cond_signal
#define cnd_broadcast pthread_cond_broadcast

// Unlike a real thrd_t, this one must stay where it is until it is joined.
typedef struct {
    pthread_t thread;
    int (*run)(void *);
    void *argument;
} thrd_t;

static inline void *thrd_start(void *self) {
    thrd_t *thread = self;
    thread->run(thread->argument);
    return NULL;
}

static inline int thrd_create(thrd_t *thread, int (*run)(void *), void *argument) {
    thread->run = run;
    thread->argument = argument;
    return pthread_create(&thread->thread, NULL, thrd_start, thread);
}

#define thrd_join(handle, result) pthread_join((handle).thread, NULL)
