// Adds subscribers to their lists, and finds and removes them again, each in about constant time.
#include "../base/atomics.h"
#include "list.h"
#include "outlet.h"
#include "route.h"
#include "watch.h"

void weft_subscriptions_init(Subscriptions *all) {
    static _Atomic(uint32_t) bus_count;
    uint64_t number = add_relaxed(&bus_count, 1); // It only has to be distinct.
    all->first_id = scatter(scatter(number + 1)) >> 2 | UINT64_C(1) << 62;
}

// One that only waits for rewinds is a hook, and leaves the routes as they are.
static bool watches_events(const weft_observer_desc *observer) {
    return observer &&
           (!observer->rewind || observer->event || observer->verdict || observer->dispatch ||
            observer->frame || observer->outside_delay || observer->outside_repeat);
}

static void change_list(Dispatcher *dispatcher, Subscriber *subscriber, bool adding) {
    Subscriptions *all = &dispatcher->subscriptions;
    Subscriber *(*change)(Subscriber *, Subscriber *) = adding ? weft_list_add : weft_list_remove;
    uint32_t step = adding ? 1 : UINT32_MAX;
    Audience *audience = subscriber->audience;
    if (watches_events(subscriber->observer)) {
        watch_end_series(dispatcher);
        all->observers = change(all->observers, subscriber);
        weft_routes_follow_watch(dispatcher);
    } else if (subscriber->loss) {
        all->losses = change(all->losses, subscriber);
    } else if (!audience && !subscriber->categories) {
        all->hooks = change(all->hooks, subscriber);
    } else if (!audience) {
        all->to_categories = change(all->to_categories, subscriber);
    } else if (subscriber->keyed) {
        MapItem *item = map_put(&all->by_key, audience->type->desc.id_, subscriber->key);
        item->value.pointer = change(item->value.pointer, subscriber);
        if (!item->value.pointer) map_remove(&all->by_key, item);
        audience->keyed_count += step;
    } else {
        audience->subscribers = change(audience->subscribers, subscriber);
    }
    if (!audience) return;
    if (!subscriber->outlet) audience->handler_count += step;
    if (subscriber->rank <= RANK_OF_READERS) audience->copier_count += step;
    if (subscriber->span_handler) audience->span_handler_count += step;
    weft_route_choose(audience);
}

static uint64_t word_for_key(const char *space, uint64_t key) {
    return hash_text(HASH_START, space) + key;
}

// The word under which the index has a subscriber, if it does. Copies are found through their
// original.
static bool tie_word(const Subscriber *subscriber, Tie tie, uint64_t *word) {
    if (subscriber->categories && subscriber->audience) return false;
    switch (tie) {
    case TIE_ID: *word = subscriber->serial; return subscriber->has_id;
    case TIE_OWNER: *word = (uintptr_t)subscriber->owner; return subscriber->owner;
    case TIE_OUTLET: *word = (uintptr_t)subscriber->outlet; return subscriber->outlet;
    default:
        if (!subscriber->keyed) return false;
        assert(subscriber->audience);
        *word = word_for_key(subscriber->audience->type->desc.key.space, subscriber->key);
        return true;
    }
}

static void tie_up(Map *index, Subscriber *subscriber) {
    for (Tie tie = TIE_ID; tie < TIE_END; tie++) {
        uint64_t word;
        if (!tie_word(subscriber, tie, &word)) continue;
        MapItem *item = map_put(index, tie, word);
        Subscriber *next = item->value.pointer;
        item->value.pointer = subscriber;
        if (tie == TIE_ID) continue;
        subscriber->ties[tie - TIE_OWNER].next = next;
        if (next) next->ties[tie - TIE_OWNER].previous = subscriber;
    }
}

static void untie(Map *index, const Subscriber *subscriber) {
    for (Tie tie = TIE_ID; tie < TIE_END; tie++) {
        uint64_t word;
        if (!tie_word(subscriber, tie, &word)) continue;
        Subscriber *next = tie == TIE_ID ? NULL : subscriber->ties[tie - TIE_OWNER].next;
        Subscriber *previous = tie == TIE_ID ? NULL : subscriber->ties[tie - TIE_OWNER].previous;
        if (next) next->ties[tie - TIE_OWNER].previous = previous;
        if (previous) {
            previous->ties[tie - TIE_OWNER].next = next;
            continue;
        }
        MapItem *item = map_find(index, tie, word);
        assert(item && item->value.pointer == subscriber);
        item->value.pointer = next;
        if (!next) map_remove(index, item);
    }
}

