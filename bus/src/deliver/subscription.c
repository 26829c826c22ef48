// Adds subscribers to their lists, and finds and removes them again, each in about constant time.
#include "subscription.h"

#include "latest.h"
#include "list.h"
#include "route.h"
#include "watch.h"

void weft_subscriptions_init(Subscriptions *all) {
    static _Atomic(uint32_t) bus_count;
    uint64_t number = add_relaxed(&bus_count, 1); // It only has to be distinct.
    all->first_id = scatter(scatter(number + 1)) >> 2 | UINT64_C(1) << 62;
}

static size_t role_bytes(Role role) {
    return role < ROLE_OUTLET    ? sizeof(Listener)
           : role == ROLE_OUTLET ? sizeof(OutletListener)
           : role <= ROLE_REWIND ? sizeof(Observer)
                                 : sizeof(Subscriber);
}

static bool is_keyed(const Subscriber *subscriber) {
    return is_listener(subscriber) && as_listener(subscriber)->keyed;
}

static void change_list(Dispatcher *dispatcher, Subscriber *subscriber, bool adding) {
    Subscriptions *all = &dispatcher->subscriptions;
    Subscriber *(*change)(Subscriber *, Subscriber *) = adding ? weft_list_add : weft_list_remove;
    uint32_t step = adding ? 1 : UINT32_MAX;
    Audience *audience = subscriber->audience;
    Role role = subscriber->role;
    if (role == ROLE_OBSERVER) weft_witness_catch_up(dispatcher);
    Delivery *loop = &dispatcher->loop.delivery;
    if (audience && loop->calling_for != loop->event &&
        loop->event->type_ == audience->type->desc.id_)
        note_calling(loop, audience->subscribers); // Soon it may no longer be the only one.
    if (audience && is_keyed(subscriber)) {
        MapItem *item =
            map_put(&all->by_key, audience->type->desc.id_, as_listener(subscriber)->key);
        item->value.pointer = change(item->value.pointer, subscriber);
        if (!item->value.pointer) map_remove(&all->by_key, item);
        audience->keyed_count += step;
    } else {
        Subscriber **list = !audience ? &all->lists[is_listener(subscriber) ? ROLE_HANDLER : role]
                            : role == ROLE_RELEASE ? &audience->hooks
                                                   : &audience->subscribers;
        *list = change(*list, subscriber);
    }
    if (role == ROLE_OBSERVER) weft_routes_follow_watch(dispatcher);
    if (!audience || !is_listener(subscriber)) return;
    audience->counts[role] += step;
    weft_route_choose(audience);
}

static uint64_t word_for_key(const char *space, uint64_t key) {
    return hash_text(HASH_START, space) + key;
}

// A subscriber's links in a chain, and the chain's word. NULL if it is in none of that kind.
static Links *links_in(Subscriber *subscriber, Chain chain, uint64_t *word) {
    if (chain == CHAIN_OWNER || chain == CHAIN_TYPE) {
        *word =
            chain == CHAIN_TYPE ? (uintptr_t)subscriber->audience : (uintptr_t)subscriber->owner;
        return chain == CHAIN_TYPE ? &subscriber->by_type : *word ? &subscriber->by_owner : NULL;
    }
    if (chain == CHAIN_OUTLET && subscriber->role == ROLE_OUTLET) {
        *word = (uintptr_t)as_outlet_listener(subscriber)->outlet;
        return &as_outlet_listener(subscriber)->by_outlet;
    }
    if (chain != CHAIN_KEY || !is_keyed(subscriber)) return NULL;
    *word = word_for_key(subscriber->audience->type->desc.key.space, as_listener(subscriber)->key);
    return &as_listener(subscriber)->by_key;
}

static void chain_up(Map *index, Subscriber *subscriber) {
    if (subscriber->has_id)
        map_put(index, CHAIN_ID, subscriber->serial)->value.pointer = subscriber;
    for (Chain chain = CHAIN_OWNER; chain < CHAINS; chain++) {
        uint64_t word;
        Links *links = links_in(subscriber, chain, &word);
        if (!links) continue;
        MapItem *item = map_put(index, chain, word);
        *links = (Links){.next = item->value.pointer};
        item->value.pointer = subscriber;
        if (links->next) links_in(links->next, chain, &word)->previous = subscriber;
    }
}

