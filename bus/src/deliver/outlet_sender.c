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

void weft_outlet_push(weft_outlet *outlet, Latest *latest, const weft_event *event) {
    const Type *type = outlet->home->types->by_id[event->type_];
    if (outlet->muted && !type->desc.critical) return;
    const Outlets *home = outlet->home;
    bool once = outlet->history.count && !latest;
    uint64_t key = once ? weft_history_key(type, event) : 0;
    if (once && weft_history_repeats(&outlet->history, home->now->step, key)) return;
    if (!push_ring(outlet, type, event) && !(latest && weft_latest_push(outlet, latest, event))) {
        count_drop(outlet);
        return;
    }
    if (once && !weft_history_add(&outlet->history, home->allocator, home->now->step, key))
        weft_fail(home->reporter, WEFT_NO_MEMORY, "weft_dispatch", type->desc.name,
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
        return weft_fail(outlets->reporter, WEFT_INVALID, call, NULL, "memory_bytes is past 1 GiB");
    while (capacity < wanted) capacity *= 2;

    weft_outlet *made = allocate_zeroed(outlets->allocator, sizeof *made, CACHE_LINE);
    if (made) made->ring = weft_allocate(outlets->allocator, capacity, CACHE_LINE);
    if (!made || !made->ring) {
        weft_free(outlets->allocator, made, sizeof *made);
        return weft_fail_plainly(outlets->reporter, WEFT_NO_MEMORY, call, NULL);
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
    weft_history_destroy(&outlet->history, outlets->allocator);
    weft_free(outlets->allocator, outlet->ring, outlet->capacity);
    weft_free(outlets->allocator, outlet, sizeof *outlet);
}

void weft_outlets_go_back(Outlets *outlets, bool forgets) {
    for (weft_outlet *outlet = outlets->first; outlet; outlet = outlet->next)
        (forgets ? weft_history_forget : weft_history_rewind)(&outlet->history, outlets->now->step);
}

void weft_outlet_set_muted(weft_outlet *outlet, bool muted) {
    outlet->muted = muted;
}

weft_result weft_outlet_skip_resimulated(weft_outlet *outlet, uint32_t frames) {
    const char *call = "weft_outlet_skip_resimulated";
    const Outlets *home = outlet->home;
    if (frames > MOST_ROLLBACK_FRAMES)
        return weft_fail(home->reporter, WEFT_INVALID, call, NULL, "frames is past %d",
                         MOST_ROLLBACK_FRAMES);
    OutletHistory fresh = {0};
    if (!weft_history_create(&fresh, home->allocator, frames))
        return weft_fail_plainly(home->reporter, WEFT_NO_MEMORY, call, NULL);
    weft_history_destroy(&outlet->history, home->allocator);
    outlet->history = fresh;
    return WEFT_OK;
}
