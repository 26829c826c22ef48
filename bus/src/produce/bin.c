// Packs batched payloads, in an open span while that pays and else in a bin.
//
// A bin's offsets count from the table, which lies before every chunk. `limit` is zero unless the
// bin has a span record in the open piece, so a block's first event of each type comes here.
#include "bin.h"

#include "block.h"
#include "span.h"

enum {
    SPAN_RECORD_BYTES = sizeof(weft_event) + sizeof(SpanRecord),
    LARGEST_CHUNK_BYTES = 2048,
};

static uint16_t offset_from_table(const Lane *lane, const void *place) {
    return (uint16_t)((const unsigned char *)place - from_table(lane, 0));
}

static uint32_t packed_count(const weft_writer *writer) {
    // Relaxed: it covered the type at hand when that was registered.
    return load_relaxed(&producers_of(writer->fork_.bus_)->packed_count);
}

static void add_table(weft_writer *writer, uint32_t count) {
    Lane *lane = writer->lane_;
    weft_bins_close(lane);
    lane->bins = lane_append(writer, RECORD_SKIP, count * sizeof(weft_bin_), 8);
    memset(lane->bins, 0, count * sizeof(weft_bin_));
    lane->bin_count = (uint16_t)count;
    writer->bins_ = lane->bins;
    writer->bin_bytes_ = lane_limit(writer, lane) ? count * (uint32_t)sizeof(weft_bin_) : 0;
}

// Puts a new chunk at the cursor, inside the stride of the span record just before it. Chunks start
// small where types are many, and double for the types that fill them.
static void add_chunk(weft_writer *writer, weft_bin_ *bin, const weft_type *type) {
    Lane *lane = writer->lane_;
    size_t grant = bin->grant ? 2U * bin->grant : SLAB_BYTES / 4U / packed_count(writer);
    if (grant > LARGEST_CHUNK_BYTES) grant = LARGEST_CHUNK_BYTES;
    bin->grant = (uint16_t)grant;

    unsigned char *chunk =
        writer->cursor_ + ((0 - (uintptr_t)writer->cursor_) & (type->alignment - 1));
    size_t room = (size_t)((unsigned char *)lane->piece - chunk);
    size_t count = (uint32_t)(grant < room ? grant : room) / (uint32_t)type->size;
    size_t bytes = (count ? count : 1) * type->size;
    for (size_t i = 0; i < bytes; i += CACHE_LINE) WEFT_PREFETCH_TO_WRITE_(chunk + i);
    bin->cursor = offset_from_table(lane, chunk);
    bin->end = (uint16_t)(bin->cursor + bytes);

    weft_event *record = (weft_event *)(writer->cursor_ - SPAN_RECORD_BYTES);
    size_t taken = round_up((size_t)(chunk - writer->cursor_) + bytes, 8);
    record->stride_ = (uint16_t)(record->stride_ + taken);
    writer->cursor_ += taken;
}

static bool open_bin(weft_writer *writer, const Type *type, uint32_t number, size_t bytes) {
    Lane *lane = writer->lane_;
    if (number >= lane->bin_count) {
        uint32_t count = (uint32_t)smaller_of(packed_count(writer), MOST_BINS);
        bytes += sizeof(weft_event) + count * sizeof(weft_bin_);
        if (!weft_lane_make_room(writer, bytes, type->desc.critical)) return false;
        add_table(writer, count);
    }
    assert(number < lane->bin_count);

    weft_bin_ *bin = &lane->bins[number];
    if (bin->limit) {
        finish_span(lane, bin);
    } else {
        bin->next = lane->open_bins;
        lane->open_bins = (uint16_t)(number + 1);
    }
    SpanRecord *span = lane_append(writer, RECORD_SPAN, sizeof *span, 8);
    lane_note_extra(writer, HOLDS_BATCHED);
    if (bin->cursor == bin->end) add_chunk(writer, bin, &type->desc);
    bin->record = offset_from_table(lane, span);
    bin->limit = bin->end;
    span->payloads = (int32_t)bin->cursor - bin->record;
    span->type = (uint16_t)type->desc.id_;
    return true;
}

static bool bin_has_room(const Lane *lane, uint32_t number) {
    return lane && number < lane->bin_count && lane->bins[number].cursor < lane->bins[number].limit;
}

static void *take_from_bin(const Lane *lane, uint32_t number, size_t size) {
    weft_bin_ *bin = &lane->bins[number];
    assert(bin->cursor + size <= bin->limit);
    bin->cursor += (uint32_t)size;
    return from_table(lane, bin->cursor - size);
}

static void *reserve_packed(weft_writer *writer, const Type *type, uint32_t number) {
    size_t size = type->desc.size;
    if (bin_has_room(writer->lane_, number)) return take_from_bin(writer->lane_, number, size);
    if (span_has_room(writer, type)) return span_take(writer, size);

    size_t bytes = SPAN_RECORD_BYTES + weft_stride_(size, type->desc.alignment);
    if (!weft_lane_make_room(writer, bytes, type->desc.critical)) return NULL;
    Lane *lane = writer->lane_;
    // Once a slab has bins it keeps to them, or an open span could pass an open span of its own
    // type.
    if (lane->span_credit < 0 || lane->bin_count) {
        if (number < MOST_BINS)
            return open_bin(writer, type, number, bytes) ? take_from_bin(lane, number, size) : NULL;
        bool repeats = lane->last_loose_type == type->desc.id_ &&
                       writer->cursor_ == slab_at(lane->slab, lane->last_loose_end);
        if (!repeats) {
            void *payload = lane_append_event(writer, type, size);
            lane->last_loose_type = (uint16_t)type->desc.id_;
            lane->last_loose_end = slab_offset(lane->slab, writer->cursor_);
            return payload;
        }
    }
    span_open(writer, type);
    return span_take(writer, size);
}

void *weft_reserve_batched(weft_writer *writer, const Type *type, size_t size) {
    if (type->desc.size == 0) return lane_append_event(writer, type, size);
    uint32_t offset = (writer->shapes_[type->desc.id_] & 0xffff) - WEFT_SHAPE_BATCHED_;
    if (size == type->desc.size && !(writer->fork_.flags_ & FORK_CAPPED))
        return reserve_packed(writer, type, offset / sizeof(weft_bin_));
    // It is too large to pack, or must be counted. An open span would take later payloads, and so
    // put them before it.
    if (writer->lane_) weft_bins_close(writer->lane_);
    return lane_append_event(writer, type, size);
}