static void unchain(Map *index, Subscriber *subscriber) {
    if (subscriber->has_id) map_remove(index, map_find(index, CHAIN_ID, subscriber->serial));
    for (Chain chain = CHAIN_OWNER; chain < CHAINS; chain++) {
        uint64_t word;
        const Links *links = links_in(subscriber, chain, &word);
        if (!links) continue;
        if (links->next) links_in(links->next, chain, &word)->previous = links->previous;
        if (links->previous) {
            links_in(links->previous, chain, &word)->next = links->next;
            continue;
        }
        MapItem *item = map_find(index, chain, word);
        assert(item && item->value.pointer == subscriber);
        item->value.pointer = links->next;
        if (!links->next) map_remove(index, item);
    }
}

static Subscriber *newest_in(const Subscriptions *all, Chain chain, uint64_t word) {
    const MapItem *item = map_find(&all->index, chain, word);
    return item ? item->value.pointer : NULL;
}

// A copy of `model` that is in no list yet, with room made for it there. NULL if memory ran out.
static Subscriber *copy_of(Dispatcher *dispatcher, const Subscriber *model, Audience *audience) {
    Subscriptions *all = &dispatcher->subscriptions;
    const weft_allocator *allocator = dispatcher->allocator;
    if ((is_keyed(model) && !map_make_room(allocator, &all->by_key, 1)) ||
        !map_make_room(allocator, &all->index, CHAINS - CHAIN_ID))
        return NULL;
    Subscriber *copy = spares_take(&all->spares[model->role]);
    if (!copy) copy = weft_allocate(allocator, role_bytes(model->role), CACHE_LINE);
    if (!copy) return NULL;
    memcpy(copy, model, role_bytes(model->role));
    copy->audience = audience;
    OutletListener *to_outlet = copy->role == ROLE_OUTLET ? as_outlet_listener(copy) : NULL;
    if (!to_outlet || !audience || !(to_outlet->wants_latest || audience->type->desc.critical))
        return copy;
    to_outlet->latest = weft_latest_take(to_outlet->outlet, audience->type);
    if (to_outlet->latest) return copy;
    spares_give(&all->spares[ROLE_OUTLET], copy);
    return NULL;
}

// An outlet only watches the simulation.
static void note_act(Dispatcher *dispatcher, const Subscriber *subscriber) {
    if (subscriber->audience && subscriber->role < ROLE_OUTLET)
        dispatcher_note_act(dispatcher, subscriber->audience->type);
}

static void attach(Dispatcher *dispatcher, Subscriber *subscriber) {
    note_act(dispatcher, subscriber);
    chain_up(&dispatcher->subscriptions.index, subscriber);
    change_list(dispatcher, subscriber, true);
}

static Suspension *suspension_of(const Subscriber *subscriber) {
    return &as_listener(subscriber)->suspension;
}

static void lift_suspension(Subscriptions *all, Subscriber *subscriber) {
    Suspension *suspension = suspension_of(subscriber);
    Links links = suspension->by_age;
    *(links.previous ? &suspension_of(links.previous)->by_age.next : &all->oldest_suspended) =
        links.next;
    *(links.next ? &suspension_of(links.next)->by_age.previous : &all->newest_suspended) =
        links.previous;
    subscriber->serial = suspension->serial;
    suspension->by = NULL;
}

#define STALE(all, id) (all)->stale[(id) % (sizeof(all)->stale / sizeof *(all)->stale)]

static void detach(Dispatcher *dispatcher, Subscriber *subscriber) {
    Subscriptions *all = &dispatcher->subscriptions;
    if (is_keyed(subscriber) && suspension_of(subscriber)->by) {
        lift_suspension(all, subscriber);
    } else {
        note_act(dispatcher, subscriber);
        change_list(dispatcher, subscriber, false);
    }
    assert(subscriber->serial != REMOVED);
    unchain(&all->index, subscriber);
    const OutletListener *to_outlet =
        subscriber->role == ROLE_OUTLET ? as_outlet_listener(subscriber) : NULL;
    if (to_outlet && to_outlet->latest) weft_latest_release(to_outlet->outlet, to_outlet->latest);
    if (subscriber->has_id && subscriber->audience) {
        uint64_t id = all->first_id + subscriber->serial;
        STALE(all, id).id = id;
        STALE(all, id).type = subscriber->audience->type;
    }
    subscriber->serial = REMOVED;
    subscriber->next_ended = NULL;
    *(all->first_ended ? &all->last_ended->next_ended : &all->first_ended) = subscriber;
    all->last_ended = subscriber;
    if (!subscriber->audience) weft_subscriptions_end_all(dispatcher, CHAIN_OWNER, subscriber);
}

