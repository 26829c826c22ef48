// Adds and removes a store's entries, each in constant time, and resizes it.
#include "store.h"

#include <assert.h>

enum { LEAST_BUCKET_BITS = 3 }; // Eight entries, which keeps the arrays aligned.

static size_t entry_bytes(const Store *store) {
    return store->value_bytes + sizeof(weft_object) + sizeof(Link) + 2 * sizeof(uint32_t);
}

static uint32_t *bucket_of(const Store *store, Index index, uint32_t entry) {
    return store_bucket(store, index,
                        index == BY_ID ? store_link(store, entry)->id
                                       : slot_of(store->objects[entry - 1]));
}

static void index_entry(Store *store, Index index, uint32_t entry) {
    uint32_t *bucket = bucket_of(store, index, entry);
    store_link(store, entry)->colliding[index] = *bucket;
    *bucket = entry;
}

// The word of a table that names this entry.
static uint32_t *mention_of(const Store *store, Index index, uint32_t entry) {
    uint32_t *at = bucket_of(store, index, entry);
    for (; *at != entry; at = &store_link(store, *at)->colliding[index]) assert(*at);
    return at;
}

static bool resize_store(Store *store, const weft_allocator *allocator, size_t wanted) {
    Store old = *store;
    unsigned bits = LEAST_BUCKET_BITS;
    while (bits < 31 && (size_t)1 << bits < wanted) bits++;
    size_t capacity = (size_t)1 << bits;
    if (capacity < wanted || capacity > SIZE_MAX / entry_bytes(store)) return false;
    unsigned char *memory =
        weft_allocate(allocator, capacity * entry_bytes(store), WEFT_MAX_ALIGNMENT);
    if (!memory) return false;
    store->values = memory;
    store->objects = (weft_object *)(memory + capacity * store->value_bytes);
    store->links = (Link *)(store->objects + capacity);
    store->buckets[BY_OBJECT] = memset(store->links + capacity, 0, 2 * capacity * sizeof(uint32_t));
    store->buckets[BY_ID] = store->buckets[BY_OBJECT] + capacity;
    store->bucket_bits = bits;
    store->room.capacity = capacity;
    if (!old.values) return true;
    memcpy(store->values, old.values, old.count * old.value_bytes);
    memcpy(store->objects, old.objects, old.count * sizeof *old.objects);
    memcpy(store->links, old.links, old.count * sizeof *old.links);
    weft_store_free(&old, allocator);
    for (uint32_t entry = 1; entry <= store->count; entry++) {
        index_entry(store, BY_ID, entry);
        if (store_is_first(store, entry)) index_entry(store, BY_OBJECT, entry);
    }
    return true;
}

bool weft_store_reserve(Store *store, const weft_allocator *allocator, uint32_t more) {
    size_t wanted = (size_t)store->count + more;
    return room_holds(&store->room, wanted) || resize_store(store, allocator, wanted);
}

void weft_store_trim(Store *store, const weft_allocator *allocator) {
    size_t enough = room_after_trim(&store->room, store->count, entry_bytes(store));
    if (enough < store->room.capacity) resize_store(store, allocator, enough);
}

void weft_store_free(Store *store, const weft_allocator *allocator) {
    weft_free(allocator, store->values, store->room.capacity * entry_bytes(store));
}

uint32_t weft_store_find_id(const Store *store, weft_object object, uint64_t id) {
    uint32_t entry = store->count ? *store_bucket(store, BY_ID, id) : 0;
    while (entry && store_link(store, entry)->id != id)
        entry = store_link(store, entry)->colliding[BY_ID];
    return entry && store->objects[entry - 1] == object ? entry : 0;
}

void weft_store_vacate(Store *store, uint32_t count) {
    assert(count <= store->room.capacity);
    if (store->count)
        memset(store->buckets[BY_OBJECT], 0, 2 * store->room.capacity * sizeof(uint32_t));
    store->count = count;
}

bool weft_store_add(Store *store, weft_object object, const void *value) {
    assert(store->count < store->room.capacity);
    return weft_store_put(store, ++store->count, object, ++store->last_id, value);
}

bool weft_store_put(Store *store, uint32_t entry, weft_object object, uint64_t id,
                    const void *value) {
    uint32_t first = store_find(store, object);
    uint32_t last = first ? store_link(store, first)->previous : entry;
    store->objects[entry - 1] = object;
    if (store->value_bytes) memcpy(store_value(store, entry), value, store->value_bytes);
    *store_link(store, entry) = (Link){.id = id, .previous = last};
    index_entry(store, BY_ID, entry);
    if (first)
        store_link(store, first)->previous = store_link(store, last)->next = entry;
    else
        index_entry(store, BY_OBJECT, entry);
    return !first;
}

static void unlink_entry(Store *store, uint32_t entry) {
    Link link = *store_link(store, entry);
    uint32_t first = store_find(store, store->objects[entry - 1]);
    *mention_of(store, BY_ID, entry) = link.colliding[BY_ID];
    store_link(store, link.next ? link.next : first)->previous = link.previous;
    if (entry != first) {
        store_link(store, link.previous)->next = link.next;
        return;
    }
    *mention_of(store, BY_OBJECT, entry) = link.colliding[BY_OBJECT];
    if (!link.next) return;
    store_link(store, link.next)->stores = link.stores;
    index_entry(store, BY_OBJECT, link.next);
}

static void move_entry(Store *store, uint32_t from, uint32_t to) {
    uint32_t first = store_find(store, store->objects[from - 1]);
    *mention_of(store, BY_ID, from) = to;
    if (first == from) first = *mention_of(store, BY_OBJECT, from) = to;
    Link link = *store_link(store, to) = *store_link(store, from);
    store->objects[to - 1] = store->objects[from - 1];
    memcpy(store_value(store, to), store_value(store, from), store->value_bytes);
    store_link(store, link.next ? link.next : first)->previous = to;
    if (to != first) store_link(store, link.previous)->next = to;
}

void weft_store_remove(Store *store, uint32_t entry) {
    assert(entry > 0 && entry <= store->count);
    unlink_entry(store, entry);
    if (entry != store->count) move_entry(store, store->count, entry);
    store->count--;
}
