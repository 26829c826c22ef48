// Causes, as far as a writer is concerned. A cause is an attribute of a block, which forks inherit,
// so a writer is flushed when it changes.
#pragma once

#include "../../include/weft/writer.h"

static inline uint64_t writer_cause(const weft_writer *writer) {
    return writer->fork_.cause_;
}

/// Makes `cause` that of what the writer publishes from now on. Returns the one before.
static inline uint64_t writer_blame(weft_writer *writer, uint64_t cause) {
    uint64_t before = writer_cause(writer);
    if (writer->lane_ && cause != before) weft_writer_flush(writer);
    writer->fork_.cause_ = cause;
    return before;
}
