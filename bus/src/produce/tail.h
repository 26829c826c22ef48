// Tails: how a producer packs a stream of one batched type.
//
// A tail is a span record at the end of the open block, whose payloads follow it at the writer's
// cursor. It costs a call to open and ends when anything else is published, so it pays only if it
// grows long. Each lane keeps a credit, which is how far its tails were past that length. When the
// credit bins out, the rest of the slab uses bins instead; see bin.h.
#pragma once

#include "producers.h"

enum { TAIL_WORTHWHILE_PAYLOADS = 32, TAIL_MOST_CREDIT = 96 };

static inline bool tail_is_open(const weft_writer *writer) {
    return writer->tail_limit_ != NULL;
}

/// What a writer's `tail_type_` is while it has a tail of this type. Otherwise that is zero.
static inline uint32_t tail_type(const Type *type) {
    return (uint32_t)type->desc.size << 16 | type->desc.id_;
}

static inline bool tail_has_room(const weft_writer *writer, const Type *type) {
    return writer->tail_type_ == tail_type(type) &&
           weft_fits_(writer->cursor_, type->desc.size, writer->tail_limit_);
}

static inline void *tail_take(weft_writer *writer, size_t size) {
    assert(weft_fits_(writer->cursor_, size, writer->tail_limit_));
    writer->cursor_ += size;
    return writer->cursor_ - size;
}

static inline void align_cursor(weft_writer *writer, size_t alignment) {
    writer->cursor_ += (0 - (uintptr_t)writer->cursor_) & (alignment - 1);
}

/// The block must have room for the record and one payload.
static inline void tail_open(weft_writer *writer, const Type *type) {
    assert(!tail_is_open(writer));
    Lane *lane = writer->lane_;
    SpanRecord *span = lane_append(writer, RECORD_SPAN, sizeof *span, 8);
    lane_note_extra(writer, HOLDS_BATCHED);
    align_cursor(writer, type->desc.alignment);
    span->payloads = (int32_t)(writer->cursor_ - (unsigned char *)span);
    span->type = (uint16_t)type->desc.id_;
    writer->tail_span_ = slab_offset(lane->slab, span);
    writer->tail_type_ = tail_type(type);
    writer->tail_limit_ = (unsigned char *)lane->piece;
    writer->limit_ = NULL;
}

static inline const SpanRecord *tail_close(weft_writer *writer) {
    SpanRecord *span = (SpanRecord *)slab_at(writer->lane_->slab, writer->tail_span_);
    weft_event *record = (weft_event *)span - 1;
    span->bytes = (uint16_t)(writer->cursor_ - (unsigned char *)span - span->payloads);
    align_cursor(writer, 8);
    record->stride_ = (uint16_t)(writer->cursor_ - (unsigned char *)record);
    writer->tail_type_ = 0;
    writer->tail_limit_ = NULL;
    return span;
}

/// Closes a tail so that another record can follow it.
static inline void tail_interrupt(weft_writer *writer) {
    Lane *lane = writer->lane_;
    uint32_t size = writer->tail_type_ >> 16, count = tail_close(writer)->bytes / size;
    int credit = lane->tail_credit + (int)count - TAIL_WORTHWHILE_PAYLOADS;
    if (credit < 0) credit = -1;
    lane->tail_credit = (int16_t)(credit < TAIL_MOST_CREDIT ? credit : TAIL_MOST_CREDIT);
    writer->limit_ = lane_limit(writer, lane);
}
