// The checks that every call on a writer makes.
#pragma once

#include "producers.h"

/// The calls on a writer, as its `call_` holds them.
typedef enum WriterCall {
    CALL_PUBLISH = WEFT_CALL_PUBLISH_,
    CALL_EMPLACE,
    CALL_POST,
    CALL_PUBLISH_AT,
    CALL_DELAY,
    CALL_REPEAT,
    CALL_CANCEL,
    CALL_FORK,
    CALL_FLUSH,
    CALL_END,
    WRITER_CALLS,
} WriterCall;

/// A writer that is all zero counts as ended.
static inline bool writer_has_ended(const weft_writer *writer) {
    return !writer->fork_.bus_ || writer->fork_.flags_ & FORK_ENDED;
}

/// The bus's type if the writer may publish this event. If not, notes the fault and gives NULL.
const Type *weft_writer_admit(weft_writer *writer, const weft_type *type, size_t size,
                              WriterCall call);

/// Notes a fault for the next dispatch to report, and returns `code`. `type` may be NULL.
weft_result weft_writer_refuse(weft_writer *writer, weft_result code, WriterCall call,
                               const weft_type *type);

/// The same with WEFT_INVALID, and static words that say why.
weft_result weft_writer_object(weft_writer *writer, WriterCall call, const weft_type *type,
                               const char *why);

/// HOLDS_OWNED if the type needs it.
static inline unsigned owned_flag(const weft_fork *fork, const Type *type) {
    return ownership_of(producers_of(fork->bus_), type) == NOT_OWNED ? 0 : HOLDS_OWNED;
}

/// weft_bus_post the long way, through a writer.
weft_result weft_post_as_block(weft_bus *bus, const weft_type *type, const void *payload,
                               size_t size);
