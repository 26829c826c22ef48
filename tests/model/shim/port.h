// Stands in for port/thread.h and port/spawn.h. The checker has one mutex and one condition, which
// is all the jobs need.
#define WEFT_PORT_THREAD_H
#define WEFT_PORT_SPAWN_H

#include "../../../bus/include/weft/base.h"
#include "../../../bus/src/base/atomics.h"
#include "../checker.h"

#include <sched.h>
#include <unistd.h>

typedef int Mutex, Condition;

typedef struct Thread {
    void (*run)(void *argument);
    void *argument;
    char name[16];
    uint32_t worker;
    size_t stack_bytes;
    weft_thread_hooks hooks;
} Thread;

void model_create(void (*run)(void *), void *argument);
void model_join(void);
void model_lock(bool locked);
void model_wait(void);
void model_signal(bool all);

#define thread_start(thread) (model_create((thread)->run, (thread)->argument), true)
#define thread_join(thread) model_join()
#define thread_yield model_yield
#define on_fork_in_child(function) (void)0
#define mutex_init(mutex) true
#define condition_init(condition) true
#define mutex_destroy(mutex) (void)0
#define condition_destroy(condition) (void)0
#define mutex_lock(mutex) model_lock(true)
#define mutex_unlock(mutex) model_lock(false)
#define condition_wait(condition, mutex) model_wait()
#define condition_signal(condition) model_signal(false)
#define condition_broadcast(condition) model_signal(true)
