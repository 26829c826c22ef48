// A long life of small frames, with a spike of some kind of work now and then. The benchmark
// compares its frame time before and after, and tests/verify/spike_test.c its memory.
#pragma once

#include <weft/weft.h>

WEFT_BEGIN_C

enum { SPIKE_KINDS = 9, SPIKE_OBJECTS = 20000 };

typedef struct Life Life;

/// Starts a scene, an outlet and a recorder on a bus of 16 MiB. Aborts on any failure.
Life *life_begin(weft_bus *bus);
void life_end(Life *life);

/// One small frame with a little of every kind of work. Returns how many events it delivered.
uint64_t life_frame(Life *life);

/// A few frames with very much of one kind.
void life_spike(Life *life, uint64_t kind);

/// Small frames with spikes of each kind in turn, and the last thousand without.
void life_pass(Life *life, uint64_t frames);

WEFT_END_C
