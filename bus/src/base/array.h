// The growing array of every Weft library. It belongs to one thread at a time.
//
// Growing and trimming keep the first `count` items. An array that serves as scratch space leaves
// `count` at zero, and is then never copied.
#pragma once

#include "memory.h"

/// How much a container can hold, and the most that it was asked to since it was last trimmed.
typedef struct Room {
    size_t capacity, busiest;
} Room;

/// The capacity for a container that is sized for a whole job at once. The spare part keeps a frame
/// that is a little busier from allocating: as much again while that is cheap, later an eighth. A
/// small count varies the most, so there is a kilobyte on top.
static inline size_t room_for(size_t wanted, size_t item_bytes) {
    return wanted + larger_of(wanted / 8, smaller_of(wanted, (64 << 10) / item_bytes)) +
           larger_of(16, 1024 / item_bytes);
}

/// Notes a need, and says whether there is room for it.
static inline bool room_holds(Room *room, size_t wanted) {
    if (wanted > room->busiest) room->busiest = wanted;
    return wanted <= room->capacity;
}

/// The capacity to trim to, which is the present one unless over half of it has lain unused.
static inline size_t room_after_trim(Room *room, size_t count, size_t item_bytes) {
    size_t needed = larger_of(room->busiest, count), enough = room_for(needed, item_bytes);
    room->busiest = 0;
    if (room->capacity <= larger_of(2 * enough, 4096 / item_bytes)) return room->capacity;
    return needed ? enough : 0;
}

#define ARRAY(T)      \
    struct {          \
        T *at;        \
        size_t count; \
        Room room;    \
    }

// The three that make room return false if memory ran out, and leave the array as it was.

/// Makes room for `wanted` items in all.
#define array_reserve(allocator, array, wanted) \
    array_reserve_(allocator, ARRAY_PARTS_(array), wanted, 1)

/// Makes room for `more` items. For an array that grows bit by bit, so it doubles.
#define array_make_room(allocator, array, more) \
    array_reserve_(allocator, ARRAY_PARTS_(array), (array)->count + (more), 2)

/// Appends items of zeros, until there are at least `wanted`.
#define array_extend(allocator, array, wanted)                                                   \
    array_extend_(allocator, &(array)->at, &(array)->count, &(array)->room, sizeof *(array)->at, \
                  wanted)

/// Gives back what has lain unused since the last trim. See TRIM_FRAMES.
#define array_trim(allocator, array)              \
    array_resize_(allocator, ARRAY_PARTS_(array), \
                  room_after_trim(&(array)->room, (array)->count, sizeof *(array)->at))

#define array_free(allocator, array) \
    weft_free(allocator, (array)->at, (array)->room.capacity * sizeof *(array)->at)

#define ARRAY_PARTS_(array) &(array)->at, (array)->count, &(array)->room, sizeof *(array)->at

static inline bool array_resize_(const weft_allocator *allocator, void *at, size_t count,
                                 Room *room, size_t item_bytes, size_t capacity) {
    if (capacity == room->capacity) return true;
    // The lowest bit of an item's size is at least its alignment.
    size_t alignment = larger_of(8, smaller_of(item_bytes & (0 - item_bytes), 64));
    void *old, *fresh = NULL;
    if (capacity && capacity <= SIZE_MAX / item_bytes)
        fresh = weft_allocate(allocator, capacity * item_bytes, alignment);
    if (capacity && !fresh) return false;
    memcpy(&old, at, sizeof old);
    if (fresh && count) memcpy(fresh, old, count * item_bytes);
    weft_free(allocator, old, room->capacity * item_bytes);
    memcpy(at, &fresh, sizeof fresh);
    room->capacity = capacity;
    return true;
}

static inline bool array_reserve_(const weft_allocator *allocator, void *at, size_t count,
                                  Room *room, size_t item_bytes, size_t wanted, size_t growth) {
    if (WEFT_LIKELY_(room_holds(room, wanted))) return true;
    return wanted <= SIZE_MAX / 4 / item_bytes &&
           array_resize_(allocator, at, count, room, item_bytes,
                         larger_of(room_for(wanted, item_bytes), growth * count));
}

static inline bool array_extend_(const weft_allocator *allocator, void *at, size_t *count,
                                 Room *room, size_t item_bytes, size_t wanted) {
    if (wanted <= *count) return true;
    if (!array_reserve_(allocator, at, *count, room, item_bytes, wanted, 2)) return false;
    unsigned char *items;
    memcpy(&items, at, sizeof items);
    memset(items + *count * item_bytes, 0, (wanted - *count) * item_bytes);
    *count = wanted;
    return true;
}
