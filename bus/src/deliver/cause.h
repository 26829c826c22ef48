// While causes are wanted, whatever a handler publishes is blamed on the event that it handles.
#pragma once

#include "../../include/weft/reader.h"
#include "../produce/blame.h"
#include "dispatcher.h"

/// The cause of what is published now.
uint64_t weft_cause_now(Dispatcher *dispatcher);

/// The route of a RECORD_CAUSE. `user` is the dispatcher.
weft_handler weft_cause_route;

/// Notes who is being called for the current event, or with NULL that the fallback is.
static inline void note_calling(Delivery *delivery, const Subscriber *subscriber) {
    delivery->calling = subscriber;
    delivery->calling_for = delivery->event;
}

/// Has the bus's writer ask for causes, if they are wanted. Returns what to give weft_writer_blame
/// afterwards.
static inline uint64_t begin_blaming(Dispatcher *dispatcher) {
    weft_writer *writer = &dispatcher->loop.writer;
    return dispatcher->watch.blames ? weft_writer_blame(writer, CAUSE_ASKS) : writer->fork_.cause_;
}

/// The cause that the bus's writer has now.
static inline uint64_t own_cause_of(Dispatcher *dispatcher) {
    uint64_t cause = dispatcher->loop.writer.fork_.cause_;
    return cause == CAUSE_ASKS ? weft_cause_now(dispatcher) : cause;
}
