// A timer's life: it starts, waits, and falls due or is killed.
#include "timer.h"

enum { TAGS = 1 }; // The map's only kind.

static void enlist(Timers *timers, Timer *timer) {
    timers->live_bytes += timer->bytes;
    if (!timer->when.tag) return;
    MapItem *item = map_put(&timers->by_tag, TAGS, timer->when.tag);
    timer->previous = NULL;
    timer->next = item->value.pointer;
    if (timer->next) timer->next->previous = timer;
    item->value.pointer = timer;
}

static void delist(Timers *timers, const Timer *timer) {
    assert(!timer->dead && timer->bytes <= timers->live_bytes);
    timers->live_bytes -= timer->bytes;
    if (!timer->when.tag) return;
    if (timer->next) timer->next->previous = timer->previous;
    if (timer->previous) {
        timer->previous->next = timer->next;
        return;
    }
    MapItem *item = map_find(&timers->by_tag, TAGS, timer->when.tag);
    assert(item && item->value.pointer == timer);
    item->value.pointer = timer->next;
    if (!timer->next) map_remove(&timers->by_tag, item);
}

static void kill_timer(Timers *timers, Timer *timer) {
    delist(timers, timer);
    timer->dead = true;
}

bool weft_timers_reserve(Timers *timers, const Needs *needs) {
    const weft_allocator *allocator = timers->shelf.allocator;
    for (int i = BY_TIME; i <= BY_FRAME; i++)
        if (!array_reserve(allocator, &timers->queues[i],
                           timers->queues[i].count + needs->timers[i]))
            return false;
    return map_reserve(allocator, &timers->by_tag, timers->by_tag.count + needs->tags);
}

void weft_timers_enter(Timers *timers, int queue, Waiting waiting) {
    enlist(timers, waiting.timer);
    queue_push(&timers->queues[queue], waiting);
}

const Timer *weft_timers_start(Timers *timers, Timer *published, const Clock *clock) {
    Timer *timer = weft_shelf_keep(&timers->shelf, published);
    int queue = queue_for(&timer->when);
    uint64_t due = queue == BY_FRAME ? frames_later(clock->frame, timer->when.frames)
                                     : time_bits(clock->time + timer->when.seconds);
    weft_timers_enter(timers, queue, (Waiting){due, timers->serial++, timer});
    return timer;
}

bool weft_timers_cancel(Timers *timers, uint64_t tag, const Gate *gate, unsigned flags) {
    const MapItem *item = map_find(&timers->by_tag, TAGS, tag);
    bool any = false;
    for (Timer *timer = item ? item->value.pointer : NULL; timer; timer = timer->next) {
        if (!gate_admits(gate, flags, timer_type(timers, timer))) continue;
        kill_timer(timers, timer);
        any = true;
    }
    return any;
}

#define FOR_WAITING(waiting, timers)                                                      \
    for (Queue *queue = (timers)->queues; queue != (timers)->queues + 2; queue++)         \
        for (Waiting *waiting = queue->at; (size_t)((waiting)-queue->at) != queue->count; \
             (waiting)++)

void weft_timers_discard(Timers *timers, const Type *only, Counts *counts) {
    FOR_WAITING (waiting, timers) {
        const Type *type = timer_type(timers, waiting->timer);
        if (waiting->timer->dead || (only && only != type)) continue;
        COUNT_EVENTS(counts, type, discarded, 1);
        kill_timer(timers, waiting->timer);
    }
}

bool weft_timers_hold(const Timers *timers, const Type *type) {
    for (const Queue *queue = timers->queues; queue != timers->queues + 2; queue++)
        for (size_t i = 0; i < queue->count; i++)
            if (!queue->at[i].timer->dead && timer_type(timers, queue->at[i].timer) == type)
                return true;
    for (size_t i = 0; i < timers->due.count; i++)
        if (timer_event(timers->due.at[i])->type_ == type->desc.id_) return true;
    return false;
}

