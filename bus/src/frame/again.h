// Frames that are simulated again. Nothing here costs anything until the bus has been saved.
#pragma once

#include "call.h"

/// Whether live outside events wait for the first new frame. A replay sees to them itself.
static inline bool holds_outside(const weft_bus *bus) {
    const weft_feeder_ *feeder = bus->gate.feeder;
    return is_resimulating(&bus->now, &bus->horizon) && !(feeder && feeder->prepare);
}

/// After a rewind, from a game that had come as far as `reached`.
void weft_again_begin(Call call, uint64_t reached);

/// Notes the types that the first wave has from outside.
void weft_again_note_outside(weft_bus *bus);

/// Fails a frame that has missed what it had from outside before.
void weft_again_check_frame(Call call);

/// After a frame has ended: lets go of what no rewind can reach any more.
void weft_again_pass_frame(weft_bus *bus);
