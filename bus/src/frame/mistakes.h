// The game's mistakes that only a dispatch can find. Each of these fails the frame, and says why.
#pragma once

#include "../produce/current.h"
#include "call.h"

/// For a wave that has been filled.
void weft_report_duplicates(Call call);
void weft_report_late(Call call);

/// For a frame whose last dispatch has left writers with events.
void weft_report_unjoined(Call call);

static inline bool has_lost_emits(const weft_bus *bus) {
    return load_relaxed(&weft_lost_emits.count) != bus->lost_emits;
}

void weft_report_lost_emits(weft_bus *bus);