bool weft_timers_next(Timers *timers, const Clock *clock, double *seconds) {
    for (Queue *queue = timers->queues; queue != timers->queues + 2; queue++)
        while (queue->count && queue->at[0].timer->dead)
            weft_shelf_let_go(&timers->shelf, queue_pop(queue));
    const Queue *times = &timers->queues[BY_TIME];
    bool ahead = !timers->queues[BY_FRAME].count && times->count &&
                 times->at[0].due > due_limit(clock, BY_TIME);
    *seconds = ahead ? time_of(times->at[0].due) - clock->time : 0;
    return timers_any(timers);
}

// What the timers that are due add up to.
typedef struct Dues {
    size_t timers, events, echo_words;
} Dues;

static size_t echo_words(const Timer *timer) {
    return (timer->bytes - TIMER_BYTES) / sizeof(uint64_t);
}

static void count_due(const Timers *timers, int queue, size_t i, const Clock *clock, Dues *dues,
                      Needs *needs) {
    uint64_t limit = due_limit(clock, queue);
    if (i >= timers->queues[queue].count || timers->queues[queue].at[i].due > limit) return;
    Waiting waiting = timers->queues[queue].at[i];
    size_t beats = 1;
    if (waiting.timer->repeats && !waiting.timer->dead) {
        while (beats < MOST_BEATS &&
               (waiting.due = next_beat(&waiting.timer->when, waiting.due, clock)) <= limit)
            beats++;
        dues->echo_words += beats * echo_words(waiting.timer);
    }
    unsigned extra = extra_of(timer_type(timers, waiting.timer));
    needs->gathered += extra == HOLDS_BATCHED ? beats : 0;
    needs->spans += extra == HOLDS_BATCHED ? beats : 0;
    needs->tallies += extra == HOLDS_KEEP_LAST;
    dues->timers++;
    dues->events += beats;
    for (size_t child = 1; child <= QUEUE_ARITY; child++)
        count_due(timers, queue, i * QUEUE_ARITY + child, clock, dues, needs);
}

bool weft_timers_plan(Timers *timers, const Clock *clock, Wave *wave, size_t others) {
    assert(timers->due.count == 0 && wave->stretches.count == 0);
    Dues dues = {0};
    for (int i = BY_TIME; i <= BY_FRAME; i++) count_due(timers, i, 0, clock, &dues, &wave->needs);
    return array_reserve(timers->shelf.allocator, &timers->due, dues.timers) &&
           array_reserve(timers->shelf.allocator, &timers->echoes, dues.echo_words) &&
           array_reserve(timers->shelf.allocator, &wave->stretches, others + dues.events);
}

// A delay in frames ends at the frame's own time.
static Queue *next_due(Timers *timers, const Clock *clock) {
    Queue *times = &timers->queues[BY_TIME], *frames = &timers->queues[BY_FRAME];
    bool time = times->count && times->at[0].due <= due_limit(clock, BY_TIME);
    bool frame = frames->count && frames->at[0].due <= due_limit(clock, BY_FRAME);
    if (!time || !frame) return time ? times : frame ? frames : NULL;
    double early = clock->time - clock_slack(clock);
    bool earlier = early > 0 && times->at[0].due < time_bits(early);
    return earlier || times->at[0].serial < frames->at[0].serial ? times : frames;
}

// Puts a repeat that has fallen due back in its queue, where it keeps its serial number.
static void requeue(Timers *timers, Waiting waiting, const Clock *clock, Counts *counts) {
    Timer *timer = waiting.timer;
    int queue = queue_for(&timer->when);
    waiting.due = next_beat(&timer->when, waiting.due, clock);
    if (++timer->beats == MOST_BEATS && waiting.due <= due_limit(clock, queue)) {
        uint64_t skipped;
        waiting.due = skip_beats(&timer->when, waiting.due, clock, &skipped);
        COUNT_EVENTS(counts, timer_type(timers, timer), coalesced, skipped);
    }
    if (waiting.due > due_limit(clock, queue)) timer->beats = 0;
    queue_push(&timers->queues[queue], waiting);
}

