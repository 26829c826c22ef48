// Sets release hooks. A hook lasts until the last of its owners leaves; drain.h has the rest.
#include "../deliver/subscription.h"
#include "../order/waiting.h"
#include "call.h"

typedef struct Search {
    const Type *type;
    bool found;
} Search;

static void note_if_of_type(const Waiting *waiting, void *user) {
    Search *search = user;
    search->found |= waiting->events.type == search->type;
}

static bool has_waiting(weft_bus *bus, const Type *type) {
    Search search = {type, false};
    weft_writer_flush(writer_of(bus));
    Reach reach = {whole_wave(&bus->order.wave), .timers = true, .blocks = true};
    weft_waiting_visit(&bus->order, reach, note_if_of_type, &search);
    return search.found;
}

static const char *conflict_with_hook(const Audience *audience, Release release, bool offered) {
    Release old = audience->release;
    if (old.call && !offered && (old.call != release.call || old.user != release.user))
        return "the type has another release hook";
    if (audience->type->desc.batched) return "a batched type's payloads are moved as bytes";
    if (audience->counts[ROLE_READER] || audience->counts[ROLE_OUTLET])
        return "a reader or an outlet would copy the payloads";
    return NULL;
}

static weft_result add_hook(Call call, const weft_type *type, Release release, const void *owner,
                            bool offered) {
    weft_bus *bus = call.bus;
    const Type *known = find_or_fail(call, type);
    if (!known) return WEFT_UNREGISTERED;
    const char *name = known->desc.name;
    if (!release.call) return FAIL(call, WEFT_INVALID, name, "the function is NULL");
    Audience *audience = audience_of(&bus->dispatcher, known);
    const char *why = conflict_with_hook(audience, release, offered);
    if (why) return FAIL(call, WEFT_CONFLICT, name, "%s", why);
    FOR_SUBSCRIBERS (at, audience->hooks, REMOVED)
        if (at->owner == owner) return WEFT_OK;
    if (!known->owning && has_waiting(bus, known))
        return FAIL(call, WEFT_BUSY, name,
                    "events of the type are waiting; set the hook before publishing any");
    Subscriber model = {.release = release.call,
                        .user = release.user,
                        .role = ROLE_RELEASE,
                        .audience = audience,
                        .owner = owner};
    weft_result result = weft_subscriber_add(&bus->dispatcher, &model, NULL, call.name);
    if (result != WEFT_OK) return result;
    if (!audience->release.call) audience_choose_release(audience);
    weft_producers_set_ownership(&bus->producers, known, OWNED_BY_HOOK);
    return WEFT_OK;
}

weft_result weft_bus_on_release(weft_bus *bus, const weft_type *type, weft_release *release,
                                void *user, const void *owner) {
    Call call = begin_call(bus, "weft_bus_on_release");
    return end_call(call, add_hook(call, type, (Release){release, user}, owner, false));
}

weft_result weft_bus_offer_release_(weft_bus *bus, const weft_type *type, weft_release *release,
                                    const void *owner) {
    Call call = begin_call(bus, "weft_bus_on_release");
    return end_call(call, add_hook(call, type, (Release){release, NULL}, owner, true));
}

bool weft_bus_is_owning(const weft_bus *bus, const weft_type *type) {
    const Type *known = type_find(&bus->producers.types, type);
    return known && ownership_of(&bus->producers, known) != NOT_OWNED;
}
