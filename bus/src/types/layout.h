// What makes two descriptors the same type, and the process-wide id of each. Any thread may ask.
#pragma once

#include "../../seams/library.h"

/// A copy of a descriptor with its name and alignment filled in, and no id.
weft_type weft_layout_complete(const weft_type *type);

/// The alignment that a zero stands for.
size_t weft_layout_alignment(size_t size, size_t alignment);

/// What is wrong with a descriptor whose name and alignment are filled in, or NULL.
const char *weft_layout_objection(const weft_type *type);

/// A hash of all that makes a type what it is.
uint64_t weft_layout_hash(const weft_type *type);

/// Names the first difference between two layouts that have one name and two hashes.
void weft_layout_describe_change(const weft_type *was, const weft_type *now, char *text,
                                 size_t capacity);

// In ids.c. `cache` is a descriptor's id, which other threads may be registering too.

/// The id of a hash, or zero if there are too many. Stores it in `*cache`.
uint32_t weft_id_assign(uint64_t hash, uint32_t *cache);

/// Clears `*cache` unless it is this hash's id, so that a changed descriptor is not taken for the
/// type that it was.
void weft_id_revoke_stale(uint64_t hash, uint32_t *cache);
