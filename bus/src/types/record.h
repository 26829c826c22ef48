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
    RECORD_UNRELEASED,      // The same, but it owns memory. Its type's id is now in `offset_`.
    RECORD_SPAN,            // A SpanRecord.
    RECORD_DELAY,           // A Timer, with its event behind it.
    RECORD_CANCEL,          // A Cancel.
    RECORD_CAUSE,           // The cause of the records that follow; see produce/blame.h.
    RECORD_IDS,
};

/// What can be said of a row of records without reading them.
enum {
    FROM_OUTSIDE = 1 << 0, // A post or an open writer made them,
    FROM_FEED = 1 << 1,    // and they pass the gate.
    // Some are `extras`: records for which a wave must reserve bookkeeping.
    HOLDS_BATCHED = 1 << 2,
    HOLDS_DELAYS = 1 << 3, // Or cancels, which need none.
    HOLDS_KEEP_LAST = 1 << 4,
    HOLDS_OWNED = 1 << 5, // Some payloads own memory.
    FROM_FEEDER = 1 << 6, // They stand in for outside events; see weft_feeder_.
    FROM_STATE = 1 << 7,  // They were loaded.
    FIRST_FREE_FLAG = 1 << 8,
};

/// Says where some payloads of one batched type lie side by side, in the same slab.
typedef struct SpanRecord {
    int32_t payloads; // Offset from this struct.
    uint16_t type;
    uint16_t bytes;
} SpanRecord;

typedef struct Cancel {
    uint64_t tag;
    bool stopped_any;
    bool digests; // Whether the bus thread wants to know which.
} Cancel;

typedef enum TimerState { TIMER_DEAD, TIMER_WAITING, TIMER_DUE } TimerState;

/// Where a timer lies: in a slab, in an allocation of its own, or in an array of first beats.
typedef enum TimerHome { IN_SLAB, IN_HEAP, IN_ARRAY } TimerHome;

/// A delayed event. What make_timer leaves out is room for the bus
/// thread, so that the timer can wait where it was published if there is no memory to move it to.
typedef struct Timer {
    union {
        double seconds;
        uint64_t frames;
    };
    uint64_t tag;
    union {
        double end;     // The bus's time then, if it counts seconds.
        size_t stretch; // Once it is due: its place in the wave.
    };
    uint64_t cause;
    struct Timer *next; // With the same tag and state; while timers are repacked, in the same slab.
    union {
        struct Timer *previous;
        struct Timer **holder; // While they are repacked: what to tell where it went.
    };
    uint32_t bytes; // With its event, wherever that has to be aligned.
    uint8_t state, home;
    bool repeats, counts_frames;
} Timer;

static inline Timer make_timer(weft_when when, bool repeats, size_t bytes) {
    Timer timer = {.seconds = when.seconds,
                   .tag = when.tag,
                   .bytes = (uint32_t)bytes,
                   .repeats = repeats,
                   .counts_frames = when.frames != 0};
    if (when.frames) timer.frames = when.frames;
    return timer;
}

static inline weft_when timer_when(const Timer *timer) {
    return timer->counts_frames ? weft_in_frames(timer->frames, timer->tag)
                                : weft_in_seconds(timer->seconds, timer->tag);
}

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

static inline size_t timer_bytes(const Type *type, size_t size) {
    return TIMER_BYTES + record_bytes(size, type->desc.alignment);
}

#define NO_RELEASE_HOOK                                                            \
    "its payloads own memory, but it has no release hook; set one, or in C++ use " \
    "weft::register_types"

/// Room for any one event.
enum { LARGEST_RECORD_BYTES = WEFT_MAX_PAYLOAD_BYTES + WEFT_MAX_ALIGNMENT };

static inline unsigned char *event_bytes(const weft_event *event) {
    return (unsigned char *)event + event->offset_;
}

static inline uint64_t marked_cause(const weft_event *record) {
    assert(record->type_ == RECORD_CAUSE);
    return *(const uint64_t *)event_bytes(record);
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

/// Makes a record one that is not delivered. `type` is that of the events in it, or NULL.
static inline void skip_record(weft_event *record, const Type *type) {
    bool owns = type && type->owning;
    if (owns) record->offset_ = record->type_;
    record->type_ = owns ? RECORD_UNRELEASED : RECORD_SKIP;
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

/// record_events, which counts a delayed event too.
static inline Events events_at_stake(const Types *types, const weft_event *record) {
    if (record->type_ == RECORD_DELAY) record = timer_event((Timer *)event_bytes(record));
    return record_events(types, record);
}

/// record_events, which counts an event that only waits to be released too.
static inline Events events_to_release(const Types *types, const weft_event *record) {
    if (record->type_ != RECORD_UNRELEASED) return record_events(types, record);
    const Type *type = types->by_id[record->offset_];
    return (Events){type, (unsigned char *)record + weft_offset_(record, type->desc.alignment),
                    record->size_, 1};
}
