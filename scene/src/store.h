// The components of one type: dense arrays that close each gap with their last entry. Entries are
// counted from one, so that zero means none.
//
// Two chained hash tables find an object's first entry and the entry with an id. So a store's
// memory follows the components that it holds, however many objects the scene has.
#pragma once

#include "../../bus/src/base/array.h"
#include "../../bus/src/base/hash.h"
#include "../include/weft/scene.h"

/// The two tables.
typedef enum Index { BY_OBJECT, BY_ID } Index;

/// An object's neighbours in the chain of the stores that have components of it, as type ids.
typedef struct Neighbours {
    uint16_t next, previous;
} Neighbours;

/// What a store keeps for an entry, beside its value and its object.
typedef struct Link {
    uint64_t id;
    uint32_t next,
        previous;          // Of the same object, oldest first. The first's `previous` is the last.
    uint32_t colliding[2]; // By Index: the next in its bucket.
    Neighbours stores;     // Like colliding[BY_OBJECT], only in an object's first entry.
} Link;

/// The bus thread writes it, and jobs read it between dispatches.
typedef struct Store {
    const weft_type *type; // The bus's copy.
    size_t value_bytes;
    unsigned char *values; // Starts the one allocation of all these arrays.
    weft_object *objects;
    Link *links;
    uint32_t *buckets[2]; // By Index.
    uint32_t count;
    unsigned bucket_bits; // There is a bucket for each entry that there is room for.
    Room room;
    uint64_t last_id;
} Store;

static inline uint32_t slot_of(weft_object object) {
    return (uint32_t)object % WEFT_MAX_OBJECTS;
}

static inline void *store_value(const Store *store, uint32_t entry) {
    return store->values + (entry - 1) * store->value_bytes;
}

static inline Link *store_link(const Store *store, uint32_t entry) {
    return &store->links[entry - 1];
}

static inline bool store_is_first(const Store *store, uint32_t entry) {
    return store_link(store, store_link(store, entry)->previous)->next != entry;
}

/// Neighbouring numbers get neighbouring buckets, so a pass over all objects stays in the cache.
static inline uint32_t *store_bucket(const Store *store, Index index, uint64_t number) {
    return &store->buckets[index][(number + scatter(number >> store->bucket_bits)) &
                                  (store->room.capacity - 1)];
}

/// The object's first entry, or zero. A stale handle differs from the entry's own.
static inline uint32_t store_find(const Store *store, weft_object object) {
    uint32_t entry = store && store->count ? *store_bucket(store, BY_OBJECT, slot_of(object)) : 0;
    while (entry && store->objects[entry - 1] != object)
        entry = store_link(store, entry)->colliding[BY_OBJECT];
    return entry;
}

/// The object's entry with this id, or zero.
uint32_t weft_store_find_id(const Store *store, weft_object object, uint64_t id);

/// Makes room for `more` entries. Returns false if memory ran out.
bool weft_store_reserve(Store *store, const weft_allocator *allocator, uint32_t more);

/// Returns true if the object had no entry before.
bool weft_store_add(Store *store, weft_object object, const void *value);

/// weft_store_add at a given entry, which is vacant and already counted, and with a given id.
bool weft_store_put(Store *store, uint32_t entry, weft_object object, uint64_t id,
                    const void *value);

/// Makes the store `count` vacant entries, for which it has room.
void weft_store_vacate(Store *store, uint32_t count);
void weft_store_remove(Store *store, uint32_t entry);

void weft_store_trim(Store *store, const weft_allocator *allocator);
void weft_store_free(Store *store, const weft_allocator *allocator);
