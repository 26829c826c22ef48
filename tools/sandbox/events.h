// Everything that the game says on the bus, and the components of its objects.
#pragma once

#include "picture.h"
#include "vector.h"

#include <weft/scene.h>

enum { MAX_CROWD = 1000000 };

/// Says how the game was set up. It is posted, so that a replay feeds it back in.
typedef struct Setup {
    uint64_t seed;
    uint32_t crowd;
} Setup;
WEFT_DECLARE(Setup);

/// The same, published in the frame, so that a replay checks it.
typedef Setup Begin;
WEFT_DECLARE(Begin);

/// Says that the run is a match, in the same way as Setup.
typedef struct Match {
    uint32_t players;
} Match;
WEFT_DECLARE(Match);

/// What one player does in one step.
typedef struct Pad {
    Vector aim;
    int8_t right, down, fires;
} Pad;
WEFT_DECLARE(Pad);

// From jobs.

typedef struct Bump {
    weft_object a, b;
} Bump;
WEFT_DECLARE(Bump);

typedef struct Hit {
    weft_object target;
    uint32_t bullet; // Its place in this frame's list.
} Hit;
WEFT_DECLARE(Hit);

typedef struct Shot {
    Vector from, direction;
    bool by_player;
} Shot;
WEFT_DECLARE(Shot);

// From handlers, in the order of a cascade.

typedef struct Damage {
    weft_object target;
    float amount;
    bool by_player;
} Damage;
WEFT_DECLARE(Damage);

typedef struct Death {
    weft_object who;
    bool by_player;
} Death;
WEFT_DECLARE(Death);

typedef struct Score {
    uint32_t points;
} Score;
WEFT_DECLARE(Score);

typedef struct Particle { // Batched.
    Vector at, velocity;
    uint32_t colour;
    float life;
} Particle;
WEFT_DECLARE(Particle);

enum { SOUND_SHOT, SOUND_SHIELD, SOUND_DEATH };
typedef struct Sound { // Only the last few of each kind in a wave.
    uint32_t kind;
} Sound;
WEFT_DECLARE(Sound);

// Delayed.

typedef struct Thaw {
    weft_object who;
} Thaw;
WEFT_DECLARE(Thaw);

typedef struct SpawnWave { // A command.
    uint32_t number;
} SpawnWave;
WEFT_DECLARE(SpawnWave);

// From outside.

typedef struct Aim {
    Vector direction;
} Aim;
WEFT_DECLARE(Aim);

typedef struct FloorLoaded {
    uint8_t pixels[FLOOR_SIDE * FLOOR_SIDE];
} FloorLoaded;
WEFT_DECLARE(FloorLoaded);

// Components.

typedef struct Body {
    Vector at, velocity;
    float health;
    uint8_t kind, flash;
    bool chilled;
} Body;
WEFT_DECLARE(Body);

typedef struct Shield {
    float strength;
} Shield;
WEFT_DECLARE(Shield);

typedef struct Chill {
    struct Debuff *debuff; // From a pool.
} Chill;
WEFT_DECLARE(Chill);

bool events_register(weft_bus *bus, weft_scene *scene);
