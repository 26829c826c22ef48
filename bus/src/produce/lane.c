// The producer's side of a lane. The protocol is in lane.h.
#include "../base/os.h"
#include "bin.h"

static bool try_lease(Lane *lane, uint64_t lease) {
    uint64_t state = load_relaxed(&lane->state); // Only a guess for the swap.
    // Pairs with the store that freed the lane: the last lessee's fields are visible.
    return !(state & LANE_LEASED) && cas_acquire(&lane->state, &state, state | lease);
}

static void cancel_lease(Lane *lane) {
    // Pairs with the acquire in try_lease, and passes the last commit on to the scan.
    store_release(&lane->state, lane->written << LANE_COUNT_SHIFT);
}

static bool can_open(const Lane *lane, size_t bytes, bool critical) {
    return lane->slab && (unsigned char *)lane->piece - lane->cursor >= (ptrdiff_t)bytes &&
           (critical || !lane->slab->reserve);
}

static void enter_slab(Lanes *lanes, Lane *lane, Slab *slab) {
    if (lane->slab) {
        lane->slab->next = slab;
        // Relaxed: it matters only for pieces that a later commit makes visible.
        store_relaxed(&lane->slab->closed_at, lane->written);
    } else {
        lane->read_slab = slab;
        lane->read_piece = first_piece(slab);
        // The bit is clear, so this sets it. Like a commit, it must precede any later stamp.
        add_seq_cst(&lanes->awake[lane->number / 64], UINT64_C(1) << lane->number % 64);
    }
    lane->slab = slab;
    lane->cursor = slab_at(slab, SLAB_HEADER_BYTES);
    lane->piece = first_piece(slab);
    lane->bin_count = 0;
    assert(!lane->open_bins);
    lane->tail_credit = TAIL_MOST_CREDIT;
}

static uint32_t usable_lanes(const Lanes *lanes, bool critical) {
    return critical ? lanes->count : lanes->ordinary_count;
}

// Once the pool is empty, looks for a free lane with room left in its slab.
static NOINLINE Lane *search_for_room(Lanes *lanes, uint64_t lease, size_t bytes, bool critical) {
    for (uint32_t i = 0; i < usable_lanes(lanes, critical); i++) {
        // Relaxed: a lane that is missed or tried in vain does no harm.
        if (!(load_relaxed(&lanes->awake[i / 64]) >> i % 64)) {
            i |= 63;
        } else if (try_lease(&lanes->at[i], lease)) {
            if (can_open(&lanes->at[i], bytes, critical)) return &lanes->at[i];
            cancel_lease(&lanes->at[i]);
        }
    }
    return NULL;
}

// A thread gets the lane it had last if that is free, so lanes are per thread in practice.
// Otherwise it gets the lowest free one, so that few are ever in use.
static Lane *lease_any(Lanes *lanes, uint32_t count, uint64_t lease) {
    _Atomic(uint32_t) *hint = weft_os_thread_hint();
    uint32_t last = load_relaxed(hint); // Any value will do.
    if (last < count && try_lease(&lanes->at[last], lease)) return &lanes->at[last];
    for (uint32_t i = 0; i < count; i++) {
        if (!try_lease(&lanes->at[i], lease)) continue;
        store_relaxed(hint, i);
        return &lanes->at[i];
    }
    return NULL;
}

static Lane *lease_with_room(weft_writer *writer, size_t bytes, bool critical) {
    Producers *producers = producers_of(writer->fork_.bus_);
    uint64_t lease = LANE_LEASED | (writer->fork_.flags_ & FROM_OUTSIDE ? 0 : LANE_IN_FRAME);
    Lane *lane = lease_any(&producers->lanes, usable_lanes(&producers->lanes, critical), lease);
    if (!lane || can_open(lane, bytes, critical)) return lane;
    Slab *slab = weft_slab_take(&producers->slabs, critical);
    if (slab) {
        enter_slab(&producers->lanes, lane, slab);
        return lane;
    }
    cancel_lease(lane);
    return search_for_room(&producers->lanes, lease, bytes, critical);
}

static void open_piece(weft_writer *writer, Lane *lane) {
    Piece *piece = lane->piece;
    piece->begin = slab_offset(lane->slab, lane->cursor);
    piece->flags = (uint16_t)writer->fork_.flags_;
    piece->extras = 0;
    writer->cursor_ = lane->cursor;
    writer->limit_ = lane_limit(lane);
    writer->bin_bytes_ = writer->limit_ ? lane->bin_count * (uint32_t)sizeof(weft_bin_) : 0;
    writer->bins_ = lane->bins;
}

static inline void close_piece(weft_writer *writer, Lane *lane, unsigned flags) {
    if (lane->open_bins) weft_bins_close(lane);
    Piece *piece = lane->piece--;
    assert(writer->cursor_ <= (unsigned char *)piece);
    piece->end = slab_offset(lane->slab, writer->cursor_);
    piece->flags |= (uint16_t)flags;
    lane->cursor = writer->cursor_;
    lane->written++;
}

bool weft_lane_make_room(weft_writer *writer, size_t bytes, bool critical) {
    Lane *lane = writer->lane_;
    if (tail_is_open(writer)) tail_interrupt(writer);
    if (!lane) {
        lane = lease_with_room(writer, bytes, critical);
        if (!lane) return false;
        writer->lane_ = lane;
        lane->block = lane->piece;
    } else if (lane_has_room(writer, bytes, critical)) {
        return true;
    } else {
        Producers *producers = producers_of(writer->fork_.bus_);
        Slab *slab = weft_slab_take(&producers->slabs, critical);
        if (!slab) return false;
        close_piece(writer, lane, PIECE_CONTINUES);
        enter_slab(&producers->lanes, lane, slab);
    }
    open_piece(writer, lane);
    return true;
}

NOINLINE weft_fork weft_lane_commit(weft_writer *writer, unsigned flags) {
    weft_fork place = writer->fork_;
    Producers *producers = producers_of(place.bus_);
    Lane *lane = writer->lane_;
    assert(lane);
    uint64_t id = piece_id(lane, lane->written);
    if (tail_is_open(writer)) tail_close(writer);
    close_piece(writer, lane, flags);

    uint32_t stamp = load_seq_cst(&producers->lanes.epoch);
    uint64_t ticket = 0, index = writer->index_;
    // Only a wave since the fork was made can have delivered its place. The ticket is relaxed: one
    // counter's order already agrees with happens-before.
    bool ticketed = place.id_ != FORK_BUS && (place.id_ < LANE_IDS || stamp != place.epoch_);
    if (ticketed) ticket = add_relaxed(&producers->lanes.tickets, 1);
    writer->index_ += place.id_ == FORK_BUS;

    for (Piece *piece = lane->block;;
         piece = first_piece(slab_of(&producers->slabs, piece)->next)) {
        piece->fork = place.id_;
        piece->index = index;
        piece->ticket = ticket;
        piece->flags |= ticketed ? PIECE_TICKET : 0;
        piece->cause = place.cause_;
        piece->stamp = stamp;
        piece->part = writer->part_;
        if (!(piece->flags & PIECE_CONTINUES)) break;
    }
    writer->part_++;
    writer->lane_ = NULL;
    writer->cursor_ = writer->limit_ = NULL;
    writer->bin_bytes_ = 0;
    // Pairs with the scan in order/collect.c, and with the acquire in try_lease.
    store_seq_cst(&lane->state, lane->written << LANE_COUNT_SHIFT);

    place.id_ = id;
    place.epoch_ = stamp;
    return place;
}
