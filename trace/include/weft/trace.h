// Hashing, recording and replaying a bus's events.
//
// Every call belongs to the bus thread, between frames. Destroying a bus destroys what is left of
// these. Hashes and replays cover the simulation: all but cosmetic events (see
// weft_bus_set_cosmetic). They read only a type's fields, so padding never matters. An event whose
// type is not described (see WEFT_FIELDS) is delivered, but fails its frame with WEFT_UNDESCRIBED.
#ifndef WEFT_TRACE_H
#define WEFT_TRACE_H

#include <weft/weft.h>

WEFT_BEGIN_C

typedef struct weft_hasher weft_hasher;

/// Starts hashing, or sets `*hasher` to NULL. Errors: WEFT_NO_MEMORY.
WEFT_API weft_result weft_hasher_create(weft_bus *bus, weft_hasher **hasher);

/// Ignores NULL.
WEFT_API void weft_hasher_destroy(weft_hasher *hasher);

/// A hash of all events so far, with their amendments, tails and parts; of delays and of what
/// cancels stopped; and of where frames ended. It does not depend on addresses, the order of
/// registration, the thread count or the platform. It may be asked for in a handler.
///
/// A rewind or a restore takes it back. A saved state holds the hash for any hasher that began at
/// the same place in the game, also in another process. Any other starts afresh.
WEFT_API uint64_t weft_hasher_value(const weft_hasher *hasher);

typedef struct weft_recorder weft_recorder;

/// Set either `path` or `last_frames`.
typedef struct weft_recorder_desc {
    const char *path;     ///< Where to write as the game goes, from a thread of its own.
    uint32_t last_frames; ///< Keep only so many, in memory, for weft_recorder_save. At most 2^20.
    /// Picks the types to record, and is asked once for each. Such a file cannot be replayed.
    bool (*filter)(const weft_type *type, void *user);
    void *user;
} weft_recorder_desc;

/// Starts recording, or sets `*recorder` to NULL. A slow disk makes the game wait. A full one fails
/// a frame with WEFT_FULL, and the file marks the gap. Errors, which leave any file as it was:
/// WEFT_INVALID, WEFT_NO_MEMORY; WEFT_UNAVAILABLE without the file or a thread. And WEFT_FULL.
WEFT_API weft_result weft_recorder_create(weft_bus *bus, const weft_recorder_desc *desc,
                                          weft_recorder **recorder);

/// Stores the bus's state with a copy of `size` bytes of the game's, so that a replay can start
/// here. Errors: those of weft_bus_save; WEFT_TOO_LARGE past 255 MiB in all; WEFT_INVALID.
WEFT_API weft_result weft_recorder_checkpoint(weft_recorder *recorder, const void *bytes,
                                              size_t size);

/// Writes the frames kept by `last_frames` and the one under way, and goes on recording. It may be
/// called in a handler. Errors, which leave any file as it was: WEFT_INVALID in the other mode;
/// WEFT_UNAVAILABLE; WEFT_FULL.
WEFT_API weft_result weft_recorder_save(weft_recorder *recorder, const char *path);

/// Waits until all is written, with the frame under way, and ends the file. Ignores NULL.
/// Errors: WEFT_FULL if the file has a gap.
WEFT_API weft_result weft_recorder_destroy(weft_recorder *recorder);

typedef struct weft_replay weft_replay;

/// Opens a recording, or sets `*replay` to NULL. The game must be in the state where it began, or
/// else seek. Until it is destroyed, the replay feeds in the recorded outside events, and holds
/// back live ones. A window's close stays live, as do cosmetic types that a recording cannot hold,
/// and outlets get the live resizes in place of the recorded ones. It leaves out frames that a
/// rewind abandoned, and follows the rewinds that the game makes now. Errors: WEFT_UNAVAILABLE,
/// WEFT_DAMAGED, WEFT_NEWER, WEFT_NO_MEMORY; WEFT_INVALID if filtered.
WEFT_API weft_result weft_replay_create(weft_bus *bus, const char *path, weft_replay **replay);

/// Ignores NULL.
WEFT_API void weft_replay_destroy(weft_replay *replay);

/// Call it before each frame. Gives that frame's `dt`, or returns false once the replay is over.
WEFT_API bool weft_replay_next(weft_replay *replay, double *dt);

/// What the game gave to weft_recorder_checkpoint. It lives until the replay's next seek.
typedef struct weft_checkpoint {
    const void *bytes; ///< Aligned to 16.
    size_t size;
} weft_checkpoint;

/// Rewinds the bus to the last checkpoint at or before `frame`, or if there is none to the first.
/// The game loads its own state from `*checkpoint`, and plays on from weft_bus_frame. A replay that
/// was over goes on too. Errors, which change nothing: WEFT_UNAVAILABLE if there is no checkpoint
/// or the file cannot seek; WEFT_DAMAGED; and those of weft_bus_rewind.
WEFT_API weft_result weft_replay_seek(weft_replay *replay, uint64_t frame,
                                      weft_checkpoint *checkpoint);

/// Shows `watcher` the live outside events that the replay holds back, for the camera and the keys
/// of whoever is watching. Its writer has ended, and it must not call the bus. NULL shows nobody.
WEFT_API void weft_replay_set_watcher(weft_replay *replay, weft_handler *watcher, void *user);

/// In place of a frame, while the replay is paused: takes in live outside events, and leaves the
/// simulation as it is. Errors: as weft_dispatch.
WEFT_API weft_result weft_replay_poll(weft_replay *replay);

/// Why it is over, which has been logged: WEFT_DIVERGED at the first event that differs,
/// WEFT_CONFLICT if a type's layout has changed or an outside event cannot be fed,
/// WEFT_UNDESCRIBED, WEFT_DAMAGED at damage or a gap, WEFT_NO_MEMORY. WEFT_OK while it runs and at
/// the end of the file, also of one that was cut short.
WEFT_API weft_result weft_replay_result(const weft_replay *replay);

WEFT_END_C
#endif
