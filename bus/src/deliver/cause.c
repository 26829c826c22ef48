// Makes a cause of the event at hand and its handler, and reads one back.
#include "cause.h"

#include "witness.h"

static uint32_t agent_of(const Dispatcher *dispatcher, const Subscriber *subscriber) {
    if (!subscriber || !dispatcher->watch.sights) return 0;
    Listener *listener = as_listener(subscriber);
    if (!listener->agent) {
        uint32_t number = weft_agent_number(load_relaxed(&((Types *)dispatcher->types)->agents),
                                            listener->name ? listener->name : "",
                                            subscriber->audience->type->desc.id_ + 1U);
        listener->agent = (uint16_t)(number ? number : WEFT_AGENTS_);
    }
    return listener->agent % WEFT_AGENTS_;
}

uint64_t weft_cause_now(Dispatcher *dispatcher) {
    const Delivery *at = dispatcher->current;
    const Telling *telling = &dispatcher->watch.telling;
    if (!at->event || at->event->type_ >= TYPE_IDS || !dispatcher->watch.blames) return 0;
    uint64_t cause = at->blame;
    if (at == &dispatcher->loop.delivery) {
        weft_witness_follow(dispatcher);
        if (telling->newest != at->event) return 0; // It came before the observer.
        cause = make_cause(dispatcher->now->frame, telling->told.index, telling->told.cosmetic);
    }
    const Subscriber *calling = at->calling_for == at->event
                                    ? at->calling
                                    : dispatcher->audiences.at[at->event->type_]->subscribers;
    return with_agent(cause, agent_of(dispatcher, calling));
}

weft_verdict weft_cause_route(const weft_event *record, weft_writer *writer, void *user) {
    (void)writer;
    Dispatcher *dispatcher = user;
    ((Stretch *)dispatcher->loop.delivery.source)->cause = marked_cause(record);
    return pass_record(dispatcher);
}

weft_cause weft_cause_of_(uint64_t cause, uint64_t frame, uint32_t *agent) {
    *agent = (uint32_t)((cause & CAUSE_AGENT_BITS) >> CAUSE_AGENT_SHIFT);
    if (!(cause & CAUSE_KNOWN) || cause_age(cause, frame) > frame) return (weft_cause){0};
    return (weft_cause){.frame = cause_frame(cause, frame),
                        .index = (uint32_t)(cause & CAUSE_EVENT_BITS) >> CAUSE_INDEX_SHIFT,
                        .known = true,
                        .batch = cause & CAUSE_BATCH,
                        .cosmetic = cause & CAUSE_COSMETIC};
}
