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

weft_verdict weft_call_outlet(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    const Delivery *at = ((const Dispatcher *)writer)->current;
    const OutletListener *listener = as_outlet_listener(at->calling);
    if (!(at->source->flags & FROM_FEEDER) || !at->calling->audience->type->desc.for_outlets_)
        weft_outlet_push(listener, event);
    return WEFT_IGNORED;
}

weft_verdict weft_call_subscriber(Dispatcher *dispatcher, const Subscriber *subscriber,
                                  const weft_event *event) {
    assert(subscriber->serial != REMOVED && subscriber->role != ROLE_SPAN_HANDLER);
    note_calling(dispatcher->current, subscriber);
    return dispatcher->watch.zones && subscriber->role != ROLE_OUTLET
               ? weft_call_in_zone(dispatcher, subscriber, event, NULL)
               : subscriber->handler(event, &dispatcher->loop.writer, subscriber->user);
}

weft_verdict weft_call_between(Dispatcher *dispatcher, const Subscriber *a, const Subscriber *b,
                               uint64_t serial_limit, Turn end, const weft_event *event) {
    weft_verdict outcome = WEFT_IGNORED;
    for (;;) {
        while (a && (a->serial >= serial_limit || a->role == ROLE_SPAN_HANDLER)) a = a->next;
        while (b && b->serial >= serial_limit) b = b->next;
        const Subscriber *next = !b || (a && comes_before(a, turn_of(b))) ? a : b;
        if (!next || !comes_before(next, end)) return outcome;
        weft_verdict verdict = weft_call_subscriber(dispatcher, next, event);
        if (verdict == WEFT_CONSUMED) return verdict;
        if (verdict != WEFT_IGNORED) outcome = WEFT_HANDLED;
        if (next == a)
            a = a->next;
        else
            b = b->next;
    }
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

const Subscriber *weft_keyed_list(const Audience *audience, const weft_event *event) {
    const Dispatcher *dispatcher = audience->dispatcher;
    if (!audience->keyed_count) return NULL;
    if (audience->keyed_count > 4096) look_ahead(dispatcher, audience->type, event);
    const MapItem *item =
        map_find(&dispatcher->subscriptions.by_key, event->type_, event_key(audience->type, event));
    return item ? item->value.pointer : NULL;
}

FLATTEN weft_verdict weft_call_lists(const Audience *audience, const Subscriber *keyed,
                                     const weft_event *event) {
    Dispatcher *dispatcher = audience->dispatcher;
    return weft_call_between(dispatcher, audience->subscribers, keyed,
                             dispatcher->subscriptions.serial, LAST_TURN, event);
}

FLATTEN weft_verdict weft_call_list(const weft_event *event, weft_writer *writer, void *audience) {
    (void)writer;
    return weft_call_lists(audience, weft_keyed_list(audience, event), event);
}

void weft_call_outlets(const Audience *audience, const weft_event *event) {
    const Subscriber *lists[] = {audience->subscribers, weft_keyed_list(audience, event)};
    for (size_t i = 0; i < 2; i++)
        FOR_SUBSCRIBERS (at, lists[i], REMOVED)
            if (at->role == ROLE_OUTLET) weft_outlet_push(as_outlet_listener(at), event);
}
