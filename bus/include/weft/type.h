// Event types, and the events that handlers get. Include <weft/weft.h> rather than this file.
#ifndef WEFT_TYPE_H
#define WEFT_TYPE_H

#include "field.h"

WEFT_BEGIN_C

enum {
    WEFT_MAX_TYPES = 8191,         ///< Distinct types in one process, over all its buses.
    WEFT_MAX_BATCHED_TYPES = 1024, ///< Batched types on one bus.
    WEFT_MAX_PAYLOAD_BYTES = 32768,
    WEFT_MAX_ALIGNMENT = 64,
    WEFT_MAX_NAME_BYTES = 127, ///< Of a type, a field or a key's space.
    WEFT_MAX_FIELDS = 255,
};

/// Bits for weft_type's `categories`. WEFT_CATEGORY_USER(0) to (55) are yours.
enum {
    WEFT_CATEGORY_APPLICATION = 1 << 0,
    WEFT_CATEGORY_INPUT = 1 << 1,
    WEFT_CATEGORY_KEYBOARD = 1 << 2,
    WEFT_CATEGORY_MOUSE = 1 << 3,
    WEFT_CATEGORY_MOUSE_BUTTON = 1 << 4,
    WEFT_CATEGORY_GAMEPAD = 1 << 5,
    WEFT_CATEGORY_OBJECT = 1 << 6,
    WEFT_CATEGORY_FIRST_USER = 1 << 8,
};
#define WEFT_CATEGORY_USER(n) ((uint64_t)WEFT_CATEGORY_FIRST_USER << (n))

struct weft_type;

// Shows `visit` what follows the struct of a payload: values of the bus's types, and with a NULL
// type plain bytes. Of those, only the ones that `count` are hashed.
typedef void weft_rest_visit_(const struct weft_type *type, const void *bytes, size_t size,
                              bool count, void *user);
typedef void weft_rest_walk_(const weft_bus *bus, const void *payload, size_t size,
                             weft_rest_visit_ *visit, void *user);

/// Describes an event type. WEFT_DEFINE makes one; for a type made at run time, fill one in and
/// pass it to weft_bus_register. The bus copies it, strings included.
typedef struct weft_type {
    uint32_t id_;        ///< Set by registration.
    uint32_t abi_;       ///< Set by WEFT_DEFINE, so that a stale plugin is refused.
    const char *symbol_; ///< The struct's name, used when `name` is NULL.
    size_t size;         ///< Of the payload; zero for a signal.
    size_t alignment;    ///< A power of two that divides `size`. Zero: the largest up to 8.
    const char *name;    ///< What the type is known by.
    bool batched;        ///< Packed, and delivered in spans after a wave's other events.
    bool critical;       ///< May draw on the reserve, and its newest event always reaches outlets.
    bool command;        ///< Has exactly one handler.
    uint32_t keep_last;  ///< Deliver only a wave's last so many, for each key if it has one.
    uint64_t categories;
    const weft_field *fields;    ///< For text, hashes, recordings and saves; see WEFT_FIELDS.
    weft_key key;                ///< For subscriptions to one target; see WEFT_KEY.
    bool owning_;                ///< Set in C++ for a type that cannot be copied as bytes.
    bool addressed_;             ///< Set if a loaded event must find the receiver of its key.
    bool for_outlets_;           ///< Set if outlets need the live events, even during a replay.
    bool found_names_;           ///< Set if the names of its fields are no part of its layout.
    uint32_t twin_;              ///< Set in C++: how many other types have its name and layout.
    weft_kind tail_;             ///< Set in C++: what follows the struct.
    weft_rest_walk_ *walk_rest_; ///< Set if what follows the struct holds other payloads.
    const weft_field *(*find_fields_)(void);         ///< Set in C++, in place of `fields`.
    bool (*mark_members_)(void *bytes, size_t size); ///< Zeroes only the padding, if it can.
} weft_type;

/// The header in front of a payload. Read it through the functions below. It lives, like the
/// payload, until the handler returns.
typedef struct weft_event {
    uint16_t type_;
    uint16_t size_;
    uint16_t offset_; ///< From the header to the payload.
    uint16_t stride_; ///< From the header to the next one.
} weft_event;

