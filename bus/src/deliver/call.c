// Walks lists of subscribers as rules 7 and 8 say.
#include "call.h"

#include "../base/compiler.h"
#include "cause.h"
#include "outlet_sender.h"
#include "profile.h"

NOINLINE void weft_call_unhandled(Dispatcher *dispatcher, const weft_event *event) {
    assert(event->type_ < TYPE_IDS);
    const Audience *audience = dispatcher->audiences.at[event->type_];
    const Type *type = audience->type;
    COUNT_EVENTS(dispatcher->counts, type, unhandled, 1);
    if (type->desc.command && !has_handler(audience))
        weft_fail(&dispatcher->counts->reporter, WEFT_UNHANDLED, "weft_dispatch", type->desc.name,
                  "the command has no handler");
    if (type->desc.addressed_ && dispatcher->current->source->flags & FROM_STATE)
        weft_fail(&dispatcher->counts->reporter, WEFT_STALE, "weft_dispatch", type->desc.name,
                  "a loaded state held it for the %s %llu, which is gone; save and restore that "
                  "together with the bus",
                  type->desc.key.space, (unsigned long long)event_key(type, event));
    Route fallback = dispatcher->fallback;
    if (!fallback.call) return;
    note_calling(dispatcher->current, NULL);
    fallback.call(event, &dispatcher->loop.writer, fallback.user);
}

weft_verdict weft_call_subscriber(Dispatcher *dispatcher, const Subscriber *subscriber,
                                  const weft_event *event) {
    assert(subscriber->serial != REMOVED && subscriber->role != ROLE_SPAN_HANDLER);
    if (subscriber->role == ROLE_OUTLET) {
        const OutletListener *listener = as_outlet_listener(subscriber);
        if (!subscriber->audience->type->desc.for_outlets_ ||
            !(dispatcher->current->source->flags & FROM_FEEDER))
            weft_outlet_push(listener->outlet, listener->latest, event);
        return WEFT_IGNORED;
    }
    weft_writer *writer = &dispatcher->loop.writer;
    note_calling(dispatcher->current, subscriber);
    return dispatcher->watch.zones ? weft_call_in_zone(dispatcher, subscriber, event, NULL)
                                   : subscriber->handler(event, writer, subscriber->user);
}

// Walks two lists as one.
static inline weft_verdict call_two_lists(Dispatcher *dispatcher, const Subscriber *a,
                                          const Subscriber *b, const weft_event *event) {
    uint64_t serial_limit = dispatcher->subscriptions.serial;
    weft_verdict outcome = WEFT_IGNORED;
    for (;;) {
        while (a && (a->serial >= serial_limit || a->role == ROLE_SPAN_HANDLER)) a = a->next;
        while (b && b->serial >= serial_limit) b = b->next;
        if (!a && !b) return outcome;
        bool a_first =
            !b || (a && (a->rank != b->rank ? a->rank > b->rank : a->serial < b->serial));
        weft_verdict verdict = weft_call_subscriber(dispatcher, a_first ? a : b, event);
        if (verdict == WEFT_CONSUMED) return verdict;
        if (verdict != WEFT_IGNORED) outcome = WEFT_HANDLED;
        if (a_first)
            a = a->next;
        else
            b = b->next;
    }
}

weft_verdict weft_call_list(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    const Audience *audience = user;
    return call_two_lists(audience->dispatcher, audience->subscribers, NULL, event);
}

HOT_LOOP weft_verdict weft_call_handlers(const weft_event *event, weft_writer *writer, void *user) {
    const Audience *audience = user;
    uint64_t serial_limit = audience->dispatcher->subscriptions.serial;
    weft_verdict outcome = WEFT_IGNORED;
    Delivery *delivery = audience->dispatcher->current;
    delivery->calling_for = event;
    for (const Subscriber *at = audience->subscribers; at; at = at->next) {
        if (!WEFT_LIKELY_(at->serial < serial_limit)) continue;
        delivery->calling = at;
        weft_verdict verdict = at->handler(event, writer, at->user);
        if (verdict == WEFT_CONSUMED) return verdict;
        if (verdict != WEFT_IGNORED) outcome = WEFT_HANDLED;
    }
    return outcome;
}

// Among many targets, each lookup misses the cache twice. Events of a type tend to come in runs, so
// this reads the keys where later ones would be, and fetches ahead. A wrong guess does no harm.
static void look_ahead(const Dispatcher *dispatcher, const Type *type, const weft_event *event) {
    const Map *map = &dispatcher->subscriptions.by_key;
    const Stretch *stretch = dispatcher->loop.delivery.source;
    size_t stride = event->stride_, size = type->desc.key.size;
    // A batched type's chunk may still be filling.
    if (event != dispatcher->loop.delivery.event || stretch->flags & HOLDS_BATCHED ||
        (size_t)(stretch_end(stretch) - (const unsigned char *)event) < 17 * stride)
        return;
    const unsigned char *key = event_bytes(event) + type->desc.key.offset;
    prefetch(&map->items[map_home(map, event->type_, read_unsigned(key + 16 * stride, size))]);
    const MapItem *item = map_find(map, event->type_, read_unsigned(key + 8 * stride, size));
    if (item) prefetch(item->value.pointer);
}

weft_verdict weft_call_keyed(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    const Audience *audience = user;
    Dispatcher *dispatcher = audience->dispatcher;
    if (audience->keyed_count > 4096) look_ahead(dispatcher, audience->type, event);
    const MapItem *item =
        map_find(&dispatcher->subscriptions.by_key, event->type_, event_key(audience->type, event));
    return call_two_lists(dispatcher, audience->subscribers, item ? item->value.pointer : NULL,
                          event);
}

void weft_call_outlets(const Audience *audience, const weft_event *event) {
    const MapItem *item = map_find(&audience->dispatcher->subscriptions.by_key, event->type_,
                                   event_key(audience->type, event));
    const Subscriber *lists[] = {audience->subscribers, item ? item->value.pointer : NULL};
    for (size_t i = 0; i < 2; i++)
        FOR_SUBSCRIBERS (at, lists[i], REMOVED)
            if (at->role == ROLE_OUTLET)
                weft_outlet_push(as_outlet_listener(at)->outlet, as_outlet_listener(at)->latest,
                                 event);
}
