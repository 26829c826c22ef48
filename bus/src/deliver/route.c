// Picks the cheapest way to serve a type's subscribers.
#include "route.h"

#include "gather.h"
#include "watch.h"

static Route route_to_subscribers(Audience *audience) {
    const Subscriber *first = audience->subscribers;
    if (audience->keyed_count) return (Route){weft_call_keyed, audience};
    if (!first || audience->counts[ROLE_OUTLET] || audience->counts[ROLE_SPAN_HANDLER] ||
        audience->dispatcher->watch.zones)
        return (Route){weft_call_list, audience};
    if (!first->next) return (Route){first->handler, first->user};
    return (Route){weft_call_handlers, audience};
}

void weft_route_choose(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    const Subscriber *first = audience->subscribers;
    Route route = audience->handlers = route_to_subscribers(audience);
    if (audience->type->desc.batched)
        route = (Route){weft_batch_gather, dispatcher};
    else if (dispatcher->watch.singly)
        route = (Route){weft_watch_route, audience};
    else if (first && route.call == first->handler && as_listener(first)->run_handler &&
             !(first->role == ROLE_READER && dispatcher->watch.blames))
        route.call = as_listener(first)->run_handler;
    set_route(dispatcher, audience->type->desc.id_, route);
    store_relaxed(&dispatcher->has_listener[audience->type->desc.id_],
                  first || audience->keyed_count);
}

void weft_routes_follow_watch(Dispatcher *dispatcher) {
    Watch *watch = &dispatcher->watch;
    const Watch before = *watch;
    watch->on = watch->singly = watch->blames = watch->profiled;
    watch->digests = watch->sights = false;
    watch->zones = watch->profile.timing || watch->profile.begin;
    FOR_SUBSCRIBERS (at, dispatcher->subscriptions.lists[ROLE_OBSERVER], REMOVED) {
        const weft_observer_desc *observer = observer_of(at);
        const weft_witness_ *witness = observer->witness_;
        watch->on = true;
        watch->singly |= observer->event || observer->verdict;
        watch->blames |= !witness || !witness->digests;
        watch->digests |= witness && witness->digests;
        watch->sights |= witness && witness->sightings;
    }
    WaveRest rest = dispatcher_rest(dispatcher);
    if (rest.stretch && watch->on) weft_witness_begin(dispatcher, rest.record);
    if (watch->singly == before.singly && watch->blames == before.blames &&
        watch->zones == before.zones)
        return;
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++)
        weft_route_choose(audience_of(dispatcher, dispatcher->types->by_name.at[i]));
}
