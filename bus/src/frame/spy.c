// The spy: an observer that keeps a copy of each event, by type and number.
#include "../../include/weft/spy.h"

#include "bus.h"

#define SPY_ALL_TYPES TYPE_IDS
#define SPY_TOTAL UINT64_MAX

// Maps a type's id, or SPY_ALL_TYPES, and a number to an event, or SPY_TOTAL to how many there are.
// It belongs to the bus thread.
struct weft_spy {
    weft_tether_ tether;
    weft_bus *bus;
    weft_subscription observer;
    Map events;
};

static size_t copy_bytes(const weft_event *event) {
    return record_bytes(event->size_, WEFT_MAX_ALIGNMENT);
}

static void keep_copy(const weft_observation *seen, void *user) {
    weft_spy *spy = user;
    weft_bus *bus = spy->bus;
    if (weft_bus_is_owning(bus, seen->type)) {
        weft_fail(reporter_of(bus), WEFT_CONFLICT, "weft_spy_create", seen->type->name,
                  "its payloads own memory, so the spy keeps no copy");
        return;
    }
    void *copy = NULL;
    if (map_make_room(weft_bus_allocator(bus), &spy->events, 4))
        copy = weft_allocate(weft_bus_allocator(bus), copy_bytes(seen->event), 8);
    if (!copy) {
        weft_fail_plainly(reporter_of(bus), WEFT_NO_MEMORY, "weft_spy_create", seen->type->name);
        return;
    }
    event_write(copy, type_find(types_of(bus), seen->type), event_bytes(seen->event),
                seen->event->size_);
    const uint32_t kinds[] = {seen->type->id_, SPY_ALL_TYPES};
    for (int i = 0; i < 2; i++) {
        size_t nth = map_put(&spy->events, kinds[i], SPY_TOTAL)->value.number++;
        map_put(&spy->events, kinds[i], nth)->value.pointer = copy;
    }
}

static void cut_spy(weft_tether_ *tether) {
    weft_spy_destroy((weft_spy *)tether);
}

weft_result weft_spy_create(weft_bus *bus, weft_spy **spy) {
    weft_spy *made = allocate_zeroed(weft_bus_allocator(bus), sizeof *made, 8);
    *spy = NULL;
    if (!made) return weft_fail_plainly(reporter_of(bus), WEFT_NO_MEMORY, "weft_spy_create", NULL);
    made->bus = bus;
    made->tether.cut = cut_spy;
    weft_bus_tie_(bus, &made->tether);
    weft_result result = weft_bus_observe(
        bus, &(weft_observer_desc){.event = keep_copy, .user = made, .id = &made->observer});
    if (result == WEFT_OK) {
        *spy = made;
        return WEFT_OK;
    }
    weft_tether_untie_(&made->tether);
    weft_free(weft_bus_allocator(bus), made, sizeof *made);
    return result;
}

void weft_spy_destroy(weft_spy *spy) {
    if (!spy) return;
    weft_tether_untie_(&spy->tether);
    weft_spy_clear(spy);
    weft_unsubscribe(spy->bus, spy->observer);
    weft_free(weft_bus_allocator(spy->bus), spy, sizeof *spy);
}

void weft_spy_clear(weft_spy *spy) {
    for (size_t nth = weft_spy_count(spy, NULL); nth--;) {
        const weft_event *event = weft_spy_event(spy, NULL, nth);
        weft_free(weft_bus_allocator(spy->bus), (void *)event, copy_bytes(event));
    }
    map_free(weft_bus_allocator(spy->bus), &spy->events);
    spy->events = (Map){0};
}

size_t weft_spy_count(const weft_spy *spy, const weft_type *type) {
    const MapItem *item = map_find(&spy->events, type ? type->id_ : SPY_ALL_TYPES, SPY_TOTAL);
    return item ? item->value.number : 0;
}

const weft_event *weft_spy_event(const weft_spy *spy, const weft_type *type, size_t nth) {
    if (nth >= weft_spy_count(spy, type)) return NULL;
    return map_find(&spy->events, type ? type->id_ : SPY_ALL_TYPES, nth)->value.pointer;
}
