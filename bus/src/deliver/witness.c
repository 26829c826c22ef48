// Hashers and recorders should be cheap enough to ship, so no route leads to them. The loop copies
// each stretch, and delivers it as if nobody watched. Afterwards one pass tells of its events, with
// the payloads from the copy. Where that differs from the stretch, a handler has amended an event.
//
// Whatever must know an event's number, or come between two, has the pass follow the loop that far.
#include "witness.h"

#include "../base/compiler.h"
#include "../types/described.h"
#include "../types/digest.h"

#define DIGEST_SCALE UINT64_C(0xd1342543de82ef95)

static uint64_t scale_for(uint64_t count) {
    uint64_t scale = 1;
    for (uint64_t square = DIGEST_SCALE; count; count /= 2, square *= square)
        if (count % 2) scale *= square;
    return scale;
}

static inline void add_digest(Digests *digests, uint64_t digest) {
    digests->sum = digests->sum * DIGEST_SCALE + digest;
    digests->count++;
}

static weft_digests_ take_digests(Digests *digests) {
    weft_digests_ taken = {digests->sum, scale_for(digests->count - digests->taken)};
    digests->sum = 0;
    digests->taken = digests->count;
    return taken;
}

static NOINLINE uint64_t digest_checked(Dispatcher *dispatcher, const Type *type,
                                        const void *payload, size_t size) {
    if (!describes(type, size) || type->desc.walk_rest_)
        weft_check_described(&dispatcher->counts->reporter, dispatcher->types, type, payload, size,
                             "weft_hasher");
    return weft_digest(dispatcher->types, type, payload, size);
}

// An amendment counts as if it had been added at its event's place, whenever it is found.
void weft_witness_amended(Dispatcher *dispatcher, Told told, const Type *type, const void *payload,
                          size_t size) {
    Telling *telling = &dispatcher->watch.telling;
    uint64_t digest = told.position ? weft_digest(dispatcher->types, type, payload, size) : 0;
    if (!told.position || digest == told.digest) return;
    telling->events.sum += scatter(digest) * scale_for(telling->events.count - told.position);
}

void weft_witness_delay(Dispatcher *dispatcher, uint64_t digest) {
    if (digest && dispatcher->watch.digests) add_digest(&dispatcher->watch.telling.delays, digest);
}

static NOINLINE void pass_sightings(Dispatcher *dispatcher) {
    Telling *telling = &dispatcher->watch.telling;
    weft_sightings_ all = {dispatcher->scratch.sightings, telling->sighted,
                           dispatcher->now->dispatch, dispatcher->wave->number,
                           !telling->awaits_verdicts};
    telling->sighted = 0;
    telling->awaits_verdicts = true;
    FOR_WITNESSES (dispatcher, sightings) observer->witness_->sightings(&all, observer->user);
}

static bool goes_to_outlet(const Dispatcher *dispatcher, const weft_event *event) {
    const Audience *audience = dispatcher->audiences.at[event->type_];
    if (!audience->counts[ROLE_OUTLET]) return false;
    const MapItem *keyed = audience->keyed_count
                               ? map_find(&dispatcher->subscriptions.by_key, event->type_,
                                          event_key(audience->type, event))
                               : NULL;
    const Subscriber *lists[] = {audience->subscribers, keyed ? keyed->value.pointer : NULL};
    for (size_t i = 0; i < 2; i++)
        FOR_SUBSCRIBERS (at, lists[i], REMOVED)
            if (at->role == ROLE_OUTLET) return true;
    return false;
}

void weft_witness_verdict(Dispatcher *dispatcher, Told told, weft_verdict verdict) {
    if (verdict != WEFT_IGNORED && verdict != WEFT_CONSUMED) return;
    if (verdict == WEFT_IGNORED && goes_to_outlet(dispatcher, dispatcher->current->event))
        verdict = WEFT_ONLY_OUTLETS_;
    if (dispatcher->watch.telling.sighted) pass_sightings(dispatcher);
    FOR_WITNESSES (dispatcher, verdict)
        observer->witness_->verdict(told.index, told.cosmetic, verdict, observer->user);
}

