// The frame workload, and what a contestant implements to run it.
//
// Threads claim jobs from one counter and publish an event for each item. After the join, the main
// thread delivers every event to a handler that adds its value to its type's sum.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HANDLER_COUNT = 8, MAX_BENCH_TYPES = 1000 };

/// How the keys of a keyed workload are made.
typedef enum KeyPattern {
    KEYS_RANDOM,
    KEYS_EQUAL,
    KEYS_SORTED,
    KEYS_HIGH_BITS,
    KEYS_LOW_BITS,
    KEYS_TWO_BODIES,
} KeyPattern;

typedef struct Workload {
    size_t events;
    size_t items_per_job;
    unsigned types;
    unsigned run_length; // Events before the type changes.
    bool keyed;          // Each event is ordered by a key, rather than by its item.
    KeyPattern key_pattern;
    unsigned threads;
    unsigned payload_bytes;
    unsigned handlers;   // For each type.
    unsigned idle_types; // Registered, but never published.
    unsigned lanes;      // If not zero, each thread spreads its jobs over its share of these.

    // For game/game.h.
    unsigned listeners, extra;
    bool follow_ups;
    bool extra_is_idle; // It is only for a type that is never published.
} Workload;

typedef struct Job {
    unsigned thread;
    size_t begin, end;
    const uint16_t *types; // By item.
    const uint64_t *keys;  // By item, if the workload is keyed.
    uint32_t salt;         // An item's value is its number plus this.
} Job;

typedef struct Payload {
    uint32_t value, item;
    uint64_t key;
} Payload;

/// What a queue without types of its own carries.
typedef struct Tagged {
    uint64_t type;
    Payload payload;
} Tagged;

static inline Payload payload_of(const Job *job, size_t item) {
    Payload payload = {(uint32_t)item + job->salt, (uint32_t)item, item};
    return payload;
}

static inline Tagged tagged_of(const Job *job, size_t item) {
    Tagged tagged = {job->types[item], payload_of(job, item)};
    return tagged;
}

/// Type t adds to sums[t % HANDLER_COUNT], through a function of its own that is never inlined.
extern uint64_t sums[HANDLER_COUNT];
typedef void Handler(const void *payload);
extern Handler *handlers[MAX_BENCH_TYPES];
void handlers_init(void);

#define EACH_HANDLER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)

typedef enum Role { ROLE_FLOOR, ROLE_WEFT, ROLE_PLAIN, ROLE_LIBRARY } Role;

/// Whether a contestant runs the keyed workloads, and the others.
typedef enum Keys { IGNORES_KEYS, TAKES_KEYS, NEEDS_KEYS } Keys;

typedef struct Contestant {
    const char *name;
    const char *order; // "none", "causal", "serial", "by key" or "by type".
    Role role;
    bool sweeps; // Whether it can vary payloads, types, handlers and lanes.
    /// Returns NULL if it refuses the workload.
    void *(*create)(const Workload *workload);
    void (*begin)(void *self); // May be NULL.
    void (*publish)(void *self, const Job *job);
    void (*deliver)(void *self);
    void (*destroy)(void *self);
    Keys keys;
} Contestant;

/// Enters a contestant. Each file calls this before main, so linking it is all that it takes.
void contestant_enter(const Contestant *contestant);

#ifdef __cplusplus
}
#endif
