// Checks what a caller asks to subscribe to.
#include "dispatcher.h"
#include "outlet.h"

static const char *objection_to_subscription(const Dispatcher *dispatcher, const Type *type,
                                             const weft_subscription_desc *desc) {
    if (!desc || !!desc->handler + !!desc->span_handler + !!desc->outlet != 1)
        return "set exactly one of handler, span_handler and outlet";
    if (!type == !desc->categories) return "give either a type or categories";
    if (desc->span_handler && !(type && type->desc.batched))
        return "a span handler needs a batched type";
    if (desc->latest && !desc->outlet) return "latest needs an outlet";
    if (desc->outlet && desc->outlet->home != &dispatcher->outlets)
        return "the outlet belongs to another bus";
    if (!desc->keyed && !desc->key) return NULL;
    if (!type || !type->desc.key.space) return "a key needs a type that has one";
    if (type->desc.key.size < 8 && desc->key >> 8 * type->desc.key.size)
        return "the key does not fit the key field, read as an unsigned number";
    return NULL;
}

// A type whose payloads own memory, among those that a subscription would get, or NULL.
static const Type *find_owning(const Dispatcher *dispatcher, const Type *type,
                               uint64_t categories) {
    if (type) return audience_of(dispatcher, type)->owning ? type : NULL;
    for (size_t i = 0; i < dispatcher->types->by_name.count; i++) {
        type = dispatcher->types->by_name.at[i];
        if (type->desc.categories & categories && audience_of(dispatcher, type)->owning)
            return type;
    }
    return NULL;
}

weft_result weft_subscriber_enrol(Dispatcher *dispatcher, const Subscriber *model,
                                  weft_subscription *id, const char *call, const char *type) {
    Reporter *reporter = &dispatcher->counts->reporter;
    if (dispatcher->subscriptions.closed)
        return weft_fail(reporter, WEFT_BUSY, call, type, "the bus is being destroyed");
    return weft_subscriber_add(dispatcher, model, id)
               ? WEFT_OK
               : weft_fail_plainly(reporter, WEFT_NO_MEMORY, call, type);
}

weft_result weft_subscribe_checked(Dispatcher *dispatcher, const weft_type *type,
                                   const weft_subscription_desc *desc, weft_handler *run_handler) {
    const char *call = "weft_subscribe", *name = weft_type_name(type);
    Reporter *reporter = &dispatcher->counts->reporter;
    if (desc && desc->id) *desc->id = (weft_subscription){0};
    const Type *known = type_find(dispatcher->types, type);
    if (type && !known) return weft_fail_plainly(reporter, WEFT_UNREGISTERED, call, name);
    const char *objection = objection_to_subscription(dispatcher, known, desc);
    if (objection) return weft_fail(reporter, WEFT_INVALID, call, name, "%s", objection);
    Audience *audience = known ? audience_of(dispatcher, known) : NULL;
    if (known && known->desc.command && audience->handler_count && !desc->outlet)
        return weft_fail(reporter, WEFT_CONFLICT, call, name,
                         "the command has its handler already");
    const Type *owning = desc->outlet ? find_owning(dispatcher, known, desc->categories) : NULL;
    if (owning)
        return weft_fail(reporter, WEFT_CONFLICT, call, owning->desc.name,
                         "its payloads own memory, and an outlet would copy them");

    Subscriber model = {.handler = desc->handler,
                        .user = desc->user,
                        .rank = desc->outlet ? RANK_OF_OUTLETS : desc->priority,
                        .span_handler = desc->span_handler,
                        .outlet = desc->outlet,
                        .audience = audience,
                        .run_handler = run_handler,
                        .on_end = desc->on_end,
                        .owner = desc->owner,
                        .name = desc->name,
                        .key = desc->key,
                        .categories = desc->categories,
                        .keyed = desc->keyed || desc->key,
                        .wants_latest = desc->latest};
    return weft_subscriber_enrol(dispatcher, &model, desc->id, call, name);
}

weft_result weft_observe_checked(Dispatcher *dispatcher, const weft_observer_desc *desc) {
    const char *call = "weft_bus_observe";
    Reporter *reporter = &dispatcher->counts->reporter;
    if (!desc) return weft_fail(reporter, WEFT_INVALID, call, NULL, "the descriptor is NULL");
    if (desc->id) *desc->id = (weft_subscription){0};
    weft_observer_desc *copy = weft_allocate(dispatcher->allocator, sizeof *copy, 8);
    if (copy) {
        *copy = *desc;
        if (weft_subscriber_add(dispatcher, &(Subscriber){.observer = copy, .owner = desc->owner},
                                desc->id))
            return WEFT_OK;
    }
    weft_free(dispatcher->allocator, copy, sizeof *copy);
    return weft_fail_plainly(reporter, WEFT_NO_MEMORY, call, NULL);
}

weft_result weft_on_trim_checked(Dispatcher *dispatcher, void (*trim)(void *user), void *user,
                                 const void *owner) {
    const char *call = "weft_bus_on_trim";
    Reporter *reporter = &dispatcher->counts->reporter;
    if (!trim) return weft_fail(reporter, WEFT_INVALID, call, NULL, "the function is NULL");
    Subscriber model = {.trim = trim, .user = user, .owner = owner};
    return weft_subscriber_enrol(dispatcher, &model, NULL, call, NULL);
}
