// Registering a type checks the descriptor, and gives the type its entry in each layer's table.
// When it is unregistered, each layer keeps that entry, which then leads to nobody.
#include "../deliver/setup.h"
#include "../deliver/subscribe.h"
#include "../deliver/subscription.h"
#include "../types/layout.h"
#include "call.h"

static const char register_call[] = "weft_register";

static weft_result add_type(weft_bus *bus, const weft_type *desc) {
    Types *types = &bus->producers.types;
    Type *type = weft_types_prepare(types, &bus->bookkeeping.source, desc);
    if (!type || !counts_admit(&bus->counts, &bus->bookkeeping.allocator, type) ||
        !weft_order_admit(&bus->order, type) || !weft_dispatcher_admit(&bus->dispatcher, type)) {
        if (type && !type->retired) weft_type_free(type, &bus->bookkeeping.source);
        return weft_fail_plainly(reporter_of(bus), WEFT_NO_MEMORY, register_call, desc->name);
    }
    weft_producers_admit(&bus->producers, type);
    weft_types_add(types, type);
    dispatcher_note_act(&bus->dispatcher, type);
    return WEFT_OK;
}

static weft_result check_descriptor(Reporter *reporter, const weft_type *desc, size_t size,
                                    size_t alignment) {
    if (desc->size > WEFT_MAX_PAYLOAD_BYTES)
        return weft_fail(reporter, WEFT_TOO_LARGE, register_call, desc->name,
                         "%zu bytes is past the payload limit of %d", desc->size,
                         WEFT_MAX_PAYLOAD_BYTES);
    const char *objection = weft_layout_objection(desc);
    if (objection)
        return weft_fail(reporter, WEFT_INVALID, register_call, desc->name, "%s", objection);
    if (size != desc->size || weft_layout_alignment(size, alignment) != desc->alignment)
        return weft_fail(reporter, WEFT_CONFLICT, register_call, desc->name,
                         "defined with %zu bytes aligned to %zu, but the caller was compiled with "
                         "%zu aligned to %zu",
                         desc->size, desc->alignment, size, alignment);
    return WEFT_OK;
}

static weft_result check_place(weft_bus *bus, const weft_type *desc, const weft_type *known) {
    if (known && weft_layout_hash(known) != weft_layout_hash(desc)) {
        char change[3 * WEFT_MAX_NAME_BYTES];
        weft_layout_describe_change(known, desc, change, sizeof change);
        return weft_fail(reporter_of(bus), WEFT_CONFLICT, register_call, desc->name,
                         "the name is registered with another layout: %s", change);
    }
    if (!known && desc->owning_ && weft_outlets_take_categories(&bus->dispatcher, desc->categories))
        return weft_fail(reporter_of(bus), WEFT_CONFLICT, register_call, desc->name,
                         "its payloads own memory, and an outlet of its category would copy them");
    if (!known && desc->batched && bus->producers.types.batched_count == WEFT_MAX_BATCHED_TYPES)
        return weft_fail(reporter_of(bus), WEFT_LIMIT, register_call, desc->name,
                         "a bus holds at most %d batched types", WEFT_MAX_BATCHED_TYPES);
    return WEFT_OK;
}

static weft_result register_type(Call call, weft_type *type, size_t size, size_t alignment) {
    weft_bus *bus = call.bus;
    Reporter *reporter = reporter_of(bus);
    if (!type) return weft_fail(reporter, WEFT_INVALID, register_call, NULL, "the type is NULL");
    // A descriptor of another layout cannot be trusted even for its name.
    if ((type->abi_ || type->symbol_) && type->abi_ != WEFT_ABI_)
        return weft_fail(reporter, WEFT_CONFLICT, register_call, NULL,
                         "the type was defined with the headers of another release of Weft; "
                         "rebuild the program or plugin that has it");
    weft_type desc = weft_layout_complete(type);
    if (check_copy(call, &desc) != WEFT_OK) {
        weft_id_revoke_stale(0, &type->id_); // So that the inline path does not trust it either.
        return WEFT_CONFLICT;
    }
    const weft_type *known = weft_bus_find_type(bus, desc.name);
    weft_result result = check_descriptor(reporter, &desc, size, alignment);
    if (result == WEFT_OK) result = check_place(bus, &desc, known);
    if (result != WEFT_OK) {
        weft_id_revoke_stale(weft_layout_hash(&desc), &type->id_);
        return result;
    }
    desc.id_ = weft_id_assign(weft_layout_hash(&desc), &type->id_);
    if (!desc.id_)
        return weft_fail(reporter, WEFT_LIMIT, register_call, desc.name,
                         "a process holds at most %d types", WEFT_MAX_TYPES);
    return known ? WEFT_OK : add_type(bus, &desc);
}

weft_result weft_bus_register(weft_bus *bus, weft_type *type, size_t size, size_t alignment) {
    Call call = begin_call(bus, register_call);
    return end_call(call, register_type(call, type, size, alignment));
}

void weft_bus_need_type_(weft_bus *bus, const weft_type *type, const char *why) {
    audience_need(bus->dispatcher.audiences.at[type->id_], why);
}

// Hooks and `on_end` come after this, when they can no longer publish the type or subscribe to it.
static weft_result unregister_type(Call call, const weft_type *type) {
    weft_bus *bus = call.bus;
    if (check_not_in_handler(call)) return WEFT_BUSY;
    if (check_copy(call, type)) return WEFT_CONFLICT;
    const Type *known = find_or_fail(call, type);
    if (!known) return WEFT_UNREGISTERED;
    Audience *audience = audience_of(&bus->dispatcher, known);
    const char *why = audience->needed_by             ? audience->why_needed
                      : audience->counts[ROLE_READER] ? "it has a reader"
                                                      : NULL;
    if (why) return FAIL(call, WEFT_CONFLICT, known->desc.name, "%s; destroy that first", why);
    weft_bus_mark_discarded(bus, known, false);
    weft_producers_report(&bus->producers, &bus->counts);
    weft_producers_dismiss(&bus->producers, known);
    weft_types_retire(&bus->producers.types, known);
    weft_subscriptions_end_all(&bus->dispatcher, CHAIN_TYPE, audience);
    return WEFT_OK;
}

weft_result weft_bus_unregister(weft_bus *bus, const weft_type *type) {
    Call call = begin_call(bus, "weft_bus_unregister");
    return end_call(call, unregister_type(call, type));
}
