// Finds out how much bookkeeping the pending pieces need.
//
// A piece knows only how many extras it holds, and of which kinds. To reserve that many of each
// kind is quick, and nearly always cheap. When it is not, the records are counted one by one, which
// keeps bookkeeping within twice the memory of the events.
#pragma once

#include "collect.h"
#include "wave.h"

Needs weft_needs_count(const Inbox *inbox, const Types *types);
