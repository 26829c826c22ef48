// The first place where two simulations part, for `diff` and `view`.
#pragma once

#include "program.h"

typedef enum Difference {
    NO_DIFFERENCE,
    IN_LENGTH, // One run has ended.
    IN_FRAME_NUMBER,
    IN_WORLD, // Of a match, at the end of the frame before `frames`.
    IN_EVENTS,
} Difference;

typedef struct Side {
    bool has_frame, has_event;
    Frame frame;
    uint64_t at; // How many frames come before that.
    Entry event;
} Side;

/// It lives until a source is next read.
typedef struct Comparison {
    Difference difference;
    uint64_t agreed; // Frames.
    bool partly;     // Damage or a cut has ended it.
    uint64_t frame;
    const char *how;         // A sentence,
    const weft_field *field; // which ends in this field's name unless it is NULL.
    Side sides[2];
} Comparison;

/// Compares the frames within the options' range, from the first that both runs have.
Comparison compare_runs(Source *const sources[2], const Options *options);
