// Takes timers out of their queues, and makes the beats of repeats; see due.h.
#include "due.h"

_Static_assert(sizeof(Stretch) >= sizeof(Queued), "The sort borrows the stretches' room");

typedef struct DueCount {
    size_t timers, first_beat_bytes, further_beats;
    bool any_batched;
} DueCount;

static void count_due(const Dues *dues, int queue, size_t i, const Simulation *now, DueCount *count,
                      Needs *needs) {
    const Queue *waiting = &dues->timers->queues[queue];
    if (i >= waiting->count || waiting->at[i].due > due_limit(now, queue)) return;
    Timer timer = *waiting->at[i].timer;
    unsigned extra = extra_of(timer_type(dues->timers, waiting->at[i].timer));
    size_t further = 0;
    if (timer.repeats) {
        count->first_beat_bytes += timer.bytes;
        for (uint64_t due = waiting->at[i].due;
             further < MOST_BEATS - 1 && count->further_beats + further < dues->spare_beats &&
             (due = pass_beats(&timer, due, 1, now)) <= due_limit(now, queue);)
            further++;
    }
    count->timers++;
    count->further_beats += further;
    count->any_batched |= timer.repeats && extra == HOLDS_BATCHED;
    needs->gathered += extra == HOLDS_BATCHED;
    needs->spans += extra == HOLDS_BATCHED;
    needs->tallies += extra == HOLDS_KEEP_LAST;
    needs->tags +=
        timer.tag && (timer.repeats || timer.next || timer.previous); // Else it frees an item.
    for (size_t child = 1; child <= QUEUE_ARITY; child++)
        count_due(dues, queue, i * QUEUE_ARITY + child, now, count, needs);
}

bool weft_dues_plan(Dues *dues, const Simulation *now, Wave *wave, size_t others) {
    assert(dues->all.count == 0 && wave->stretches.count == 0);
    const DelayedStore *store = &dues->timers->store;
    uint32_t all = store->slabs->ordinary_count;
    uint32_t used = (uint32_t)smaller_of(slabs_used(store->slabs), all);
    dues->most_slabs = used + (all - used) / 2;
    dues->spare_beats = (size_t)(dues->most_slabs - used) * (SLAB_BYTES / TIMER_BYTES);
    DueCount count = {0};
    for (int i = BY_TIME; i <= BY_FRAME; i++) count_due(dues, i, 0, now, &count, &wave->needs);
    dues->spare_beats = count.further_beats;
    wave->needs.gathered += count.any_batched ? count.further_beats : 0;
    wave->needs.spans += count.any_batched ? count.further_beats : 0;
    size_t events = count.timers + count.further_beats;
    return array_reserve(store->allocator, &dues->all, events) &&
           array_reserve(store->allocator, &dues->first_beats, count.first_beat_bytes / 8) &&
           array_reserve(store->allocator, &wave->stretches, others + events);
}

static void make_due(Dues *dues, Timer *timer, uint64_t serial, const Simulation *now) {
    double end = ends_with_frame(timer, now) ? time_seconds(now->time) : timer->end;
    weft_timers_set_state(dues->timers, timer, TIMER_DUE);
    dues->any_tagged |= timer->tag != 0;
    queue_push(&dues->sorting, (Queued){time_key(end), serial, timer});
}

// A copy of a repeat for its `nth` beat of this dispatch, or NULL.
static Timer *copy_for_beat(Dues *dues, const Timer *repeat, size_t nth) {
    DelayedStore *store = &dues->timers->store;
    Timer *copy = NULL;
    if (nth == 0) {
        copy = (Timer *)(dues->first_beats.at + dues->first_beats.count);
        dues->first_beats.count += repeat->bytes / 8;
        assert(dues->first_beats.count <= dues->first_beats.room.capacity);
    } else if (nth < MOST_BEATS && dues->spare_beats &&
               slabs_used(store->slabs) <= dues->most_slabs) {
        copy = weft_delayed_allot(store, repeat->bytes);
        dues->spare_beats--;
    }
    if (copy) weft_timer_copy(copy, repeat, nth ? IN_SLAB : IN_ARRAY)->state = TIMER_DEAD;
    return copy;
}

