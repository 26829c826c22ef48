// The payload is copied, since an event needs a header before it and handlers may
// amend it. A small one goes on the stack, so that sending it cannot fail for want of memory.
#include "send.h"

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
    if (known->owning && (answers || !audience->release.call))
        return weft_fail(reporter, WEFT_INVALID, call, name,
                         answers ? "its payloads own memory, and an answer would copy one"
                                 : NO_RELEASE_HOOK);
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
    Stretch source = {(unsigned char *)event, own_cause_of(dispatcher), event->stride_, 0,
                      WEFT_FROM_SENT};
    Delivery delivery = {.event = event, .source = &source}, *outer = dispatcher->current;
    Release release = audience->release; // One that a handler sets is not for this event.
    dispatcher->now->report.delivered++;
    dispatcher->current = &delivery;
    weft_verdict verdict = audience->counts[ROLE_SPAN_HANDLER]
                               ? weft_batch_send(audience, &source, event)
                               : weft_watch_deliver(audience);
    dispatcher->current = outer;
    dispatcher->watch.telling.awaits_verdicts &= outer->event != NULL;
    if (release.call) release.call(event_bytes(event), release.user);
    return verdict;
}

weft_sent weft_deliver_now(Dispatcher *dispatcher, const weft_type *type, Source source,
                           void *answer, const char *call) {
    size_t size = source.size;
    weft_result result = check_send(dispatcher, type, source.from, size, answer, call);
    if (result != WEFT_OK) return (weft_sent){.result = result};
    const Type *known = type_find(dispatcher->types, type);
    _Alignas(8) unsigned char on_stack[SMALL_SEND_BYTES + WEFT_MAX_ALIGNMENT];
    void *place = size > SMALL_SEND_BYTES ? dispatcher->sent[dispatcher->send_depth].at : on_stack;
    weft_event *event = weft_lay_out_(place, known->desc.id_, size, known->desc.alignment);
    dispatcher->send_depth++; // Already, since a constructor may send too.
    dispatcher_enter(dispatcher);
    if (source.build)
        source.build(event_bytes(event), (void *)source.from);
    else
        copy_small(event_bytes(event), source.from, size);
    weft_verdict verdict = deliver_sent(audience_of(dispatcher, known), event);
    if (answer) memcpy(answer, event_bytes(event), size);
    dispatcher->send_depth--;
    dispatcher_leave(dispatcher);
    return (weft_sent){WEFT_OK, verdict};
}
