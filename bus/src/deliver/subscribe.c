// Checks what a caller asks to subscribe to.
#include "subscribe.h"

#include "call.h"
#include "outlet.h"
#include "subscription.h"

static const char *objection_to_subscription(const Dispatcher *dispatcher, const Type *type,
                                             const weft_subscription_desc *desc) {
    if (!desc || !!desc->handler + !!desc->span_handler + !!desc->outlet != 1)
        return "set exactly one of handler, span_handler and outlet";
    if (!type == !desc->categories) return "give either a type or categories";
    if (desc->span_handler && !(type && type->desc.batched))
        return "a span handler needs a batched type";
    if (desc->latest && !desc->outlet) return "latest needs an outlet";
    if (desc->same && !(desc->outlet && type)) return "same needs an outlet and a type";
    if (desc->outlet && desc->outlet->home != &dispatcher->outlets)
        return "the outlet belongs to another bus";
    if (!desc->keyed && !desc->key) return NULL;
    if (!type || !type->desc.key.space) return "a key needs a type that has one";
    if (desc->span_handler) return "a span handler gets all keys";
    if (type->desc.key.size < 8 && desc->key >> 8 * type->desc.key.size)
        return "the key does not fit the key field, read as an unsigned number";
    return NULL;
}

// A type whose payloads own memory, among those that a subscription would get, or NULL.
static const Type *find_owning(const Dispatcher *dispatcher, const Type *type,
                               uint64_t categories) {
    if (type) return type->owning ? type : NULL;
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++) {
        type = dispatcher->types->by_name.at[i];
        if (type->desc.categories & categories && type->owning) return type;
    }
    return NULL;
}

bool weft_outlets_take_categories(const Dispatcher *dispatcher, uint64_t categories) {
    FOR_SUBSCRIBERS (at, dispatcher->subscriptions.lists[ROLE_HANDLER], REMOVED)
        if (at->role == ROLE_OUTLET && as_listener(at)->categories & categories) return true;
    return false;
}

weft_result weft_subscribe_checked(Dispatcher *dispatcher, const weft_type *type,
                                   const weft_subscription_desc *desc, const weft_loops_ *loops) {
    const char *call = "weft_subscribe", *name = weft_type_name(type);
    Reporter *reporter = &dispatcher->counts->reporter;
    const Type *known = type_find(dispatcher->types, type);
    if (type && !known) return weft_fail_plainly(reporter, WEFT_UNREGISTERED, call, name);
    const char *objection = objection_to_subscription(dispatcher, known, desc);
    if (objection) return weft_fail(reporter, WEFT_INVALID, call, name, "%s", objection);
    Audience *audience = known ? audience_of(dispatcher, known) : NULL;
    if (known && known->desc.command && has_handler(audience) && !desc->outlet)
        return weft_fail(reporter, WEFT_CONFLICT, call, name,
                         "the command has its handler already");
    const Type *owning = desc->outlet ? find_owning(dispatcher, known, desc->categories) : NULL;
    if (owning)
        return weft_fail(reporter, WEFT_CONFLICT, call, owning->desc.name,
                         "its payloads own memory, and an outlet would copy them");

    OutletListener model = {
        .listener = {.subscriber = {.handler = desc->outlet ? weft_call_outlet : desc->handler,
                                    .user = desc->user,
                                    .rank = desc->outlet ? RANK_OF_OUTLETS : desc->priority,
                                    .role = desc->outlet    ? ROLE_OUTLET
                                            : desc->handler ? ROLE_HANDLER
                                                            : ROLE_SPAN_HANDLER,
                                    .audience = audience,
                                    .owner = desc->owner,
                                    .on_end = desc->on_end},
                     .loops = loops ? *loops : (weft_loops_){0},
                     .name = desc->name,
                     .categories = desc->categories,
                     .key = desc->key,
                     .keyed = desc->keyed || desc->key},
        .outlet = desc->outlet,
        .wants_latest = desc->latest};
    const char *unknown =
        known && desc->same ? weft_sameness_read(&model.same, &known->desc, desc->same) : NULL;
    if (unknown)
        return weft_fail(reporter, WEFT_INVALID, call, name, "same names %.*s, which is no field",
                         (int)strcspn(unknown, ", "), unknown);
    if (desc->span_handler) model.listener.subscriber.span_handler = desc->span_handler;
    return weft_subscriber_add(dispatcher, &model.listener.subscriber, desc->id, call);
}

weft_result weft_observe_checked(Dispatcher *dispatcher, const weft_observer_desc *desc) {
    const char *call = "weft_bus_observe";
    if (!desc)
        return weft_fail(&dispatcher->counts->reporter, WEFT_INVALID, call, NULL,
                         "the descriptor is NULL");
    if (desc->id) *desc->id = (weft_subscription){0};
    bool watches = !desc->rewind || desc->event || desc->verdict || desc->dispatch || desc->frame ||
                   desc->outside_delay;
    Observer model = {{.role = watches ? ROLE_OBSERVER : ROLE_REWIND, .owner = desc->owner}, *desc};
    return weft_subscriber_add(dispatcher, &model.subscriber, desc->id, call);
}
