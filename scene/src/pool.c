// Objects lie in chunks of one size, each behind a small header. A chunk is touched only as its
// objects are made, and is freed when the last of them has been destroyed, which only `max_idle`
// brings about. A pointer is checked against the chunks before its header is trusted.
#include "../include/weft/pool.h"

#include "../../bus/src/base/map.h"

// Empty chunks are kept up to SPARE_BYTES, so that a count which swings a little allocates nothing.
enum { CHUNK_BYTES = 32 << 10, SPARE_BYTES = 256 << 10, CHUNK_HEADER_BYTES = 64 };
enum { CHUNKS = 1, MOST_REGIONS = 16 };

typedef enum CellState { CELL_UNMADE, CELL_IDLE, CELL_ACTIVE } CellState;

// The header of an object.
typedef struct Cell {
    struct Cell *next;
    CellState state;
} Cell;

typedef struct Chunk {
    struct Chunk *next, *previous; // Among those with room.
    Cell *unmade;                  // Cells whose objects were destroyed.
    size_t touched, made;          // Counts of cells.
} Chunk;

// Belongs to one thread at a time.
struct weft_pool {
    weft_pool_desc desc;
    size_t header_bytes, stride, cells_in_chunk, chunk_bytes;
    unsigned region_shift; // Addresses fall into regions, of which a chunk spans 8 to 16.
    Map chunks;            // By each region whose last byte they hold.
    Chunk *with_room;
    Cell *idle;
    size_t active_count, idle_count, empty_chunks;
};

static void *object_of(const weft_pool *pool, Cell *cell) {
    return (unsigned char *)cell + pool->header_bytes;
}

static Cell *cell_at(const weft_pool *pool, Chunk *chunk, size_t nth) {
    return (Cell *)((unsigned char *)chunk + CHUNK_HEADER_BYTES + nth * pool->stride);
}

static void call_hook(const weft_pool *pool, weft_pool_hook *hook, Cell *cell) {
    if (hook) hook(object_of(pool, cell), pool->desc.user);
}

static void push_cell(Cell **list, Cell *cell, CellState state) {
    *cell = (Cell){*list, state};
    *list = cell;
}

static void list_chunk(weft_pool *pool, Chunk *chunk) {
    chunk->previous = NULL;
    chunk->next = pool->with_room;
    if (chunk->next) chunk->next->previous = chunk;
    pool->with_room = chunk;
}

static void unlist_chunk(weft_pool *pool, const Chunk *chunk) {
    *(chunk->previous ? &chunk->previous->next : &pool->with_room) = chunk->next;
    if (chunk->next) chunk->next->previous = chunk->previous;
}

static uintptr_t region_of(const weft_pool *pool, const Chunk *chunk, size_t offset) {
    return ((uintptr_t)chunk + offset) >> pool->region_shift;
}

static bool grow_pool(weft_pool *pool) {
    const weft_allocator *allocator = &pool->desc.allocator;
    if (!map_make_room(allocator, &pool->chunks, MOST_REGIONS)) return false;
    Chunk *chunk = weft_allocate(allocator, pool->chunk_bytes, 64);
    if (!chunk) return false;
    *chunk = (Chunk){0};
    for (uintptr_t i = region_of(pool, chunk, 0); i < region_of(pool, chunk, pool->chunk_bytes);
         i++)
        map_put(&pool->chunks, CHUNKS, i)->value.pointer = chunk;
    list_chunk(pool, chunk);
    pool->empty_chunks++;
    return true;
}

static Cell *make_object(weft_pool *pool) {
    if (!pool->with_room && !grow_pool(pool)) return NULL;
    Chunk *chunk = pool->with_room;
    Cell *cell = chunk->unmade;
    if (cell)
        chunk->unmade = cell->next;
    else
        cell = cell_at(pool, chunk, chunk->touched++);
    assert(chunk->made < chunk->touched && chunk->touched <= pool->cells_in_chunk);
    pool->empty_chunks -= chunk->made++ == 0;
    if (chunk->made == pool->cells_in_chunk) unlist_chunk(pool, chunk);
    cell->state = CELL_UNMADE;
    memset(object_of(pool, cell), 0, pool->desc.size);
    call_hook(pool, pool->desc.on_create, cell);
    return cell;
}

static void destroy_object(weft_pool *pool, Chunk *chunk, Cell *cell) {
    const weft_allocator *allocator = &pool->desc.allocator;
    call_hook(pool, pool->desc.on_destroy, cell);
    push_cell(&chunk->unmade, cell, CELL_UNMADE);
    if (chunk->made-- == pool->cells_in_chunk) list_chunk(pool, chunk);
    if (chunk->made || ++pool->empty_chunks <= larger_of(1, SPARE_BYTES / pool->chunk_bytes))
        return;
    pool->empty_chunks--;
    unlist_chunk(pool, chunk);
    for (uintptr_t i = region_of(pool, chunk, 0); i < region_of(pool, chunk, pool->chunk_bytes);
         i++)
        map_remove(&pool->chunks, map_find(&pool->chunks, CHUNKS, i));
    weft_free(allocator, chunk, pool->chunk_bytes);
    if (pool->chunks.count < pool->chunks.room.capacity / 8) map_trim(allocator, &pool->chunks);
}

static const char *objection_to_pool(const weft_pool_desc *desc) {
    if (desc->size == 0 || desc->size > 1 << 30) return "size must be from 1 byte to 1 GiB";
    if (desc->alignment > 64 || desc->alignment & (desc->alignment - 1))
        return "alignment must be a power of two, at most 64";
    if (desc->capacity > desc->max_idle) return "capacity must be at most max_idle";
    if (!desc->allocator.allocate != !desc->allocator.free)
        return "an allocator needs both allocate and free";
    return NULL;
}