// Tells of events whose payloads are `stride` apart. From each of those that are `roomy`, 16 bytes
// can be read.
static inline Told tell_events(Dispatcher *dispatcher, Events events, size_t stride, size_t roomy,
                               weft_origin origin, uint64_t cause) {
    Watch *watch = &dispatcher->watch;
    Telling *telling = &watch->telling;
    const Type *type = events.type;
    Told first = {dispatcher->now->indexes[type->cosmetic], type->cosmetic, 0, 0};
    dispatcher->now->indexes[type->cosmetic] = first.index + events.count;
    if (watch->counts) dispatcher->counts->by_id.at[type->desc.id_].delivered += events.count;
    if (watch->sights && events.count) {
        if (telling->sighted == MOST_SIGHTINGS) pass_sightings(dispatcher);
        dispatcher->scratch.sightings[telling->sighted++] =
            (weft_sighting_){&type->desc, events.payloads,  cause,  first.index,   events.count,
                             events.size, (uint32_t)stride, origin, first.cosmetic};
    }
    if (!watch->digests || first.cosmetic) return first;
    Digests digests = telling->events;
    first.position = digests.count + 1;
    size_t nth = 0;
    for (; events.size == type->short_bytes && nth < roomy; nth++)
        add_digest(&digests, digest_short(type, events.payloads + nth * stride));
    for (; nth < events.count; nth++)
        add_digest(&digests,
                   digest_checked(dispatcher, type, events.payloads + nth * stride, events.size));
    telling->events.sum = digests.sum;
    telling->events.count = digests.count;
    return first;
}

Told weft_witness_tell(Dispatcher *dispatcher, Events events, const Stretch *source,
                       uint64_t cause) {
    size_t bytes = (size_t)events.count * events.size;
    return tell_events(dispatcher, events, events.size,
                       bytes < 16 ? 0 : (bytes - 16) / events.size + 1, source->origin, cause);
}

static inline const unsigned char *published_at(const Dispatcher *dispatcher, const void *at) {
    return dispatcher->scratch.stretch +
           ((const unsigned char *)at - dispatcher->loop.delivery.source->begin);
}

static void settle_newest(Dispatcher *dispatcher) {
    Telling *telling = &dispatcher->watch.telling;
    const weft_event *event = telling->newest;
    telling->newest = NULL;
    if (!event || !telling->told.position) return;
    const unsigned char *copy = published_at(dispatcher, event);
    if (memcmp(event, copy, event->stride_) == 0) return;
    const Type *type = dispatcher->types->by_id[event->type_];
    telling->told.digest =
        weft_digest(dispatcher->types, type, copy + event->offset_, event->size_);
    weft_witness_amended(dispatcher, telling->told, type, event_bytes(event), event->size_);
}

// Tells of a record, and of those like it up to `last`. Returns the last of them.
static inline const weft_event *tell_run(Dispatcher *dispatcher, const weft_event *event,
                                         const void *last) {
    Telling *telling = &dispatcher->watch.telling;
    const Type *type = event->type_ < TYPE_IDS ? dispatcher->types->by_id[event->type_] : NULL;
    telling->newest = NULL;
    if (event->type_ == RECORD_CAUSE) telling->cause = marked_cause(event);
    if (!type || type->desc.batched != dispatcher->batches.unpacking) return event;
    Events events = {type, (unsigned char *)published_at(dispatcher, event) + event->offset_,
                     event->size_, 1};
    const unsigned char *at = (const unsigned char *)event;
    const size_t stride = event->stride_;
    for (uint64_t header = weft_header_(at); at != last && weft_header_(at + stride) == header;
         at += stride)
        events.count++;
    Told first = tell_events(dispatcher, events, stride, events.count,
                             dispatcher->loop.delivery.source->origin, telling->cause);
    telling->told.index = first.index + events.count - 1;
    telling->told.cosmetic = first.cosmetic;
    telling->told.position = first.position ? telling->events.count : 0;
    return telling->newest = (const weft_event *)at;
}

