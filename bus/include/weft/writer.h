// Publishing: writers, forks and posts. Include <weft/weft.h> rather than this file.
//
// No call in this file blocks, locks, allocates, logs or enters the kernel. A failure is returned
// at once, and is counted and logged by the next dispatch. Rule 10 of the manual has two
// exceptions: a thread's first call on some systems, and a post that wakes a sleeping bus thread.
#ifndef WEFT_WRITER_H
#define WEFT_WRITER_H

#include "type.h"

#include <string.h>

WEFT_BEGIN_C

/// A place in a writer's order, kept until the next dispatch for work that runs elsewhere.
/// A plain value: copy it to any thread, and drop it when done.
typedef struct weft_fork {
    weft_bus *bus_;
    uint64_t id_;
    uint64_t cause_;
    uint32_t epoch_;
    uint32_t flags_;
} weft_fork;

/// Where the next payload of one batched type goes.
typedef struct weft_bin_ {
    uint32_t cursor, limit;
    uint16_t record, end, next, grant;
} weft_bin_;

/// What code publishes through. It has one owner at a time, and may move to another thread or
/// address with that owner. Never use two copies of one.
typedef struct weft_writer {
    unsigned char *cursor_;
    unsigned char *limit_;
    unsigned char *span_limit_;
    const uint32_t *shapes_;
    weft_bin_ *bins_;
    struct weft_lane_ *lane_;
    uint32_t bin_bytes_;
    uint32_t span_type_;
    uint32_t span_offset_;
    uint32_t part_;
    uint64_t index_;
    weft_fork fork_;
    uint32_t call_;
    weft_result failure_;
} weft_writer;

/// Flushes the writer, and keeps a place behind its events for writers begun on the fork.
/// Thread: the writer's owner. Progress: lock-free.
/// Errors: a fork that gets no memory gives writers that return WEFT_FULL, except for critical
/// types.
WEFT_API weft_fork weft_writer_fork(weft_writer *parent);

/// The fork with a name for the work that it is given to, which recordings show as the publisher of
/// its events. The text is copied. Thread: any. Progress: lock-free.
WEFT_API weft_fork weft_fork_named(weft_fork fork, const char *name);

/// A writer whose events appear at the fork's place, by ascending `index`. Indexes may be sparse,
/// and must be distinct within the fork. Thread: any. Progress: wait-free.
WEFT_API weft_writer weft_writer_begin(weft_fork fork, uint64_t index);

/// A writer for a thread outside the frame. Its events are in causal order with posts.
/// Thread: any. Progress: wait-free.
WEFT_API weft_writer weft_writer_open(weft_bus *bus);

/// Makes the writer's events visible to the next dispatch, all at once. The writer stays usable.
/// Thread: the writer's owner. Progress: wait-free. Errors: WEFT_ENDED.
WEFT_API weft_result weft_writer_flush(weft_writer *writer);

/// Flushes the writer and ends it. The bus's own writer is only flushed.
/// Thread: the writer's owner. Progress: wait-free. Errors: WEFT_ENDED.
WEFT_API weft_result weft_writer_end(weft_writer *writer);

/// Publishes a copy of `size` bytes, which must be at least the type's size.
/// Thread: the writer's owner. Progress: lock-free.
/// Errors: WEFT_FULL, WEFT_UNREGISTERED, WEFT_TOO_LARGE, WEFT_INVALID, WEFT_ENDED.
WEFT_API weft_result weft_writer_publish(weft_writer *writer, const weft_type *type,
                                         const void *payload, size_t size);

/// Publishes an event of `size` bytes for the caller to fill in place, before the writer next
/// flushes, forks or ends. Returns NULL on failure, and weft_writer_failure says why.
/// Thread, progress and errors: as weft_writer_publish.
WEFT_API void *weft_writer_emplace(weft_writer *writer, const weft_type *type, size_t size);

/// Why the writer last refused an event, or WEFT_OK if it never has. Thread: the writer's owner.
WEFT_API weft_result weft_writer_failure(const weft_writer *writer);

/// Publishes one outside event, visible on return. Thread: any.
/// Progress and errors: as weft_writer_publish.
WEFT_API weft_result weft_bus_post(weft_bus *bus, const weft_type *type, const void *payload,
                                   size_t size);

/// Publishes one event at a fork's place, with no writer, visible on return. Such events appear by
/// ascending `key`, and before a writer with that index. Equal keys are ordered by the type's name
/// and then by its fields; a tie that those cannot settle counts in the report's
/// `duplicates`. Thread: any. Progress and errors: as weft_writer_publish.
WEFT_API weft_result weft_fork_publish(weft_fork fork, uint64_t key, const weft_type *type,
                                       const void *payload, size_t size);