static bool fill_pool(weft_pool *pool) {
    size_t capacity = pool->desc.capacity;
    if (capacity > SIZE_MAX / 2 / pool->stride) return false;
    // An absurd capacity must fail at once, and not after it has touched all the memory there is.
    if (capacity > pool->cells_in_chunk) {
        void *trial = weft_allocate(&pool->desc.allocator, capacity * pool->stride, 64);
        if (!trial) return false;
        weft_free(&pool->desc.allocator, trial, capacity * pool->stride);
    }
    for (; pool->idle_count < capacity; pool->idle_count++) {
        Cell *cell = make_object(pool);
        if (!cell) return false;
        push_cell(&pool->idle, cell, CELL_IDLE);
    }
    return true;
}

weft_result weft_pool_create(const weft_pool_desc *desc, weft_pool **pool) {
    const char *call = "weft_pool_create";
    weft_pool_desc full = desc ? *desc : (weft_pool_desc){0};
    *pool = NULL;
    if (!full.max_idle) full.max_idle = SIZE_MAX;
    const char *objection = objection_to_pool(&full);
    if (objection) return weft_log(&full.logger, WEFT_INVALID, call, NULL, "%s", objection);
    if (full.alignment < 16) full.alignment = 16;

    weft_pool *made = weft_allocate(&full.allocator, sizeof *made, 8);
    if (made) {
        *made = (weft_pool){.desc = full, .header_bytes = round_up(sizeof(Cell), full.alignment)};
        made->stride = made->header_bytes + round_up(full.size, full.alignment);
        made->cells_in_chunk = larger_of(1, CHUNK_BYTES / made->stride);
        made->chunk_bytes = CHUNK_HEADER_BYTES + made->cells_in_chunk * made->stride;
        while (made->chunk_bytes >> made->region_shift >= MOST_REGIONS) made->region_shift++;
    }
    if (!made || !fill_pool(made)) {
        weft_pool_destroy(made);
        return weft_log(&full.logger, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
    }
    *pool = made;
    return WEFT_OK;
}

void weft_pool_destroy(weft_pool *pool) {
    if (!pool) return;
    weft_allocator allocator = pool->desc.allocator;
    for (size_t i = 0; i < map_size(&pool->chunks); i++) {
        const MapItem *item = &pool->chunks.items[i];
        Chunk *chunk = item->value.pointer;
        if (!item->kind || item->key != region_of(pool, chunk, 0)) continue;
        for (size_t nth = 0; pool->desc.on_destroy && nth < chunk->touched; nth++)
            if (cell_at(pool, chunk, nth)->state != CELL_UNMADE)
                call_hook(pool, pool->desc.on_destroy, cell_at(pool, chunk, nth));
        weft_free(&allocator, chunk, pool->chunk_bytes);
    }
    map_free(&allocator, &pool->chunks);
    weft_free(&allocator, pool, sizeof *pool);
}

void *weft_pool_take(weft_pool *pool) {
    Cell *cell = pool->idle;
    if (cell) {
        pool->idle = cell->next;
        pool->idle_count--;
    } else {
        cell = make_object(pool);
    }
    if (!cell) {
        weft_log(&pool->desc.logger, WEFT_NO_MEMORY, "weft_pool_take", NULL,
                 "the allocator failed");
        return NULL;
    }
    cell->state = CELL_ACTIVE;
    pool->active_count++;
    call_hook(pool, pool->desc.on_take, cell);
    return object_of(pool, cell);
}

// An object's chunk holds the end of its region, or else of the one before.
static Chunk *find_chunk(const weft_pool *pool, uintptr_t address) {
    for (uintptr_t back = 0; back <= 1; back++) {
        const MapItem *item =
            map_find(&pool->chunks, CHUNKS, (address >> pool->region_shift) - back);
        if (item && address - (uintptr_t)item->value.pointer < pool->chunk_bytes)
            return item->value.pointer;
    }
    return NULL;
}

static Cell *find_cell(const weft_pool *pool, Chunk *chunk, uintptr_t address) {
    uintptr_t at = address - (uintptr_t)object_of(pool, cell_at(pool, chunk, 0));
    if (at >= chunk->touched * pool->stride || (uint32_t)at % (uint32_t)pool->stride) return NULL;
    return (Cell *)((unsigned char *)cell_at(pool, chunk, 0) + at);
}

weft_result weft_pool_return(weft_pool *pool, void *object) {
    Chunk *chunk = find_chunk(pool, (uintptr_t)object);
    Cell *cell = chunk ? find_cell(pool, chunk, (uintptr_t)object) : NULL;
    if (!cell || cell->state != CELL_ACTIVE)
        return weft_log(&pool->desc.logger, cell ? WEFT_STALE : WEFT_INVALID, "weft_pool_return",
                        NULL, cell ? "%p has been returned already" : "%p is not from this pool",
                        object);
    cell->state = CELL_IDLE;
    pool->active_count--;
    call_hook(pool, pool->desc.on_return, cell);
    if (pool->idle_count < pool->desc.max_idle) {
        push_cell(&pool->idle, cell, CELL_IDLE);
        pool->idle_count++;
    } else {
        destroy_object(pool, chunk, cell);
    }
    return WEFT_OK;
}

size_t weft_pool_active(const weft_pool *pool) {
    return pool->active_count;
}

size_t weft_pool_idle(const weft_pool *pool) {
    return pool->idle_count;
}
