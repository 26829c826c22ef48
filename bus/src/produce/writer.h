// A writer's calls, and how it refuses them.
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

/// Notes a fault for the next dispatch to report, and returns `code`. `type` may be NULL.
weft_result weft_writer_refuse(weft_writer *writer, weft_result code, WriterCall call,
                               const weft_type *type);

/// The same with WEFT_INVALID, and static words that say why.
weft_result weft_writer_object(weft_writer *writer, WriterCall call, const weft_type *type,
                               const char *why);

/// Has the bus's own writer, which is flushed, refuse everything or take events again.
static inline void writer_set_ended(weft_writer *writer, bool ended) {
    assert(writer->fork_.id_ == FORK_BUS && !writer->lane_);
    writer->fork_.flags_ = ended ? FORK_ENDED : 0;
}
