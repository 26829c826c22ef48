// Taking the events of one batched type down its list of subscribers, as one batch.
#pragma once

#include "dispatcher.h"

/// A type's events, in a chain.
typedef struct Batch {
    Audience *audience;
    const Stretch *stretches; // What the items count from:
    const Gathered *all;      // their `stretch`, and their `next`.
    const Gathered *first;
    size_t count;
    void *single; // Room for one of them with a header.
} Batch;

static inline const Gathered *next_gathered(const Batch *batch, const Gathered *gathered) {
    return gathered->next ? &batch->all[gathered->next - 1] : NULL;
}

#define FOR_GATHERED(at, batch) \
    for (const Gathered *at = (batch)->first; at; (at) = next_gathered(batch, at))

static inline unsigned char *gathered_payload(const Batch *batch, const Gathered *gathered,
                                              size_t nth) {
    return batch->stretches[gathered->stretch].begin + gathered->offset + nth * gathered->size;
}

static inline Stretch source_of(const Batch *batch, const Gathered *gathered) {
    Stretch source = batch->stretches[gathered->stretch];
    source.cause = gathered->cause;
    return source;
}

/// Tells the witnesses of a batch, and returns its first event.
Told weft_batch_tell(const Batch *batch);

/// Delivers a batch. `spans` has room for as many as it can be split into. `verdicts` has one for
/// each event, all WEFT_IGNORED, or is NULL if only span handlers subscribe. Returns the verdict on
/// the first event.
weft_verdict weft_batch_deliver(const Batch *batch, weft_span *spans, uint8_t *verdicts);

/// Delivers one event as a batch of its own, with the cause and origin of `source`. It needs no
/// memory, so it also serves when there is none.
weft_verdict weft_batch_send(Audience *audience, const Stretch *source, weft_event *event);
