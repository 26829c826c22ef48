// Enters a C++ class as a contestant.
#pragma once

#include "contestant.h"

#include <vector>

/// A class needs a constructor from Workload, `publish(const Job &)` and `deliver()`.
template <class T>
struct Entry {
    Entry(const char *name, const char *order, Role role, size_t most_events = SIZE_MAX,
          Keys keys = IGNORES_KEYS) noexcept {
        limit = most_events;
        static const Contestant contestant = {
            name,
            order,
            role,
            false,
            create,
            nullptr,
            [](void *self, const Job *job) { static_cast<T *>(self)->publish(*job); },
            [](void *self) { static_cast<T *>(self)->deliver(); },
            [](void *self) { delete static_cast<T *>(self); },
            keys};
        contestant_enter(&contestant);
    }

    static void *create(const Workload *load) {
        return load->events > limit ? nullptr : new T(*load);
    }
    static inline size_t limit;
};

/// Keeps each thread's part on cache lines of its own.
template <class T>
struct alignas(128) Padded : T {
    using T::T;
};

template <class T>
using PerThread = std::vector<Padded<T>>;

inline void handle(const Tagged &event) {
    handlers[event.type](&event.payload);
}
