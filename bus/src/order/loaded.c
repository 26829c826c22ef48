// Builds what a state holds, and swaps it in; see loaded.h.
#include "loaded.h"

#include "../produce/span.h"

void weft_loaded_init(Loaded *loaded, Order *order) {
    *loaded = (Loaded){.order = order, .timers = order->timers, .writer.lane_ = &loaded->lane};
}

weft_result weft_loaded_add_timer(Loaded *loaded, const LoadedItem *item) {
    Timers *timers = &loaded->timers;
    const weft_allocator *allocator = timers->store.allocator;
    if (!array_make_room(allocator, &timers->queues[item->when.frames ? BY_FRAME : BY_TIME], 1) ||
        (item->when.tag && !map_make_room(allocator, &timers->by_tag, 1)))
        return WEFT_NO_MEMORY;
    size_t bytes = timer_bytes(item->type, item->size);
    Timer *timer = weft_delayed_allot(&timers->store, bytes);
    if (!timer) return WEFT_FULL;
    *timer = make_timer(item->when, item->repeats, bytes);
    timer->cause = item->cause;
    timer->end = seconds_of_key(item->end);
    event_write(timer_event(timer), item->type, item->payload, item->size);
    weft_timers_enter(
        timers, (Queued){timer->counts_frames ? item->end : due_key(timer), item->serial, timer});
    return WEFT_OK;
}

static void close_loaded_piece(Loaded *loaded) {
    Lane *lane = &loaded->lane;
    if (span_is_open(&loaded->writer)) span_close(&loaded->writer);
    if (lane->slab) lane->piece->end = slab_offset(lane->slab, loaded->writer.cursor_);
}

// Makes sure of an open piece with this cause and flags, and with room for `bytes`.
static weft_result open_loaded_piece(Loaded *loaded, uint64_t cause, unsigned flags, size_t bytes) {
    Inbox *inbox = &loaded->order->merge.inbox;
    weft_writer *writer = &loaded->writer;
    Lane *lane = &loaded->lane;
    close_loaded_piece(loaded);
    if (lane->slab && lane->piece->cause == cause &&
        !((lane->piece->flags ^ flags) & PIECE_CARRIED) && lane_has_room(writer, bytes, false))
        return WEFT_OK;
    if (!array_make_room(inbox->allocator, &loaded->pending, 1) ||
        !array_make_room(inbox->allocator, &inbox->pending, inbox->promised + 1))
        return WEFT_NO_MEMORY;
    if (lane->slab && lane_has_room(writer, bytes + sizeof(Piece), false)) {
        lane->slab->pins++;
        lane->piece--;
    } else {
        Slab *slab = weft_slab_take(inbox->slabs, false);
        if (!slab) return WEFT_FULL;
        lane->slab = slab;
        lane->piece = first_piece(slab);
        writer->cursor_ = slab_at(slab, SLAB_HEADER_BYTES);
    }
    *lane->piece = (Piece){.fork = FORK_BUS,
                           .index = inbox->promised++,
                           .cause = cause,
                           .begin = slab_offset(lane->slab, writer->cursor_),
                           .flags = (uint16_t)flags};
    loaded->pending.at[loaded->pending.count++] = (Pending){.piece = lane->piece};
    return WEFT_OK;
}

// Batched payloads are packed again, so that a state takes no more of the budget than it did.
weft_result weft_loaded_add_record(Loaded *loaded, const LoadedItem *item) {
    weft_writer *writer = &loaded->writer;
    const Type *type = item->type;
    size_t size = item->size;
    unsigned flags = FROM_STATE | (item->carried ? PIECE_CARRIED : 0U);
    bool packed = type && !item->delayed && type->desc.batched && size && size == type->desc.size;
    if (!packed || !span_has_room(writer, type) || loaded->lane.piece->cause != item->cause ||
        (loaded->lane.piece->flags ^ flags) & PIECE_CARRIED) {
        size_t most = record_bytes(type ? timer_bytes(type, size) : sizeof(Cancel), 8);
        weft_result result = open_loaded_piece(loaded, item->cause, flags, most);
        if (result != WEFT_OK) return result;
        if (packed) span_open(writer, type);
    }
    if (!type)
        lane_append_cancel(writer, item->when.tag);
    else if (item->delayed)
        lane_append_delay(writer, item->when, item->repeats, type, item->payload, size);
    else
        copy_small(packed ? span_take(writer, size) : lane_append_typed(writer, type, size),
                   item->payload, size);
    return WEFT_OK;
}

void weft_loaded_commit(Loaded *loaded) {
    Order *order = loaded->order;
    Inbox *inbox = &order->merge.inbox;
    assert(!order->owes_releases && !order->merge.planned);
    assert(inbox->promised == loaded->pending.count);
    close_loaded_piece(loaded);
    size_t kept = 0;
    for (size_t i = 0; i < inbox->pending.count; i++) {
        Pending pending = inbox->pending.at[i];
        if (pending.piece->flags & FROM_OUTSIDE)
            inbox->pending.at[kept++] = pending;
        else
            slab_unpin(inbox->slabs, slab_of(inbox->slabs, pending.piece));
    }
    assert(kept + loaded->pending.count <= inbox->pending.room.capacity);
    for (size_t i = 0; i < loaded->pending.count; i++)
        inbox->pending.at[kept++] = loaded->pending.at[i];
    inbox->pending.count = kept;
    loaded->pending.count = 0;
    Timers old = order->timers;
    order->timers = loaded->timers;
    loaded->timers = old;
    order->round++;
}

void weft_loaded_clear(Loaded *loaded) {
    Inbox *inbox = &loaded->order->merge.inbox;
    while (loaded->pending.count)
        slab_unpin(inbox->slabs,
                   slab_of(inbox->slabs, loaded->pending.at[--loaded->pending.count].piece));
    weft_timers_clear(&loaded->timers);
    inbox->promised = 0;
    loaded->lane.slab = NULL;
    loaded->writer = (weft_writer){.lane_ = &loaded->lane};
}

void weft_loaded_trim(Loaded *loaded) {
    array_trim(loaded->timers.store.allocator, &loaded->pending);
    weft_timers_trim(&loaded->timers);
}

void weft_loaded_destroy(Loaded *loaded) {
    array_free(loaded->timers.store.allocator, &loaded->pending);
    weft_timers_destroy(&loaded->timers);
}
