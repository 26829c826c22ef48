// Picks the cheapest way to serve a type's subscribers.
#include "route.h"

#include "batch.h"
#include "watch.h"

static Route route_to_subscribers(Audience *audience) {
    const Subscriber *first = audience->subscribers;
    if (audience->keyed_count) return (Route){weft_call_keyed, audience};
    // Outlets come last.
    if (!first || !first->previous->handler || audience->span_handler_count ||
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
    else if (first && route.call == first->handler && first->run_handler)
        route.call = first->run_handler;
    set_route(dispatcher, audience->type->desc.id_, route);
    store_relaxed(&dispatcher->has_listener[audience->type->desc.id_],
                  first || audience->keyed_count);
}

void weft_routes_follow_watch(Dispatcher *dispatcher) {
    Watch *watch = &dispatcher->watch;
    bool on = watch->profiled || dispatcher->subscriptions.observers;
    bool zones = watch->profile.timing || watch->profile.begin;
    watch->in_series = true;
    for (const Subscriber *at = dispatcher->subscriptions.observers; at && watch->in_series;
         at = at->next)
        watch->in_series = at->observer->witness_ ? at->observer->witness_->series != NULL
                                                  : !at->observer->event && !at->observer->verdict;
    Agents *agents = NULL;
    for (const Subscriber *at = dispatcher->subscriptions.observers; at; at = at->next)
        if (at->observer->witness_ && at->observer->witness_->wants_agents)
            agents = load_relaxed(&dispatcher->types->agents);
    if (on == watch->on && zones == watch->zones && agents == watch->agents) return;
    watch->agents = agents;
    watch->on = on;
    watch->zones = zones;
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++)
        weft_route_choose(audience_of(dispatcher, dispatcher->types->by_name.at[i]));
}
