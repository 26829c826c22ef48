// For bindings to other languages, which cannot know the layout of a writer or a fork. They take
// memory of the size that these calls give, aligned to 8, and pass only its address.
#ifndef WEFT_BINDING_H
#define WEFT_BINDING_H

#include "bus.h"

WEFT_BEGIN_C

/// `sizeof(weft_writer)` and `sizeof(weft_fork)`. Thread: any.
WEFT_API size_t weft_writer_size(void);
WEFT_API size_t weft_fork_size(void);

/// weft_writer_open, weft_writer_begin and weft_writer_fork, with their result put in the first
/// argument. Thread and progress: as there.
WEFT_API void weft_writer_open_into(weft_writer *writer, weft_bus *bus);
WEFT_API void weft_writer_begin_into(weft_writer *writer, const weft_fork *fork, uint64_t index);
WEFT_API void weft_writer_fork_into(weft_fork *fork, weft_writer *parent);

WEFT_END_C
#endif