/// Makes a type known to a bus. Registering the same name and layout again does nothing more.
/// `size` and `alignment` are the payload's as the caller was compiled, and must be the type's.
/// A descriptor that was changed and is then refused no longer stands for the type that it was.
/// Thread: the bus thread; jobs may be publishing other types.
/// Errors: WEFT_INVALID, WEFT_TOO_LARGE, WEFT_CONFLICT, WEFT_LIMIT, WEFT_NO_MEMORY.
WEFT_API weft_result weft_bus_register(weft_bus *bus, weft_type *type, size_t size,
                                       size_t alignment);

/// Takes a type off a bus, so that its name can be registered with another layout. Its waiting
/// events are discarded and counted, and its subscriptions and its release hook end. The bus keeps
/// its copy of the descriptor, for whoever still has an event of it. Thread: the bus thread, while
/// no other is publishing the type or holds unflushed events of it. Errors: WEFT_UNREGISTERED,
/// WEFT_BUSY in a handler; WEFT_CONFLICT while it has a reader or is a scene's component.
WEFT_API weft_result weft_bus_unregister(weft_bus *bus, const weft_type *type);

/// A type's name, or "" for NULL. It lives as long as the descriptor. Thread: any.
WEFT_API const char *weft_type_name(const weft_type *type);

/// The bus's copy of the type with this name, or NULL. Its fields have no structs left. It lives as
/// long as the bus, and serves wherever a type is asked for. Thread: the bus thread.
WEFT_API const weft_type *weft_bus_find_type(const weft_bus *bus, const char *name);

/// The bus's `nth` type in order of name, or NULL past the last. It lives as long as the bus.
/// Thread: the bus thread.
WEFT_API const weft_type *weft_bus_type_at(const weft_bus *bus, size_t nth);

/// The bus's copy of the event's type. It lives as long as the bus. Thread: any that has the event.
WEFT_API const weft_type *weft_event_type(const weft_bus *bus, const weft_event *event);

/// The payload, or NULL if the event has another type than `type`. With a NULL `type`, any will do.
/// It lives as long as the event. Thread: any that has the event.
WEFT_API const void *weft_event_payload(const weft_event *event, const weft_type *type);

/// The payload's size: the type's, or more if the event was emplaced so. Thread: as above.
WEFT_API size_t weft_event_size(const weft_event *event);

/// weft_event_payload, to change the payload for the handlers and outlets that follow.
/// Thread: the event's handler.
WEFT_API void *weft_event_amend(const weft_event *event, const weft_type *type);

/// Whether the event's type has any of these categories. Thread: any that has the event.
WEFT_API bool weft_event_in(const weft_bus *bus, const weft_event *event, uint64_t categories);

/// weft_event_amend for a declared type.
#define weft_amend(event, T) ((T *)weft_event_amend(event, weft_typeof(T)))

/// The descriptor of a declared type.
#define weft_typeof(T) (&WEFT_JOIN_(T, _weft_type))

/// weft_bus_register for a declared type.
#define weft_register(bus, T) \
    weft_bus_register(bus, weft_typeof(T), WEFT_SIZEOF_(T), WEFT_ALIGNOF_(T))

/// weft_event_payload for a declared type, inline.
#define weft_payload(event, T) \
    ((const T *)weft_payload_checked_(event, weft_typeof(T), WEFT_ALIGNOF_(T)))

/// weft_payload for a hot handler of one type. Only builds without NDEBUG check the type.
#ifdef NDEBUG
#define weft_payload_unchecked(event, T) ((const T *)weft_payload_(event, WEFT_ALIGNOF_(T)))
#else
#define weft_payload_unchecked(event, T) weft_payload(event, T)
#endif

// Gives a descriptor the id that registering it would. Returns whether it is valid.
WEFT_API bool weft_type_identify_(weft_type *type);

#define WEFT_SIZEOF_(T) ((size_t)WEFT_JOIN_(T, _weft_size))

WEFT_INLINE_ const void *weft_payload_(const weft_event *event, size_t alignment) {
    return (const char *)event + (alignment <= sizeof *event ? sizeof *event : event->offset_);
}

WEFT_INLINE_ const void *weft_payload_checked_(const weft_event *event, const weft_type *type,
                                               size_t alignment) {
    return WEFT_LIKELY_(event->type_ == type->id_) ? weft_payload_(event, alignment) : NULL;
}

WEFT_END_C
#endif
