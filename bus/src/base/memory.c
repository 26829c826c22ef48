// The allocator hook, and the meter that counts a bus's bookkeeping.
#include "memory.h"

#include "os.h"

#include <assert.h>

void *weft_allocate(const weft_allocator *allocator, size_t size, size_t alignment) {
    if (allocator->allocate) return allocator->allocate(size, alignment, allocator->user);
    return weft_os_allocate(size, alignment);
}

void weft_free(const weft_allocator *allocator, void *memory, size_t size) {
    if (!memory) return;
    if (allocator->free)
        (allocator->free)(memory, size, allocator->user);
    else
        weft_os_free(memory);
}

static void *meter_allocate(size_t size, size_t alignment, void *user) {
    Meter *meter = user;
    void *memory = weft_allocate(&meter->source, size, alignment);
    if (memory) meter->used_bytes += size;
    meter->peak_bytes = larger_of(meter->peak_bytes, meter->used_bytes);
    return memory;
}

static void meter_free(void *memory, size_t size, void *user) {
    Meter *meter = user;
    assert(size <= meter->used_bytes);
    meter->used_bytes -= size;
    weft_free(&meter->source, memory, size);
}

void weft_meter_init(Meter *meter, weft_allocator source) {
    *meter = (Meter){.allocator = {meter_allocate, meter_free, meter}, .source = source};
}
