// What Weft's other libraries need of the bus beyond its public calls. It is not installed, and any
// of it may change. Unless it says otherwise, a call belongs to the bus thread.
#pragma once

#include "../include/weft/weft.h"

// weft_bus_next_id, from a count of its own.
WEFT_API uint64_t weft_bus_next_library_id_(weft_bus *bus);

// weft_bus_fail that leaves the frame's report as it is.
WEFT_API weft_result weft_bus_warn_(weft_bus *bus, weft_result code, const char *call,
                                    const char *format, ...);

// The newest tether that has this `cut`, or NULL.
WEFT_API weft_tether_ *weft_bus_tied_(weft_bus *bus, void (*cut)(weft_tether_ *tether));

WEFT_API const weft_thread_hooks *weft_bus_thread_hooks_(const weft_bus *bus);

// Makes the frames from here on new ones.
WEFT_API void weft_bus_forget_future_(weft_bus *bus);

// Whether anything subscribes to this very key.
WEFT_API bool weft_bus_has_key_listener_(const weft_bus *bus, const weft_type *type, uint64_t key);

// For a scene that has been saved. The first silences the subscriptions to a key, which end after
// 256 new frames. The second brings them back, or else makes sure that nothing does. The third ends
// all that `by` has silenced.
WEFT_API void weft_bus_suspend_key_(weft_bus *bus, const char *space, uint64_t key, const void *by);
WEFT_API void weft_bus_resume_key_(weft_bus *bus, const char *space, uint64_t key, bool resumes);
WEFT_API void weft_bus_end_suspended_(weft_bus *bus, const void *by);

// A walk over a type's fields, with the members of its structs in their place.
typedef struct weft_field_walk_ {
    struct {
        const weft_field *at;
        uint32_t offset, item, name_bytes;
    } levels[WEFT_MAX_NESTING_ + 1];
    uint32_t depth;
    bool forgets; // Whether a list has ended so.
    weft_field field, tail;
    char name[160];
} weft_field_walk_;

// Each gives a field that lives until the next, or NULL at the end. What is nested too deep or
// malformed comes with an unknown kind, and a name that is too long is cut, but stays too long.
WEFT_API const weft_field *weft_fields_first_(weft_field_walk_ *walk, const weft_type *type);
WEFT_API const weft_field *weft_fields_next_(weft_field_walk_ *walk);

#define WEFT_FOR_FIELDS_(field, walk, type)                               \
    for (const weft_field *field = weft_fields_first_(walk, type); field; \
         (field) = weft_fields_next_(walk))

// Keeps a registered type from being taken off the bus, and says why in static words. A call with
// NULL undoes one such.
WEFT_API void weft_bus_need_type_(weft_bus *bus, const weft_type *type, const char *why);

// A walk over all that a payload holds: each field, and then any tail that no field covers.
typedef struct weft_values_ {
    const weft_field *field; // NULL for such a tail.
    const unsigned char *bytes;
    size_t size;
    const unsigned char *payload;
    size_t payload_size, covered;
    weft_field_walk_ fields;
} weft_values_;

// Both return false at the end.
WEFT_API bool weft_values_first_(weft_values_ *at, const weft_type *type, const void *payload,
                                 size_t size);
WEFT_API bool weft_values_next_(weft_values_ *at);

#define WEFT_FOR_VALUES_(at, type, payload, size)                                   \
    for (bool weft_more_ = weft_values_first_(at, type, payload, size); weft_more_; \
         weft_more_ = weft_values_next_(at))

// What a save knows the layout of a bus's copy of a type by, and whether that has a saved layout,
// or had it before it gained fields.
WEFT_API uint64_t weft_type_fingerprint_(const weft_type *type);
WEFT_API bool weft_type_matches_(const weft_type *type, uint64_t fingerprint);

// Whether the fields of a valid descriptor account for every member.
WEFT_API bool weft_type_is_described_(const weft_type *type);

// Fails `call` with WEFT_UNDESCRIBED unless they do so for this payload, or the type is cosmetic.
// `type` is the bus's copy. Thread: the bus thread.
WEFT_API weft_result weft_bus_check_described_(weft_bus *bus, const weft_type *type,
                                               const void *payload, size_t size, const char *call);

// A hash of a payload's values and its type's name. `type` is the bus's copy. Thread: as above.
WEFT_API uint64_t weft_bus_digest_(const weft_bus *bus, const weft_type *type, const void *payload,
                                   size_t size);

// What has become of an event. Live ones are from outside, and not from a replay.
enum { WEFT_LIVE_ = 1, WEFT_GATED_ = 2, WEFT_DISCARDED_ = 4 };

// For a library that stands between the devices and the game. Its functions may post and feed.
typedef struct weft_porter_ {
    // Gets each live event in order, before any gate, and may fill it in. Gets an event again, or
    // any other, when a gate or a discard is about to drop it. It may be NULL, as may the next.
    void (*hear)(weft_event *event, unsigned fate, void *user);
    // Before each of the game's dispatches that lets live events come to the gate.
    void (*prompt)(bool replaying, void *user);
} weft_porter_;

WEFT_API weft_result weft_bus_add_porter_(weft_bus *bus, const weft_porter_ *porter, void *user,
                                          const void *owner);