/// Declares the struct `T` as an event type. It goes in a header, after the struct.
#define WEFT_DECLARE(T) WEFT_DECLARE_(T, sizeof(T), )

/// Declares `T` as an event type without a payload. It needs no struct.
#define WEFT_DECLARE_SIGNAL(T) WEFT_DECLARE_SIGNAL_(T, )

/// The same two for a type that one shared library defines and others use. `api` is that library's
/// macro for exporting and importing.
#define WEFT_DECLARE_API(T, api) WEFT_DECLARE_(T, sizeof(T), api)
#define WEFT_DECLARE_SIGNAL_API(T, api) WEFT_DECLARE_SIGNAL_(T, api)

/// WEFT_DEFINE(T, options...) defines a declared type, in one source file. The options are
/// designators for weft_type, such as `.batched = true`.
#define WEFT_DEFINE(...) WEFT_DEFINE_(__VA_ARGS__, )

/// weft_publish(writer, T, designators...) is weft_writer_publish for a declared type, inline.
#define weft_publish(writer, ...) \
    weft_publish_as(writer, weft_typeof(WEFT_FIRST_(__VA_ARGS__)), __VA_ARGS__)

/// weft_publish_as(writer, type, T, designators...) publishes, inline, a `type` that is chosen at
/// run time and has the layout of the declared type `T`.
#define weft_publish_as(writer, type, ...) \
    WEFT_JOIN_(WEFT_FIRST_(__VA_ARGS__), _weft_publish)(writer, type, &WEFT_VALUE_(__VA_ARGS__))

/// weft_publish for an existing struct.
#define weft_publish_value(writer, T, pointer) \
    WEFT_JOIN_(T, _weft_publish)(writer, weft_typeof(T) + 0 * WEFT_PLAIN_SIZEOF_(T), pointer)

/// weft_writer_emplace for a declared type. `size` counts the struct and the bytes that follow it.
#define weft_emplace(writer, T, size) ((T *)weft_writer_emplace(writer, weft_typeof(T), size))

/// weft_post(bus, T, designators...) is weft_bus_post for a declared type.
#define weft_post(bus, ...) weft_bus_post(bus, WEFT_EVENT_(__VA_ARGS__))

/// weft_post for an existing struct.
#define weft_post_value(bus, T, pointer) \
    weft_bus_post(bus, weft_typeof(T), 1 ? (pointer) : (const T *)NULL, WEFT_PLAIN_SIZEOF_(T))

/// weft_publish_at(fork, key, T, designators...) is weft_fork_publish for a declared type.
#define weft_publish_at(fork, key, ...) weft_fork_publish(fork, key, WEFT_EVENT_(__VA_ARGS__))

/// weft_publish_at for an existing struct.
#define weft_publish_value_at(fork, key, T, pointer)                              \
    weft_fork_publish(fork, key, weft_typeof(T), 1 ? (pointer) : (const T *)NULL, \
                      WEFT_PLAIN_SIZEOF_(T))

// The rest of this file is the inline path.

// (T){designators...}, or (T){0} when there are none, since C11 has no empty braces. WEFT_NONE_
// is in second place only then, and shifts the choice by expanding to two arguments.
#define WEFT_VALUE_(...) \
    WEFT_SECOND_(WEFT_SECOND_(__VA_ARGS__, WEFT_NONE_)(), WEFT_FILLED_)(__VA_ARGS__)
#define WEFT_NONE_() ~, WEFT_ZEROED_
#define WEFT_ZEROED_(T) ((T){0})
#define WEFT_FILLED_(T, ...) ((T){__VA_ARGS__})

// The type, payload and size arguments of an exported function.
#define WEFT_EVENT_(...)                                              \
    weft_typeof(WEFT_FIRST_(__VA_ARGS__)), &WEFT_VALUE_(__VA_ARGS__), \
        WEFT_PLAIN_SIZEOF_(WEFT_FIRST_(__VA_ARGS__))

#define WEFT_DEFINE_(T, ...)                                     \
    weft_type T##_weft_type = {.abi_ = WEFT_ABI_,                \
                               .symbol_ = #T,                    \
                               .size = WEFT_SIZEOF_(T),          \
                               .alignment = WEFT_ALIGNOF_(T),    \
                               .mark_members_ = WEFT_MARKER_(T), \
                               __VA_ARGS__}

#define WEFT_DECLARE_SIGNAL_(T, api) \
    typedef struct T {               \
        char nothing_;               \
    } T;                             \
    WEFT_DECLARE_(T, 0, api)

// Builds a payload in place, for C++.
typedef void weft_builder_(void *place, void *from);
WEFT_API weft_result weft_fork_build_(weft_fork fork, uint64_t key, const weft_type *type,
                                      size_t size, weft_builder_ *build, void *from);

// Notes an emit that found no current writer, and returns WEFT_ENDED.
WEFT_API weft_result weft_emit_lost_(const weft_type *type);

