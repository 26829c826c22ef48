// The receiver's side of an outlet. The protocol is in outlet.h.
#include "../base/os.h"
#include "outlet.h"

static const LatestBuffer *held_buffer(const Latest *latest) {
    return &latest->buffers[latest->triple.front];
}

// Takes `count` from the front of a chain, and returns them by ascending overflow.
static Latest *sort_held(Latest **chain, size_t count) {
    Latest *sorted = *chain, **end = &sorted;
    if (count == 1) {
        *chain = sorted->next_held;
        sorted->next_held = NULL;
        return sorted;
    }
    Latest *a = sort_held(chain, count / 2), *b = sort_held(chain, count - count / 2);
    while (a && b) {
        Latest **older = held_buffer(a)->overflow < held_buffer(b)->overflow ? &a : &b;
        *end = *older;
        end = &(*older)->next_held;
        *older = *end;
    }
    *end = a ? a : b;
    return sorted;
}

static void take_overflows(weft_outlet *outlet) {
    // Pairs with the release in weft_latest_push: the links are visible.
    for (Latest *latest = swap_acquire(&outlet->fresh, NULL), *next; latest; latest = next) {
        next = latest->next_fresh; // The take gives this link back to the bus thread.
        triple_take(&latest->triple);
        if (latest->held) {
            count_drop(outlet);
            continue;
        }
        latest->held = true;
        latest->next_held = outlet->held;
        outlet->held = latest;
    }
    size_t count = 0;
    for (const Latest *latest = outlet->held; latest; latest = latest->next_held) count++;
    if (count) outlet->held = sort_held(&(Latest *){outlet->held}, count);
}

// One that overflowed after `known_overflows` was read must wait: an older one may be unseen.
static bool overflow_is_next(const weft_outlet *outlet) {
    return outlet->held && held_buffer(outlet->held)->position <= outlet->position &&
           held_buffer(outlet->held)->overflow <= outlet->known_overflows;
}

static const weft_event *next_overflow(weft_outlet *outlet) {
    Latest *latest = outlet->held;
    outlet->held = latest->next_held;
    outlet->overflow = held_buffer(latest)->overflow;
    latest->held = false;
    return held_buffer(latest)->event;
}

const weft_event *weft_outlet_poll(weft_outlet *outlet) {
    store_release(&outlet->head, outlet->position); // Pairs with the acquire in push_ring.
    if (outlet->overflow) {
        // Pairs with the acquire in reclaim_latests.
        store_release(&outlet->overflows_read, outlet->overflow);
        outlet->overflow = 0;
    }
    if (outlet->position == outlet->known_tail && !overflow_is_next(outlet)) {
        // The tail is read first, so that whatever overflowed before it is found too.
        outlet->known_tail = load_acquire(&outlet->tail);
        uint64_t overflows = load_acquire(&outlet->overflows);
        if (overflows != outlet->known_overflows) take_overflows(outlet);
        outlet->known_overflows = overflows;
    }
    if (overflow_is_next(outlet)) return next_overflow(outlet);
    if (outlet->position == outlet->known_tail) return NULL;

    if (ring_at(outlet, outlet->position)->type_ == RECORD_SKIP)
        outlet->position += until_wrap(outlet, outlet->position);
    const weft_event *event = ring_at(outlet, outlet->position);
    outlet->position += event->stride_;
    assert(outlet->position <= outlet->known_tail);
    return event;
}

// Returns true if the sleep was refused or ended by weft_outlet_wake.
static bool sleep_once(weft_outlet *outlet, uint64_t timeout_ns) {
    uint32_t bell = BELL_QUIET;
    if (cas_seq_cst(&outlet->bell, &bell, BELL_SLEEPING) &&
        load_seq_cst(&outlet->tail) == outlet->position &&
        load_seq_cst(&outlet->overflows) == outlet->known_overflows)
        weft_os_wait(&outlet->bell, BELL_SLEEPING, timeout_ns);
    // Pairs with the release in weft_outlet_wake.
    return swap_acquire(&outlet->bell, BELL_QUIET) == BELL_WOKEN;
}

const weft_event *weft_outlet_wait(weft_outlet *outlet, uint64_t timeout_ns) {
    const weft_event *event = weft_outlet_poll(outlet);
    if (event) return event;
    for (uint64_t start = weft_os_now_ns(), waited = 0; !outlet->woken && waited < timeout_ns;
         waited = weft_os_now_ns() - start) {
        outlet->woken = sleep_once(outlet, timeout_ns - waited);
        event = weft_outlet_poll(outlet);
        if (event) return event;
    }
    outlet->woken = false;
    return NULL;
}

void weft_outlet_wake(weft_outlet *outlet) {
    // Pairs with the acquire in sleep_once: the receiver sees what the waker did before.
    if (swap_release(&outlet->bell, BELL_WOKEN) == BELL_SLEEPING) weft_os_wake(&outlet->bell);
}

uint64_t weft_outlet_dropped(const weft_outlet *outlet) {
    return load_relaxed(&((weft_outlet *)outlet)->dropped);
}
