// Checks the pending pieces and the timers against each other and against the slabs that they pin.
#include "order.h"

#ifdef WEFT_VALIDATE

static void validate_piece(const Order *order, const Pending *pending) {
    const Piece *piece = pending->piece;
    const Inbox *inbox = &order->merge.inbox;
    Slab *slab = slab_of(inbox->slabs, piece);
    Records records = pending_records(inbox, pending);
    const unsigned char *end = records.end;
    assert(slab->pins > slab->timer_pins);
    assert(records.begin >= slab_at(slab, SLAB_HEADER_BYTES) && records.begin <= end);
    assert(end <= (const unsigned char *)piece);
    size_t extras = 0, count = 0;
    FOR_RECORDS (record, records.begin, end) {
        assert(!is_mark_list(pending) ||
               mark_offset(pending_mark(pending, count)) == slab_offset(slab, record));
        count++;
        assert(record->stride_ >= sizeof *record && record->stride_ % 8 == 0);
        assert((unsigned char *)record + record->stride_ <= end);
        Events events = record_events(order->types, record);
        assert(events.type || record->type_ >= TYPE_IDS);
        unsigned extra = record->type_ == RECORD_DELAY ? HOLDS_DELAYS
                         : events.type                 ? extra_of(events.type)
                                                       : 0;
        assert((piece->flags & extra) == extra);
        extras += extra != 0;
    }
    assert(extras <= pending_extras(pending));
    assert(!is_mark_list(pending) || count == pending->marks.count);
}

// Adds up what the timers take, to compare with what is claimed.
typedef struct TimerSums {
    size_t live_bytes, spilled_bytes, tags;
} TimerSums;

static void validate_timer(const Timers *timers, const Timer *timer, TimerSums *sums) {
    const Type *type = timer_type(timers, timer);
    const weft_event *event = timer_event(timer);
    assert(type && timer->bytes == timer_bytes(type, event->size_));
    assert((uintptr_t)event_bytes(event) % type->desc.alignment == 0);
    if (timer->home == IN_HEAP) {
        sums->spilled_bytes += timer->bytes;
    } else {
        const Slab *slab = slab_of(timers->store.slabs, timer);
        assert(slab->timer_pins > 0 && slab->timer_pins <= slab->pins && !slab->moving);
        assert(!slab->reserve || timers->store.stuck);
    }
    if (timer->state == TIMER_DEAD) return;
    assert(timer->state == TIMER_WAITING);
    sums->live_bytes += timer->bytes;
    if (!timer->tag) return;
    sums->tags += !timer->previous;
    assert(!timer->next || timer->next->previous == timer);
    assert(!timer->next || (timer->next->tag == timer->tag && timer->next->state == timer->state));
}

static void validate_timers(const Timers *timers) {
    TimerSums sums = {0};
    for (const Queue *queue = timers->queues; queue != timers->queues + 2; queue++) {
        for (size_t i = 0; i < queue->count; i++) {
            assert(i == 0 || !due_before(&queue->at[i], &queue->at[(i - 1) / QUEUE_ARITY]));
            validate_timer(timers, queue->at[i].timer, &sums);
        }
    }
    assert(sums.live_bytes == timers->live_bytes);
    assert(sums.spilled_bytes == timers->store.spilled_bytes);
    assert(sums.tags == timers->by_tag.count);
    assert(timers->live_bytes <= delayed_store_bytes(&timers->store));
    assert(timers->store.slab_count <= slabs_used(timers->store.slabs));
}

void weft_order_validate(const Order *order) {
    const Inbox *inbox = &order->merge.inbox;
    assert(slabs_used(inbox->slabs) <= inbox->slabs->count);
    for (size_t i = 0; i < inbox->pending.count; i++) validate_piece(order, &inbox->pending.at[i]);
    assert(!order->dues.all.count && !order->wave.stretches.count && !inbox->promised);
    validate_timers(&order->timers);
}

#endif