static Subscriber *attach(Dispatcher *dispatcher, const Subscriber *model) {
    Subscriptions *all = &dispatcher->subscriptions;
    const weft_allocator *allocator = dispatcher->allocator;
    if ((model->keyed && !map_make_room(allocator, &all->by_key, 1)) ||
        !map_make_room(allocator, &all->index, TIE_END - TIE_ID))
        return NULL;
    Subscriber *subscriber = spares_take(&all->spares);
    if (!subscriber) subscriber = weft_allocate(allocator, sizeof *subscriber, CACHE_LINE);
    if (!subscriber) return NULL;
    *subscriber = *model;
    memset(subscriber->ties, 0, sizeof subscriber->ties);
    const Type *type = model->audience ? model->audience->type : NULL;
    if (model->outlet && type && (model->wants_latest || type->desc.critical)) {
        subscriber->latest = weft_latest_take(model->outlet, type);
        if (!subscriber->latest) {
            spares_give(&all->spares, subscriber);
            return NULL;
        }
    }
    tie_up(&all->index, subscriber);
    change_list(dispatcher, subscriber, true);
    return subscriber;
}

// An `on_end` is treated as a handler, so what it ends in turn joins the end of this queue.
void weft_subscriptions_sweep(Dispatcher *dispatcher) {
    Subscriptions *all = &dispatcher->subscriptions;
    dispatcher->depth++;
    while (all->removed) {
        Subscriber *subscriber = all->removed;
        if (subscriber->on_end) subscriber->on_end(subscriber->user);
        all->removed = subscriber->next_removed;
        spares_give(&all->spares, subscriber);
    }
    dispatcher->depth--;
}

bool weft_subscriptions_is_ending(const Subscriptions *all, const void *user) {
    const Subscriber *at = all->removed;
    while (at && at->user != user) at = at->next_removed;
    return at;
}

#define ENDED(all, id) (all)->ended[(id) % (sizeof(all)->ended / sizeof *(all)->ended)]

static void detach_one(Dispatcher *dispatcher, Subscriber *subscriber) {
    Subscriptions *all = &dispatcher->subscriptions;
    assert(subscriber->serial != REMOVED);
    change_list(dispatcher, subscriber, false);
    untie(&all->index, subscriber);
    if (subscriber->latest) weft_latest_release(subscriber->outlet, subscriber->latest);
    weft_free(dispatcher->allocator, subscriber->observer, sizeof *subscriber->observer);
    if (subscriber->has_id && subscriber->audience && !subscriber->categories) {
        uint64_t id = all->first_id + subscriber->serial;
        ENDED(all, id).id = id;
        ENDED(all, id).type = subscriber->audience->type;
    }
    subscriber->serial = REMOVED;
    subscriber->next_removed = NULL;
    *(all->removed ? &all->last_removed->next_removed : &all->removed) = subscriber;
    all->last_removed = subscriber;
}

// An `on_end` may change any list, so it waits until the call that ended it has done all its work.
static void sweep_unless_in_handler(Dispatcher *dispatcher) {
    if (!dispatcher->depth) subscriptions_sweep(dispatcher);
}

static void detach(Dispatcher *dispatcher, Subscriber *subscriber) {
    for (Subscriber *next; subscriber; subscriber = next) {
        next = subscriber->next_copy;
        detach_one(dispatcher, subscriber);
    }
}

// A command keeps its one handler, so of these only outlets join it.
static bool copy_to(Audience *audience, Subscriber *original) {
    const weft_type *type = &audience->type->desc;
    if (!(type->categories & original->categories) || (type->command && !original->outlet))
        return true;
    Subscriber model = *original;
    model.audience = audience;
    model.on_end = NULL;
    Subscriber *copy = attach(audience->dispatcher, &model);
    if (copy) original->next_copy = copy;
    return copy;
}

static void drop_copy(Subscriber *original, const Audience *audience) {
    Subscriber **link = &original->next_copy;
    while (*link && (*link)->audience != audience) link = &(*link)->next_copy;
    Subscriber *copy = *link;
    if (!copy) return;
    *link = copy->next_copy;
    detach_one(audience->dispatcher, copy);
}

bool weft_subscriptions_join(Audience *audience) {
    Subscriber *first = audience->dispatcher->subscriptions.to_categories, *failed = first;
    while (failed && copy_to(audience, failed)) failed = failed->next;
    for (Subscriber *at = first; failed && at != failed; at = at->next) drop_copy(at, audience);
    return !failed;
}

void weft_subscriptions_leave(Audience *audience) {
    Dispatcher *dispatcher = audience->dispatcher;
    Subscriptions *all = &dispatcher->subscriptions;
    for (Subscriber *at = all->to_categories; at; at = at->next) drop_copy(at, audience);
    while (audience->subscribers) detach(dispatcher, audience->subscribers);
    // When a key's list goes, another may take its place in the map, or move around its end.
    for (size_t i = 0; audience->keyed_count; i = map_step(&all->by_key, i))
        while (all->by_key.items[i].kind == audience->type->desc.id_)
            detach(dispatcher, all->by_key.items[i].value.pointer);
    for (Subscriber *at = all->hooks; at; at = at->next)
        if (at->user == audience) detach(dispatcher, at);
}

