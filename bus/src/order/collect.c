// Scans the lanes that are awake. The protocol is in produce/lane.h.
#include "collect.h"

static uint32_t awake_words(const Lanes *lanes) {
    return (lanes->count + 63) / 64;
}

// Takes the marks that have come since the last scan, and returns how many.
static uint64_t collect_marks(Inbox *inbox, Lane *lane, uint64_t committed) {
    Piece *mark_list = lane->read_mark_list;
    // Relaxed: if anything else has been committed behind the mark list, the store preceded that.
    uint64_t end = load_relaxed(&mark_list->closed_at);
    uint32_t count = (uint32_t)((end < committed ? end : committed) - lane->collected);
    uint32_t first = (uint32_t)((Mark *)mark_list - (Mark *)(lane->read_piece + 1));
    if (end <= committed) lane->read_mark_list = NULL;
    if (count == 0) return 0;
    lane->read_slab->pins++;
    lane->read_piece = (Piece *)((Mark *)lane->read_piece - count);
    inbox->pending.at[inbox->pending.count++] = (Pending){mark_list, .marks = {first, count}};
    return count;
}

// Takes pieces up to `end`, all in one slab, and stops behind one that heads a mark list. Returns
// false at one that is too new.
static bool collect_pieces(Inbox *inbox, Lane *lane, uint64_t end, uint32_t epoch) {
    Pending *first = inbox->pending.at + inbox->pending.count, *out = first;
    Piece *piece = lane->read_piece;
    uint64_t id = piece_id(lane, lane->collected), end_id = piece_id(lane, end);
    for (; id != end_id && piece->stamp != epoch; id += LANE_IDS, piece--) {
        prefetch((const char *)piece - 512);
        if (piece->flags & PIECE_MARKS) {
            lane->read_mark_list = piece--;
            break;
        }
        *out++ = (Pending){piece, .id = id};
    }
    inbox->pending.count += (size_t)(out - first);
    lane->read_slab->pins += (uint32_t)(out - first);
    lane->collected += (uint64_t)(lane->read_piece - piece);
    lane->read_piece = piece;
    return id == end_id || lane->read_mark_list;
}

static uint64_t committed_in(Lane *lane) {
    return load_acquire(&lane->state) >> LANE_COUNT_SHIFT; // Pairs with lane_free.
}

static bool collect_lane(Inbox *inbox, Lane *lane, uint32_t epoch) {
    uint64_t committed = committed_in(lane);
    while (lane->collected != committed) {
        assert(lane->collected < committed);
        Slab *slab = lane->read_slab;
        // Relaxed: if anything has been committed in the next slab, the store preceded that.
        uint64_t end = load_relaxed(&slab->closed_at);
        if (end > committed) end = committed;
        size_t most = inbox->pending.count + inbox->promised + (size_t)(end - lane->collected);
        if (!array_reserve(inbox->allocator, &inbox->pending, most)) return false;
        if (lane->read_mark_list) {
            lane->collected += collect_marks(inbox, lane, committed);
        } else if (lane->collected == end) {
            lane->read_slab = slab->next;
            lane->read_piece = first_piece(slab->next);
            slab_unpin(inbox->slabs, slab);
        } else if (!collect_pieces(inbox, lane, end, epoch)) {
            break;
        }
    }
    return true;
}

bool weft_inbox_collect(Inbox *inbox) {
    Lanes *lanes = inbox->lanes;
    uint32_t epoch = add_seq_cst(&lanes->epoch, 1) + 1;
    // The first reading only acquires. After it, relaxed loads find every lane that matters awake.
    for (uint32_t word = 0; word < awake_words(lanes); word++)
        for (uint64_t bits = load_seq_cst(&lanes->awake[word]); bits; bits &= bits - 1)
            (void)load_seq_cst(&lanes->at[word * 64 + lowest_bit(bits)].state);
    for (uint32_t word = 0; word < awake_words(lanes); word++)
        for (uint64_t bits = load_relaxed(&lanes->awake[word]); bits; bits &= bits - 1)
            if (!collect_lane(inbox, &lanes->at[word * 64 + lowest_bit(bits)], epoch)) return false;
    return true;
}

