// Writers, and the ways to send. Include <weft/weft.hpp> rather than this file.
//
// A payload with a destructor is built where it will lie, by a move if it is passed as a temporary.
// If it is refused, it is left as it was. Of a struct that is derived from an event type and has no
// declaration of its own, the base part is sent.
#ifndef WEFT_CPP_PUBLISH_HPP
#define WEFT_CPP_PUBLISH_HPP

#include "type.hpp"

#include <iterator>
#include <new>
#include <utility>

WEFT_BEGIN_CPP_

/// Owns a writer, and ends it. Let it go out of scope before the job counts as joined.
class Writer {
  public:
    Writer(const weft_fork &fork, uint64_t index) noexcept
        : writer_(weft_writer_begin(fork, index)) {}
    /// An open writer, for a thread outside the frame.
    explicit Writer(weft_bus *bus) noexcept : writer_(weft_writer_open(bus)) {}
    Writer(Writer &&other) noexcept : writer_(std::exchange(other.writer_, {})) {}
    Writer &operator=(Writer other) noexcept {
        std::swap(writer_, other.writer_);
        return *this;
    }
    ~Writer() {
        if (!(writer_.fork_.flags_ & WEFT_FORK_ENDED_)) weft_writer_end(&writer_);
    }
    operator weft_writer *() noexcept { return &writer_; }

  private:
    weft_writer writer_;
};

/// Sets the thread's current writer for a scope, and then puts the earlier one back.
class [[nodiscard]] WriterScope {
  public:
    /// One that lives elsewhere.
    explicit WriterScope(weft_writer *writer) noexcept
        : own_({}, 0), writer_(writer), before_(weft_writer_use(writer)) {}
    /// One of its own, which it ends: the first line of a task under any scheduler.
    WriterScope(const weft_fork &fork, uint64_t index) noexcept
        : own_(fork, index), writer_(own_), before_(weft_writer_use(own_)) {}
    WriterScope(const WriterScope &) = delete;
    WriterScope &operator=(const WriterScope &) = delete;
    ~WriterScope() { weft_writer_use(before_); }
    operator weft_writer *() const noexcept { return writer_; }

  private:
    Writer own_;
    weft_writer *writer_, *before_;
};

namespace detail {

// Picks the overloads that move.
template <class T>
using IfMoved =
    std::enable_if_t<!std::is_reference_v<T> && !std::is_const_v<T> && is_owning<std::decay_t<T>>,
                     int>;

template <class T>
struct CopiedEvent : AnyEvent<T> {
    static_assert(!is_owning<T> || std::is_copy_constructible_v<Payload<T>>,
                  "Pass this event with std::move, since it cannot be copied.");
};

template <class T>
const void *bytes_of(const T &payload) noexcept {
    return &reinterpret_cast<const char &>(static_cast<const Payload<T> &>(payload));
}

// A function that builds a payload at a place.
template <class T, class From>
auto maker(From &&from) noexcept {
    return [&from](void *place) noexcept {
        if constexpr (std::is_constructible_v<Payload<T>, From>) {
            if (size_of<T> != 0) ::new (place) Payload<T>(std::forward<From>(from));
        } else if constexpr (!is_owning<T>) { // An array, or what can only be moved.
            memcpy(place, bytes_of<T>(from), size_of<T>);
        }
    };
}

template <class Make>
void call_maker(void *place, void *make) noexcept {
    (*static_cast<Make *>(make))(place);
}

template <class Make>
weft_result build(weft_writer *writer, const weft_type *type, size_t size, Make make) noexcept {
    void *place = weft_writer_emplace(writer, type, size);
    if (!place) return weft_writer_failure(writer);
    make(place);
    return WEFT_OK;
}

template <class Make>
weft_result build_at(const weft_fork &fork, uint64_t key, const weft_type *type, size_t size,
                     Make make) noexcept {
    return weft_fork_build_(fork, key, type, size, call_maker<Make>, &make);
}

template <class Make>
weft_sent build_sent(weft_bus *bus, const weft_type *type, size_t size, Make make) noexcept {
    return weft_bus_send_built_(bus, type, size, call_maker<Make>, &make);
}

constexpr size_t tail_offset(size_t head_size, size_t alignment) noexcept {
    return (head_size + alignment - 1) / alignment * alignment;
}

} // namespace detail

