// The checks that every event meets on the slow path.
#pragma once

#include "writer.h"

/// The bus's type if the writer may publish this event. If not, notes the fault and gives NULL.
const Type *weft_writer_admit(weft_writer *writer, const weft_type *type, size_t size,
                              WriterCall call);

/// HOLDS_OWNED if the type needs it.
static inline unsigned owned_flag(const weft_fork *fork, const Type *type) {
    return ownership_of(producers_of(fork->bus_), type) == NOT_OWNED ? 0 : HOLDS_OWNED;
}

/// weft_bus_post the long way, through a writer.
weft_result weft_post_as_block(weft_bus *bus, const weft_type *type, const void *payload,
                               size_t size);
