// Starts and kills timers, and sweeps up the dead.
#include "timer.h"

#include "../produce/blame.h"

static void enlist(Timers *timers, Timer *timer) {
    if (timer->state == TIMER_WAITING) timers->live_bytes += timer->bytes;
    if (!timer->tag) return;
    MapItem *item = map_put(&timers->by_tag, timer->state, timer->tag);
    timer->previous = NULL;
    timer->next = item->value.pointer;
    if (timer->next) timer->next->previous = timer;
    item->value.pointer = timer;
}

static void delist(Timers *timers, const Timer *timer) {
    if (timer->state == TIMER_WAITING) timers->live_bytes -= timer->bytes;
    if (!timer->tag) return;
    if (timer->next) timer->next->previous = timer->previous;
    if (timer->previous) {
        timer->previous->next = timer->next;
        return;
    }
    MapItem *item = map_find(&timers->by_tag, timer->state, timer->tag);
    assert(item && item->value.pointer == timer);
    item->value.pointer = timer->next;
    if (!timer->next) map_remove(&timers->by_tag, item);
}

void weft_timers_set_state(Timers *timers, Timer *timer, TimerState state) {
    if (timer->state != TIMER_DEAD) delist(timers, timer);
    timer->state = (uint8_t)state;
    if (state != TIMER_DEAD) enlist(timers, timer);
}

bool weft_timers_reserve(Timers *timers, const Needs *needs) {
    const weft_allocator *allocator = timers->store.allocator;
    for (int i = BY_TIME; i <= BY_FRAME; i++)
        if (!array_reserve(allocator, &timers->queues[i],
                           timers->queues[i].count + needs->timers[i]))
            return false;
    return map_reserve(allocator, &timers->by_tag, timers->by_tag.count + needs->tags);
}

void weft_timers_enter(Timers *timers, Queued queued) {
    weft_timers_set_state(timers, queued.timer, TIMER_WAITING);
    queue_push(&timers->queues[queue_of(queued.timer)], queued);
}

const Timer *weft_timers_start(Timers *timers, const Timer *published, uint64_t cause,
                               Simulation *now) {
    Timer *timer = weft_delayed_keep(&timers->store, (Timer *)published);
    timer->cause = cause;
    weft_timers_enter(timers, (Queued){wait_from_now(timer, now), now->timer_serial++, timer});
    return timer;
}

void weft_timers_postpone(Timers *timers, uint64_t first, double seconds) {
    Queue *queue = &timers->queues[BY_TIME];
    for (size_t i = 0; i < queue->count; i++) {
        Queued queued = queue->at[i];
        if (queued.serial >= first) {
            queued.timer->end += seconds;
            queued.due = due_key(queued.timer);
        }
        queue_sift_up(queue, i, queued);
    }
}

void weft_timers_age_causes(Timers *timers, uint64_t frame) {
    FOR_QUEUED (queued, timers)
        queued->timer->cause = cause_within(queued->timer->cause, frame, CAUSE_FRAMES);
}

uint64_t weft_timers_cancel(Timers *timers, Cancel *cancel, const Gate *gate, unsigned flags) {
    uint64_t stopped = 0;
    for (Timer *timer = timers_tagged(timers, TIMER_WAITING, cancel->tag); timer;
         timer = timer->next) {
        if (!gate_admits(gate, flags, timer_type(timers, timer))) continue;
        weft_timers_set_state(timers, timer, TIMER_DEAD);
        cancel->stopped_any = true;
        if (cancel->digests) stopped += timer_digest(timers, timer);
    }
    return stopped;
}

bool weft_timers_next(Timers *timers, const Simulation *now, double *seconds) {
    for (Queue *queue = timers->queues; queue != timers->queues + 2; queue++)
        while (queue->count && queue->at[0].timer->state == TIMER_DEAD)
            weft_delayed_let_go(&timers->store, queue_pop(queue).timer);
    const Queue *times = &timers->queues[BY_TIME];
    bool ahead = !timers->queues[BY_FRAME].count && times->count &&
                 times->at[0].due > due_limit(now, BY_TIME);
    *seconds = ahead ? times->at[0].timer->end - time_seconds(now->time) : 0;
    return timers_any(timers);
}

static size_t wasted_bytes(const Timers *timers) {
    return delayed_store_bytes(&timers->store) - timers->live_bytes;
}

static void sweep_timers(Timers *timers) {
    DelayedStore *store = &timers->store;
    weft_delayed_close(store);
    store->stuck = false;
    for (Queue *queue = timers->queues; queue != timers->queues + 2; queue++) {
        size_t count = queue->count;
        queue->count = 0;
        for (size_t i = 0; i < count; i++) {
            if (queue->at[i].timer->state == TIMER_DEAD)
                weft_delayed_let_go(store, queue->at[i].timer);
            else
                queue_push(queue, queue->at[i]);
        }
    }
    FOR_QUEUED (queued, timers) {
        delist(timers, queued->timer);
        weft_delayed_mark(store, &queued->timer);
    }
    FOR_QUEUED (queued, timers) weft_delayed_move(store, &queued->timer);
    FOR_QUEUED (queued, timers) enlist(timers, queued->timer);
    timers->settled_waste = wasted_bytes(timers);
}

// A sweep visits every timer, so it waits until the room to be won is in proportion to them. It
// comes sooner when the budget is nearly spent.
static bool sweep_pays(const Timers *timers) {
    const SlabPool *slabs = timers->store.slabs;
    bool scarce = slabs_used(slabs) > slabs->ordinary_count - slabs->ordinary_count / 8;
    size_t enough = scarce ? larger_of(SLAB_BYTES, timers->live_bytes / 32)
                           : larger_of((size_t)2 * SLAB_BYTES, timers->live_bytes / 2);
    return timers->live_bytes == 0 || wasted_bytes(timers) - timers->settled_waste > enough;
}

void weft_timers_tidy(Timers *timers) {
    if (!timers->store.slab && !delayed_store_bytes(&timers->store)) return;
    timers->settled_waste = smaller_of(timers->settled_waste, wasted_bytes(timers));
    if (sweep_pays(timers)) sweep_timers(timers);
}

void weft_timers_trim(Timers *timers) {
    const weft_allocator *allocator = timers->store.allocator;
    if (timers->store.stuck) sweep_timers(timers);
    array_trim(allocator, &timers->queues[BY_TIME]);
    array_trim(allocator, &timers->queues[BY_FRAME]);
    map_trim(allocator, &timers->by_tag);
}

void weft_timers_clear(Timers *timers) {
    FOR_QUEUED (queued, timers) weft_delayed_let_go(&timers->store, queued->timer);
    map_clear(&timers->by_tag);
    weft_delayed_close(&timers->store);
    assert(delayed_store_bytes(&timers->store) == 0);
    timers->queues[BY_TIME].count = timers->queues[BY_FRAME].count = 0;
    timers->live_bytes = timers->settled_waste = 0;
    timers->store.stuck = false;
}

void weft_timers_destroy(Timers *timers) {
    const weft_allocator *allocator = timers->store.allocator;
    weft_timers_clear(timers);
    array_free(allocator, &timers->queues[BY_TIME]);
    array_free(allocator, &timers->queues[BY_FRAME]);
    map_free(allocator, &timers->by_tag);
}
