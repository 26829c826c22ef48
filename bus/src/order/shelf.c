// Places, spills and repacks timers; see shelf.h.
#include "shelf.h"

static void pin_for_timer(Shelf *shelf, Slab *slab) {
    slab->pins++;
    shelf->slab_count += slab->timer_pins++ == 0;
}

static void unpin_for_timer(Shelf *shelf, Slab *slab) {
    assert(slab->timer_pins > 0);
    shelf->slab_count -= --slab->timer_pins == 0;
    slab_unpin(shelf->slabs, slab);
}

void weft_shelf_close(Shelf *shelf) {
    if (shelf->slab) slab_unpin(shelf->slabs, shelf->slab);
    shelf->slab = NULL;
}

// Takes over one pin of the slab.
static void start_filling(Shelf *shelf, Slab *slab) {
    assert(!slab->reserve);
    weft_shelf_close(shelf);
    shelf->slab = slab;
    shelf->cursor = slab_at(slab, SLAB_HEADER_BYTES);
}

static bool shelf_has_room(const Shelf *shelf, size_t bytes) {
    return shelf->slab && bytes <= (size_t)(slab_at(shelf->slab, SLAB_BYTES) - shelf->cursor);
}

Timer *weft_shelf_allot(Shelf *shelf, size_t bytes) {
    if (!shelf_has_room(shelf, bytes)) {
        Slab *slab = weft_slab_take(shelf->slabs, false);
        if (!slab) return NULL;
        start_filling(shelf, slab);
    }
    pin_for_timer(shelf, shelf->slab);
    shelf->cursor += bytes;
    return (Timer *)(shelf->cursor - bytes);
}

// `to` may overlap `from`, if it lies before it.
static Timer *copy_timer(Timer *to, const Timer *from, bool spilled) {
    Timer timer = *from;
    weft_event event = *timer_event(from);
    const unsigned char *payload = event_bytes(timer_event(from));
    size_t alignment = timer.bytes - TIMER_BYTES - round_up(event.size_, 8); // See record_bytes.
    timer.spilled = spilled;
    *to = timer;
    memmove(event_bytes(weft_lay_out_(timer_event(to), event.type_, event.size_, alignment)),
            payload, event.size_);
    return to;
}

// A copy in a better place than `slab`, or NULL.
static Timer *copy_out(Shelf *shelf, const Timer *timer, const Slab *slab) {
    Timer *copy = weft_shelf_allot(shelf, timer->bytes);
    if (copy) return copy_timer(copy, timer, false);
    if (!slab || !slab->reserve) return NULL;
    copy = weft_allocate(shelf->allocator, timer->bytes, 8);
    shelf->stuck |= !copy;
    if (!copy) return NULL;
    shelf->spilled_bytes += timer->bytes;
    return copy_timer(copy, timer, true);
}

Timer *weft_shelf_keep(Shelf *shelf, Timer *published) {
    Slab *slab = slab_of(shelf->slabs, published);
    Timer *copy = copy_out(shelf, published, slab);
    if (!copy) pin_for_timer(shelf, slab);
    return copy ? copy : published;
}

void weft_shelf_let_go(Shelf *shelf, Timer *timer) {
    size_t bytes = timer->bytes;
    if (timer->spilled) {
        shelf->spilled_bytes -= bytes;
        weft_free(shelf->allocator, timer, bytes);
    } else {
        poison(timer, bytes);
        unpin_for_timer(shelf, slab_of(shelf->slabs, timer));
    }
}

void weft_shelf_mark(Shelf *shelf, Timer **holder) {
    Timer *timer = *holder;
    if (timer->spilled) return;
    Slab *slab = slab_of(shelf->slabs, timer);
    timer->holder = holder;
    timer->next = slab->moving;
    slab->moving = timer;
}

static void move_timer(Shelf *shelf, Timer *timer, Slab *slab) {
    Timer **holder = timer->holder;
    // What is left of this slab's timers always fits into it.
    if (!shelf_has_room(shelf, timer->bytes) && !slab->reserve && slab->pins == slab->timer_pins) {
        slab->pins++;
        unpoison(slab, SLAB_BYTES);
        start_filling(shelf, slab);
    }
    Timer *copy = copy_out(shelf, timer, slab);
    shelf->stuck |= !copy;
    if (!copy) return;
    *holder = copy;
    unpin_for_timer(shelf, slab);
}

// Timers go in the order of their addresses, so none overwrites one that has yet to move.
static void empty_slab(Shelf *shelf, Slab *slab) {
    uint64_t starts[SLAB_BYTES / 8 / 64] = {0};
    for (; slab->moving; slab->moving = slab->moving->next) {
        size_t word = slab_offset(slab, slab->moving) / 8U;
        starts[word / 64] |= UINT64_C(1) << word % 64;
    }
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        for (uint64_t bits = starts[i]; bits; bits &= bits - 1)
            move_timer(shelf, (Timer *)slab_at(slab, 8 * (64 * i + lowest_bit(bits))), slab);
}

void weft_shelf_move(Shelf *shelf, Timer **holder) {
    Timer *timer = *holder;
    if (!timer->spilled) {
        Slab *slab = slab_of(shelf->slabs, timer);
        if (slab->moving) empty_slab(shelf, slab);
        return;
    }
    Timer *copy = copy_out(shelf, timer, NULL);
    if (!copy) return;
    *holder = copy;
    weft_shelf_let_go(shelf, timer);
}
