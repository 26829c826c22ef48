// Filling and trimming a reader's buffers.
#pragma once

#include "reader.h"

/// The handler of a reader's subscription, and its form for a whole run. `user` is the reader.
weft_handler weft_reader_keep, weft_reader_keep_run;

/// Keeps `count` payloads of `size` bytes that lie side by side, on a bus that is not watched.
void weft_reader_keep_many(weft_reader *reader, const unsigned char *payloads, size_t size,
                           size_t count);

/// Adds one event to `unread` or `loaded`. Errors: WEFT_FULL, WEFT_NO_MEMORY.
weft_result weft_reader_append(weft_reader *reader, ReaderBuffer *buffer, const void *payload,
                               size_t size, uint64_t cause);

void weft_reader_trim(weft_reader *reader);
void weft_buffer_free(const weft_reader *reader, ReaderBuffer *buffer);
