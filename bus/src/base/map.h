// A hash table from a kind and a key to a word. It belongs to one thread at a time.
//
// Open addressing with linear probing, at most half full. Removal closes its gap, so there are no
// tombstones, and items move whenever the map grows, shrinks or loses one.
#pragma once

#include "array.h"
#include "hash.h"

#include <assert.h>

typedef struct MapItem {
    uint64_t key;
    uint32_t kind; // Zero marks a free item.
    union {
        void *pointer;
        size_t number;
    } value;
} MapItem;

typedef struct Map {
    MapItem *items; // Two for each that there is room for.
    size_t count;
    Room room;
} Map;

static inline size_t map_size(const Map *map) {
    return 2 * map->room.capacity;
}

/// Where the search for a key starts.
static inline size_t map_home(const Map *map, uint32_t kind, uint64_t key) {
    return place_among(with_kind(key, kind), map_size(map));
}

static inline size_t map_step(const Map *map, size_t place) {
    return place + 1 == map_size(map) ? 0 : place + 1;
}

static inline MapItem *map_probe(const Map *map, uint32_t kind, uint64_t key) {
    for (size_t i = map_home(map, kind, key);; i = map_step(map, i)) {
        MapItem *item = &map->items[i];
        if (!item->kind || (item->key == key && item->kind == kind)) return item;
    }
}

static inline MapItem *map_find(const Map *map, uint32_t kind, uint64_t key) {
    if (map->count == 0) return NULL;
    MapItem *item = map_probe(map, kind, key);
    return item->kind ? item : NULL;
}

/// The item for a key, added with a zero value if it is new. Room must have been made.
static inline MapItem *map_put(Map *map, uint32_t kind, uint64_t key) {
    assert(kind != 0);
    MapItem *item = map_probe(map, kind, key);
    if (!item->kind) {
        assert(map->count < map->room.capacity);
        *item = (MapItem){.key = key, .kind = kind};
        map->count++;
    }
    return item;
}

static inline void map_remove(Map *map, MapItem *item) {
    size_t gap = (size_t)(item - map->items);
    for (size_t i = map_step(map, gap); map->items[i].kind; i = map_step(map, i)) {
        // An item may move back into the gap, unless its home lies between the two. Differences
        // wrap, which keeps the order of places around the table.
        size_t home = map_home(map, map->items[i].kind, map->items[i].key);
        if (i - home < i - gap) continue;
        map->items[gap] = map->items[i];
        gap = i;
    }
    map->items[gap].kind = 0;
    map->count--;
}

static inline void map_clear(Map *map) {
    if (map->count) memset(map->items, 0, map_size(map) * sizeof(MapItem));
    map->count = 0;
}

static inline void map_free(const weft_allocator *allocator, Map *map) {
    weft_free(allocator, map->items, map_size(map) * sizeof(MapItem));
}

static inline bool map_resize(const weft_allocator *allocator, Map *map, size_t capacity) {
    if (capacity == map->room.capacity) return true;
    if (capacity > smaller_of(INT32_MAX, SIZE_MAX / 2 / sizeof(MapItem))) return false;
    Map fresh = {.count = map->count, .room = {capacity, map->room.busiest}};
    if (capacity) {
        fresh.items = allocate_zeroed(allocator, map_size(&fresh) * sizeof(MapItem), 8);
        if (!fresh.items) return false;
        for (size_t i = 0; i < map_size(map); i++) {
            const MapItem *item = &map->items[i];
            if (item->kind) *map_probe(&fresh, item->kind, item->key) = *item;
        }
    }
    map_free(allocator, map);
    *map = fresh;
    return true;
}

// These three do what their namesakes in array.h do.

static inline bool map_reserve(const weft_allocator *allocator, Map *map, size_t wanted) {
    return room_holds(&map->room, wanted) ||
           map_resize(allocator, map, room_for(wanted, 2 * sizeof(MapItem)));
}

static inline bool map_make_room(const weft_allocator *allocator, Map *map, size_t more) {
    size_t capacity = 2 * (map->count + more) + 16;
    assert(capacity > 0);
    return room_holds(&map->room, map->count + more) || map_resize(allocator, map, capacity);
}

static inline void map_trim(const weft_allocator *allocator, Map *map) {
    map_resize(allocator, map, room_after_trim(&map->room, map->count, 2 * sizeof(MapItem)));
}
