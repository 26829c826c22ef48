// The bus, and what is created on one. Include <weft/weft.hpp> rather than this file.
//
// If a bus goes before what was created on it, that is destroyed then, and becomes null.
#ifndef WEFT_CPP_BUS_HPP
#define WEFT_CPP_BUS_HPP

#include "owner.hpp"
#include "subscribe.hpp"

WEFT_BEGIN_CPP_

/// Owns a bus, which is null if it could not be created.
class Bus {
  public:
    explicit Bus(const weft_bus_desc &desc = {}) noexcept { weft_bus_create(&desc, &bus_); }
    Bus(Bus &&other) noexcept : bus_(std::exchange(other.bus_, nullptr)) {}
    Bus &operator=(Bus other) noexcept {
        std::swap(bus_, other.bus_);
        return *this;
    }
    ~Bus() { weft_bus_destroy(bus_); }
    operator weft_bus *() const noexcept { return bus_; }

  private:
    weft_bus *bus_ = nullptr;
};

/// Owns a reader of one type. One that is null gives empty spans.
template <class T>
class Reader : public detail::Owner<weft_reader, weft_reader_destroy> {
  public:
    Reader() noexcept = default;
    explicit Reader(weft_bus *bus, uint32_t parts = 0) noexcept
        : Reader(bus, {parts, 0, nullptr}) {}
    Reader(weft_bus *bus, const weft_reader_desc &desc) noexcept {
        create(bus, weft_reader_create, bus, type_of<T>(), &desc);
    }

    Span<T> take() noexcept { return object() ? typed(weft_reader_take(*this)) : Span<T>{}; }
    Span<T> part(size_t nth) const noexcept {
        return object() ? typed(weft_reader_part(*this, nth)) : Span<T>{};
    }

    /// The tail of an event, which must be one of the last take's own and no copy.
    template <class Item>
    Span<Item> tail(const T &event) const noexcept {
        size_t size;
        const void *whole = weft_reader_payload(*this, place_of(event), &size);
        return detail::tail_of<Item>(whole, size, sizeof(T));
    }

    /// weft_reader_cause for such an event.
    uint64_t cause(const T &event) const noexcept {
        return weft_reader_cause(*this, place_of(event));
    }

  private:
    static_assert(sizeof(detail::PlainEvent<T>) && sizeof(detail::WholeEvent<T>));

    static Span<T> typed(weft_slice slice) noexcept {
        return {static_cast<const T *>(slice.payloads), slice.count, slice.first};
    }
    size_t place_of(const T &event) const noexcept {
        return (uintptr_t(&event) - uintptr_t(weft_reader_part(*this, 0).payloads)) / sizeof(T);
    }
};

/// Owns an outlet. Its receiver calls weft_outlet_poll or weft_outlet_wait, and weft::payload.
class Outlet : public detail::Owner<weft_outlet, weft_outlet_destroy> {
  public:
    Outlet() noexcept = default;
    explicit Outlet(weft_bus *bus, const weft_outlet_desc &desc = {}) noexcept : bus_(bus) {
        create(bus, weft_outlet_create, bus, &desc);
    }

    /// Subscribes it to a type for as long as it lives, unless `desc` has an id or an owner to end
    /// by.
    template <class T>
    weft_result subscribe(weft_subscription_desc desc = {}) noexcept {
        static_assert(sizeof(detail::PlainEvent<T>) != 0);
        desc.outlet = *this;
        return desc.outlet ? weft_bus_subscribe(bus_, type_of<T>(), &desc) : WEFT_STALE;
    }

  private:
    weft_bus *bus_ = nullptr;
};

/// Owns a spy.
class Spy : public detail::Owner<weft_spy, weft_spy_destroy> {
  public:
    Spy() noexcept = default;
    explicit Spy(weft_bus *bus) noexcept { create(bus, weft_spy_create, bus); }

    template <class T>
    size_t count() const noexcept {
        return object() ? weft_spy_count(*this, detail::PlainEvent<T>::type()) : 0;
    }

    /// The `nth` payload of a type, or null.
    template <class T>
    const T *get(size_t nth = 0) const noexcept {
        return nth < count<T>() ? payload<T>(weft_spy_event(*this, type_of<T>(), nth)) : nullptr;
    }
};

WEFT_END_CPP_

#endif
