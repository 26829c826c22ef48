// Objects that wait to be used again, so that a steady frame allocates none. They are chained
// through their first word, and belong to one thread at a time.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct Spares {
    void *first;
    size_t count;
    size_t surplus; // How many nobody has needed since the last trim.
} Spares;

static inline void spares_give(Spares *spares, void *object) {
    memcpy(object, &spares->first, sizeof spares->first);
    spares->first = object;
    spares->count++;
}

/// An object, or NULL.
static inline void *spares_take(Spares *spares) {
    void *object = spares->first;
    if (!object) return NULL;
    memcpy(&spares->first, object, sizeof spares->first);
    if (--spares->count < spares->surplus) spares->surplus = spares->count;
    return object;
}

/// To trim, free what this gives until it gives NULL.
static inline void *spares_take_surplus(Spares *spares) {
    if (spares->surplus == 0) {
        spares->surplus = spares->count;
        return NULL;
    }
    spares->surplus--;
    return spares_take(spares);
}
