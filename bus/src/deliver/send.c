// Immediate send. The payload is copied, since an event needs a header before it and handlers may
// amend it. A small one goes on the stack, so that sending it cannot fail for want of memory.
#include "batch.h"
#include "watch.h"

enum { SMALL_SEND_BYTES = 256 };

static weft_result check_send(Dispatcher *dispatcher, const weft_type *type, const void *payload,
                              size_t size, bool answers, const char *call) {
    Reporter *reporter = &dispatcher->counts->reporter;
    const Type *known = type_find(dispatcher->types, type);
    weft_result result = payload || !size ? check_payload(known, size) : WEFT_INVALID;
    if (result != WEFT_OK) return weft_fail_plainly(reporter, result, call, weft_type_name(type));
    const char *name = known->desc.name;
    const Audience *audience = audience_of(dispatcher, known);
    if (audience->owning && (answers || !audience->release.call))
        return weft_fail(reporter, WEFT_INVALID, call, name,
                         answers ? "its payloads own memory, and an answer would copy one"
                                 : RELEASE_HOOK_ENDED);
    if (dispatcher->send_depth == WEFT_MAX_SEND_DEPTH)
        return weft_fail(reporter, WEFT_LIMIT, call, name, "sends nest at most %d deep",
                         WEFT_MAX_SEND_DEPTH);
    if (size > SMALL_SEND_BYTES &&
        !array_reserve(dispatcher->allocator, &dispatcher->sent[dispatcher->send_depth],
                       record_bytes(size, known->desc.alignment)))
        return weft_fail_plainly(reporter, WEFT_NO_MEMORY, call, name);
    return WEFT_OK;
}

static weft_verdict deliver_sent(Audience *audience, weft_event *event) {
    Dispatcher *dispatcher = audience->dispatcher;
    Stretch source = {(unsigned char *)event, writer_cause(&dispatcher->loop.writer),
                      event->stride_, 0, WEFT_FROM_SENT};
    Delivery delivery = {event, &source}, *outer = dispatcher->current;
    Release release = audience->release; // One that a handler sets is not for this event.
    dispatcher->counts->reporter.frame.delivered++;
    dispatcher->current = &delivery;
    dispatcher->send_depth++;
    dispatcher->depth++;
    weft_verdict verdict = audience->span_handler_count ? weft_batch_send(audience, &source, event)
                                                        : weft_watch_deliver(audience);
    dispatcher->current = outer;
    if (release.call) release.call(event_bytes(event), release.user);
    dispatcher->depth--;
    dispatcher->send_depth--;
    return verdict;
}

weft_sent weft_deliver_now(Dispatcher *dispatcher, const weft_type *type, const void *payload,
                           size_t size, void *answer, const char *call) {
    weft_result result = check_send(dispatcher, type, payload, size, answer, call);
    if (result != WEFT_OK) return (weft_sent){.result = result};
    const Type *known = type_find(dispatcher->types, type);
    _Alignas(8) unsigned char small[SMALL_SEND_BYTES + WEFT_MAX_ALIGNMENT];
    weft_event *event =
        event_write(size > SMALL_SEND_BYTES ? dispatcher->sent[dispatcher->send_depth].at : small,
                    known, payload, size);
    weft_verdict verdict = deliver_sent(audience_of(dispatcher, known), event);
    if (answer) memcpy(answer, event_bytes(event), size);
    if (!dispatcher->depth) subscriptions_sweep(dispatcher);
    return (weft_sent){WEFT_OK, verdict};
}
