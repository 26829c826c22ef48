// The types that one bus knows. What each layer keeps for a type is in a table of its own, by id.
//
// Only the bus thread registers. It writes only the new type's entry in `by_id`, so producers of
// other types read theirs without a race. A type lives as long as the bus, also once it has
// been unregistered: it is then retired, and comes back if the same layout is registered again.
#pragma once

#include "../../seams/library.h"
#include "../base/array.h"
#include "agent.h"

enum { TYPE_IDS = WEFT_MAX_TYPES + 1, NOT_DENSE = UINT16_MAX };

/// The bus's copy of a descriptor. Its fields and strings follow it.
typedef struct Type {
    weft_type desc;
    const char *symbol; // What the program calls its struct,
    bool from_cpp;      // and in which language.
    bool described;     // See described.h.
    bool has_rest, has_skipped;
    uint16_t
        dense_bytes; // If its fields are numbers that lie side by side from the start: their size.
    uint16_t short_bytes;    // If those fit two words, and are all it has: its own size.
    uint64_t masks[2], seed; // See digest.h.
    size_t allocated_bytes;
    uint32_t shape; // For the inline path; see weft_reserve_.
    bool retired;

    // Only the bus thread reads these.
    bool cosmetic;
    bool owning;   // It has, or has had, a release hook, or needs one.
    uint16_t rank; // Its place in order of name, after weft_types_number.
} Type;

/// Any thread reads `by_id` and `agents`. The rest is the bus thread's.
typedef struct Types {
    const Type **by_id;
    _Atomic(Agents *) agents; // NULL until the bus is first recorded.
    ARRAY(const Type *) by_name;
    uint32_t batched_count; // Retired ones too.
    uint32_t last_id;
    bool numbered; // The types' ranks are up to date.
} Types;

/// A bus starts with its types.
static inline const Types *types_of(const weft_bus *bus) {
    return (const Types *)bus;
}

static inline const weft_bus *bus_of(const Types *types) {
    return (const weft_bus *)types;
}

/// The bus's copy, or NULL if it does not know the type.
static inline const Type *type_find(const Types *types, const weft_type *type) {
    const Type *known = type && type->id_ < TYPE_IDS ? types->by_id[type->id_] : NULL;
    return known && !known->retired ? known : NULL;
}

static inline void type_set_cosmetic(const Type *type, bool cosmetic) {
    ((Type *)type)->cosmetic = cosmetic;
}

/// Whether `size` bytes can be a payload of `type`, which is NULL if the bus does not know it.
static inline weft_result check_payload(const Type *type, size_t size) {
    if (!type) return WEFT_UNREGISTERED;
    if (size > WEFT_MAX_PAYLOAD_BYTES) return WEFT_TOO_LARGE;
    return size < type->desc.size ? WEFT_INVALID : WEFT_OK;
}

bool weft_types_create(Types *types, const weft_allocator *allocator);
void weft_types_destroy(Types *types, const weft_allocator *allocator);

/// Copies a valid descriptor, or finds its retired copy, and makes room to add it. Returns NULL if
/// memory ran out.
Type *weft_types_prepare(Types *types, const weft_allocator *allocator, const weft_type *desc);
void weft_types_add(Types *types, Type *type);
void weft_types_retire(Types *types, const Type *type);
void weft_type_free(const Type *type, const weft_allocator *allocator);

/// Makes the table of agents, if there is none. Returns false if memory ran out.
bool weft_types_keep_agents(Types *types, const weft_allocator *allocator);

/// Brings each type's `rank` up to date.
void weft_types_number(Types *types);

/// How many types come before this name.
size_t weft_types_rank(const Type *const *by_name, size_t count, const char *name);
