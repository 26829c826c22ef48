// Whether a type's fields account for every member, which hashes, recordings and saves all need.
#pragma once

#include "../base/report.h"
#include "type.h"

/// Whether they do so for a payload of this size.
static inline bool describes(const Type *type, size_t size) {
    return type->described && (size == type->desc.size || type->has_rest);
}

/// Fails `call` with WEFT_UNDESCRIBED and the line to write, unless they do so for this payload and
/// any that it holds. A cosmetic type passes.
weft_result weft_check_described(Reporter *reporter, const Types *types, const Type *type,
                                 const void *payload, size_t size, const char *call);