#define WEFT_NOT_PLAIN_                                                                 \
    "Use an event of plain data here, with an id in place of a string or a container, " \
    "since this copies payloads as bytes."

// C++ finds a type's descriptor and size by overloading. The tag keeps two names of one struct
// apart. There the inline path is a template, so that only its use needs a plain payload.
#ifdef WEFT_CPP17_
#define WEFT_DECLARE_END_(T)                                                                      \
    extern "C++" [[maybe_unused]] inline weft_type *weft_type_of_(const T *,                      \
                                                                  T##_weft_tag = T##_weft_size) { \
        return &T##_weft_type;                                                                    \
    }                                                                                             \
    extern "C++" [[maybe_unused]] inline weft_size_<T##_weft_size, T> weft_size_of_(              \
        const T *, T##_weft_tag = T##_weft_size) {                                                \
        return {};                                                                                \
    }                                                                                             \
    static_assert(true)
#define WEFT_FOR_PLAIN_(T)                       \
    extern "C++" template <class weft_same_ = T> \
    WEFT_ALWAYS_INLINE_
#define WEFT_PLAIN_(T) typename weft_plain_<weft_same_>::type
#define WEFT_PLAIN_SIZEOF_(T) (0 * sizeof(weft_plain_<T>) + WEFT_SIZEOF_(T))
extern "C++" template <size_t size, class T>
struct weft_size_ {
    static constexpr size_t value = size;
    using type = T;
};
extern "C++" template <class T>
struct weft_plain_ {
    static_assert(::weft::detail::is_plain<T>, WEFT_NOT_PLAIN_);
    using type =
        std::conditional_t<::weft::detail::is_plain<T>, T, char>; // So that no error follows.
};
#else
#ifdef __cplusplus
#define WEFT_DECLARE_END_(T) static_assert(sizeof(T) != 0, "The struct must be complete")
#else
#define WEFT_DECLARE_END_(T) \
    WEFT_DEFINE_MARKER_(T) _Static_assert(sizeof(T) != 0, "The struct must be complete")
#endif
#define WEFT_FOR_PLAIN_(T) WEFT_INLINE_
#define WEFT_PLAIN_(T) T
#define WEFT_PLAIN_SIZEOF_(T) WEFT_SIZEOF_(T)
#endif

// A function for each type checks the payload's type, evaluates the arguments (which may publish)
// before space is reserved, and lets the compiler store each field straight into the slab.
#define WEFT_DECLARE_(T, size, api)                                                      \
    enum T##_weft_tag{T##_weft_size = (size)};                                           \
    extern api weft_type T##_weft_type;                                                  \
    WEFT_FOR_PLAIN_(T)                                                                   \
    weft_result T##_weft_publish(weft_writer *weft_writer_, const weft_type *weft_type_, \
                                 const T *weft_value_) {                                 \
        if (!weft_enter_(weft_writer_, WEFT_CALL_PUBLISH_)) return WEFT_BUSY;            \
        weft_room_ weft_at_;                                                             \
        bool weft_ok_ =                                                                  \
            weft_reserve_(weft_writer_, weft_type_, size, WEFT_ALIGNOF_(T), &weft_at_);  \
        if (weft_ok_ && (size) != 0)                                                     \
            *(WEFT_PLAIN_(T) *)weft_at_.payload = *(const WEFT_PLAIN_(T) *)weft_value_;  \
        weft_writer_->cursor_ = weft_at_.cursor;                                         \
        weft_leave_(weft_writer_);                                                       \
        return weft_ok_ ? WEFT_OK : weft_writer_->failure_;                              \
    }                                                                                    \
    WEFT_FOR_PLAIN_(T)                                                                   \
    weft_result T##_weft_emit(weft_writer *weft_writer_, const T *weft_value_) {         \
        if (!weft_writer_) return weft_emit_lost_(&T##_weft_type);                       \
        return T##_weft_publish(weft_writer_, &T##_weft_type,                            \
                                (const T *)(const WEFT_PLAIN_(T) *)weft_value_);         \
    }                                                                                    \
    WEFT_DECLARE_END_(T)

// A bus has one shape for each type, so that one comparison proves the type registered, the size
// right and the inline path allowed. The high half is the size. The low half is the alignment, or
// WEFT_SHAPE_BATCHED_ plus the offset of the type's bin. Zero leads to the slow path.
#define WEFT_SHAPE_BATCHED_ 0x8000U

// In a fork's flags: its writers refuse everything.
#define WEFT_FORK_ENDED_ 0x8000U

// Its name holds WEFT_ABI_, so code that was compiled for another layout of writers cannot link.
#define WEFT_RESERVE_SLOWLY_ WEFT_JOIN_(WEFT_JOIN_(weft_writer_reserve_abi, WEFT_ABI_), _)
WEFT_API void *WEFT_RESERVE_SLOWLY_(weft_writer *writer, const weft_type *type, size_t size);