void weft_timers_walk(Timers *timers, const Clock *clock, Wave *wave, Counts *counts) {
    size_t echoed = 0;
    for (Queue *queue; (queue = next_due(timers, clock));) {
        Waiting waiting = queue->at[0];
        Timer *timer = queue_pop(queue);
        weft_event *event = timer_event(timer);
        const Type *type = timer_type(timers, timer);
        if (timer->repeats && !timer->dead) {
            assert(echoed + echo_words(timer) <= timers->echoes.room.capacity);
            event = event_write(timers->echoes.at + echoed, type, event_bytes(event), event->size_);
            echoed += echo_words(timer);
            requeue(timers, waiting, clock, counts);
        } else {
            assert(timers->due.count < timers->due.room.capacity);
            timers->due.at[timers->due.count++] = timer;
            if (timer->dead) continue;
            kill_timer(timers, timer);
        }
        wave_append(wave, (Stretch){(unsigned char *)event, timer->cause, event->stride_,
                                    extra_of(type), WEFT_FROM_DELAYED});
    }
}

static size_t wasted_bytes(const Timers *timers) {
    return shelf_bytes(&timers->shelf) - timers->live_bytes;
}

static void sweep_timers(Timers *timers) {
    Shelf *shelf = &timers->shelf;
    weft_shelf_close(shelf);
    shelf->stuck = false;
    for (Queue *queue = timers->queues; queue != timers->queues + 2; queue++) {
        size_t count = queue->count;
        queue->count = 0;
        for (size_t i = 0; i < count; i++) {
            if (queue->at[i].timer->dead)
                weft_shelf_let_go(shelf, queue->at[i].timer);
            else
                queue_push(queue, queue->at[i]);
        }
    }
    FOR_WAITING (waiting, timers) {
        delist(timers, waiting->timer);
        weft_shelf_mark(shelf, &waiting->timer);
    }
    FOR_WAITING (waiting, timers) weft_shelf_move(shelf, &waiting->timer);
    FOR_WAITING (waiting, timers) enlist(timers, waiting->timer);
    timers->settled_waste = wasted_bytes(timers);
}

// A sweep visits every timer, so it waits until the room to be won is in proportion to them. It
// comes sooner when the budget is nearly spent.
static bool sweep_pays(const Timers *timers) {
    const SlabPool *slabs = timers->shelf.slabs;
    bool scarce = slabs_used(slabs) > slabs->ordinary_count - slabs->ordinary_count / 8;
    size_t enough = scarce ? larger_of(SLAB_BYTES, timers->live_bytes / 32)
                           : larger_of((size_t)2 * SLAB_BYTES, timers->live_bytes / 2);
    return timers->live_bytes == 0 || wasted_bytes(timers) - timers->settled_waste > enough;
}

void weft_timers_release(Timers *timers) {
    if (!shelf_bytes(&timers->shelf)) return;
    while (timers->due.count)
        weft_shelf_let_go(&timers->shelf, timers->due.at[--timers->due.count]);
    timers->settled_waste = smaller_of(timers->settled_waste, wasted_bytes(timers));
    if (sweep_pays(timers)) sweep_timers(timers);
}

void weft_timers_trim(Timers *timers) {
    const weft_allocator *allocator = timers->shelf.allocator;
    if (timers->shelf.stuck) sweep_timers(timers);
    array_trim(allocator, &timers->queues[BY_TIME]);
    array_trim(allocator, &timers->queues[BY_FRAME]);
    array_trim(allocator, &timers->due);
    array_trim(allocator, &timers->echoes);
    map_trim(allocator, &timers->by_tag);
}

void weft_timers_clear(Timers *timers) {
    FOR_WAITING (waiting, timers) weft_shelf_let_go(&timers->shelf, waiting->timer);
    map_clear(&timers->by_tag);
    weft_shelf_close(&timers->shelf);
    assert(shelf_bytes(&timers->shelf) == 0);
    timers->queues[BY_TIME].count = timers->queues[BY_FRAME].count = 0;
    timers->live_bytes = timers->settled_waste = 0;
    timers->shelf.stuck = false;
}

void weft_timers_destroy(Timers *timers) {
    const weft_allocator *allocator = timers->shelf.allocator;
    weft_timers_clear(timers);
    array_free(allocator, &timers->queues[BY_TIME]);
    array_free(allocator, &timers->queues[BY_FRAME]);
    array_free(allocator, &timers->due);
    array_free(allocator, &timers->echoes);
    map_free(allocator, &timers->by_tag);
}
