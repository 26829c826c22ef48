// Immediate send. The payload is copied, since an event needs a header before it and handlers may
// amend it. A small one goes on the stack, so that sending it cannot fail for want of memory.
#include "batch.h"
#include "watch.h"

enum { SMALL_SEND_BYTES = 256 };

static weft_result refuse_send(Dispatcher *dispatcher, weft_result code, const weft_type *type) {
    Reporter *reporter = &dispatcher->counts->reporter;
    const char *call = "weft_send", *name = weft_type_name(type);
    return code == WEFT_LIMIT ? weft_fail(reporter, code, call, name, "sends nest at most %d deep",
                                          WEFT_MAX_SEND_DEPTH)
                              : weft_fail_plainly(reporter, code, call, name);
}

static weft_verdict deliver_sent(Audience *audience, weft_event *event) {
    Dispatcher *dispatcher = audience->dispatcher;
    Stretch source = {(unsigned char *)event, writer_cause(&dispatcher->loop.writer),
                      event->stride_, 0, WEFT_FROM_SENT};
    Delivery delivery = {event, &source}, *outer = dispatcher->current;
    dispatcher->counts->reporter.frame.delivered++;
    dispatcher->current = &delivery;
    dispatcher->send_depth++;
    dispatcher->depth++;
    weft_verdict verdict = audience->span_handler_count ? weft_batch_send(audience, &source, event)
                                                        : weft_watch_deliver(audience);
    if (--dispatcher->depth == 0) weft_subscriptions_sweep(&dispatcher->subscriptions);
    dispatcher->send_depth--;
    dispatcher->current = outer;
    return verdict;
}

weft_sent weft_deliver_now(Dispatcher *dispatcher, const weft_type *type, const void *payload,
                           size_t size) {
    const Type *known = type_find(dispatcher->types, type);
    weft_result result = payload || !size ? check_payload(known, size) : WEFT_INVALID;
    if (result == WEFT_OK && dispatcher->send_depth == WEFT_MAX_SEND_DEPTH) result = WEFT_LIMIT;
    if (result != WEFT_OK) return (weft_sent){.result = refuse_send(dispatcher, result, type)};

    _Alignas(8) unsigned char small[SMALL_SEND_BYTES + WEFT_MAX_ALIGNMENT];
    unsigned char *place = small;
    if (size > SMALL_SEND_BYTES) {
        if (!array_reserve(dispatcher->allocator, &dispatcher->sent[dispatcher->send_depth],
                           record_bytes(size, known->desc.alignment)))
            return (weft_sent){.result = refuse_send(dispatcher, WEFT_NO_MEMORY, type)};
        place = dispatcher->sent[dispatcher->send_depth].at;
    }
    weft_event *event = event_write(place, known, payload, size);
    return (weft_sent){WEFT_OK, deliver_sent(audience_of(dispatcher, known), event)};
}
