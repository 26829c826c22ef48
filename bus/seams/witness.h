// What weft::trace needs of the bus beyond an observer. It is not installed, and any of it
// may change. Every call and callback belongs to the bus thread.
#pragma once

#include "library.h"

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

// Events that have been given to their handlers one after another, with the payloads as they were
// published. They differ in nothing else.
typedef struct weft_sighting_ {
    const weft_type *type;
    const unsigned char *payloads;
    uint64_t cause; // Zero, or see weft_cause_of_.
    uint32_t index, count, size, stride;
    weft_origin origin;
    bool cosmetic;
} weft_sighting_;

typedef struct weft_sightings_ {
    const weft_sighting_ *at;
    size_t count;
    uint32_t dispatch, wave;
    bool after_verdicts; // No event before these has a verdict still to come.
} weft_sightings_;

// What a cause stands for in a frame, and the number of its agent.
WEFT_API weft_cause weft_cause_of_(uint64_t cause, uint64_t frame, uint32_t *agent);

// A run of digests as one: a hash that takes each as `hash * K + digest` takes them all as
// `hash * scale + sum`. So it does not matter where one run ends and the next begins.
typedef struct weft_digests_ {
    uint64_t sum, scale;
} weft_digests_;

#define WEFT_ONLY_OUTLETS_ ((weft_verdict)3)

// More callbacks for an observer. Any may be NULL. The first three come many events at a time, and
// leave the typed loops as they are.
typedef struct weft_witness_ {
    // The simulation's events with their amendments, and its delays and cancels.
    void (*digests)(weft_digests_ events, weft_digests_ delays, void *user);
    // All events, with causes and agents. Later, each verdict other than WEFT_HANDLED, or
    // WEFT_ONLY_OUTLETS_ for an event that no handler took, but an outlet did.
    void (*sightings)(const weft_sightings_ *sightings, void *user);
    void (*verdict)(uint32_t index, bool cosmetic, weft_verdict verdict, void *user);
    void (*dispatch)(unsigned admits, void *user); // See WEFT_ADMIT_ALL_.
    void (*arrival)(const weft_arrival_ *arrival, void *user);
    weft_note_ (*note)(void *user);
    void (*saved)(uint64_t checksum, void *user);
    void (*restored)(const weft_past_ *past, void *user);
    void (*rewound)(const weft_past_ *past, void *user);
} weft_witness_;

// Copies a payload's values, with zeros for all else. `all_chars` keeps what follows the end of a
// text too. Returns whether the copy can stand in for the payload. In these three, `type` is the
// bus's copy.
WEFT_API bool weft_bus_copy_values_(const weft_bus *bus, const weft_type *type, void *to,
                                    const void *payload, size_t size, bool all_chars);

// Whether it can for any payload of the type's size, and whether that has nothing but values.
WEFT_API bool weft_type_is_whole_(const weft_type *type);
WEFT_API bool weft_type_is_dense_(const weft_type *type);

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

// Tells the witnesses of all events so far. Returns whether a handler is running.
WEFT_API bool weft_bus_catch_up_(weft_bus *bus);

// What a dispatch admits, beside what its own handlers publish. All else waits.
enum {
    WEFT_ADMIT_EARLIER_ = 1, // Late, carried and delayed events.
    WEFT_ADMIT_OWN_ = 2,     // Those of the bus's writer, and of work forked from it.
    WEFT_ADMIT_POSTS_ = 4,   // Live outside events,
    WEFT_ADMIT_FED_ = 8,     // and fed ones.
    WEFT_ADMIT_ALL_ = 15,
    WEFT_AFTER_SLEEP_ = 16, // For a witness: the game has slept in this frame.
};

// Has the frame under way count as one that follows a sleep.
WEFT_API void weft_bus_note_sleep_(weft_bus *bus);

// A dispatch that the game has not asked for. Its failures name `call`.
WEFT_API weft_result weft_bus_dispatch_some_(weft_bus *bus, unsigned admits, const char *call);

// Whether the game has published or cancelled anything of the simulation since its last dispatch.
// With `by_calls`, any other change to it counts too, such as a subscription or a restore.
WEFT_API bool weft_bus_has_acted_(weft_bus *bus, bool by_calls);

// What stands in for the outside world.
typedef struct weft_feeder_ {
    // Whether a live outside event gets in, and who is shown one that does not.
    bool (*admits)(const weft_type *type, bool fed, void *user);
    void (*refused)(const weft_event *event, void *user);
    // Before each of the game's dispatches, of which `last` ends the frame. It may feed, and make
    // dispatches of its own. Returns what the game's is to admit, in place of `admits`. It may be
    // NULL.
    unsigned (*prepare)(unsigned admits, bool last, const char *call, void *user);
} weft_feeder_;

// With NULL, it removes the feeder if that has this `user`.
WEFT_API void weft_bus_set_feeder_(weft_bus *bus, const weft_feeder_ *feeder, void *user);

// Publishes an arrival again. `writer` starts as an open one, and the caller ends it after the
// last.
WEFT_API void weft_bus_feed_(weft_bus *bus, weft_writer *writer, const weft_arrival_ *arrival);
