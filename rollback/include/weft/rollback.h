// Rollback and lockstep. A match runs the game's frames, guesses the input that has not come yet,
// and simulates again where it guessed wrong. The game brings its network.
//
// Every machine starts from the same world and the same state of the bus. After that, all input of
// the simulation comes through weft_rollback_input. So Weft's input and window types become
// cosmetic, and any other outside event that is not cosmetic is discarded, and fails its frame.
//
// Every call belongs to the bus thread. Destroying the bus destroys the match.
#ifndef WEFT_ROLLBACK_H
#define WEFT_ROLLBACK_H

#include <weft/scene.h>

WEFT_BEGIN_C

enum { WEFT_MAX_PLAYERS = 64, WEFT_MAX_MATCH_SCENES = 8 };

typedef struct weft_rollback weft_rollback;

typedef struct weft_rollback_desc {
    uint32_t players;       ///< From 1 to WEFT_MAX_PLAYERS.
    const weft_type *input; ///< What one player does in one frame: all fields, and at most 1 KiB.
    double dt;
    /// Runs the systems for one frame, given an input for each player. The match ends the frame.
    void (*step)(weft_bus *bus, const void *inputs, void *user);
    void *user;

    void *world; ///< A world that can be copied as bytes,
    size_t world_bytes;
    /// or else these two. `save` returns how many bytes it needs, and writes them if they fit.
    size_t (*save)(void *buffer, size_t capacity, void *user);
    bool (*load)(const void *bytes, size_t size, void *user);
    uint64_t (*checksum)(void *user);          ///< Of the world. By default its bytes are hashed.
    weft_scene *scenes[WEFT_MAX_MATCH_SCENES]; ///< These go back too. They must outlast the match.

    uint32_t max_guesses; ///< How far it runs ahead of input: 8 frames by default, at most 128.
    bool lockstep;        ///< Never guess.
    uint32_t sync_test;   ///< After each frame, go back so many and compare. At most 128.
    uint64_t absent;      ///< A bit for each player who joins later.
    const char *record;   ///< Where to record. Without it, the last frames are kept in memory.
    const char *replay;   ///< A recorded match to play, in place of any input.
    const void *snapshot; ///< From weft_rollback_snapshot, to enter a match that is under way.
    size_t snapshot_bytes;
} weft_rollback_desc;

/// Starts a match at the bus's frame, or sets `*match` to NULL. Errors: WEFT_INVALID,
/// WEFT_UNDESCRIBED, WEFT_NO_MEMORY; WEFT_DAMAGED, WEFT_NEWER or WEFT_CONFLICT for the snapshot;
/// and those of weft_recorder_create and weft_replay_create.
WEFT_API weft_result weft_rollback_create(weft_bus *bus, const weft_rollback_desc *desc,
                                          weft_rollback **match);

/// Ignores NULL. Errors: WEFT_FULL if the recording has a gap; WEFT_BUSY in a step or a handler,
/// and then it stays.
WEFT_API weft_result weft_rollback_destroy(weft_rollback *match);

/// Gives a player's input for a frame: local or remote, in any order, and again at no harm. It is
/// ignored if the frame is confirmed. Errors, which change nothing: WEFT_INVALID for the player;
/// WEFT_LIMIT if it is more than 256 frames early; WEFT_CONFLICT if another was given.
WEFT_API weft_result weft_rollback_input(weft_rollback *match, uint32_t player, uint64_t frame,
                                         const void *input);

/// Mends wrong guesses, and then makes one new frame. Errors: WEFT_BUSY if it must wait for input,
/// and then it only delivers cosmetic outside events; WEFT_DIVERGED from a desync on; WEFT_STALE at
/// the end of a replay; and the first failure of a frame, or of saving one, with WEFT_CONFLICT for
/// work that is unjoined.
WEFT_API weft_result weft_rollback_advance(weft_rollback *match);

/// The hash of all events, the scenes and the world, up to the end of a confirmed frame. Errors,
/// which are not logged: WEFT_BUSY until it is confirmed; WEFT_STALE 512 frames after that.
WEFT_API weft_result weft_rollback_hash(const weft_rollback *match, uint64_t frame, uint64_t *hash);

/// Compares another machine's hash with this one's: now, or as soon as the frame is confirmed.
/// Errors: WEFT_DIVERGED; WEFT_STALE and WEFT_LIMIT as above.
WEFT_API weft_result weft_rollback_compare(weft_rollback *match, uint64_t frame, uint64_t hash);

/// From `frame` on, the match waits for the player's input, or else takes zeros for it. Every
/// machine makes the same call, before it confirms that frame. Errors: WEFT_INVALID; WEFT_STALE if
/// it is confirmed; WEFT_BUSY until the frames before the player's last change are.
WEFT_API weft_result weft_rollback_join(weft_rollback *match, uint32_t player, uint64_t frame);
WEFT_API weft_result weft_rollback_leave(weft_rollback *match, uint32_t player, uint64_t frame);

/// Writes the game as it is after the confirmed frames, for a late player or a spectator. With a
/// NULL `buffer` it only gives the size. Errors: WEFT_FULL, WEFT_BUSY in a step, and as for
/// advancing.
WEFT_API weft_result weft_rollback_snapshot(weft_rollback *match, void *buffer, size_t capacity,
                                            size_t *size);

typedef struct weft_progress {
    uint64_t frame;     ///< The next new one.
    uint64_t confirmed; ///< The frames before it have been simulated with all their real input.
    uint64_t rollbacks, frames_again;
    uint64_t desync; ///< The frame that came out differently, or UINT64_MAX.
    /// How many frames the match is past each player's newest input. Negative if that is early.
    int64_t lead[WEFT_MAX_PLAYERS];
} weft_progress;

WEFT_API weft_progress weft_rollback_progress(const weft_rollback *match);

/// Takes a replay to the start of a frame. Errors: WEFT_INVALID if the match is no replay; and
/// those of weft_replay_seek and weft_rollback_advance.
WEFT_API weft_result weft_rollback_seek(weft_rollback *match, uint64_t frame);

/// Writes the last frames as a recording, for `weft-trace diff`. Errors: WEFT_INVALID with `record`
/// or `replay`; and those of weft_recorder_save.
WEFT_API weft_result weft_rollback_save(weft_rollback *match, const char *path);

WEFT_END_C
#endif
