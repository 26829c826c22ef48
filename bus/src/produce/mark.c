// Posts and events at a key. Each is a block of one event, which leases a lane, leaves a mark in it
// and commits, all in one call. The protocol is in lane.h.
#include "lease.h"
#include "publish.h"

// Makes sure that the lane's mark list fits the next mark. `extra` has the event's HOLDS flags.
static inline const Piece *join_mark_list(Lanes *lanes, Lane *lane, const weft_fork *fork,
                                          unsigned extra) {
    uint32_t stamp = read_stamp(lanes);
    Piece *mark_list = lane->mark_list;
    // A fork's id settles its cause and flags, unless it has no place.
    bool same = mark_list && mark_list->fork == fork->id_ && mark_list->stamp == stamp &&
                fork->id_ != FORK_NOWHERE;
    if (WEFT_LIKELY_(same && (mark_list->flags & extra) == extra)) return mark_list;
    unsigned flags = fork->flags_ | PIECE_MARKS | extra | (same ? mark_list->flags : 0U);
    lane_end_mark_list(lane);
    mark_list = lane->mark_list = lane->piece--;
    lane->written++;
    mark_list->fork = fork->id_;
    store_relaxed(&mark_list->closed_at, UINT64_MAX); // Published by the commit.
    mark_list->cause = fork->cause_;
    mark_list->stamp = stamp;
    mark_list->flags = (uint16_t)(flags | (needs_ticket(fork, stamp) ? PIECE_TICKET : 0U));
    return mark_list;
}

// The lane is leased, and has room for a piece, a mark and the record.
static inline void commit_mark(Lanes *lanes, Lane *lane, const Piece *mark_list, uint64_t key,
                               const weft_event *event) {
    bool ticketed = mark_list->flags & PIECE_TICKET;
    uint64_t ticket = ticketed ? take_ticket(lanes) : 0;
    unsigned char *slot = (unsigned char *)lane->piece;
    lane->piece = (Piece *)(slot - sizeof(Mark));
    *(Mark *)(slot + sizeof(Piece) - sizeof(Mark)) =
        (Mark){key, ticket << 16 | slab_offset(lane->slab, event)};
    lane->written++;
    assert(lane->cursor <= slot + sizeof(Piece) - sizeof(Mark));
    if (ticketed)
        lane_free_and_wake(lanes, lane);
    else
        lane_free(lane);
}

static inline void write_marked(Lanes *lanes, Lane *lane, const weft_fork *fork, uint64_t key,
                                uint32_t id, size_t alignment, unsigned extra, Source source) {
    size_t size = source.size;
    const Piece *mark_list = join_mark_list(lanes, lane, fork, extra);
    unsigned char *place = lane->cursor;
    size_t offset = weft_offset_(place, alignment);
    lane->cursor = place + weft_stride_(size, offset);
    WEFT_PREFETCH_TO_WRITE_((const char *)((uintptr_t)place + 512));
    WEFT_PREFETCH_TO_WRITE_((const char *)((uintptr_t)lane->piece - 384));
    const weft_event *event = weft_lay_out_(place, id, size, alignment);
    if (source.build)
        source.build(place + offset, (void *)source.from);
    else
        copy_small(place + offset, source.from, size);
    commit_mark(lanes, lane, mark_list, key, event);
}

static bool is_plain_event(const Producers *producers, const weft_type *type, const void *payload,
                           size_t size) {
    return type && type->id_ < TYPE_IDS && is_plain_shape(producers->shapes[type->id_], size) &&
           (payload || !size);
}

// Whatever is not a plain event for the thread's usual lane. A writer lends its checks.
static NOINLINE weft_result mark_slowly(const weft_fork *fork, uint64_t key, const weft_type *type,
                                        Source source, WriterCall call) {
    size_t size = source.size;
    weft_writer writer = weft_writer_begin(*fork, key);
    if (!source.from && size) return weft_writer_refuse(&writer, WEFT_INVALID, call, type);
    const Type *known = weft_writer_admit(&writer, type, size, call);
    if (!known) return writer.failure_;
    Producers *producers = producers_of(fork->bus_);
    const weft_type *desc = &known->desc;
    size_t bytes = record_bytes(size, desc->alignment) + sizeof(Mark);
    Lane *lane = weft_lease_lane(producers, lease_for(fork) | LANE_STAMPING, bytes, desc->critical);
    if (!lane) return weft_writer_refuse(&writer, WEFT_FULL, call, type);
    write_marked(&producers->lanes, lane, fork, key, desc->id_, desc->alignment,
                 extra_of(known) | owned_flag(fork, known), source);
    return WEFT_OK;
}

static inline weft_result mark_plainly(const weft_fork *fork, uint64_t key, const weft_type *type,
                                       const void *payload, size_t size, WriterCall call) {
    Lanes *lanes = &producers_of(fork->bus_)->lanes;
    Lane *lane = lease_usual_lane(lanes, lease_for(fork) | LANE_STAMPING,
                                  record_bytes(size, 8) + sizeof(Mark));
    if (!lane) return mark_slowly(fork, key, type, (Source){payload, size, NULL}, call);
    write_marked(lanes, lane, fork, key, type->id_, 8, 0, (Source){payload, size, NULL});
    return WEFT_OK;
}

FLATTEN weft_result weft_fork_publish(weft_fork fork, uint64_t key, const weft_type *type,
                                      const void *payload, size_t size) {
    if (!fork.bus_ || fork.flags_ & (FORK_ENDED | FORK_CHECKED) ||
        !is_plain_event(producers_of(fork.bus_), type, payload, size))
        return mark_slowly(&fork, key, type, (Source){payload, size, NULL}, CALL_PUBLISH_AT);
    return mark_plainly(&fork, key, type, payload, size, CALL_PUBLISH_AT);
}

weft_result weft_fork_build_(weft_fork fork, uint64_t key, const weft_type *type, size_t size,
                             weft_builder_ *build, void *from) {
    return mark_slowly(&fork, key, type, (Source){from, size, build}, CALL_PUBLISH_AT);
}

// A post that needs bookkeeping of its own takes a whole piece, which keeps that in proportion.
FLATTEN weft_result weft_bus_post(weft_bus *bus, const weft_type *type, const void *payload,
                                  size_t size) {
    if (!bus || producers_of(bus)->outside_cap ||
        !is_plain_event(producers_of(bus), type, payload, size))
        return weft_post_as_block(bus, type, payload, size);
    const weft_fork outside = {.bus_ = bus, .id_ = FORK_OUTSIDE, .flags_ = FROM_OUTSIDE};
    return mark_plainly(&outside, 0, type, payload, size, CALL_POST);
}
