// Tails: how a producer packs a stream of one batched type.
//
// A tail is a span record at the end of the open block, whose payloads follow it at the writer's
// cursor. It costs a call to open and ends when anything else is published, so it pays only if it
// grows long. Each lane keeps a credit, which is how far its tails were past that length. When the
// credit bins out, the rest of the slab uses bins instead; see bin.h.
#pragma once

#include "producers.h"

#define NO_TAIL UINT32_MAX

enum { TAIL_WORTHWHILE_PAYLOADS = 32, TAIL_MOST_CREDIT = 96 };

static inline uint32_t shape_of(const weft_writer *writer, uint32_t id) {
    return producers_of(writer->fork_.bus_)->shapes[id];
}

static inline bool tail_is_open(const weft_writer *writer) {
    return writer->tail_limit_ != NULL;
}

/// A tail's type is known by the number of its bin.
static inline bool tail_has_room(const weft_writer *writer, uint32_t bin, size_t size) {
    return writer->tail_bin_ == bin * sizeof(weft_bin_) &&
           weft_fits_(writer->cursor_, size, writer->tail_limit_);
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
static inline void tail_open(weft_writer *writer, const Type *type, uint32_t bin) {
    assert(!tail_is_open(writer));
    Lane *lane = writer->lane_;
    SpanRecord *span = lane_append(writer, RECORD_SPAN, sizeof *span, 8);
    lane_note_extra(writer, HOLDS_BATCHED);
    align_cursor(writer, type->desc.alignment);
    span->payloads = (int32_t)(writer->cursor_ - (unsigned char *)span);
    span->type = (uint16_t)type->desc.id_;
    writer->tail_span_ = slab_offset(lane->slab, span);
    writer->tail_bin_ = bin * (uint32_t)sizeof(weft_bin_);
    writer->tail_limit_ = (unsigned char *)lane->piece;
    writer->limit_ = NULL;
}

static inline const SpanRecord *tail_close(weft_writer *writer) {
    SpanRecord *span = (SpanRecord *)slab_at(writer->lane_->slab, writer->tail_span_);
    weft_event *record = (weft_event *)span - 1;
    span->bytes = (uint16_t)(writer->cursor_ - (unsigned char *)span - span->payloads);
    align_cursor(writer, 8);
    record->stride_ = (uint16_t)(writer->cursor_ - (unsigned char *)record);
    writer->tail_bin_ = NO_TAIL;
    writer->tail_limit_ = NULL;
    return span;
}

/// Closes a tail so that another record can follow it.
static inline void tail_interrupt(weft_writer *writer) {
    Lane *lane = writer->lane_;
    const SpanRecord *span = tail_close(writer);
    uint32_t count = span->bytes / (shape_of(writer, span->type) >> 16);
    int credit = lane->tail_credit + (int)count - TAIL_WORTHWHILE_PAYLOADS;
    if (credit < 0) credit = -1;
    lane->tail_credit = (int16_t)(credit < TAIL_MOST_CREDIT ? credit : TAIL_MOST_CREDIT);
    writer->limit_ = lane_limit(lane);
}