// A command keeps its one handler, so of these only outlets join it.
static bool copy_to(Audience *audience, const Subscriber *original) {
    const weft_type *type = &audience->type->desc;
    if (!(type->categories & as_listener(original)->categories) ||
        (type->command && original->role != ROLE_OUTLET))
        return true;
    Subscriber *copy = copy_of(audience->dispatcher, original, audience);
    if (!copy) return false;
    copy->owner = original;
    copy->on_end = NULL;
    copy->has_id = false;
    attach(audience->dispatcher, copy);
    return true;
}

bool weft_subscriptions_join(Audience *audience) {
    const Subscriber *at = audience->dispatcher->subscriptions.lists[ROLE_HANDLER];
    while (at && copy_to(audience, at)) at = at->next;
    if (at) weft_subscriptions_end_all(audience->dispatcher, CHAIN_TYPE, audience);
    return !at;
}

static bool join_categories(Dispatcher *dispatcher, Subscriber *original) {
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++) {
        if (copy_to(audience_of(dispatcher, dispatcher->types->by_name.at[i]), original)) continue;
        original->on_end = NULL;
        detach(dispatcher, original);
        return false;
    }
    return true;
}

weft_result weft_subscriber_add(Dispatcher *dispatcher, Subscriber *model, weft_subscription *id,
                                const char *call) {
    Subscriptions *all = &dispatcher->subscriptions;
    Reporter *reporter = &dispatcher->counts->reporter;
    const char *type = model->audience ? model->audience->type->desc.name : NULL;
    if (all->closed)
        return weft_fail(reporter, WEFT_BUSY, call, type, "the bus is being destroyed");
    model->serial = all->serial++;
    model->has_id = id;
    Subscriber *added = copy_of(dispatcher, model, model->audience);
    if (added) attach(dispatcher, added);
    if (!added || (is_listener(added) && !added->audience && !join_categories(dispatcher, added)))
        return weft_fail_plainly(reporter, WEFT_NO_MEMORY, call, type);
    if (id) id->id = all->first_id + added->serial;
    return WEFT_OK;
}

bool weft_subscriptions_have(const Subscriptions *all, weft_subscription id) {
    return newest_in(all, CHAIN_ID, id.id - all->first_id);
}

weft_result weft_subscriptions_end_id(Dispatcher *dispatcher, weft_subscription id) {
    Subscriptions *all = &dispatcher->subscriptions;
    uint64_t serial = id.id - all->first_id;
    Subscriber *subscriber = newest_in(all, CHAIN_ID, serial);
    if (subscriber) {
        detach(dispatcher, subscriber);
        return WEFT_OK;
    }
    const Type *type = STALE(all, id.id).id == id.id ? STALE(all, id.id).type : NULL;
    return weft_fail(&dispatcher->counts->reporter, WEFT_STALE, "weft_unsubscribe",
                     type ? type->desc.name : NULL,
                     serial < all->serial ? "the subscription has already ended"
                     : id.id              ? "the id is not from this bus"
                                          : "the id is zero, so the subscription never began");
}

size_t weft_subscriptions_end_all(Dispatcher *dispatcher, Chain chain, const void *whose) {
    size_t count = 0;
    for (Subscriber *at; (at = newest_in(&dispatcher->subscriptions, chain, (uintptr_t)whose));
         count++)
        detach(dispatcher, at);
    return count;
}

// Keys of two spaces can share a word.
#define FOR_KEY(at, all, key_space, key)                                               \
    for (Subscriber *at = newest_in(all, CHAIN_KEY, word_for_key(key_space, key)); at; \
         (at) = as_listener(at)->by_key.next)                                          \
        if (strcmp((at)->audience->type->desc.key.space, key_space) == 0)

size_t weft_subscriptions_end_key(Dispatcher *dispatcher, const char *space, uint64_t key) {
    size_t count = 0;
    if (!space) return 0;
    FOR_KEY (at, &dispatcher->subscriptions, space, key) {
        detach(dispatcher, at);
        count++;
    }
    return count;
}

