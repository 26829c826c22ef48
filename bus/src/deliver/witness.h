// Telling witnesses, such as hashers and recorders, of many events at a time. This also numbers the
// events, for every kind of observer.
#pragma once

#include "dispatcher.h"

/// These two go around each stretch of the loop, while the bus is watched. The first also serves
/// for the rest of one.
void weft_witness_begin(Dispatcher *dispatcher, const unsigned char *first);
void weft_witness_end(Dispatcher *dispatcher);

/// Goes through the loop's events up to the one at hand, which the telling's `told` then is.
void weft_witness_follow(Dispatcher *dispatcher);

/// Does so too, and passes on all that has gathered.
void weft_witness_catch_up(Dispatcher *dispatcher);

/// Tells of events that do not come through the loop, and have yet to be delivered. They lie side
/// by side. Returns the first. A row of such calls goes between weft_witness_follow and
/// weft_witness_catch_up.
Told weft_witness_tell(Dispatcher *dispatcher, Events events, const Stretch *source,
                       uint64_t cause);

/// For when the handlers of an event are done. Its digest is that of the payload as they found it.
void weft_witness_amended(Dispatcher *dispatcher, Told told, const Type *type, const void *payload,
                          size_t size);
void weft_witness_verdict(Dispatcher *dispatcher, Told told, weft_verdict verdict);

/// Adds a delay that has begun, or all that a cancel has stopped. Zero is nothing.
void weft_witness_delay(Dispatcher *dispatcher, uint64_t digest);
