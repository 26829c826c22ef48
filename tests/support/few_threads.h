// Makes thread creation fail, in a program linked with --wrap=pthread_create.
#pragma once

#include <pthread.h>

static int threads_left = -1; // Negative: no limit.

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    return threads_left-- == 0 ? -1 : __real_pthread_create(thread, attributes, run, argument);
}
