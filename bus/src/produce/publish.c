// Publishing, wherever the inline path of <weft/writer.h> does not apply or has run out of room.
#include "publish.h"

#include "bin.h"
#include "blame.h"
#include "block.h"
#include "span.h"

const Type *weft_writer_admit(weft_writer *writer, const weft_type *type, size_t size,
                              WriterCall call) {
    weft_result result = WEFT_ENDED;
    if (!writer_has_ended(writer)) {
        Producers *producers = producers_of(writer->fork_.bus_);
        if (!lanes_are_ours(&producers->lanes)) {
            weft_fault_explain(&producers->faults, WEFT_CONFLICT, "weft_publish", type,
                               producers->lanes.copy);
            writer->failure_ = WEFT_CONFLICT;
            return NULL;
        }
        const Type *known = type_find(&producers->types, type);
        result = check_payload(known, size);
        if (result == WEFT_OK && writer->fork_.flags_ & FORK_STARVED && !known->desc.critical)
            result = WEFT_FULL;
        if (result == WEFT_OK && ownership_of(producers, known) == OWNED_BY_NOBODY) {
            weft_writer_object(writer, call, type, NO_RELEASE_HOOK);
            return NULL;
        }
        if (result == WEFT_OK && writer->fork_.flags_ & FORK_CAPPED && !known->desc.critical &&
            !weft_producers_charge_outside(
                producers, sizeof(Piece) +
                               (call == CALL_DELAY || call == CALL_REPEAT ? TIMER_BYTES : 0) +
                               record_bytes(size, known->desc.alignment)))
            result = WEFT_FULL;
        if (result == WEFT_OK) return known;
    }
    weft_writer_refuse(writer, result, call, type);
    return NULL;
}

// Batched events with one cause share a span, which is left no room for the inline path.
static void *reserve_with_cause(weft_writer *writer, const Type *type, size_t size) {
    Producers *producers = producers_of(writer->fork_.bus_);
    bool critical = type->desc.critical,
         packs = type->desc.batched && size && size == type->desc.size;
    if (!packs || writer->span_type_ != span_type(type) || !lane_has_room(writer, size, critical) ||
        producers->own.cause(writer->fork_.bus_) != producers->marked_cause) {
        size_t bytes =
            record_bytes(size + (packs ? sizeof(SpanRecord) + 8 : 0), type->desc.alignment);
        if (!weft_lane_make_room_for(writer, bytes, critical)) return NULL;
        if (!packs) return lane_append_typed(writer, type, size);
        span_open(writer, type);
    }
    writer->span_limit_ = writer->cursor_ + size;
    return span_take(writer, size);
}

static NOINLINE void *reserve_event(weft_writer *writer, const weft_type *type, size_t size,
                                    WriterCall call) {
    const Type *known = weft_writer_admit(writer, type, size, call);
    if (!known) return NULL;
    void *payload = writer->fork_.cause_ == CAUSE_ASKS ? reserve_with_cause(writer, known, size)
                    : known->desc.batched              ? weft_reserve_batched(writer, known, size)
                                                       : lane_append_event(writer, known, size);
    if (payload)
        writer->lane_->piece->flags |= (uint16_t)owned_flag(&writer->fork_, known);
    else
        weft_writer_refuse(writer, WEFT_FULL, call, type);
    return payload;
}

static weft_result copy_event(weft_writer *writer, const weft_type *type, const void *payload,
                              size_t size, WriterCall call) {
    if (!payload && size) return weft_writer_refuse(writer, WEFT_INVALID, call, type);
    void *place = reserve_event(writer, type, size, call);
    if (!place) return writer->failure_;
    if (size) memcpy(place, payload, size);
    return WEFT_OK;
}

// Mostly this is a job's first event, and a plain one.
FLATTEN void *WEFT_RESERVE_SLOWLY_(weft_writer *writer, const weft_type *type, size_t size) {
    uint32_t id = type->id_;
    if (!writer->lane_ && writer->shapes_ && is_plain_shape(writer->shapes_[id], size) &&
        !(writer->fork_.flags_ & (FORK_ENDED | FORK_CHECKED)) &&
        weft_lane_open_quickly(writer, record_bytes(size, 8)))
        return lane_append(writer, id, size, 8);
    return reserve_event(writer, type, size, CALL_PUBLISH);
}

void *weft_writer_emplace(weft_writer *writer, const weft_type *type, size_t size) {
    if (!weft_enter_(writer, CALL_EMPLACE)) return NULL;
    void *payload = reserve_event(writer, type, size, CALL_EMPLACE);
    weft_leave_(writer);
    return payload;
}

weft_result weft_writer_publish(weft_writer *writer, const weft_type *type, const void *payload,
                                size_t size) {
    if (!weft_enter_(writer, CALL_PUBLISH)) return WEFT_BUSY;
    weft_result result = copy_event(writer, type, payload, size, CALL_PUBLISH);
    weft_leave_(writer);
    return result;
}

NOINLINE weft_result weft_post_as_block(weft_bus *bus, const weft_type *type, const void *payload,
                                        size_t size) {
    weft_writer writer = weft_writer_open(bus);
    weft_result result = copy_event(&writer, type, payload, size, CALL_POST);
    if (writer.lane_) weft_lane_commit(&writer);
    return result;
}