template <class T>
WEFT_ALWAYS_INLINE_ weft_result publish(weft_writer *writer, const T &payload) noexcept {
    using Stored = detail::Payload<T>;
    const weft_type *type = detail::CopiedEvent<T>::type();
    if constexpr (detail::is_owning<T> || !std::is_copy_constructible_v<Stored>) {
        return detail::build(writer, type, sizeof(Stored), detail::maker<T>(payload));
    } else {
        if (!weft_enter_(writer, WEFT_CALL_PUBLISH_)) return WEFT_BUSY;
        weft_room_ room;
        bool ok = weft_reserve_(writer, type, detail::size_of<T>, alignof(Stored), &room);
        if (ok && detail::size_of<T> != 0)
            ::new (room.payload) Stored(static_cast<const Stored &>(payload));
        writer->cursor_ = room.cursor;
        weft_leave_(writer);
        return ok ? WEFT_OK : writer->failure_;
    }
}

template <class T, detail::IfMoved<T> = 0>
weft_result publish(weft_writer *writer, T &&payload) noexcept {
    return detail::build(writer, detail::AnyEvent<T>::type(), detail::size_of<T>,
                         detail::maker<T>(std::forward<T>(payload)));
}

/// Publishes an event that is built in place from `arguments`, by a constructor or member by
/// member.
template <class T, class... Arguments>
weft_result emplace(weft_writer *writer, Arguments &&...arguments) noexcept {
    const weft_type *type = detail::WholeEvent<T>::type();
    if constexpr (detail::size_of<T> == 0)
        return weft_writer_publish(writer, type, nullptr, 0);
    else
        return detail::build(writer, type, sizeof(T), [&](void *place) {
            if constexpr (std::is_aggregate_v<T>)
                ::new (place) T{std::forward<Arguments>(arguments)...};
            else
                ::new (place) T(std::forward<Arguments>(arguments)...);
        });
}

/// Publishes an event with a tail: a copy of any contiguous range of plain items. See weft::tail.
template <class Head, class Range>
weft_result publish(weft_writer *writer, Head &&head, const Range &tail) noexcept {
    using T = std::decay_t<Head>;
    using Item = std::remove_reference_t<decltype(*std::data(tail))>;
    static_assert(detail::is_plain<std::remove_const_t<Item>> &&
                      alignof(Item) <= (alignof(T) > 8 ? alignof(T) : 8),
                  "Make a tail of plain items that need no more alignment than the event.");
    static_assert(!detail::is_owning<T> || std::is_constructible_v<detail::Payload<T>, Head>,
                  "Pass this event with std::move, since it cannot be copied.");
    constexpr size_t offset = detail::tail_offset(detail::size_of<T>, alignof(Item));
    size_t bytes = std::size(tail) * sizeof(Item);
    return detail::build(writer, detail::AnyEvent<T>::type(), offset + bytes, [&](void *place) {
        detail::maker<T>(std::forward<Head>(head))(place);
        memset(static_cast<char *>(place) + detail::size_of<T>, 0, offset - detail::size_of<T>);
        if (bytes) memcpy(static_cast<char *>(place) + offset, std::data(tail), bytes);
    });
}

namespace detail {

template <class T>
weft_result lose() noexcept {
    return weft_emit_lost_(AnyEvent<std::remove_cv_t<std::remove_reference_t<T>>>::type());
}

} // namespace detail

/// weft::publish through the current writer.
template <class T>
WEFT_ALWAYS_INLINE_ weft_result emit(const T &payload) noexcept {
    weft_writer *writer = weft_writer_current();
    return writer ? weft::publish(writer, payload) : detail::lose<T>();
}

template <class T, detail::IfMoved<T> = 0>
weft_result emit(T &&payload) noexcept {
    weft_writer *writer = weft_writer_current();
    return writer ? weft::publish(writer, std::forward<T>(payload)) : detail::lose<T>();
}

template <class Head, class Range>
weft_result emit(Head &&head, const Range &tail) noexcept {
    weft_writer *writer = weft_writer_current();
    return writer ? weft::publish(writer, std::forward<Head>(head), tail) : detail::lose<Head>();
}

