// What the scenarios and the shipped source ask of the model checker.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MODEL_THREADS = 3 };

/// `before` and `after` run alone. A thread that is NULL runs the next thread_start of `before`.
typedef struct Scenario {
    const char *name;
    void (*before)(void);
    void (*threads[MODEL_THREADS])(void);
    void (*after)(void);
} Scenario;

#define IN_SECTION(name) __attribute__((section(name), used, aligned(8)))
#define SCENARIO(name, ...) \
    static const Scenario name IN_SECTION("model_scenarios") = {#name, __VA_ARGS__}

typedef enum Operation { MODEL_LOAD, MODEL_STORE, MODEL_ADD, MODEL_SWAP, MODEL_CAS } Operation;

/// One atomic operation in the source. The orders have C11's numbers.
typedef struct Site {
    const char *file, *object;
    int line, operation, order, failure_order;
} Site;

/// Returns the value that was read.
uint64_t model_atomic(const Site *site, volatile void *object, size_t size, uint64_t value,
                      uint64_t expected);
void model_yield(void);
void model_fail(const char *what, const char *file, int line);

#define ENSURE(condition) ((condition) ? (void)0 : model_fail(#condition, __FILE__, __LINE__))

#ifdef __cplusplus
}
#endif
