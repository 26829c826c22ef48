// Sets and ends release hooks, and calls them; see release.h.
#include "release.h"

#include "../order/strike.h"

static const char release_call[] = "weft_bus_on_release";

// A hook is treated as a handler: it may not dispatch, and what it ends waits for it to return.
static void release_record(Dispatcher *dispatcher, weft_event *record) {
    uint32_t id = record->type_ == RECORD_STRUCK ? record->size_ : record->type_;
    const Audience *audience = id < TYPE_IDS ? dispatcher->audiences.at[id] : NULL;
    if (!audience || !audience->release.call) return;
    record->type_ = RECORD_SKIP;
    dispatcher->depth++;
    audience->release.call(event_bytes(record), audience->release.user);
    dispatcher->depth--;
}

void weft_release_wave(weft_bus *bus) {
    FOR_STRETCHES (stretch, &bus->order.wave) {
        if (!(stretch->flags & HOLDS_OWNED)) continue;
        FOR_RECORDS_IN (record, stretch) release_record(&bus->dispatcher, record);
    }
    subscriptions_sweep(&bus->dispatcher);
}

// Takes those that are struck out, those of the type `id`, and all of a piece that has none of
// `spared` among its flags. A hook may make the inbox grow.
static void release_pending(weft_bus *bus, uint32_t id, unsigned spared) {
    const Inbox *inbox = &bus->order.merge.inbox;
    for (size_t i = 0, count = inbox->pending.count; i < count; i++) {
        unsigned flags = inbox->pending.at[i].piece->flags;
        if (!(flags & HOLDS_OWNED)) continue;
        Records records = pending_records(inbox, &inbox->pending.at[i]);
        FOR_RECORDS (record, records.begin, records.end)
            if (record->type_ == RECORD_STRUCK || record->type_ == id || !(flags & spared))
                release_record(&bus->dispatcher, record);
    }
}

void weft_release_struck(weft_bus *bus) {
    release_pending(bus, RECORD_STRUCK, HOLDS_OWNED);
}

void weft_release_replaced(weft_bus *bus) {
    release_pending(bus, RECORD_STRUCK, FROM_OUTSIDE);
}

// No handler is running, so whatever the discard leaves of the type has been delivered.
static void end_hook(void *user) {
    Audience *audience = user;
    weft_bus *bus = weft_writer_bus(&audience->dispatcher->loop.writer);
    uint32_t id = audience->type->desc.id_;
    weft_producers_set_ownership(&bus->producers, audience->type, OWNED_BY_NOBODY);
    if (!audience->type->retired)
        weft_bus_strike(bus, &audience->type->desc, "weft_unsubscribe_owner");
    release_pending(bus, id, HOLDS_OWNED);
    audience->release = (Release){0};
}

static bool has_waiting(const weft_bus *bus, const Type *type) {
    const Inbox *inbox = &bus->order.merge.inbox;
    for (size_t i = 0; i < inbox->pending.count; i++) {
        Records records = pending_records(inbox, &inbox->pending.at[i]);
        FOR_RECORDS (record, records.begin, records.end)
            if (events_at_stake(&bus->producers.types, record).type == type ||
                (record->type_ == RECORD_STRUCK && record->size_ == type->desc.id_))
                return true;
    }
    return weft_timers_hold(&bus->order.timers, type);
}

static const char *conflict_with_hook(const Audience *audience) {
    if (audience->release.call) return "the type has another release hook";
    if (audience->type->desc.batched) return "a batched type's payloads are moved as bytes";
    if (audience->copier_count) return "a reader or an outlet would copy the payloads";
    return NULL;
}

static weft_result set_hook(weft_bus *bus, const weft_type *type, Release release) {
    Reporter *reporter = reporter_of(bus);
    const char *name = weft_type_name(type);
    const Type *known = type_find(&bus->producers.types, type);
    if (!known) return weft_fail_plainly(reporter, WEFT_UNREGISTERED, release_call, name);
    if (!release.call)
        return weft_fail(reporter, WEFT_INVALID, release_call, name, "the function is NULL");
    Audience *audience = audience_of(&bus->dispatcher, known);
    const Release *old = &audience->release;
    if (old->call == release.call && old->user == release.user && old->owner == release.owner &&
        !weft_subscriptions_is_ending(&bus->dispatcher.subscriptions, audience))
        return WEFT_OK;
    const char *why = conflict_with_hook(audience);
    if (why) return weft_fail(reporter, WEFT_CONFLICT, release_call, name, "%s", why);
    weft_writer_flush(&bus->dispatcher.loop.writer);
    if (!weft_inbox_collect(&bus->order.merge.inbox))
        return weft_fail_plainly(reporter, WEFT_NO_MEMORY, release_call, name);
    if (!audience->owning && has_waiting(bus, known))
        return weft_fail(reporter, WEFT_BUSY, release_call, name,
                         "events of the type are waiting; set the hook before publishing any");
    Subscriber model = {.on_end = end_hook, .user = audience, .owner = release.owner};
    weft_result result = weft_subscriber_enrol(&bus->dispatcher, &model, NULL, release_call, name);
    if (result != WEFT_OK) return result;
    audience->release = release;
    audience->owning = true;
    weft_producers_set_ownership(&bus->producers, known, OWNED_BY_HOOK);
    return WEFT_OK;
}

weft_result weft_bus_on_release(weft_bus *bus, const weft_type *type, weft_release *release,
                                void *user, const void *owner) {
    weft_result result;
    ON_BUS_THREAD(bus, release_call, result = set_hook(bus, type, (Release){release, user, owner}));
    return result;
}

bool weft_bus_is_owning(const weft_bus *bus, const weft_type *type) {
    const Type *known = type_find(&bus->producers.types, type);
    return known && ownership_of(&bus->producers, known) != NOT_OWNED;
}

weft_result weft_bus_offer_release_(weft_bus *bus, const weft_type *type, weft_release *release,
                                    const void *owner) {
    const Type *known = type_find(&bus->producers.types, type);
    const Audience *audience = known ? audience_of(&bus->dispatcher, known) : NULL;
    bool kept = audience && audience->release.call &&
                !weft_subscriptions_is_ending(&bus->dispatcher.subscriptions, audience);
    return kept ? WEFT_OK : weft_bus_on_release(bus, type, release, NULL, owner);
}
