// Opens, continues and commits a writer's block. The protocol is in lane.h.
#include "block.h"

#include "blame.h"
#include "lease.h"
#include "span.h"

static inline void open_piece(weft_writer *writer, Lane *lane) {
    Piece *piece = lane->piece;
    unsigned char *cursor = lane->cursor, *limit = lane_limit(writer, lane);
    piece->begin = slab_offset(lane->slab, cursor);
    piece->flags = (uint16_t)writer->fork_.flags_;
    piece->extras = 0;
    writer->cursor_ = cursor;
    writer->limit_ = limit;
    writer->bin_bytes_ = limit ? lane->bin_count * (uint32_t)sizeof(weft_bin_) : 0;
    writer->bins_ = lane->bins;
}

static inline void open_block(weft_writer *writer, Lane *lane) {
    open_piece(writer, lane);
    writer->lane_ = lane;
    lane->block = lane->piece;
    lane_end_mark_list(lane);
}

static inline Piece *close_piece(weft_writer *writer, Lane *lane, unsigned flags) {
    Piece *piece = lane->piece--;
    assert(!lane->open_bins && writer->cursor_ <= (unsigned char *)piece);
    piece->end = slab_offset(lane->slab, writer->cursor_);
    piece->flags |= (uint16_t)flags;
    lane->cursor = writer->cursor_;
    lane->written++;
    return piece;
}

bool weft_lane_open_quickly(weft_writer *writer, size_t bytes) {
    Lanes *lanes = &producers_of(writer->fork_.bus_)->lanes;
    Lane *lane = lease_usual_lane(lanes, lease_for(&writer->fork_), bytes);
    if (lane) open_block(writer, lane);
    return lane;
}

bool weft_lane_make_room(weft_writer *writer, size_t bytes, bool critical) {
    Producers *producers = producers_of(writer->fork_.bus_);
    Lane *lane = writer->lane_;
    if (!lane) {
        if (weft_lane_open_quickly(writer, bytes)) return true;
        lane = weft_lease_lane(producers, lease_for(&writer->fork_), bytes, critical);
        if (lane) open_block(writer, lane);
        return lane;
    }
    if (span_is_open(writer)) span_interrupt(writer);
    if (lane_has_room(writer, bytes, critical)) return true;
    Slab *slab = weft_slab_take(&producers->slabs, critical);
    if (!slab) return false;
    weft_bins_close(lane);
    close_piece(writer, lane, PIECE_CONTINUES);
    weft_lane_enter_slab(&producers->lanes, lane, slab);
    open_piece(writer, lane);
    return true;
}

bool weft_lane_make_room_for(weft_writer *writer, size_t bytes, bool critical) {
    if (writer->fork_.cause_ != CAUSE_ASKS) return weft_lane_make_room(writer, bytes, critical);
    Producers *producers = producers_of(writer->fork_.bus_);
    uint64_t cause = producers->own.cause(writer->fork_.bus_);
    bytes += record_bytes(sizeof cause, 8);
    if ((span_is_open(writer) || !lane_has_room(writer, bytes, critical)) &&
        !weft_lane_make_room(writer, bytes, critical))
        return false;
    uint64_t piece = piece_id(writer->lane_, writer->lane_->written);
    if (piece != producers->marked_piece || cause != producers->marked_cause)
        *(uint64_t *)lane_append(writer, RECORD_CAUSE, sizeof cause, 8) = cause;
    producers->marked_piece = piece;
    producers->marked_cause = cause;
    return true;
}

// Gives a block's earlier pieces what its last one says of it.
static NOINLINE void label_earlier_pieces(const SlabPool *slabs, Piece *piece, const Piece *last) {
    for (; piece != last; piece = first_piece(slab_of(slabs, piece)->next)) {
        memcpy(piece, last, offsetof(Piece, begin));
        piece->flags |= last->flags & PIECE_TICKET;
    }
}

// Returns the stamp.
static inline uint32_t commit_block(weft_writer *writer, unsigned flags) {
    const weft_fork *fork = &writer->fork_;
    Producers *producers = producers_of(fork->bus_);
    Lane *lane = writer->lane_;
    assert(lane);
    if (span_is_open(writer)) span_close(writer);
    if (lane->open_bins) weft_bins_close(lane);
    Piece *piece = close_piece(writer, lane, flags);
    piece->fork = fork->id_;
    piece->index = writer->index_;
    piece->cause = fork->cause_;
    piece->part = writer->part_++;
    writer->lane_ = NULL;
    writer->cursor_ = writer->limit_ = NULL;
    writer->bin_bytes_ = 0;

    // No wave can begin while the bus's own writer commits.
    if (fork->id_ == FORK_BUS)
        writer->index_++;
    else
        add_seq_cst(&lane->state, LANE_STAMPING); // Pairs with the first reading in collect.c.
    uint32_t stamp = piece->stamp = read_stamp(&producers->lanes);
    bool ticketed = needs_ticket(fork, stamp);
    if (ticketed) {
        piece->ticket = take_ticket(&producers->lanes);
        piece->flags |= PIECE_TICKET;
    }
    if (lane->block != piece) label_earlier_pieces(&producers->slabs, lane->block, piece);
    if (ticketed)
        lane_free_and_wake(&producers->lanes, lane);
    else
        lane_free(lane);
    return stamp;
}

void weft_lane_commit(weft_writer *writer) {
    commit_block(writer, 0);
}

weft_fork weft_lane_commit_fork(weft_writer *writer) {
    weft_fork place = writer->fork_;
    place.id_ = piece_id(writer->lane_, writer->lane_->written);
    place.epoch_ = commit_block(writer, PIECE_FORKS);
    return place;
}
