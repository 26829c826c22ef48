// The formats of records. A record is a weft_event header and what follows it, up to its stride.
// Most are events; the others carry packed payloads, delays and cancels among them.
//
// A record belongs to its producer until the block is committed, and then to the bus thread.
#pragma once

#include "../../include/weft/delay.h"
#include "type.h"

#include <assert.h>

/// What a header's type can be besides an event's.
enum {
    RECORD_SKIP = TYPE_IDS, // Nothing to deliver.
    RECORD_STRUCK,          // The same. It was an event, whose type's id is now in `size_`.
    RECORD_SPAN,            // A SpanRecord.
    RECORD_DELAY,           // A Timer, with its event behind it.
    RECORD_CANCEL,          // A tag.
    RECORD_IDS,
};

/// What can be said of a row of records without reading them.
enum {
    FROM_OUTSIDE = 1 << 0, // A post or an open writer made them,
    FROM_FEED = 1 << 1,    // and they pass the gate.
    // Some are `extras`: records for which a wave must reserve bookkeeping.
    HOLDS_BATCHED = 1 << 2,
    HOLDS_DELAYS = 1 << 3,
    HOLDS_KEEP_LAST = 1 << 4,
    HOLDS_OWNED = 1 << 5, // Some payloads own memory.
    FROM_REPLAY = 1 << 6, // They are outside events that a feeder has published again.
    FIRST_FREE_FLAG = 1 << 7,
};

/// Says where some payloads of one batched type lie side by side, in the same slab.
typedef struct SpanRecord {
    int32_t payloads; // Offset from this struct.
    uint16_t type;
    uint16_t bytes;
} SpanRecord;

/// A delayed event. Its producer sets `when` and `bytes`. The rest is room for the bus thread, so
/// that the timer can wait where it was published if there is no memory to move it to.
typedef struct Timer {
    weft_when when;
    uint64_t cause;
    struct Timer *next; // With the same tag; while timers are repacked, in the same slab.
    union {
        struct Timer *previous;
        struct Timer **holder; // While they are repacked: what to tell where it went.
    };
    uint32_t bytes; // With its event, wherever that has to be aligned.
    bool dead;
    bool spilled;  // It lies in an allocation of its own.
    bool repeats;  // Set by the producer too.
    uint8_t beats; // How often it has fallen due in this dispatch, while it is still behind.
} Timer;

#define TIMER_BYTES round_up(sizeof(Timer), 8)

static inline weft_event *timer_event(const Timer *timer) {
    return (weft_event *)((unsigned char *)timer + TIMER_BYTES);
}

/// The HOLDS flag that one event of a type needs, if any.
static inline uint16_t extra_of(const Type *type) {
    return type->desc.batched ? HOLDS_BATCHED : type->desc.keep_last ? HOLDS_KEEP_LAST : 0;
}

/// The most bytes that a record can take, wherever it starts.
static inline size_t record_bytes(size_t size, size_t alignment) {
    return weft_stride_(size, larger_of(alignment, sizeof(weft_event)));
}

#define NO_RELEASE_HOOK                                                            \
    "its payloads own memory, but it has no release hook; set one, or in C++ use " \
    "weft::register_types"

/// Room for any one event.
enum { LARGEST_RECORD_BYTES = WEFT_MAX_PAYLOAD_BYTES + WEFT_MAX_ALIGNMENT };

static inline unsigned char *event_bytes(const weft_event *event) {
    return (unsigned char *)event + event->offset_;
}

/// Where a payload comes from: bytes to copy, or else what a function builds it from.
typedef struct Source {
    const void *from;
    size_t size;
    weft_builder_ *build;
} Source;

/// Writes a whole event at `place`, which has record_bytes free.
static inline weft_event *event_write(void *place, const Type *type, const void *payload,
                                      size_t size) {
    weft_event *event = weft_lay_out_(place, type->desc.id_, size, type->desc.alignment);
    if (size) memcpy(event_bytes(event), payload, size);
    return event;
}

/// Makes a record one that is not delivered. An event keeps its type, since it may need releasing.
static inline void strike_record(weft_event *record) {
    bool event = record->type_ < TYPE_IDS;
    if (event) record->size_ = record->type_;
    record->type_ = event ? RECORD_STRUCK : RECORD_SKIP;
}

/// Reads 1, 2, 4 or 8 bytes, or gives zero.
static inline uint64_t read_unsigned(const unsigned char *bytes, size_t size) {
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    switch (size) {
    case 1: return *bytes;
    case 2: return *(uint16_t *)memcpy(&u16, bytes, 2);
    case 4: return *(uint32_t *)memcpy(&u32, bytes, 4);
    case 8: return *(uint64_t *)memcpy(&u64, bytes, 8);
    default: return 0;
    }
}

static inline uint64_t event_key(const Type *type, const weft_event *event) {
    return read_unsigned(event_bytes(event) + type->desc.key.offset, type->desc.key.size);
}

#define FOR_RECORDS(record, begin, end)                                                  \
    for (weft_event *record = (weft_event *)(begin); (unsigned char *)(record) != (end); \
         (record) = (weft_event *)((unsigned char *)(record) + (record)->stride_))

/// The events that a record holds. Without any, `type` is NULL.
typedef struct Events {
    const Type *type;
    unsigned char *payloads;
    uint32_t size; // Of each.
    uint32_t count;
} Events;

static inline Events record_events(const Types *types, const weft_event *record) {
    assert(record->type_ < RECORD_IDS);
    if (record->type_ < TYPE_IDS)
        return (Events){types->by_id[record->type_], event_bytes(record), record->size_, 1};
    if (record->type_ != RECORD_SPAN) return (Events){0};
    SpanRecord *span = (SpanRecord *)event_bytes(record);
    const Type *type = types->by_id[span->type];
    uint32_t size = (uint32_t)type->desc.size;
    assert(span->bytes % size == 0);
    return (Events){type, (unsigned char *)span + span->payloads, size, span->bytes / size};
}