bool weft_subscriber_add(Dispatcher *dispatcher, const Subscriber *model, weft_subscription *id) {
    Subscriptions *all = &dispatcher->subscriptions;
    Subscriber numbered = *model;
    numbered.serial = all->serial++;
    numbered.has_id = id;
    Subscriber *subscriber = attach(dispatcher, &numbered);
    if (!subscriber) return false;
    for (size_t i = 0; model->categories && i < dispatcher->types->by_name.count; i++) {
        if (copy_to(audience_of(dispatcher, dispatcher->types->by_name.at[i]), subscriber))
            continue;
        subscriber->on_end = NULL;
        detach(dispatcher, subscriber);
        return false;
    }
    if (id) id->id = all->first_id + subscriber->serial;
    return true;
}

bool weft_subscriptions_have(const Subscriptions *all, weft_subscription id) {
    return map_find(&all->index, TIE_ID, id.id - all->first_id);
}

weft_result weft_subscriptions_end_id(Dispatcher *dispatcher, weft_subscription id) {
    Subscriptions *all = &dispatcher->subscriptions;
    uint64_t serial = id.id - all->first_id;
    const MapItem *item = map_find(&all->index, TIE_ID, serial);
    if (item) {
        detach(dispatcher, item->value.pointer);
        sweep_unless_in_handler(dispatcher);
        return WEFT_OK;
    }
    const Type *type = ENDED(all, id.id).id == id.id ? ENDED(all, id.id).type : NULL;
    return weft_fail(&dispatcher->counts->reporter, WEFT_STALE, "weft_unsubscribe",
                     type ? type->desc.name : NULL,
                     serial < all->serial ? "the subscription has already ended"
                     : id.id              ? "the id is not from this bus"
                                          : "the id is zero, so the subscription never began");
}

size_t weft_subscriptions_end_all(Dispatcher *dispatcher, Tie tie, const void *whose) {
    size_t count = 0;
    for (MapItem *item; (item = map_find(&dispatcher->subscriptions.index, tie, (uintptr_t)whose));
         count++)
        detach(dispatcher, item->value.pointer);
    sweep_unless_in_handler(dispatcher);
    return count;
}

size_t weft_subscriptions_end_key(Dispatcher *dispatcher, const char *space, uint64_t key) {
    const MapItem *item =
        space ? map_find(&dispatcher->subscriptions.index, TIE_KEY, word_for_key(space, key))
              : NULL;
    size_t count = 0;
    for (Subscriber *at = item ? item->value.pointer : NULL, *next; at; at = next) {
        next = at->ties[TIE_KEY - TIE_OWNER].next;
        // Keys of two spaces can share a word.
        if (strcmp(at->audience->type->desc.key.space, space) != 0) continue;
        detach(dispatcher, at);
        count++;
    }
    sweep_unless_in_handler(dispatcher);
    return count;
}

// Returns whether it ended any.
static bool end_those_that_ask(Dispatcher *dispatcher, Subscriber *first) {
    bool any = false;
    for (Subscriber *at = first; at; at = at->next) {
        if (at->serial == REMOVED || !at->on_end) continue;
        detach(dispatcher, at);
        any = true;
    }
    return any;
}

// Release hooks go last, since the others may still publish as they end.
void weft_subscriptions_close(Dispatcher *dispatcher) {
    Subscriptions *all = &dispatcher->subscriptions;
    all->closed = true;
    end_those_that_ask(dispatcher, all->to_categories);
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++)
        end_those_that_ask(dispatcher,
                           audience_of(dispatcher, dispatcher->types->by_name.at[i])->subscribers);
    // When a key's list goes, another may take its place in the map.
    for (size_t i = 0; i < map_size(&all->by_key); i++)
        while (all->by_key.items[i].kind &&
               end_those_that_ask(dispatcher, all->by_key.items[i].value.pointer))
            continue;
    end_those_that_ask(dispatcher, all->hooks);
    subscriptions_sweep(dispatcher);
}

void weft_subscriptions_trim(Subscriptions *all, const weft_allocator *allocator) {
    for (void *spare; (spare = spares_take_surplus(&all->spares));)
        weft_free(allocator, spare, sizeof(Subscriber));
    map_trim(allocator, &all->by_key);
    map_trim(allocator, &all->index);
}

static void free_list(const weft_allocator *allocator, Subscriber *first) {
    for (Subscriber *next; first; first = next) {
        next = first->next;
        weft_free(allocator, first->observer, sizeof *first->observer);
        weft_free(allocator, first, sizeof *first);
    }
}

void weft_subscriptions_destroy(Dispatcher *dispatcher) {
    Subscriptions *all = &dispatcher->subscriptions;
    const weft_allocator *allocator = dispatcher->allocator;
    free_list(allocator, all->to_categories);
    free_list(allocator, all->observers);
    free_list(allocator, all->hooks);
    free_list(allocator, all->losses);
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++)
        free_list(allocator,
                  audience_of(dispatcher, dispatcher->types->by_name.at[i])->subscribers);
    for (size_t i = 0; i < map_size(&all->by_key); i++)
        if (all->by_key.items[i].kind) free_list(allocator, all->by_key.items[i].value.pointer);
    subscriptions_sweep(dispatcher);
    for (void *spare; (spare = spares_take(&all->spares));)
        weft_free(allocator, spare, sizeof(Subscriber));
    map_free(allocator, &all->by_key);
    map_free(allocator, &all->index);
}
