// Marks what is discarded, and runs the code that is then due; see drain.h.
#include "drain.h"

#include "../../include/weft/current.h"
#include "../deliver/gather.h"
#include "../deliver/readers.h"
#include "../deliver/subscription.h"
#include "../order/waiting.h"

void weft_bus_mark_discarded(weft_bus *bus, const Type *only, bool spares_posts) {
    weft_writer_flush(writer_of(bus));
    weft_waiting_discard(&bus->order, only, spares_posts, dispatcher_rest(&bus->dispatcher));
    weft_batches_discard(&bus->dispatcher, only);
    weft_readers_discard(&bus->dispatcher, only);
}

static void release_record(weft_bus *bus, weft_event *record) {
    Events events = events_to_release(&bus->producers.types, record);
    if (!events.type || !events.type->owning) return;
    Release release = audience_of(&bus->dispatcher, events.type)->release;
    assert(release.call && bus->dispatcher.depth);
    skip_record(record, NULL);
    release.call(events.payloads, release.user);
}

void weft_bus_release_wave(weft_bus *bus) {
    FOR_STRETCHES (stretch, &bus->order.wave)
        if (stretch->flags & HOLDS_OWNED)
            FOR_RECORDS_IN (record, stretch) release_record(bus, record);
}

static void release_if_discarded(const Waiting *waiting, void *bus) {
    if (waiting->record->type_ == RECORD_UNRELEASED) release_record(bus, waiting->record);
}

static void release_discarded(weft_bus *bus) {
    while (weft_waiting_release(&bus->order, release_if_discarded, bus)) continue;
}

// When the last owner has left, the hook still takes all that waits.
static void hand_hook_on(weft_bus *bus, Audience *audience) {
    if (!audience->hooks) {
        weft_producers_set_ownership(&bus->producers, audience->type, OWNED_BY_NOBODY);
        weft_bus_mark_discarded(bus, audience->type, false);
        release_discarded(bus);
    }
    audience_choose_release(audience);
}

NOINLINE void weft_bus_drain(weft_bus *bus) {
    Dispatcher *dispatcher = &bus->dispatcher;
    Subscriptions *subscriptions = &dispatcher->subscriptions;
    assert(!dispatcher->current->event && !bus->order.wave.stretches.count);
    weft_writer *before = weft_writer_use(writer_of(bus));
    dispatcher_enter(dispatcher);
    for (release_discarded(bus); subscriptions->first_ended; release_discarded(bus)) {
        const Subscriber *ended = subscriptions->first_ended;
        if (ended->role == ROLE_RELEASE) hand_hook_on(bus, ended->audience);
        weft_subscriptions_finish_first(subscriptions);
    }
    dispatcher_leave(dispatcher);
    weft_writer_use(before);
}
