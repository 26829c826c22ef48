// Places, spills and repacks timers; see delayed_store.h.
#include "delayed_store.h"

static void pin_for_timer(DelayedStore *store, Slab *slab) {
    slab->pins++;
    store->slab_count += slab->timer_pins++ == 0;
}

static void unpin_for_timer(DelayedStore *store, Slab *slab) {
    assert(slab->timer_pins > 0);
    store->slab_count -= --slab->timer_pins == 0;
    slab_unpin(store->slabs, slab);
}

void weft_delayed_close(DelayedStore *store) {
    if (store->slab) slab_unpin(store->slabs, store->slab);
    store->slab = NULL;
}

// Takes over one pin of the slab.
static void start_filling(DelayedStore *store, Slab *slab) {
    assert(!slab->reserve);
    weft_delayed_close(store);
    store->slab = slab;
    store->cursor = slab_at(slab, SLAB_HEADER_BYTES);
}

static bool store_has_room(const DelayedStore *store, size_t bytes) {
    return store->slab && bytes <= (size_t)(slab_at(store->slab, SLAB_BYTES) - store->cursor);
}

Timer *weft_delayed_allot(DelayedStore *store, size_t bytes) {
    if (!store_has_room(store, bytes)) {
        Slab *slab = weft_slab_take(store->slabs, false);
        if (!slab) return NULL;
        start_filling(store, slab);
    }
    pin_for_timer(store, store->slab);
    store->cursor += bytes;
    return (Timer *)(store->cursor - bytes);
}

Timer *weft_timer_copy(Timer *to, const Timer *from, TimerHome home) {
    Timer timer = *from;
    weft_event event = *timer_event(from);
    const unsigned char *payload = event_bytes(timer_event(from));
    size_t alignment = timer.bytes - TIMER_BYTES - round_up(event.size_, 8); // See record_bytes.
    timer.home = (uint8_t)home;
    *to = timer;
    memmove(event_bytes(weft_lay_out_(timer_event(to), event.type_, event.size_, alignment)),
            payload, event.size_);
    return to;
}

// A copy in a better place than `slab`, or NULL.
static Timer *copy_out(DelayedStore *store, const Timer *timer, const Slab *slab) {
    Timer *copy = weft_delayed_allot(store, timer->bytes);
    if (copy) return weft_timer_copy(copy, timer, IN_SLAB);
    if (!slab || !slab->reserve) return NULL;
    copy = weft_allocate(store->allocator, timer->bytes, 8);
    store->stuck |= !copy;
    if (!copy) return NULL;
    store->spilled_bytes += timer->bytes;
    return weft_timer_copy(copy, timer, IN_HEAP);
}

Timer *weft_delayed_keep(DelayedStore *store, Timer *published) {
    Slab *slab = slab_of(store->slabs, published);
    Timer *copy = copy_out(store, published, slab);
    if (!copy) pin_for_timer(store, slab);
    return copy ? copy : published;
}

void weft_delayed_let_go(DelayedStore *store, Timer *timer) {
    size_t bytes = timer->bytes;
    if (timer->home == IN_HEAP) {
        store->spilled_bytes -= bytes;
        weft_free(store->allocator, timer, bytes);
    } else if (timer->home == IN_SLAB) {
        poison(timer, bytes);
        unpin_for_timer(store, slab_of(store->slabs, timer));
    }
}

void weft_delayed_mark(DelayedStore *store, Timer **holder) {
    Timer *timer = *holder;
    if (timer->home == IN_HEAP) return;
    Slab *slab = slab_of(store->slabs, timer);
    timer->holder = holder;
    timer->next = slab->moving;
    slab->moving = timer;
}

static void move_timer(DelayedStore *store, Timer *timer, Slab *slab) {
    Timer **holder = timer->holder;
    // What is left of this slab's timers always fits into it.
    if (!store_has_room(store, timer->bytes) && !slab->reserve && slab->pins == slab->timer_pins) {
        slab->pins++;
        unpoison(slab, SLAB_BYTES);
        start_filling(store, slab);
    }
    Timer *copy = copy_out(store, timer, slab);
    store->stuck |= !copy;
    if (!copy) return;
    *holder = copy;
    unpin_for_timer(store, slab);
}

// Timers go in the order of their addresses, so none overwrites one that has yet to move.
static void empty_slab(DelayedStore *store, Slab *slab) {
    uint64_t starts[SLAB_BYTES / 8 / 64] = {0};
    for (; slab->moving; slab->moving = slab->moving->next) {
        size_t word = slab_offset(slab, slab->moving) / 8U;
        starts[word / 64] |= UINT64_C(1) << word % 64;
    }
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        for (uint64_t bits = starts[i]; bits; bits &= bits - 1)
            move_timer(store, (Timer *)slab_at(slab, 8 * (64 * i + lowest_bit(bits))), slab);
}

void weft_delayed_move(DelayedStore *store, Timer **holder) {
    Timer *timer = *holder;
    if (timer->home == IN_SLAB) {
        Slab *slab = slab_of(store->slabs, timer);
        if (slab->moving) empty_slab(store, slab);
        return;
    }
    Timer *copy = copy_out(store, timer, NULL);
    if (!copy) return;
    *holder = copy;
    weft_delayed_let_go(store, timer);
}
