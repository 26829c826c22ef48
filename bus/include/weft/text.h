// Events as text, such as `Damage{target=7, amount=5}`, or without fields `Damage(8 bytes)`.
//
// Control characters and bytes that are not UTF-8 are escaped, so the text is safe to print.
#ifndef WEFT_TEXT_H
#define WEFT_TEXT_H

#include "bus.h"

WEFT_BEGIN_C

/// Writes as much as fits in `capacity`, with a zero at the end, and returns the whole text's
/// length, like snprintf. Thread: any that has the event.
WEFT_API size_t weft_event_text(const weft_bus *bus, const weft_event *event, char *buffer,
                                size_t capacity);

/// weft_event_text for a payload of at least the type's size. The type need not be registered.
/// Thread: any.
WEFT_API size_t weft_payload_text(const weft_type *type, const void *payload, size_t size,
                                  char *buffer, size_t capacity);

/// A fallback that logs each event as text, with the code WEFT_UNHANDLED. It ignores `user`.
WEFT_API weft_verdict weft_log_unhandled(const weft_event *event, weft_writer *writer, void *user);

WEFT_END_C
#endif
