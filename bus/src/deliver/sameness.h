// What makes two events the same to an outlet, in a frame that is simulated again.
#pragma once

#include "../types/record.h"

/// A bit for each of a type's fields, in the order of a walk over them. With none set, all count.
typedef struct Sameness {
    uint64_t bits[4];
} Sameness;

/// Reads a subscription's `same`. Gives NULL, or the rest of `names` from one that is no field.
const char *weft_sameness_read(Sameness *same, const weft_type *type, const char *names);

uint64_t weft_sameness_key(const Sameness *same, const Type *type, const weft_event *event);