// Without NDEBUG, a writer holds the number of the call that it is in, so that a second thread
// which enters is named and refused. The accesses are plain: only a wrong program races on them.
enum { WEFT_CALL_PUBLISH_ = 1 };

WEFT_API void weft_writer_clash_(weft_writer *writer, uint32_t call, uint32_t other);

#ifdef NDEBUG
#define weft_enter_(writer, call) true
#define weft_leave_(writer) ((void)0)
#else
WEFT_INLINE_ bool weft_enter_(weft_writer *writer, uint32_t call) {
    uint32_t other = *(volatile uint32_t *)&writer->call_;
    if (other)
        weft_writer_clash_(writer, call, other);
    else
        *(volatile uint32_t *)&writer->call_ = call;
    return !other;
}

WEFT_INLINE_ void weft_leave_(weft_writer *writer) {
    *(volatile uint32_t *)&writer->call_ = 0;
}
#endif

WEFT_INLINE_ size_t weft_stride_(size_t size, size_t offset) {
    return offset + ((size + 7) & ~(size_t)7);
}

WEFT_INLINE_ size_t weft_offset_(const void *place, size_t alignment) {
    size_t offset = sizeof(weft_event);
    return alignment > offset ? offset + ((0 - ((uintptr_t)place + offset)) & (alignment - 1))
                              : offset;
}

// Writes a header at `place`, and returns it.
WEFT_INLINE_ weft_event *weft_lay_out_(void *place, uint32_t type, size_t size, size_t alignment) {
    size_t offset = weft_offset_(place, alignment);
    // Built as a word, since compilers store a struct member by member.
    weft_event parts[] = {
        {1, 0, 0, 0}, {0, (uint16_t)size, (uint16_t)offset, (uint16_t)weft_stride_(size, offset)}};
    uint64_t one, rest;
    memcpy(&one, &parts[0], sizeof one);
    memcpy(&rest, &parts[1], sizeof rest);
    rest += one * type;
    return (weft_event *)memcpy(place, &rest, sizeof rest);
}

// Where a payload goes, and the writer's next cursor. Storing that last, on every path, lets a
// compiler keep it in a register through a loop.
typedef struct weft_room_ {
    void *payload;
    unsigned char *cursor;
} weft_room_;

WEFT_INLINE_ bool weft_fits_(const unsigned char *cursor, size_t bytes,
                             const unsigned char *limit) {
    return (uintptr_t)cursor + bytes <= (uintptr_t)limit;
}

WEFT_INLINE_ bool weft_take_(weft_room_ *room, size_t offset, size_t bytes) {
    WEFT_PREFETCH_TO_WRITE_((const char *)((uintptr_t)room->cursor + 512));
    room->payload = room->cursor + offset;
    room->cursor += bytes;
    return true;
}

WEFT_INLINE_ bool weft_reserve_(weft_writer *writer, const weft_type *type, size_t size,
                                size_t alignment, weft_room_ *room) {
    // A writer that has any of these three kinds of room has its shapes, too.
    uint32_t id = type->id_;
    unsigned char *cursor = room->cursor = writer->cursor_;
    if (alignment < sizeof(weft_event)) alignment = sizeof(weft_event);
    if (WEFT_LIKELY_(weft_fits_(cursor, weft_stride_(size, alignment), writer->limit_) &&
                     writer->shapes_[id] == (size << 16 | alignment))) {
        size_t offset = weft_offset_(cursor, alignment);
        weft_lay_out_(cursor, id, size, alignment);
        return weft_take_(room, offset, weft_stride_(size, offset));
    }
    if (size && writer->span_type_ == (size << 16 | id)) {
        if (WEFT_LIKELY_(weft_fits_(cursor, size, writer->span_limit_)))
            return weft_take_(room, 0, size);
    } else if (size && writer->bin_bytes_) {
        uint32_t offset = writer->shapes_[id] - (uint32_t)(size << 16 | WEFT_SHAPE_BATCHED_);
        if (WEFT_LIKELY_(offset < writer->bin_bytes_)) {
            weft_bin_ *bin = (weft_bin_ *)(void *)((unsigned char *)writer->bins_ + offset);
            uint32_t at = bin->cursor;
            if (WEFT_LIKELY_(at < bin->limit)) {
                bin->cursor = at + (uint32_t)size;
                room->payload = (unsigned char *)writer->bins_ + at;
                return true;
            }
        }
    }
    room->payload = WEFT_RESERVE_SLOWLY_(writer, type, size);
    room->cursor = writer->cursor_;
    return room->payload != NULL;
}

WEFT_END_C
#endif
