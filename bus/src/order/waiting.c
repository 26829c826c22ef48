// Goes to every place where an event can wait: the wave, the timers, the inbox and the lanes.
#include "waiting.h"

typedef struct Visitor {
    Order *order;
    Visit *visit;
    void *user;
    const bool *until;
} Visitor;

static void visit_stretch(const Visitor *visitor, const Stretch *stretch, unsigned char *first,
                          const Queued *queued) {
    Stretch source = *stretch;
    FOR_RECORDS (record, first, stretch_end(stretch)) {
        if (record->type_ == RECORD_CAUSE) source.cause = marked_cause(record);
        visitor->visit(
            &(Waiting){record, events_at_stake(visitor->order->types, record), &source, queued},
            visitor->user);
    }
}

static void visit_wave(const Visitor *visitor, WaveRest rest) {
    const Wave *wave = &visitor->order->wave;
    for (const Stretch *at = rest.stretch; at && at != wave->stretches.at + wave->stretches.count;
         at++)
        visit_stretch(visitor, at, at == rest.stretch ? rest.record : at->begin, NULL);
}

static void visit_timer(const Visitor *visitor, const Queued *queued) {
    const weft_event *event = timer_event(queued->timer);
    Stretch alone = {(unsigned char *)event, queued->timer->cause, event->stride_, 0,
                     WEFT_FROM_DELAYED};
    if (queued->timer->state == TIMER_WAITING) visit_stretch(visitor, &alone, alone.begin, queued);
}

static void visit_pending(const Pending *pending, void *user) {
    const Visitor *visitor = user;
    Records records = pending_records(&visitor->order->merge.inbox, pending);
    Stretch stretch = {records.begin, pending->piece->cause,
                       (uint32_t)(records.end - records.begin), pending->piece->flags, 0};
    visit_stretch(visitor, &stretch, stretch.begin, NULL);
}

// Returns how far it came, which is past what the visits themselves have collected.
static size_t visit_inbox(Visitor *visitor, size_t first) {
    const Merge *merge = &visitor->order->merge;
    for (; first < merge->inbox.pending.count && !(visitor->until && *visitor->until); first++)
        if (!merge_has_walked(merge, first))
            visit_pending(&merge->inbox.pending.at[first], visitor);
    return first;
}

static bool visit_sorted(Visitor *visitor) {
    static const Root roots[] = {ROOT_LATE, ROOT_CARRIED, ROOT_OWN, ROOT_OUTSIDE};
    Merge *merge = &visitor->order->merge;
    Wave *wave = &visitor->order->wave;
    assert(wave->stretches.count == 0);
    if (!weft_merge_plan(merge, EVERYTHING, wave)) return false;
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++)
        weft_merge_walk(merge, roots[i], wave);
    merge_forget_walks(merge);
    visit_wave(visitor, whole_wave(wave));
    wave->stretches.count = 0;
    return true;
}

bool weft_waiting_visit(Order *order, Reach reach, Visit *visit, void *user) {
    Visitor visitor = {order, visit, user, reach.until};
    visit_wave(&visitor, reach.wave);
    if (reach.timers)
        FOR_QUEUED (queued, &order->timers) visit_timer(&visitor, queued);
    if (!reach.blocks || (reach.sorted && visit_sorted(&visitor))) return true;
    bool collected = weft_inbox_collect(&order->merge.inbox);
    size_t visited = visit_inbox(&visitor, reach.first_pending);
    if (!collected) weft_inbox_peek(&order->merge.inbox, visit_pending, &visitor);
    visit_inbox(&visitor, visited);
    return !reach.sorted;
}

typedef struct Discarding {
    Order *order;
    const Type *only;
    bool spares_posts;
} Discarding;

static void discard_waiting(const Waiting *waiting, void *user) {
    const Discarding *discarding = user;
    Order *order = discarding->order;
    const Type *type = waiting->events.type;
    if (!type || (discarding->only && discarding->only != type)) return;
    bool posted = (waiting->source->flags & (FROM_OUTSIDE | FROM_FEED)) == FROM_OUTSIDE;
    if (posted && discarding->spares_posts) return;
    order->owes_releases |= type->owning;
    if (!waiting->queued) {
        discard_record(order->counts, waiting->record, waiting->events,
                       WEFT_DISCARDED_ | liveness_of(waiting->source->flags));
        return;
    }
    COUNT_EVENTS(order->counts, type, discarded, 1);
    weft_timers_set_state(&order->timers, waiting->queued->timer, TIMER_DEAD);
}

// Within a round, new events come to wait only at the end of the inbox.
void weft_waiting_discard(Order *order, const Type *only, bool spares_posts, WaveRest rest) {
    if (!order->discarded.count) return; // The bus has no types.
    Discarded *last = &order->discarded.at[only ? only->desc.id_ : 0];
    bool goes_on = last->round == order->round && (spares_posts || !last->spared_posts);
    Reach reach =
        goes_on ? (Reach){.first_pending = last->pending} : (Reach){.wave = rest, .timers = true};
    reach.blocks = true;
    weft_waiting_visit(order, reach, discard_waiting, &(Discarding){order, only, spares_posts});
    *last = (Discarded){order->round, order->merge.inbox.pending.count, spares_posts};
}

bool weft_waiting_release(Order *order, Visit *release, void *user) {
    if (!order->owes_releases) return false;
    order->owes_releases = false;
    if (!weft_waiting_visit(order, (Reach){.blocks = true, .sorted = true}, release, user))
        weft_fail(&order->counts->reporter, WEFT_NO_MEMORY, "weft_bus_on_release", NULL,
                  "the allocator failed, so payloads were released out of order");
    return true;
}

static void abandon_waiting(const Waiting *waiting, void *order) {
    if (waiting->source->flags & FROM_OUTSIDE || waiting->record->type_ == RECORD_UNRELEASED)
        return;
    skip_record(waiting->record, waiting->events.type);
    ((Order *)order)->owes_releases |= waiting->record->type_ == RECORD_UNRELEASED;
}

void weft_waiting_abandon(Order *order) {
    weft_waiting_visit(order, (Reach){.blocks = true}, abandon_waiting, order);
}
