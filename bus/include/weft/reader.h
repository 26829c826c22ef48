// Readers, for systems that pull their events as an array rather than have a handler called.
//
// A reader keeps each event of its type that was delivered and not consumed, as the handlers left
// it, in order. That counts as handling it. With `parts`, a parallel loop over the parts handles
// the events on every core, with no lock and one result at any thread count.
//
// "The taker" below is the bus thread, or any job that it joins before it next calls the bus.
#ifndef WEFT_READER_H
#define WEFT_READER_H

#include "bus.h"

WEFT_BEGIN_C

enum { WEFT_MAX_READER_PARTS = 4096 };

typedef struct weft_reader weft_reader;

/// Zero means the default, for each member.
typedef struct weft_reader_desc {
    uint32_t parts; ///< How many to split a take into, by key: 1. More need a type with a key.
    /// How many unread events it keeps before it drops new ones: as many payloads as would fill
    /// the bus's budget, counting at least 8 bytes for each. Less than 2^31.
    size_t max_events;
    const char *name; ///< What a saved state knows it by, or else by its place. It is copied.
} weft_reader_desc;

/// Payloads that lie side by side, each of its type's size.
typedef struct weft_slice {
    const void *payloads;
    size_t count;
    size_t first; ///< How many events of the take lie before them.
} weft_slice;

/// Creates a reader, which starts as a new subscription does, or sets `*reader` to NULL. `desc` may
/// be NULL. Thread: the bus thread, also in a handler.
/// Errors: WEFT_UNREGISTERED, WEFT_INVALID, WEFT_NO_MEMORY; WEFT_CONFLICT if the name is taken, the
/// type is a command that has its handler, or its payloads own memory.
WEFT_API weft_result weft_reader_create(weft_bus *bus, const weft_type *type,
                                        const weft_reader_desc *desc, weft_reader **reader);

/// Frees the reader, as destroying its bus would. Ignores NULL. Thread: as weft_reader_create.
WEFT_API void weft_reader_destroy(weft_reader *reader);

/// All that has come since the last take, part after part. It lives until the next take, also
/// across a discard or a restore. Never allocates. Thread: the taker, one at a time for a reader.
WEFT_API weft_slice weft_reader_take(weft_reader *reader);

/// One part of the last take: the events whose keys belong to it, in order. A `part` that the
/// reader does not have is empty, and the next dispatch logs WEFT_INVALID.
/// Thread: the taker, any number at once.
WEFT_API weft_slice weft_reader_part(const weft_reader *reader, size_t part);

/// The whole payload of the last take's `nth` event, with the tail that it was emplaced with, or
/// NULL past the last. `size` may be NULL. It lives as the take does. Thread: as weft_reader_part.
WEFT_API const void *weft_reader_payload(const weft_reader *reader, size_t nth, size_t *size);

/// A value for weft_writer_blame that stands for the last take's `nth` event. It is zero if the bus
/// was neither observed nor recorded when the event came. Thread: as weft_reader_part.
WEFT_API uint64_t weft_reader_cause(const weft_reader *reader, size_t nth);

/// Makes observers see `cause` as that of what the writer publishes from now on, and flushes the
/// writer if that is a change. Returns the one before, which the caller puts back when it is done.
/// Thread: the writer's owner. Progress: wait-free.
WEFT_API uint64_t weft_writer_blame(weft_writer *writer, uint64_t cause);

/// The part that a key belongs to. This function is the same in every release. Thread: any.
WEFT_API uint32_t weft_key_part(uint64_t key, uint32_t parts);

WEFT_END_C
#endif
