// Fills, hands over and recycles triple buffers. The protocol is in outlet.h. This side
// reads `tail` and `overflows` relaxed, being their only writer.
#include "latest.h"

// A stalled receiver must not take memory without bound. Past this, a new subscription takes over
// the oldest that has ended, and its first overflow replaces the event there.
enum { MOST_ENDED_LATESTS = 1 << 16 };

static bool fit_buffer(const weft_outlet *outlet, LatestBuffer *buffer, const Type *type,
                       size_t size) {
    size_t bytes = record_bytes(size, type->desc.alignment);
    if (bytes <= buffer->capacity) return true;
    weft_event *larger = weft_allocate(outlet->home->allocator, 2 * bytes, 8);
    if (!larger) return false;
    weft_free(outlet->home->allocator, buffer->event, buffer->capacity);
    buffer->event = larger;
    buffer->capacity = 2 * bytes;
    return true;
}

bool weft_latest_push(weft_outlet *outlet, Latest *latest, const weft_event *event) {
    LatestBuffer *buffer = &latest->buffers[latest->triple.back];
    if (!fit_buffer(outlet, buffer, latest->type, event->size_)) {
        weft_fail_plainly(&outlet->home->counts->reporter, WEFT_NO_MEMORY, "weft_dispatch",
                          latest->type->desc.name);
        return false;
    }
    event_write(buffer->event, latest->type, event_bytes(event), event->size_);
    buffer->position = load_relaxed(&outlet->tail);
    buffer->overflow = latest->last_overflow = load_relaxed(&outlet->overflows) + 1;
    if (triple_give(&latest->triple)) {
        count_drop(outlet);
    } else {
        Latest *first = load_relaxed(&outlet->fresh); // Only a guess for the swap.
        do latest->next_fresh = first;
        while (!cas_release(&outlet->fresh, &first, latest)); // Pairs with take_overflows.
    }
    // Pairs with the load in weft_outlet_poll.
    store_seq_cst(&outlet->overflows, latest->last_overflow);
    return true;
}

static Latest *take_ended(weft_outlet *outlet) {
    Latest *latest = outlet->first_ended;
    outlet->first_ended = latest->next_ended;
    outlet->ended_count--;
    return latest;
}

static void reclaim_latests(weft_outlet *outlet) {
    if (!outlet->first_ended) return;
    // Pairs with the release in weft_outlet_poll: the receiver is done with those buffers.
    uint64_t read = load_acquire(&outlet->overflows_read);
    while (outlet->first_ended && outlet->first_ended->last_overflow <= read) {
        spares_give(&outlet->spare_latests, take_ended(outlet));
    }
}

Latest *weft_latest_take(weft_outlet *outlet, const Type *type) {
    reclaim_latests(outlet);
    Latest *latest = spares_take(&outlet->spare_latests);
    // The receiver may still be at its buffers, so they grow only as they come round.
    if (!latest && outlet->ended_count >= MOST_ENDED_LATESTS) {
        latest = take_ended(outlet);
        latest->type = type;
        return latest;
    }
    if (!latest) {
        latest = weft_allocate(outlet->home->allocator, sizeof *latest, 8);
        if (!latest) return NULL;
        *latest = (Latest){.triple = TRIPLE_START};
    }
    latest->type = type;
    latest->last_overflow = 0;
    for (int i = 0; i < 3; i++) {
        if (fit_buffer(outlet, &latest->buffers[i], type, type->desc.size)) continue;
        spares_give(&outlet->spare_latests, latest);
        return NULL;
    }
    return latest;
}

void weft_latest_release(weft_outlet *outlet, Latest *latest) {
    if (latest->last_overflow == 0) {
        spares_give(&outlet->spare_latests, latest);
        return;
    }
    latest->next_ended = NULL;
    *(outlet->first_ended ? &outlet->last_ended->next_ended : &outlet->first_ended) = latest;
    outlet->last_ended = latest;
    outlet->ended_count++;
}

static void free_latest(const weft_outlet *outlet, Latest *latest) {
    for (int i = 0; i < 3; i++)
        weft_free(outlet->home->allocator, latest->buffers[i].event, latest->buffers[i].capacity);
    weft_free(outlet->home->allocator, latest, sizeof *latest);
}

void weft_latests_trim(weft_outlet *outlet) {
    reclaim_latests(outlet);
    for (Latest *latest; (latest = spares_take_surplus(&outlet->spare_latests));)
        free_latest(outlet, latest);
}

void weft_latests_destroy(weft_outlet *outlet) {
    for (Latest *latest = outlet->first_ended, *next; latest; latest = next) {
        next = latest->next_ended;
        free_latest(outlet, latest);
    }
    for (Latest *latest; (latest = spares_take(&outlet->spare_latests));)
        free_latest(outlet, latest);
}
