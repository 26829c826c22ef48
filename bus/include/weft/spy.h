// A spy for unit tests: it keeps a copy of each delivered event, as it was published.
//
// Every call belongs to the bus thread.
#ifndef WEFT_SPY_H
#define WEFT_SPY_H

#include "bus.h"

WEFT_BEGIN_C

typedef struct weft_spy weft_spy;

/// Starts watching, or sets `*spy` to NULL. Errors: WEFT_NO_MEMORY, also in the report of a frame
/// whose events it could not keep.
WEFT_API weft_result weft_spy_create(weft_bus *bus, weft_spy **spy);

/// Destroying the bus does this too. Ignores NULL.
WEFT_API void weft_spy_destroy(weft_spy *spy);

/// Forgets all events so far.
WEFT_API void weft_spy_clear(weft_spy *spy);

/// How many events of a type it has seen, or with NULL of all types.
WEFT_API size_t weft_spy_count(const weft_spy *spy, const weft_type *type);

/// The `nth` of them from zero, or NULL. It lives until the spy is cleared or destroyed.
WEFT_API const weft_event *weft_spy_event(const weft_spy *spy, const weft_type *type, size_t nth);

WEFT_END_C
#endif