// `see` may collect. The slabs then stay, since nothing that is pending is let go meanwhile.
static void peek_into_lane(const Lane *lane, uint64_t committed,
                           void (*see)(const Pending *pending, void *user), void *user) {
    Slab *slab = lane->read_slab;
    Piece *piece = lane->read_piece, *list = lane->read_mark_list;
    for (uint64_t nth = lane->collected; nth != committed; nth++) {
        // Relaxed: as above.
        if (list && nth >= load_relaxed(&list->closed_at)) list = NULL;
        while (nth == load_relaxed(&slab->closed_at)) piece = first_piece(slab = slab->next);
        if (list) {
            see(&(Pending){list, .marks = {(uint32_t)((Mark *)list - (Mark *)(piece + 1)), 1}},
                user);
            piece = (Piece *)((Mark *)piece - 1);
        } else if (piece->flags & PIECE_MARKS) {
            list = piece--;
        } else {
            see(&(Pending){.piece = piece--}, user);
        }
    }
}

void weft_inbox_peek(Inbox *inbox, void (*see)(const Pending *pending, void *user), void *user) {
    for (Lane *lane = inbox->lanes->at; lane != inbox->lanes->at + inbox->lanes->count; lane++) {
        uint64_t committed = committed_in(lane);
        if (committed != lane->collected) peek_into_lane(lane, committed, see, user);
    }
}

Traffic weft_lanes_arm(Lanes *lanes, const weft_waker *waker) {
    store_seq_cst(&lanes->waker, waker);
    Traffic traffic = TRAFFIC_NONE;
    for (uint32_t word = 0; word < awake_words(lanes); word++) {
        for (uint64_t bits = load_seq_cst(&lanes->awake[word]); bits; bits &= bits - 1) {
            Lane *lane = &lanes->at[word * 64 + lowest_bit(bits)];
            uint64_t state = load_seq_cst(&lane->state);
            if (state >> LANE_COUNT_SHIFT != lane->collected) return TRAFFIC_ARRIVED;
            if (state & LANE_STAMPING) traffic = TRAFFIC_COMING;
        }
    }
    return traffic;
}

// Returns the state in which it found the lane.
static uint64_t rest_lane(Lanes *lanes, SlabPool *slabs, Lane *lane) {
    uint64_t drained = lane->collected << LANE_COUNT_SHIFT, state = drained;
    // Pairs with the store that freed the lane: its last lessee is done with the fields below.
    if (!cas_acquire(&lane->state, &state, drained | LANE_LEASED)) return state;
    Slab *slab = lane->slab;
    lane->slab = NULL;
    lane->mark_list = lane->read_mark_list = NULL;
    // Clears the bit. Relaxed: the lease orders it before the next lessee sets it.
    add_relaxed(&lanes->awake[lane->number / 64], 0 - (UINT64_C(1) << lane->number % 64));
    // Pairs with the acquire in try_lease.
    store_release(&lane->state, drained);
    slab_unpin(slabs, slab);
    return drained;
}

// Both loops below read `awake` relaxed: a lane that they miss is found by the next dispatch.

uint32_t weft_lanes_rest(Lanes *lanes, SlabPool *slabs) {
    uint32_t unjoined = 0;
    for (uint32_t word = 0; word < awake_words(lanes); word++)
        for (uint64_t bits = load_relaxed(&lanes->awake[word]); bits; bits &= bits - 1)
            if (rest_lane(lanes, slabs, &lanes->at[word * 64 + lowest_bit(bits)]) & LANE_IN_FRAME)
                unjoined++;
    return unjoined;
}

uint32_t weft_lanes_unjoined(Lanes *lanes) {
    uint32_t unjoined = 0;
    for (uint32_t word = 0; word < awake_words(lanes); word++)
        for (uint64_t bits = load_relaxed(&lanes->awake[word]); bits; bits &= bits - 1)
            if (load_relaxed(&lanes->at[word * 64 + lowest_bit(bits)].state) & LANE_IN_FRAME)
                unjoined++;
    return unjoined;
}