void weft_subscriptions_suspend(Dispatcher *dispatcher, const char *space, uint64_t key,
                                const void *by) {
    Subscriptions *all = &dispatcher->subscriptions;
    FOR_KEY (at, all, space, key) {
        if (suspension_of(at)->by) continue;
        change_list(dispatcher, at, false);
        Subscriber *newest = all->newest_suspended;
        *suspension_of(at) = (Suspension){by, at->serial, all->age, {.previous = newest}, false};
        *(newest ? &suspension_of(newest)->by_age.next : &all->oldest_suspended) = at;
        all->newest_suspended = at;
        at->serial = REMOVED;
    }
}

// The type may have come to own memory, or its command to have another handler.
static bool may_resume(const Subscriber *subscriber) {
    const Type *type = subscriber->audience->type;
    return subscriber->role == ROLE_OUTLET
               ? !type->owning
               : !type->desc.command || !has_handler(subscriber->audience);
}

void weft_subscriptions_resume(Dispatcher *dispatcher, const char *space, uint64_t key,
                               bool resumes) {
    Subscriptions *all = &dispatcher->subscriptions;
    if (!all->oldest_suspended) return;
    FOR_KEY (at, all, space, key) {
        Suspension *suspension = suspension_of(at);
        suspension->superseded |= !resumes;
        if (!suspension->by || suspension->superseded || !may_resume(at)) continue;
        if (!map_make_room(dispatcher->allocator, &all->by_key, 1)) {
            weft_fail_plainly(&dispatcher->counts->reporter, WEFT_NO_MEMORY, "weft_scene_restore",
                              at->audience->type->desc.name);
            continue;
        }
        lift_suspension(all, at);
        change_list(dispatcher, at, true);
    }
}

void weft_subscriptions_end_suspended(Dispatcher *dispatcher, const void *by) {
    for (Subscriber *at = dispatcher->subscriptions.oldest_suspended; at;
         at = suspension_of(at)->by_age.next)
        if (suspension_of(at)->by == by) detach(dispatcher, at);
}

bool weft_subscriptions_age(Dispatcher *dispatcher) {
    Subscriptions *all = &dispatcher->subscriptions;
    bool any = false;
    all->age++;
    for (Subscriber *at;
         (at = all->oldest_suspended) && all->age - suspension_of(at)->since > ROLLBACK_STEPS;
         any = true)
        detach(dispatcher, at);
    return any;
}

void weft_subscriptions_close(Dispatcher *dispatcher, bool (*wanted)(const Subscriber *)) {
    Subscriptions *all = &dispatcher->subscriptions;
    all->closed = true;
    for (size_t i = 0; i <= dispatcher->types->by_name.count; i++) {
        Audience *whose = i ? audience_of(dispatcher, dispatcher->types->by_name.at[i - 1]) : NULL;
        for (Subscriber *at = newest_in(all, CHAIN_TYPE, (uintptr_t)whose); at;
             at = at->by_type.next)
            if (wanted(at)) detach(dispatcher, at);
    }
}

// What the `on_end` ends in turn joins the end of the queue.
void weft_subscriptions_finish_first(Subscriptions *all) {
    Subscriber *subscriber = all->first_ended;
    if (subscriber->on_end) subscriber->on_end(subscriber->user);
    all->first_ended = subscriber->next_ended;
    spares_give(&all->spares[subscriber->role], subscriber);
}

void weft_subscriptions_trim(Subscriptions *all, const weft_allocator *allocator) {
    for (Role role = 0; role < ROLES; role++)
        for (void *spare; (spare = spares_take_surplus(&all->spares[role]));)
            weft_free(allocator, spare, role_bytes(role));
    map_trim(allocator, &all->by_key);
    map_trim(allocator, &all->index);
}

void weft_subscriptions_destroy(Subscriptions *all, const weft_allocator *allocator) {
    assert(!all->index.count && !all->first_ended);
    for (Role role = 0; role < ROLES; role++)
        for (void *spare; (spare = spares_take(&all->spares[role]));)
            weft_free(allocator, spare, role_bytes(role));
    map_free(allocator, &all->by_key);
    map_free(allocator, &all->index);
}
