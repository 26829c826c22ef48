// The game as a match of weft::rollback.
#pragma once

#include "game.h"

#include <weft/rollback.h>

/// Fills in what `desc` must say of the game, and starts. Returns NULL after a diagnostic.
weft_rollback *match_start(Game *game, weft_rollback_desc desc);
