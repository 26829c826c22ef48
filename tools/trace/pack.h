// One run as the viewer's page holds it; page/run.js reads it.
#pragma once

#include "program.h"

typedef LIST(unsigned char) Bytes;

typedef struct Packed {
    json_t *about;
    Bytes columns; // The timeline.
    Bytes events;
} Packed;

/// Reads a recording from its start, twice or with rewinds three times. All events are kept of the
/// options' frames, for as many as fit; or if there is a `difference`, of those around that. It is
/// a count of frames, or UINT64_MAX.
Packed pack_run(Source *source, const Options *options, uint64_t difference);
