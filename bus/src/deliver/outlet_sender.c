// The bus thread's side of an outlet's ring. The protocol is in outlet.h.
#include "outlet_sender.h"

#include "../base/os.h"
#include "latest.h"

static bool push_ring(weft_outlet *outlet, const Type *type, const weft_event *event) {
    uint64_t tail = load_relaxed(&outlet->tail); // Only we write it.
    size_t bytes = record_bytes(event->size_, type->desc.alignment);
    size_t gap = until_wrap(outlet, tail) < bytes ? until_wrap(outlet, tail) : 0;
    if (tail + gap + bytes - outlet->known_head > outlet->capacity) {
        // Pairs with the release in weft_outlet_poll: the receiver is done with those bytes.
        outlet->known_head = load_acquire(&outlet->head);
        assert(tail - outlet->known_head <= outlet->capacity);
        if (tail + gap + bytes - outlet->known_head > outlet->capacity) return false;
    }
    if (gap) ring_at(outlet, tail)->type_ = RECORD_SKIP;
    tail += gap;
    tail += event_write(ring_at(outlet, tail), type, event_bytes(event), event->size_)->stride_;
    store_seq_cst(&outlet->tail, tail); // Pairs with the load in weft_outlet_poll.
    return true;
}

void weft_outlet_push(const OutletListener *listener, const weft_event *event) {
    weft_outlet *outlet = listener->outlet;
    Latest *latest = listener->latest;
    const Type *type = outlet->home->types->by_id[event->type_];
    if (outlet->muted && !type->desc.critical) return;
    const Outlets *home = outlet->home;
    bool once = home->horizon->saved && !latest;
    uint64_t key = once ? weft_sameness_key(&listener->same, type, event) : 0;
    if (once && weft_ledger_close(&outlet->passed, home->now, key)) return;
    if (!push_ring(outlet, type, event) && !(latest && weft_latest_push(outlet, latest, event))) {
        count_drop(outlet);
        COUNT_EVENTS(home->counts, type, dropped, 1);
        weft_fail(&home->counts->reporter, WEFT_FULL, "weft_dispatch", type->desc.name,
                  "an outlet of %zu bytes is full, and has dropped it; raise its memory_bytes, or "
                  "subscribe with `latest` if only the newest matters",
                  outlet->capacity);
        return;
    }
    if (once && !weft_ledger_add(&outlet->passed, home->allocator, home->now, home->horizon, key))
        weft_fail(&home->counts->reporter, WEFT_NO_MEMORY, "weft_dispatch", type->desc.name,
                  "the allocator failed, so an outlet may pass this event again after a rewind");
    uint32_t bell = load_seq_cst(&outlet->bell);
    // Relaxed: a receiver who then misses the event looks again before it sleeps.
    if (bell == BELL_SLEEPING && cas_relaxed(&outlet->bell, &bell, BELL_QUIET))
        weft_os_wake(&outlet->bell);
}

weft_result weft_outlet_open(Outlets *outlets, weft_bus *bus, const weft_outlet_desc *desc,
                             weft_outlet **outlet) {
    const char *call = "weft_outlet_create";
    *outlet = NULL;
    size_t wanted = desc && desc->memory_bytes ? desc->memory_bytes : 256 << 10, capacity = 64;
    if (wanted > 1 << 30)
        return weft_fail(&outlets->counts->reporter, WEFT_INVALID, call, NULL,
                         "memory_bytes is past 1 GiB");
    while (capacity < wanted) capacity *= 2;

    weft_outlet *made = allocate_zeroed(outlets->allocator, sizeof *made, CACHE_LINE);
    if (made) made->ring = weft_allocate(outlets->allocator, capacity, CACHE_LINE);
    if (!made || !made->ring) {
        weft_free(outlets->allocator, made, sizeof *made);
        return weft_fail_plainly(&outlets->counts->reporter, WEFT_NO_MEMORY, call, NULL);
    }
    made->capacity = capacity;
    made->bus = bus;
    made->home = outlets;
    made->next = outlets->first;
    if (made->next) made->next->previous = made;
    *outlet = outlets->first = made;
    return WEFT_OK;
}

void weft_outlet_close(weft_outlet *outlet) {
    Outlets *outlets = outlet->home;
    *(outlet->previous ? &outlet->previous->next : &outlets->first) = outlet->next;
    if (outlet->next) outlet->next->previous = outlet->previous;
    weft_latests_destroy(outlet);
    weft_ledger_free(&outlet->passed, outlets->allocator);
    weft_free(outlets->allocator, outlet->ring, outlet->capacity);
    weft_free(outlets->allocator, outlet, sizeof *outlet);
}

bool weft_outlets_reopen(Outlets *outlets) {
    bool opened = true;
    for (weft_outlet *outlet = outlets->first; outlet; outlet = outlet->next)
        opened &= weft_ledger_reopen(&outlet->passed, outlets->allocator, outlets->now);
    return opened;
}

void weft_outlets_catch_up(Outlets *outlets) {
    for (weft_outlet *outlet = outlets->first; outlet; outlet = outlet->next)
        map_clear(&outlet->passed.open);
}

void weft_outlets_forget(Outlets *outlets) {
    for (weft_outlet *outlet = outlets->first; outlet; outlet = outlet->next)
        weft_ledger_clear(&outlet->passed);
}

void weft_outlet_set_muted(weft_outlet *outlet, bool muted) {
    outlet->muted = muted;
}