template <class T>
weft_result publish_at(const weft_fork &fork, uint64_t key, const T &payload) noexcept {
    const weft_type *type = detail::CopiedEvent<T>::type();
    if constexpr (detail::is_owning<T>)
        return detail::build_at(fork, key, type, detail::size_of<T>, detail::maker<T>(payload));
    else
        return weft_fork_publish(fork, key, type, detail::bytes_of(payload), detail::size_of<T>);
}

template <class T, detail::IfMoved<T> = 0>
weft_result publish_at(const weft_fork &fork, uint64_t key, T &&payload) noexcept {
    return detail::build_at(fork, key, detail::AnyEvent<T>::type(), detail::size_of<T>,
                            detail::maker<T>(std::forward<T>(payload)));
}

template <class T>
weft_result post(weft_bus *bus, const T &payload) noexcept {
    const weft_type *type = detail::CopiedEvent<T>::type();
    if constexpr (detail::is_owning<T>)
        return detail::build(Writer(bus), type, detail::size_of<T>, detail::maker<T>(payload));
    else
        return weft_bus_post(bus, type, detail::bytes_of(payload), detail::size_of<T>);
}

template <class T, detail::IfMoved<T> = 0>
weft_result post(weft_bus *bus, T &&payload) noexcept {
    return weft::publish(Writer(bus), std::forward<T>(payload));
}

template <class Head, class Range>
weft_result post(weft_bus *bus, Head &&head, const Range &tail) noexcept {
    return weft::publish(Writer(bus), std::forward<Head>(head), tail);
}

template <class T>
weft_sent send(weft_bus *bus, const T &payload) noexcept {
    const weft_type *type = detail::CopiedEvent<T>::type();
    if constexpr (detail::is_owning<T>)
        return detail::build_sent(bus, type, detail::size_of<T>, detail::maker<T>(payload));
    else
        return weft_bus_send(bus, type, detail::bytes_of(payload), detail::size_of<T>);
}

template <class T, detail::IfMoved<T> = 0>
weft_sent send(weft_bus *bus, T &&payload) noexcept {
    return detail::build_sent(bus, detail::AnyEvent<T>::type(), detail::size_of<T>,
                              detail::maker<T>(std::forward<T>(payload)));
}

/// weft::send that leaves `payload` as the handlers amended it.
template <class T>
weft_sent ask(weft_bus *bus, T &payload) noexcept {
    static_assert(!std::is_const_v<T>,
                  "Pass a variable that is not const, since the answer is written to it.");
    return weft_bus_ask(bus, detail::PlainEvent<std::remove_const_t<T>>::type(),
                        const_cast<void *>(detail::bytes_of<std::remove_const_t<T>>(payload)),
                        detail::size_of<std::remove_const_t<T>>);
}

template <class T>
weft_result delay(weft_writer *writer, weft_when when, const T &payload) noexcept {
    return weft_writer_delay(writer, when, detail::PlainEvent<T>::type(), detail::bytes_of(payload),
                             detail::size_of<T>);
}

template <class T>
weft_result repeat(weft_writer *writer, weft_when when, const T &payload) noexcept {
    return weft_writer_repeat(writer, when, detail::PlainEvent<T>::type(),
                              detail::bytes_of(payload), detail::size_of<T>);
}

// These two only say what was meant.

template <class Target, class T,
          std::enable_if_t<!std::is_convertible_v<Target, weft_writer *> &&
                               std::is_convertible_v<Target, weft_bus *>,
                           int> = 0>
weft_result publish(Target &&, const T &) noexcept {
    static_assert(!sizeof(T),
                  "Publish through a writer, such as weft_bus_writer(bus), or use weft::post.");
    return WEFT_INVALID;
}

template <class Target, class T,
          std::enable_if_t<std::is_convertible_v<Target, weft_writer *> &&
                               !std::is_convertible_v<Target, weft_bus *>,
                           int> = 0>
weft_result post(Target &&, const T &) noexcept {
    static_assert(!sizeof(T), "Post to a bus, or use weft::publish with this writer.");
    return WEFT_INVALID;
}

WEFT_END_CPP_

#endif
