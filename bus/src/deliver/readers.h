// Creating and destroying readers, and what concerns all those of a bus.
#pragma once

#include "reader.h"

weft_result weft_reader_open(Dispatcher *dispatcher, const weft_type *type,
                             const weft_reader_desc *desc, size_t budget_bytes,
                             weft_reader **reader);
void weft_reader_close(weft_reader *reader);

/// The reader with this name, or NULL.
weft_reader *weft_readers_find(const Dispatcher *dispatcher, const char *name);

/// Gives each reader that has no name its `place`.
void weft_readers_number(Dispatcher *dispatcher);

/// Forgets the causes that have grown old; see CAUSE_FRAMES.
void weft_readers_age_causes(Dispatcher *dispatcher);

/// Discards the unread events of a type, or with NULL of all.
void weft_readers_discard(Dispatcher *dispatcher, const Type *only);

/// If the load `succeeded`, what each reader has `loaded` replaces what it had not read.
void weft_readers_end_load(Dispatcher *dispatcher, bool succeeded);
