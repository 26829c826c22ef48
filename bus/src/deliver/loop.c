// The dispatch loop: one indirect call for each record or run, through the handler array. It tests
// no option. Whatever else a record needs, its route does.
#include "loop.h"

#include "../base/compiler.h"
#include "call.h"
#include "witness.h"

static NOINLINE void conclude_event(Dispatcher *dispatcher, weft_verdict verdict) {
    const Telling *telling = &dispatcher->watch.telling;
    const weft_event *event = dispatcher->loop.delivery.event;
    if (dispatcher->watch.sights) {
        weft_witness_follow(dispatcher);
        if (telling->newest == event) weft_witness_verdict(dispatcher, telling->told, verdict);
    }
    if (verdict == WEFT_IGNORED) weft_call_unhandled(dispatcher, event);
}

// A typed handler's route says WEFT_IGNORED when it has gone on through a run, so that the loop
// needs no second test.
static HOT_LOOP uint64_t deliver_records(Dispatcher *dispatcher, const unsigned char *at,
                                         const unsigned char *end) {
    weft_loop_ *loop = &dispatcher->loop;
    uint64_t count = 0;
    loop->run_limit = loop->run_end = end;
    do {
        const weft_event *event = loop->delivery.event = (const weft_event *)at;
        size_t type = event->type_;
        assert(at < end && type < RECORD_IDS);
        prefetch(at + 1024); // Past a stretch lies its producer's next one.
        at += event->stride_;
        count++;
        weft_verdict verdict =
            dispatcher->routes[type](event, &loop->writer, dispatcher->route_users[type]);
        if (WEFT_LIKELY_(verdict == WEFT_HANDLED)) continue;
        event = loop->delivery.event;
        if ((const unsigned char *)event >= at) {
            verdict = loop->run_verdict;
            at = (const unsigned char *)event + event->stride_;
            count += loop->run_count - 1;
        }
        if (verdict != WEFT_HANDLED) conclude_event(dispatcher, verdict);
    } while (at != end);
    return count;
}

// Batched events are counted with their batch.
static NOINLINE uint64_t deliver_late(Dispatcher *dispatcher, const Stretch *stretch) {
    uint64_t count = 0;
    FOR_RECORDS_IN (record, stretch) {
        dispatcher->now->report.late +=
            record->type_ < TYPE_IDS && !dispatcher->types->by_id[record->type_]->desc.batched;
        count += deliver_records(dispatcher, (unsigned char *)record,
                                 (unsigned char *)record + record->stride_);
    }
    return count;
}

// Late work may have been forked at any time, even in a frame that a load has left behind.
static NOINLINE void begin_watched(Dispatcher *dispatcher, Stretch *stretch) {
    uint64_t frame = dispatcher->now->frame, first = dispatcher->watch.late_causes_from;
    if (stretch->origin == WEFT_FROM_LATE)
        stretch->cause = cause_within(
            stretch->cause, frame,
            frame < first || frame >= UINT64_C(2) * CAUSE_FRAMES ? 0 : frame + 1 - first);
    begin_blaming(dispatcher);
    weft_witness_begin(dispatcher, stretch->begin);
}

uint64_t weft_loop_deliver(Dispatcher *dispatcher, Stretch *stretches, size_t stretch_count) {
    uint64_t count = 0;
    for (Stretch *stretch = stretches, *end = stretch + stretch_count; stretch != end; stretch++) {
        if (end - stretch > 8) prefetch(stretch[8].begin);
        dispatcher->loop.delivery.source = stretch;
        if (dispatcher->watch.on) begin_watched(dispatcher, stretch);
        count += stretch->origin == WEFT_FROM_LATE
                     ? deliver_late(dispatcher, stretch)
                     : deliver_records(dispatcher, stretch->begin, stretch_end(stretch));
        if (dispatcher->watch.telling.next) weft_witness_end(dispatcher);
    }
    dispatcher->loop.delivery = (Delivery){0};
    return count;
}
