// Taking a type off a bus. Each layer keeps its entry, which then leads to nobody.
#include "../deliver/reader.h"
#include "release.h"

void weft_bus_need_type_(weft_bus *bus, const weft_type *type, bool needed) {
    bus->dispatcher.audiences.at[type->id_]->needed_by += needed ? 1 : UINT32_MAX;
}

static const char *objection_to_leaving(const Audience *audience) {
    if (audience->needed_by) return "it is a component of a scene; destroy that first";
    for (const weft_reader *at = audience->dispatcher->readers.first; at; at = at->next)
        if (at->audience == audience) return "it has a reader; destroy that first";
    return NULL;
}

static weft_result unregister_type(weft_bus *bus, const weft_type *type, const char *call) {
    Dispatcher *dispatcher = &bus->dispatcher;
    if (dispatcher->depth) return weft_dispatcher_fail_busy(dispatcher, call);
    weft_result result = check_copy(bus, call, weft_type_name(type));
    if (result != WEFT_OK) return result;
    const Type *known = type_find(&bus->producers.types, type);
    if (!known)
        return weft_fail_plainly(reporter_of(bus), WEFT_UNREGISTERED, call, weft_type_name(type));
    Audience *audience = audience_of(dispatcher, known);
    const char *why = objection_to_leaving(audience);
    if (why) return weft_fail(reporter_of(bus), WEFT_CONFLICT, call, known->desc.name, "%s", why);
    result = weft_bus_strike(bus, type, call);
    if (result != WEFT_OK) return result;
    weft_bus_report_faults(bus);

    // Hooks and `on_end` come last, when they can no longer publish the type or subscribe to it.
    weft_producers_dismiss(&bus->producers, known);
    weft_types_retire(&bus->producers.types, known);
    weft_subscriptions_leave(audience);
    weft_release_struck(bus);
    subscriptions_sweep(dispatcher);
    return WEFT_OK;
}

weft_result weft_bus_unregister(weft_bus *bus, const weft_type *type) {
    const char *call = "weft_bus_unregister";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = unregister_type(bus, type, call));
    return result;
}
