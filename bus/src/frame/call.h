// What every public call of the bus thread begins and ends with.
#pragma once

#include "drain.h"

typedef struct Call {
    weft_bus *bus;
    const char *name;
    bool outermost; // For the guard of debug builds.
} Call;

static inline Call begin_call(weft_bus *bus, const char *name) {
    return (Call){bus, name, weft_guard_enter(&bus->producers.guard, name)};
}

/// Runs what the call has made due, unless a handler is running. Returns `result`.
static inline weft_result end_call(Call call, weft_result result) {
    if (!call.bus->dispatcher.depth && drain_is_due(call.bus)) weft_bus_drain(call.bus);
    weft_guard_leave(&call.bus->producers.guard, call.outermost);
    return result;
}

/// Reports the call's failure, and returns `code`. `type` may be NULL; printf's arguments follow.
#define FAIL(call, code, type, ...) \
    weft_fail(reporter_of((call).bus), code, (call).name, type, __VA_ARGS__)

static inline weft_result fail_plainly(Call call, weft_result code, const weft_type *type) {
    return weft_fail_plainly(reporter_of(call.bus), code, call.name, weft_type_name(type));
}

/// Refuses a call that a handler must not make, and names the type that it is handling.
static inline weft_result check_not_in_handler(Call call) {
    if (!call.bus->dispatcher.depth) return WEFT_OK;
    const weft_event *event = call.bus->dispatcher.current->event;
    bool typed = event && event->type_ < TYPE_IDS;
    return FAIL(call, WEFT_BUSY, typed ? weft_event_type(call.bus, event)->name : NULL,
                "not allowed inside a handler");
}

/// Refuses a call that has come through another copy of the library.
static inline weft_result check_copy(Call call, const weft_type *type) {
    const Lanes *lanes = &call.bus->producers.lanes;
    return lanes_are_ours(lanes)
               ? WEFT_OK
               : FAIL(call, WEFT_CONFLICT, weft_type_name(type), "%s", lanes->copy);
}

/// The bus's copy of a type, or NULL after the call has failed with WEFT_UNREGISTERED.
static inline const Type *find_or_fail(Call call, const weft_type *type) {
    const Type *known = type_find(&call.bus->producers.types, type);
    if (!known) fail_plainly(call, WEFT_UNREGISTERED, type);
    return known;
}
