// Where two types, or two events, first differ, and how to name that.
#pragma once

#include "parse.h"

/// The first field that is not the same in both types, from whichever has it; or NULL.
WEFT_API const weft_field *weft_changed_field_(const weft_type *a, const weft_type *b);

/// The first of the old type's fields that the other does not have in the same place, or NULL.
const weft_field *weft_lost_field(const weft_type *old, const weft_type *now);

/// The first field whose values differ, or NULL. The types must have no changed field.
WEFT_API const weft_field *weft_differing_field_(const Entry *a, const Entry *b);

enum { PRINTABLE_BYTES = 4 * WEFT_MAX_NAME_BYTES + 16 };

/// A name from a file, escaped so that it is safe on a terminal. Returns `text`.
WEFT_API char *weft_printable_(const char *name, char text[PRINTABLE_BYTES]);
