#include "life.h"

void *weft_life_begin(weft_bus *bus, size_t bytes, void (*cut)(weft_tether_ *tether),
                      const char *call) {
    Life *life = weft_allocate(weft_bus_allocator(bus), bytes, 8);
    if (!life) {
        weft_bus_fail(bus, WEFT_NO_MEMORY, call, NULL, "the allocator failed");
        return NULL;
    }
    memset(life, 0, bytes);
    *life = (Life){{.cut = cut}, bus, bytes};
    weft_bus_tie_(bus, &life->tether);
    return life;
}

void weft_life_end(Life *life) {
    weft_tether_untie_(&life->tether);
    weft_unsubscribe_owner(life->bus, life);
    weft_free(weft_bus_allocator(life->bus), life, life->bytes);
}