// Digests the copies of records for as long as they are short events of the simulation, as most
// are. Returns where it stopped.
static HOT_LOOP const unsigned char *
digest_short_records(Dispatcher *dispatcher, const unsigned char *at, const unsigned char *end) {
    const Type *const *types = dispatcher->types->by_id;
    Digests digests = dispatcher->watch.telling.events;
    const weft_event first = *(const weft_event *)at;
    const uint64_t before = digests.count;
    for (size_t stride = first.stride_; at != end; at += stride) {
        const weft_event event = *(const weft_event *)at;
        // As a test, this keeps the next address from waiting for the load.
        if (!WEFT_LIKELY_(event.stride_ == first.stride_ && event.type_ < TYPE_IDS)) break;
        const Type *type = types[event.type_];
        if (!WEFT_LIKELY_(event.size_ == type->short_bytes && !type->cosmetic)) break;
        add_digest(&digests, digest_short(type, at + sizeof event));
    }
    dispatcher->watch.telling.events = digests;
    dispatcher->now->indexes[0] += (uint32_t)(digests.count - before);
    return at;
}

void weft_witness_follow(Dispatcher *dispatcher) {
    Watch *watch = &dispatcher->watch;
    const unsigned char *at = watch->telling.next,
                        *current = (const unsigned char *)dispatcher->loop.delivery.event;
    if (!at || at > current) return;
    settle_newest(dispatcher);
    const unsigned char *last = published_at(dispatcher, current);
    bool intact = !watch->digests || at == current ||
                  (!(dispatcher->loop.delivery.source->flags & HOLDS_BATCHED) &&
                   memcmp(at, published_at(dispatcher, at), (size_t)(current - at)) == 0);
    for (bool quick = intact && watch->digests && !watch->counts;;
         at += ((const weft_event *)at)->stride_) {
        if (quick)
            at = current -
                 (last - digest_short_records(dispatcher, published_at(dispatcher, at), last));
        at = (const unsigned char *)tell_run(dispatcher, (const weft_event *)at,
                                             intact ? current : at);
        if (at == current) break;
        if (!intact) settle_newest(dispatcher);
    }
    watch->telling.next = current + ((const weft_event *)current)->stride_;
}

// A producer may still be filling the chunk of a batched type, so that must not be read.
void weft_witness_begin(Dispatcher *dispatcher, const unsigned char *first) {
    const Stretch *stretch = dispatcher->loop.delivery.source;
    Watch *watch = &dispatcher->watch;
    assert(stretch->bytes <= MOST_STRETCH_BYTES);
    watch->telling.next = first;
    watch->telling.cause = stretch->cause;
    if (!watch->digests && !watch->sights) return;
    if (!(stretch->flags & HOLDS_BATCHED))
        memcpy((void *)published_at(dispatcher, first), first,
               (size_t)(stretch_end(stretch) - first));
    else
        FOR_RECORDS (record, first, stretch_end(stretch))
            if (record->type_ < TYPE_IDS)
                memcpy((void *)published_at(dispatcher, record), record, record->stride_);
}

void weft_witness_end(Dispatcher *dispatcher) {
    Telling *telling = &dispatcher->watch.telling;
    weft_witness_follow(dispatcher);
    settle_newest(dispatcher);
    if (telling->sighted) pass_sightings(dispatcher);
    telling->next = NULL;
    telling->awaits_verdicts = false;
}

void weft_witness_catch_up(Dispatcher *dispatcher) {
    Telling *telling = &dispatcher->watch.telling;
    weft_witness_follow(dispatcher);
    if (telling->sighted) pass_sightings(dispatcher);
    weft_digests_ events = take_digests(&telling->events), delays = take_digests(&telling->delays);
    FOR_WITNESSES (dispatcher, digests) observer->witness_->digests(events, delays, observer->user);
}
