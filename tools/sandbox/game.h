// A top-down arena shooter. Each system has a file, and they talk through the events of events.h.
//
// In a step, jobs read the world, each writes only its own items, and they publish what happened.
// Handlers then change the world, in an order that does not depend on the threads.
#pragma once

#include "events.h"

#include <weft/input.h>
#include <weft/jobs.h>
#include <weft/pool.h>

#define STEP_SECONDS (1.0 / 60)
#define DISTRICT 480.0F // The arena is a square of districts, with a turret in each.
#define PLAYER_HEALTH 100.0F
#define PLAYER_SHIELD 40.0F

// Handlers share one signature, and few need all of it.
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { LAYER_PLAYER, LAYER_ENEMIES };
enum { KIND_DART, KIND_DRONE, KIND_TANK, KIND_PLAYER };
enum { MAX_PLAYERS = 2, CROWD_PER_DISTRICT = 100, MAX_PARTICLES = 4096, MAX_LISTED_TYPES = 64 };

typedef struct Kind {
    float radius, speed, health;
    uint32_t colour, points;
} Kind;
extern const Kind KINDS[];

typedef struct Bullet {
    Vector at, velocity;
    uint32_t life; // In steps.
    bool by_player;
} Bullet;

typedef struct Debuff {
    float speed_factor;
} Debuff;

/// An enemy as the grid holds it.
typedef struct Occupant {
    Vector at;
    float radius;
    weft_object object;
} Occupant;

typedef struct Grid {
    uint32_t side;
    uint32_t *ends; // For each cell, where its occupants end; the one before is zero.
    Occupant *occupants;
    size_t count;
} Grid;

typedef struct Player {
    weft_object object;
    Vector at, aim;
    uint64_t shots, ready_at, hurt_at; // In steps.
} Player;

/// Bytes that grow as they need to.
typedef struct Buffer {
    unsigned char *bytes;
    size_t size, capacity;
} Buffer;

typedef struct Game {
    weft_bus *bus;
    weft_jobs *jobs;
    weft_scene *scene;
    uint64_t seed;
    uint32_t crowd, districts; // Along one side.
    float reach;               // From the centre to a wall.
    Grid grid;
    uint32_t player_count;
    uint64_t bug_step; // From this one on, shots are a little off.

    // world.c saves these, from `rolls` to the last player, as bytes.
    uint64_t rolls, steps, score;
    bool paused;
    weft_input input;
    Player players[MAX_PLAYERS];

    weft_pool *bullet_pool, *debuff_pool;
    Bullet **bullets;
    size_t bullet_count, max_bullets;

    // The simulation reads nothing below.
    bool in_match;
    uint32_t own_player;
    Vector aim; // The mouse's, in a match.
    Buffer saved;
    weft_outlet *speaker;
    Particle particles[MAX_PARTICLES];
    uint64_t particle_count, sounds;
    Vector window_centre;
    Vector camera;       // From the player. Only whoever watches a replay moves it,
    const char *caption; // and gets another line of help.
    weft_reader *new_particles;
    weft_job loader;
    bool has_floor;
    FloorLoaded floor;
    weft_report report;
    double jobs_seconds, dispatch_seconds;
    uint64_t listed[MAX_LISTED_TYPES]; // Each type's count when the overlay was last painted.
} Game;

/// Returns NULL after a diagnostic.
Game *game_create(weft_bus *bus, weft_jobs *jobs, uint64_t seed, uint32_t crowd, uint32_t players);
void game_destroy(Game *game);

/// Runs the systems, with a pad for each player.
void game_work(Game *game, const Pad *pads);

/// A whole frame of a game that is no match.
weft_report game_step(Game *game);
void game_hear_sounds(Game *game);
uint64_t game_hash(const Game *game);

/// Room for `more` bytes behind the present ones, which then count. Exits if memory runs out.
void *buffer_extend(Buffer *buffer, size_t more);

// All of the simulation that is not the bus's. Loading returns false after a diagnostic.
void world_save(const Game *game, Buffer *buffer);
bool world_load(Game *game, const void *bytes, size_t size);

/// The next random number from -1 to 1. Only the bus thread rolls, so the order is fixed.
float game_roll(Game *game);

/// Designators for a subscription that ends with the game.
#define HANDLER(function) .handler = (function), .name = #function, .user = game, .owner = game

/// LISTEN(game, function, designators...) is the same for a typed handler.
#define LISTEN(...) LISTEN_(__VA_ARGS__, )
#define LISTEN_(game, function, ...) \
    weft_listen((game)->bus, function, __VA_ARGS__.user = (game), .owner = (game))

// The systems. Each `_start` subscribes, and returns false after a diagnostic.

bool grid_create(Game *game);
void grid_build(Game *game);

/// Of the enemies that overlap a circle, the first from the grid's `from`th on, or NULL.
const Occupant *grid_touching(const Game *game, Vector at, float radius, size_t from);

bool player_start(Game *game);

/// Gives the players' objects their subscriptions, once.
void player_listen(Game *game);
Pad player_pad(const Game *game, Vector aim);
bool pad_is_sound(const Pad *pad);
void player_step(Game *game, Player *player, const Pad *pad, weft_writer *writer);
Vector nearest_player(const Game *game, Vector to);

static inline const Player *own_player(const Game *game) {
    return &game->players[game->own_player];
}

bool enemies_start(Game *game);
void enemies_move(Game *game, weft_writer *writer);
void enemies_collide(Game *game, weft_writer *writer);
Vector district_centre(const Game *game, size_t district);

bool bullets_start(Game *game);
void bullets_step(Game *game, weft_writer *writer);

bool combat_start(Game *game);
bool chill_start(Game *game);
bool menu_start(Game *game);

bool effects_start(Game *game);
void effects_burst(Game *game, Vector at, uint32_t colour, int count);
void effects_step(Game *game);

bool loader_start(Game *game);
void autopilot_play(const Game *game);
Pad autopilot_pad(const Game *game, uint32_t player, uint64_t frame);

void game_paint(Game *game, Picture *picture, float view_width);
void overlay_paint(Game *game, Picture *picture, float view_width);
