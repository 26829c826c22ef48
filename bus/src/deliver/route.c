// Picks the cheapest way to serve a type's subscribers.
#include "route.h"

#include "gather.h"
#include "team.h"
#include "watch.h"

static bool has_only_one(const Audience *audience) {
    const Subscriber *first = audience->subscribers;
    return first && !first->next && !audience->keyed_count;
}

// The route for a run of events in the loop.
static Route route_for_runs(Audience *audience) {
    const Subscriber *first = audience->subscribers;
    const Watch *watch = &audience->dispatcher->watch;
    if (!first || audience->counts[ROLE_SPAN_HANDLER] || watch->zones) return audience->handlers;
    if (!has_only_one(audience) || first->role == ROLE_OUTLET) return weft_team_route(audience);
    weft_handler *run = as_listener(first)->loops.alone;
    return (Route){run && !(first->role == ROLE_READER && watch->blames) ? run : first->handler,
                   first->user};
}

void weft_route_choose(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    const Subscriber *first = audience->subscribers;
    bool direct =
        has_only_one(audience) && first->role != ROLE_SPAN_HANDLER && !dispatcher->watch.zones;
    audience->handlers =
        direct ? (Route){first->handler, first->user} : (Route){weft_call_list, audience};
    Route route = audience->runs = route_for_runs(audience);
    if (audience->type->desc.batched && !audience->unpacking)
        route = (Route){weft_batch_gather, dispatcher};
    else if (dispatcher->watch.singly)
        route = (Route){weft_watch_route, audience};
    set_route(dispatcher, audience->type->desc.id_, route);
    store_relaxed(&dispatcher->has_listener[audience->type->desc.id_],
                  first || audience->keyed_count);
}

void weft_routes_follow_watch(Dispatcher *dispatcher) {
    Watch *watch = &dispatcher->watch;
    const Watch before = *watch;
    watch->on = watch->profiled;
    watch->singly = watch->blames = watch->digests = watch->sights = false;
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
    watch->counts = watch->profiled || watch->blames;
    dispatcher->loop.run_limit = NULL; // A packed loop is for a bus that nobody watches.
    WaveRest rest = dispatcher_place(dispatcher);
    if (rest.stretch && watch->on) weft_witness_begin(dispatcher, rest.record);
    if (watch->singly == before.singly && watch->blames == before.blames &&
        watch->zones == before.zones)
        return;
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++)
        weft_route_choose(audience_of(dispatcher, dispatcher->types->by_name.at[i]));
}