// Puts a repeat that has fallen due back in its queue, where it keeps its serial number.
static void make_beats(Dues *dues, Queued queued, const Simulation *now) {
    Timer *repeat = queued.timer, *beat;
    int queue = queue_of(repeat);
    uint64_t limit = due_limit(now, queue);
    size_t made = 0;
    for (; queued.due <= limit && (beat = copy_for_beat(dues, repeat, made)); made++) {
        make_due(dues, beat, queued.serial, now);
        queued.due = pass_beats(repeat, queued.due, 1, now);
    }
    if (queued.due <= limit) {
        const Type *type = timer_type(dues->timers, repeat);
        uint64_t skipped = beats_behind(repeat, queued.due, now);
        uint64_t dropped = skipped < MOST_BEATS - made ? skipped : MOST_BEATS - made;
        COUNT_EVENTS(dues->counts, type, dropped, dropped);
        COUNT_EVENTS(dues->counts, type, coalesced, skipped - dropped);
        if (dropped)
            weft_fail(&dues->counts->reporter, WEFT_FULL, "weft_repeat", type->desc.name,
                      "the memory budget has no room for all the beats of so long a step");
        queued.due = pass_beats(repeat, queued.due, skipped, now);
        if (queued.due <= limit) queued.due = limit + 1; // Time no longer tells beats apart.
    }
    queue_push(&dues->timers->queues[queue], queued);
}

void weft_dues_walk(Dues *dues, const Simulation *now, Wave *wave) {
    Timers *timers = dues->timers;
    if (!wave->stretches.at) return; // Nothing is due, or room would have been made.
    dues->sorting = (Queue){(Queued *)(wave->stretches.at + wave->stretches.count),
                            0,
                            {.capacity = wave->stretches.room.capacity - wave->stretches.count}};
    for (int i = BY_TIME; i <= BY_FRAME; i++) {
        Queue *queue = &timers->queues[i];
        for (uint64_t limit = due_limit(now, i); queue->count && queue->at[0].due <= limit;) {
            Queued queued = queue_pop(queue);
            if (queued.timer->state == TIMER_DEAD)
                weft_delayed_let_go(&timers->store, queued.timer);
            else if (queued.timer->repeats)
                make_beats(dues, queued, now);
            else
                make_due(dues, queued.timer, queued.serial, now);
        }
    }
    while (dues->sorting.count) dues->all.at[dues->all.count++] = queue_pop(&dues->sorting).timer;
    for (size_t i = 0; i < dues->all.count; i++) {
        Timer *timer = dues->all.at[i];
        weft_event *event = timer_event(timer);
        timer->stretch = wave->stretches.count;
        wave_append(wave, (Stretch){(unsigned char *)event, timer->cause, event->stride_,
                                    extra_of(timer_type(timers, timer)), WEFT_FROM_DELAYED});
    }
}

uint64_t weft_dues_cancel(Dues *dues, Cancel *cancel, const Gate *gate, unsigned flags,
                          size_t first) {
    uint64_t stopped = 0;
    for (Timer *timer = timers_tagged(dues->timers, TIMER_DUE, cancel->tag); timer;
         timer = timer->next) {
        const Type *type = record_events(dues->timers->types, timer_event(timer)).type;
        if (type && !gate_admits(gate, flags, type)) continue;
        weft_timers_set_state(dues->timers, timer, TIMER_DEAD);
        if (!type || (timer->stretch < first && !type->desc.batched)) continue;
        if (cancel->digests) stopped += timer_digest(dues->timers, timer);
        skip_record(timer_event(timer), type);
        cancel->stopped_any = true;
    }
    return stopped;
}

void weft_dues_release(Dues *dues) {
    for (size_t i = 0; i < dues->all.count; i++) {
        weft_timers_set_state(dues->timers, dues->all.at[i], TIMER_DEAD);
        weft_delayed_let_go(&dues->timers->store, dues->all.at[i]);
    }
    dues->all.count = dues->first_beats.count = 0;
    dues->any_tagged = false;
}

void weft_dues_trim(Dues *dues) {
    array_trim(dues->timers->store.allocator, &dues->all);
    array_trim(dues->timers->store.allocator, &dues->first_beats);
}

void weft_dues_destroy(Dues *dues) {
    array_free(dues->timers->store.allocator, &dues->all);
    array_free(dues->timers->store.allocator, &dues->first_beats);
}
