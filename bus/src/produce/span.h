// Open spans: how a producer packs a stream of one batched type.
//
// An open span is a span record at the end of the open block, whose payloads follow it at the
// writer's cursor. It costs a call to open and ends when anything else is published, so it pays
// only if it grows long. Each lane keeps a credit, which is how far its open spans were past that
// length. When the credit runs out, the rest of the slab uses bins instead; see bin.h.
#pragma once

#include "producers.h"

enum { SPAN_WORTHWHILE_PAYLOADS = 32, SPAN_MOST_CREDIT = 96 };

static inline bool span_is_open(const weft_writer *writer) {
    return writer->span_limit_ != NULL;
}

/// What a writer's `span_type_` is while it has an open span of this type. Otherwise that is zero.
static inline uint32_t span_type(const Type *type) {
    return (uint32_t)type->desc.size << 16 | type->desc.id_;
}

static inline bool span_has_room(const weft_writer *writer, const Type *type) {
    return writer->span_type_ == span_type(type) &&
           weft_fits_(writer->cursor_, type->desc.size, writer->span_limit_);
}

static inline void *span_take(weft_writer *writer, size_t size) {
    assert(weft_fits_(writer->cursor_, size, writer->span_limit_));
    writer->cursor_ += size;
    return writer->cursor_ - size;
}

static inline void align_cursor(weft_writer *writer, size_t alignment) {
    writer->cursor_ += (0 - (uintptr_t)writer->cursor_) & (alignment - 1);
}

/// The block must have room for the record and one payload.
static inline void span_open(weft_writer *writer, const Type *type) {
    assert(!span_is_open(writer));
    Lane *lane = writer->lane_;
    SpanRecord *span = lane_append(writer, RECORD_SPAN, sizeof *span, 8);
    lane_note_extra(writer, HOLDS_BATCHED);
    align_cursor(writer, type->desc.alignment);
    span->payloads = (int32_t)(writer->cursor_ - (unsigned char *)span);
    span->type = (uint16_t)type->desc.id_;
    writer->span_offset_ = slab_offset(lane->slab, span);
    writer->span_type_ = span_type(type);
    writer->span_limit_ = (unsigned char *)lane->piece;
    writer->limit_ = NULL;
}

static inline const SpanRecord *span_close(weft_writer *writer) {
    SpanRecord *span = (SpanRecord *)slab_at(writer->lane_->slab, writer->span_offset_);
    weft_event *record = (weft_event *)span - 1;
    span->bytes = (uint16_t)(writer->cursor_ - (unsigned char *)span - span->payloads);
    align_cursor(writer, 8);
    record->stride_ = (uint16_t)(writer->cursor_ - (unsigned char *)record);
    writer->span_type_ = 0;
    writer->span_limit_ = NULL;
    return span;
}

/// Closes an open span so that another record can follow it.
static inline void span_interrupt(weft_writer *writer) {
    Lane *lane = writer->lane_;
    uint32_t size = writer->span_type_ >> 16, count = span_close(writer)->bytes / size;
    int credit = lane->span_credit + (int)count - SPAN_WORTHWHILE_PAYLOADS;
    if (credit < 0) credit = -1;
    lane->span_credit = (int16_t)(credit < SPAN_MOST_CREDIT ? credit : SPAN_MOST_CREDIT);
    writer->limit_ = lane_limit(writer, lane);
}

// The spans of bins.

static inline unsigned char *from_table(const Lane *lane, size_t offset) {
    return (unsigned char *)lane->bins + offset;
}

static inline void finish_span(const Lane *lane, const weft_bin_ *bin) {
    SpanRecord *span = (SpanRecord *)from_table(lane, bin->record);
    span->bytes = (uint16_t)((int32_t)bin->cursor - bin->record - span->payloads);
}

/// Completes those of the lane's open piece.
void weft_bins_close(Lane *lane);
