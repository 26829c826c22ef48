// What weft::trace needs of the bus beyond an observer. Nothing here is for programs, and any of it
// may change. Every call and callback belongs to the bus thread.
#ifndef WEFT_WITNESS_H
#define WEFT_WITNESS_H

#include "observer.h"

WEFT_BEGIN_C

typedef enum weft_arrival_kind_ {
    WEFT_ARRIVES_EVENT_,
    WEFT_ARRIVES_DELAY_,
    WEFT_ARRIVES_CANCEL_,
    WEFT_ARRIVES_REPEAT_,
} weft_arrival_kind_;

// Something from outside that has passed the gate, whatever becomes of it after that.
typedef struct weft_arrival_ {
    weft_arrival_kind_ kind;
    bool late; // It was forked from an open writer, and came after that place.
    bool fed;  // It came through weft_writer_feed.
    weft_when when;
    const weft_type *type; // NULL for a cancel.
    const void *payload;
    size_t size;
} weft_arrival_;

// A hash of where the game stands: its frame, and how many events have been observed in that.
WEFT_API uint64_t weft_bus_place_(const weft_bus *bus);

// Bytes that a saved state carries for a witness. Hashers have the even keys.
typedef struct weft_note_ {
    uint64_t key;
    const void *bytes;
    size_t size;
} weft_note_;

// A saved state that the bus has gone back to.
typedef struct weft_past_ {
    uint64_t checksum;
    const unsigned char *notes;
    size_t note_bytes;
} weft_past_;

// The note with this key, whose `bytes` are NULL if there is none.
WEFT_API weft_note_ weft_past_note_(const weft_past_ *past, uint64_t key);

// Events that were delivered one after another, and differ only in their payloads and verdicts.
typedef struct weft_series_ {
    weft_observation first; // Without its `event`. Its `payload` has them all, side by side.
    const uint8_t *verdicts;
    size_t count;
} weft_series_;

// More callbacks for an observer. Any may be NULL.
typedef struct weft_witness_ {
    // While every observer has this, most events come this way, and later, in place of `event` and
    // `verdict`.
    void (*series)(const weft_series_ *series, void *user);
    void (*dispatch)(unsigned admits, void *user); // See WEFT_ADMIT_ALL_.
    void (*arrival)(const weft_arrival_ *arrival, void *user);
    weft_note_ (*note)(void *user);
    void (*saved)(uint64_t checksum, void *user);
    void (*restored)(void *user);
    void (*rewound)(const weft_past_ *past, void *user);
    bool wants_agents; // In the observations' `agent_`, after weft_bus_keep_agents_.
} weft_witness_;

// A handler or a named job. Their numbers are below WEFT_AGENTS_, and zero is none.
typedef struct weft_agent_ {
    const char *name;    // NULL if no agent has the number.
    const char *handles; // A type's name, or for a job the empty string.
} weft_agent_;

enum { WEFT_AGENTS_ = 2048, WEFT_AGENT_BYTES_ = 100 };

// The first returns false if memory ran out. The count only rises.
WEFT_API bool weft_bus_keep_agents_(weft_bus *bus);
WEFT_API uint32_t weft_bus_agent_count_(weft_bus *bus);
WEFT_API weft_agent_ weft_bus_agent_(weft_bus *bus, uint32_t number);

// Tells the observers of all events so far, from a handler.
WEFT_API void weft_bus_end_series_(weft_bus *bus);

// What a dispatch admits, beside what its own handlers publish. All else waits.
enum {
    WEFT_ADMIT_EARLIER_ = 1, // Late, carried and delayed events.
    WEFT_ADMIT_OWN_ = 2,     // Those of the bus's writer, and of work forked from it.
    WEFT_ADMIT_POSTS_ = 4,   // Live outside events,
    WEFT_ADMIT_FED_ = 8,     // and fed ones.
    WEFT_ADMIT_ALL_ = 15,
};

// A dispatch that the game has not asked for. Its failures name `call`.
WEFT_API weft_result weft_bus_dispatch_some_(weft_bus *bus, unsigned admits, const char *call);

// Whether the game has published, cancelled, discarded or restored anything of the simulation since
// its last dispatch.
WEFT_API bool weft_bus_has_acted_(weft_bus *bus);

// What stands in for the outside world.
typedef struct weft_feeder_ {
    // Whether a live outside event gets in, and who is shown one that does not.
    bool (*admits)(const weft_type *type, bool fed, void *user);
    void (*refused)(const weft_event *event, void *user);
    // Before each of the game's dispatches, of which `last` ends the frame. It may feed, and make
    // dispatches of its own. Returns what the game's is to admit, in place of `admits`.
    unsigned (*prepare)(unsigned admits, bool last, const char *call, void *user);
} weft_feeder_;

// With NULL, it removes the feeder if that has this `user`.
WEFT_API void weft_bus_set_feeder_(weft_bus *bus, const weft_feeder_ *feeder, void *user);

// Publishes an arrival again. `writer` starts as an open one, and the caller ends it after the
// last.
WEFT_API void weft_bus_feed_(weft_bus *bus, weft_writer *writer, const weft_arrival_ *arrival);

WEFT_END_C
#endif
