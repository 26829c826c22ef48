// The dispatch loop: one indirect call for each record or run, through the handler array. It tests
// no option. Whatever else a record needs, its route does.
#include "loop.h"

#include "../base/compiler.h"
#include "call.h"
#include "gather.h"

// A route says WEFT_IGNORED for an event that nobody handled. A typed handler's route also says so
// when it has gone on through a run, so that the loop needs no second test.
static inline uint64_t deliver_records(Dispatcher *dispatcher, const unsigned char *at,
                                       const unsigned char *end) {
    weft_loop_ *loop = &dispatcher->loop;
    uint64_t count = 0;
    do {
        const weft_event *event = loop->delivery.event = (const weft_event *)at;
        size_t type = event->type_;
        assert(at < end && type < RECORD_IDS);
        prefetch(at + 1024); // Past a stretch lies its producer's next one.
        at += event->stride_;
        count++;
        if (WEFT_LIKELY_(dispatcher->routes[type](event, &loop->writer,
                                                  dispatcher->route_users[type]) != WEFT_IGNORED))
            continue;
        event = loop->delivery.event;
        bool went_on = (const unsigned char *)event >= at;
        if (went_on) {
            at = (const unsigned char *)event + event->stride_;
            count += loop->run_count - 1;
        }
        if (!went_on || loop->run_verdict == WEFT_IGNORED) weft_call_unhandled(dispatcher, event);
    } while (at != end);
    return count;
}

// Batched events are counted with their batch.
static NOINLINE uint64_t deliver_late(Dispatcher *dispatcher, const Stretch *stretch) {
    uint64_t count = 0;
    dispatcher->loop.run_limit = NULL;
    FOR_RECORDS_IN (record, stretch) {
        dispatcher->now->report.late +=
            record->type_ < TYPE_IDS && !dispatcher->types->by_id[record->type_]->desc.batched;
        count += deliver_records(dispatcher, (unsigned char *)record,
                                 (unsigned char *)record + record->stride_);
    }
    return count;
}

static HOT_LOOP void deliver_stretches(Dispatcher *dispatcher) {
    const Stretch *stretch = dispatcher->wave->stretches.at;
    const Stretch *end = stretch + dispatcher->wave->stretches.count;
    uint64_t count = 0;
    for (; stretch != end; stretch++) {
        if (end - stretch > 8) prefetch(stretch[8].begin);
        dispatcher->loop.delivery.source = stretch;
        dispatcher->loop.run_limit = stretch_end(stretch);
        count += stretch->origin == WEFT_FROM_LATE
                     ? deliver_late(dispatcher, stretch)
                     : deliver_records(dispatcher, stretch->begin, stretch_end(stretch));
    }
    dispatcher->now->report.delivered += count;
    dispatcher->loop.delivery = (Delivery){0};
}

void weft_deliver_wave(Dispatcher *dispatcher) {
    assert(dispatcher->depth == 1 && dispatcher->current == &dispatcher->loop.delivery);
    const weft_profile_desc *profile = &dispatcher->watch.profile;
    if (profile->begin) profile->begin("wave", profile->user);
    deliver_stretches(dispatcher);
    if (dispatcher->batches.gathered.count) weft_batches_deliver(dispatcher);
    if (profile->end) profile->end(profile->user);
}
