// Checks the lists of subscribers against their trees, their counts and the routes chosen for them.
#include "gather.h"
#include "outlet.h"
#include "setup.h"
#include "watch.h"

#ifdef WEFT_VALIDATE

// Returns the subscriber that must follow this subtree's last, given the one that is its first.
static const Subscriber *validate_tree(const Subscriber *node, const Subscriber *expected) {
    if (!node) return expected;
    for (int side = 0; side < 2; side++)
        assert(!node->children[side] || node->children[side]->parent == node);
    assert(validate_tree(node->children[0], expected) == node);
    return validate_tree(node->children[1], node->next);
}

// Counts the list's subscribers into `sums`.
static void validate_list(const Subscriptions *all, const Subscriber *first, Audience *sums) {
    const Subscriber *root = first;
    for (const Subscriber *at = first; at; at = at->next) {
        const Subscriber *next = at->next;
        assert(at->serial < all->serial);
        assert((next ? next : first)->previous == at);
        assert(!next || at->rank > next->rank ||
               (at->rank == next->rank && at->serial < next->serial));
        assert(at->audience == first->audience);
        assert(!at->has_id || map_find(&all->index, CHAIN_ID, at->serial));
        const Latest *latest = at->role == ROLE_OUTLET ? as_outlet_listener(at)->latest : NULL;
        assert(!latest || (at->audience && latest->type == at->audience->type));
        if (at->audience && is_listener(at)) {
            assert(as_listener(at)->key == as_listener(first)->key);
            sums->counts[at->role]++;
            sums->keyed_count += as_listener(at)->keyed;
        }
        if (!at->parent) root = at;
    }
    assert(!validate_tree(root, first));
}

static void validate_audience(const Audience *audience) {
    const Dispatcher *dispatcher = audience->dispatcher;
    const weft_type *type = &audience->type->desc;
    Audience sums = {0};
    validate_list(&dispatcher->subscriptions, audience->subscribers, &sums);
    validate_list(&dispatcher->subscriptions, audience->hooks, &sums);
    assert(audience->keyed_count || memcmp(sums.counts, audience->counts, sizeof sums.counts) == 0);
    assert(!audience->type->owning || !(sums.counts[ROLE_READER] + sums.counts[ROLE_OUTLET]));
    assert(!type->command || audience->counts[ROLE_HANDLER] + audience->counts[ROLE_READER] <= 1);
    assert(!audience->first_gathered && !audience->last_gathered);
    weft_handler *route = dispatcher->routes[type->id_];
    assert(!audience->unpacking && (route == weft_batch_gather) == type->batched);
    assert(type->batched || (route == weft_watch_route) == dispatcher->watch.singly);
}

void weft_dispatcher_validate(const Dispatcher *dispatcher) {
    const Subscriptions *all = &dispatcher->subscriptions;
    assert(dispatcher->current == &dispatcher->loop.delivery && !dispatcher->loop.delivery.source);
    assert(dispatcher->send_depth == 0 && dispatcher->batches.gathered.count == 0);
    assert(dispatcher->watch.on == (dispatcher->watch.profiled || all->lists[ROLE_OBSERVER]));
    assert(!dispatcher->watch.telling.next && !dispatcher->watch.telling.sighted);
    Audience sums = {0};
    size_t lists = 0;
    for (Role role = 0; role < ROLES; role++) validate_list(all, all->lists[role], &sums);
    for (size_t i = 0; i < map_size(&all->by_key); i++) {
        const MapItem *item = &all->by_key.items[i];
        if (!item->kind) continue;
        assert(map_find(&all->by_key, item->kind, item->key) == item);
        validate_list(all, item->value.pointer, &sums);
        lists++;
    }
    assert(lists == all->by_key.count);
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++) {
        const Audience *audience = audience_of(dispatcher, dispatcher->types->by_name.at[i]);
        validate_audience(audience);
        sums.keyed_count -= audience->keyed_count;
    }
    assert(sums.keyed_count == 0);
}

#endif
