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
    return (Route){audience->dispatcher->watch.agents ? weft_call_list : weft_call_handlers,
                   audience};
}

void weft_route_choose(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    const Subscriber *first = audience->subscribers;
    Route route = audience->handlers = route_to_subscribers(audience);
    if (audience->type->desc.batched)
        route = (Route){weft_batch_gather, dispatcher};
    else if (dispatcher->watch.on)
        route = (Route){weft_watch_route, audience};
    else if (first && route.call == first->handler && as_listener(first)->run_handler)
        route.call = as_listener(first)->run_handler;
    set_route(dispatcher, audience->type->desc.id_, route);
    store_relaxed(&dispatcher->has_listener[audience->type->desc.id_],
                  first || audience->keyed_count);
}

void weft_routes_follow_watch(Dispatcher *dispatcher) {
    Watch *watch = &dispatcher->watch;
    const Subscriber *observers = dispatcher->subscriptions.lists[ROLE_OBSERVER];
    bool on = watch->profiled || observers;
    bool zones = watch->profile.timing || watch->profile.begin;
    Agents *agents = NULL;
    watch->in_series = true;
    FOR_SUBSCRIBERS (at, observers, REMOVED) {
        const weft_observer_desc *observer = observer_of(at);
        const weft_witness_ *witness = observer->witness_;
        watch->in_series &=
            witness ? witness->series != NULL : !observer->event && !observer->verdict;
        if (witness && witness->wants_agents) agents = load_relaxed(&dispatcher->types->agents);
    }
    if (on == watch->on && zones == watch->zones && agents == watch->agents) return;
    watch->agents = agents;
    watch->on = on;
    watch->zones = zones;
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++)
        weft_route_choose(audience_of(dispatcher, dispatcher->types->by_name.at[i]));
}
