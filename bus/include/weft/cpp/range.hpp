// Payloads as ranges: spans, batches and tails. Include <weft/weft.hpp> rather than this file.
#ifndef WEFT_CPP_RANGE_HPP
#define WEFT_CPP_RANGE_HPP

#include "publish.hpp"

#include <iterator>

WEFT_BEGIN_CPP_

/// Payloads that lie side by side.
template <class T>
struct Span {
    const T *data;
    size_t size;
    size_t first; ///< How many events of the batch or the take lie before them.
    const T *begin() const noexcept { return data; }
    const T *end() const noexcept { return data + size; }
    bool empty() const noexcept { return size == 0; }
    const T &operator[](size_t nth) const noexcept { return data[nth]; }
};

namespace detail {

// Makes a forward iterator of a place that has `get`, `step` and `is`.
template <class Place, class Value, class Reference>
struct Cursor : Place {
    using iterator_category =
        std::conditional_t<std::is_reference_v<Reference>, std::forward_iterator_tag,
                           std::input_iterator_tag>;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = Value;
    using difference_type = ptrdiff_t;
    using pointer = const Value *;
    using reference = Reference;

    Reference operator*() const noexcept { return this->get(); }
    pointer operator->() const noexcept { return &this->get(); }
    Cursor &operator++() noexcept { return this->step(), *this; }
    // NOLINTNEXTLINE(cert-dcl21-cpp): std::incrementable forbids the const that this asks for.
    Cursor operator++(int) noexcept {
        Cursor before = *this;
        return this->step(), before;
    }
    bool operator==(const Cursor &other) const noexcept { return this->is(other); }
    bool operator!=(const Cursor &other) const noexcept { return !this->is(other); }
};

template <class T>
struct AtSpan {
    const weft_span *at = nullptr;
    Span<T> get() const noexcept {
        return {static_cast<const T *>(at->payloads), at->count, at->first};
    }
    void step() noexcept { at++; }
    bool is(const AtSpan &other) const noexcept { return at == other.at; }
};

template <class T>
struct AtEvent {
    const weft_span *at = nullptr;
    size_t nth = 0;
    const T &get() const noexcept {
        return *reinterpret_cast<const T *>(static_cast<const char *>(at->payloads) +
                                            nth * at->size);
    }
    void step() noexcept {
        if (++nth == at->count) at++, nth = 0;
    }
    bool is(const AtEvent &other) const noexcept { return at == other.at && nth == other.nth; }
};

template <class Item>
Span<Item> tail_of(const void *payload, size_t size, size_t head_size) noexcept {
    size_t offset = tail_offset(head_size, alignof(Item));
    if (size <= offset) return {};
    return {reinterpret_cast<const Item *>(static_cast<const char *>(payload) + offset),
            (size - offset) / sizeof(Item), 0};
}

} // namespace detail

/// A wave's events of one batched type, as a range of spans.
template <class T>
class Batch {
  public:
    using Iterator = detail::Cursor<detail::AtSpan<T>, Span<T>, Span<T>>;

    /// The same events as one range. A loop over each span in turn is faster.
    struct Events {
        using Iterator = detail::Cursor<detail::AtEvent<T>, T, const T &>;
        const weft_batch *batch;
        Iterator begin() const noexcept { return {{batch->spans, 0}}; }
        Iterator end() const noexcept { return {{batch->spans + batch->span_count, 0}}; }
        size_t size() const noexcept { return batch->event_count; }
    };

    explicit Batch(const weft_batch *batch) noexcept : batch_(batch) {}
    Iterator begin() const noexcept { return {{batch_->spans}}; }
    Iterator end() const noexcept { return {{batch_->spans + batch_->span_count}}; }
    Events events() const noexcept { return {batch_}; }
    size_t event_count() const noexcept { return batch_->event_count; }

  private:
    const weft_batch *batch_;
};

/// The items that follow an event's struct. They live as long as the event.
template <class Item>
Span<Item> tail(const weft_bus *bus, const weft_event *event) noexcept {
    return detail::tail_of<Item>(weft_event_payload(event, nullptr), weft_event_size(event),
                                 weft_event_type(bus, event)->size);
}

/// The same for the event that a handler has been given with this writer. Empty outside a handler.
template <class Item>
Span<Item> tail(const weft_writer *writer) noexcept {
    const weft_event *event = weft_writer_event(writer);
    return event ? tail<Item>(weft_writer_bus(writer), event) : Span<Item>{};
}

WEFT_END_CPP_

#endif
