// What the real devices of a bus last reported, whatever the game has been allowed to see of it.
//
// It mends the game's input states only through events, so that a replay does the same:
//
// - A release that is gated or discarded is followed by a LetGo, which is fed past the gate.
// - A state that is new, or whose replay has ended, is fed a Held.
// - A tilted axis whose event has not reached the states is posted again in each frame.
//
// The last two start out blank, and are filled in as they arrive. So they are never older than the
// events before them, whichever thread has posted those.
#pragma once

#include "input_state.h"

/// What the states have of an axis.
typedef enum Reach { REACH_UNKNOWN, REACH_REST, REACH_LAST_EVENT } Reach;

/// Belongs to the bus thread, and ends with the bus.
typedef struct Devices {
    weft_tether_ tether;
    weft_bus *bus;
    weft_input real;
    Reach reached[WEFT_MAX_GAMEPADS][WEFT_AXIS_COUNT];
    bool mends; // Some state has followed the bus.
    bool owes_held;
    uint64_t offered_frame; // One more than the last frame in which the axes were posted again.
} Devices;

/// Each has a cosmetic twin behind it, for a game whose input is cosmetic.
enum { LET_GO_TYPE = 0, HELD_TYPE = 2, MENDING_TYPES = 4 };
extern weft_type weft_mending_types[MENDING_TYPES];

/// Finds the devices of a bus, or makes them. Errors: as weft_bus_register.
weft_result weft_devices_of(weft_bus *bus, Devices **devices);

/// Registers those types. Doing so again does nothing.
weft_result weft_devices_prepare(Devices *devices);

/// Mends a new state, and then all of them for as long as `owner` has its subscriptions.
weft_result weft_devices_serve(Devices *devices, const void *owner);

/// What an event lets go of. An axis goes to rest, since where it has moved to may not be for the
/// game to know.
LetGo weft_input_released_by(const weft_event *event);
