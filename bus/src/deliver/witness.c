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

static inline void add_digest(weft_digests_ *digests, uint64_t digest) {
    digests->sum = digests->sum * DIGEST_SCALE + digest;
    digests->scale *= DIGEST_SCALE;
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
    digest = scatter(digest);
    for (uint64_t since = telling->position - told.position, scale = DIGEST_SCALE; since;
         since /= 2, scale *= scale)
        if (since % 2) digest *= scale;
    telling->events.sum += digest;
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

static inline void sight(Dispatcher *dispatcher, weft_sighting_ sighting) {
    Telling *telling = &dispatcher->watch.telling;
    if (telling->sighted == MOST_SIGHTINGS) pass_sightings(dispatcher);
    dispatcher->scratch.sightings[telling->sighted++] = sighting;
}

void weft_witness_verdict(Dispatcher *dispatcher, Told told, weft_verdict verdict) {
    size_t count = dispatcher->watch.telling.sighted;
    weft_sighting_ *last = count ? &dispatcher->scratch.sightings[count - 1] : NULL;
    if (verdict != WEFT_IGNORED && verdict != WEFT_CONSUMED) return;
    if (last && last->index == told.index && last->cosmetic == told.cosmetic)
        last->verdict = verdict & 3U;
    else
        FOR_WITNESSES (dispatcher, verdict)
            observer->witness_->verdict(told.index, told.cosmetic, verdict, observer->user);
}

static inline const unsigned char *published_at(const Dispatcher *dispatcher, const void *at) {
    return dispatcher->scratch.stretch +
           ((const unsigned char *)at - dispatcher->loop.delivery.source->begin);
}

static inline uint64_t word_at(const unsigned char *at) {
    uint64_t word;
    return *(uint64_t *)memcpy(&word, at, sizeof word);
}

// Whether a record still is as its copy.
static inline bool is_intact(const weft_event *event, const unsigned char *copy) {
    const unsigned char *live = (const unsigned char *)event;
    size_t last = event->stride_ - 8U, first = smaller_of(8, last);
    if (event->stride_ > 24) return memcmp(live, copy, event->stride_) == 0;
    return !((word_at(live + first) ^ word_at(copy + first)) |
             (word_at(live + last) ^ word_at(copy + last)));
}

static void settle_newest(Dispatcher *dispatcher) {
    Telling *telling = &dispatcher->watch.telling;
    const weft_event *event = telling->newest;
    telling->newest = NULL;
    if (event && telling->told.position && !is_intact(event, published_at(dispatcher, event)))
        weft_witness_amended(dispatcher, telling->told, dispatcher->types->by_id[event->type_],
                             event_bytes(event), event->size_);
}

// The pass. It is compiled once for each thing that can be wanted of it.
static WEFT_ALWAYS_INLINE_ void tell_records(Dispatcher *dispatcher, const unsigned char *end,
                                             bool digests, bool blames) {
    Telling *telling = &dispatcher->watch.telling;
    const Type *const *types = dispatcher->types->by_id;
    const weft_event *current = dispatcher->loop.delivery.event;
    const unsigned char *at = telling->next, *copy = published_at(dispatcher, at);
    const uint8_t origin = dispatcher->loop.delivery.source->origin;
    uint32_t *indexes = dispatcher->now->indexes, simulated = indexes[0];
    weft_digests_ events = telling->events;
    const uint64_t base = telling->position - simulated;
    for (size_t stride; at != end; at += stride, copy += stride) {
        const weft_event *event = (const weft_event *)at;
        const Type *type = event->type_ < TYPE_IDS ? types[event->type_] : NULL;
        stride = event->stride_;
        if (!WEFT_LIKELY_(type && !type->desc.batched)) {
            if (event->type_ == RECORD_CAUSE) telling->cause = marked_cause(event);
            continue;
        }
        Told told = {type->cosmetic ? indexes[1]++ : simulated++, type->cosmetic, 0, 0};
        if (blames) dispatcher->counts->by_id.at[event->type_].delivered++;
        if (blames && dispatcher->watch.sights)
            sight(dispatcher,
                  (weft_sighting_){&type->desc, copy + event->offset_, telling->cause, told.index,
                                   event->size_, origin, told.cosmetic, WEFT_HANDLED});
        if (digests && !told.cosmetic) {
            told.digest =
                WEFT_LIKELY_(event->size_ == type->short_bytes)
                    ? digest_short(type, copy + sizeof *event)
                    : digest_checked(dispatcher, type, copy + event->offset_, event->size_);
            told.position = base + simulated;
            add_digest(&events, told.digest);
        }
        if (!WEFT_LIKELY_(event != current)) {
            telling->newest = event;
            telling->told = told;
        } else if (digests && !WEFT_LIKELY_(is_intact(event, copy))) {
            telling->events = events;
            telling->position = base + simulated;
            weft_witness_amended(dispatcher, told, type, event_bytes(event), event->size_);
            events = telling->events;
        }
    }
    indexes[0] = simulated;
    telling->position = base + simulated;
    telling->events = events;
    telling->next = end;
}

HOT_LOOP void weft_witness_follow(Dispatcher *dispatcher) {
    const Watch *watch = &dispatcher->watch;
    const unsigned char *end = dispatcher_rest(dispatcher).record;
    if (!watch->telling.next || watch->telling.next == end) return;
    settle_newest(dispatcher);
    if (watch->digests && watch->blames)
        tell_records(dispatcher, end, true, true);
    else if (watch->digests)
        tell_records(dispatcher, end, true, false);
    else
        tell_records(dispatcher, end, false, true);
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
    FOR_WITNESSES (dispatcher, digests)
        observer->witness_->digests(telling->events, telling->delays, observer->user);
    telling->events = telling->delays = (weft_digests_){0, 1};
}

Told weft_witness_tell(Dispatcher *dispatcher, Events events, const Stretch *source,
                       uint64_t cause) {
    Watch *watch = &dispatcher->watch;
    const Type *type = events.type;
    bool digests = watch->digests && !type->cosmetic;
    Told first = {dispatcher->now->indexes[type->cosmetic], type->cosmetic, 0,
                  digests ? watch->telling.position + 1 : 0};
    dispatcher->now->indexes[type->cosmetic] += events.count;
    if (watch->blames) dispatcher->counts->by_id.at[type->desc.id_].delivered += events.count;
    if (digests) watch->telling.position += events.count;
    for (uint32_t i = 0; i < events.count; i++) {
        const unsigned char *payload = events.payloads + (size_t)i * events.size;
        if (watch->sights)
            sight(dispatcher, (weft_sighting_){&type->desc, payload, cause, first.index + i,
                                               (uint16_t)events.size, source->origin,
                                               first.cosmetic, WEFT_HANDLED});
        if (!digests) continue;
        uint64_t digest = events.size == type->short_bytes && (events.count - i) * events.size >= 16
                              ? digest_short(type, payload)
                              : digest_checked(dispatcher, type, payload, events.size);
        add_digest(&watch->telling.events, digest);
        if (i == 0) first.digest = digest;
    }
    return first;
}
