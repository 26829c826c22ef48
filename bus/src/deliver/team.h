// The loop for a type with several listeners.
#pragma once

#include "dispatcher.h"

/// A route that takes a run of events down the audience's list. That has no span handlers, and no
/// zones are open.
Route weft_team_route(Audience *audience);
