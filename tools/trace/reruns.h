// What the rewinds of a recording have abandoned, by the frame that took its place.
#pragma once

#include "program.h"

typedef struct Rerun {
    uint64_t ended;  // How many frames that count have ended before it.
    uint64_t times;  // How many runs of it were abandoned.
    json_t *guesses; // NULL, or of a match: each player's input that was other in those, as text.
} Rerun;

typedef struct Reruns {
    LIST(Rerun) frames;
    uint64_t abandoned; // In all, also of frames that never ran again.
} Reruns;

/// Reads the source from its start if it has any rewind, and leaves it there.
Reruns reruns_find(Source *source);
void reruns_free(Reruns *reruns);
