// The link to the other player, over UDP.
//
// Every packet repeats all the input and hashes that the other has not acknowledged. So a packet
// that is lost, late or doubled does no harm, and none is ever waited for.
#pragma once

#include "match.h"
#include "options.h"

typedef struct Link Link;

/// Hosts or joins, and waits for the other. Returns NULL after saying what went wrong.
Link *link_open(const Options *options);

/// Queues this machine's input for the next frame that has none.
void link_queue(Link *link, const Pad *pad);

/// Sends, and gives the match what has come, waiting for that for up to `milliseconds`. If the
/// other has gone, the match goes on without. Returns false after saying what went wrong.
bool link_exchange(Link *link, weft_rollback *match, uint32_t milliseconds);

/// Whether each has the other's hashes of so many frames, or the other has gone.
bool link_has_settled(const Link *link, uint64_t frames);

/// Ignores NULL.
void link_close(Link *link);
