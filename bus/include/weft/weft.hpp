// Weft for C++17: types, lambdas and RAII over the C API, whose threads, errors and lifetimes
// apply.
//
// The classes convert to the C pointers, so every C function takes them. Nothing here throws or
// needs RTTI, and an exception that leaves a handler ends the program.
#ifndef WEFT_HPP
#define WEFT_HPP

#include "delay.h"
#include "text.h"

#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft {

namespace detail {

template <class T>
auto find_size(const T *payload) -> decltype(weft_size_of_(payload));
void find_size(...);

template <class T, class Size = decltype(find_size(static_cast<const T *>(nullptr)))>
struct Declared : Size {};

template <class T>
struct Declared<T, void> : weft_size_<0> {
    static_assert(!sizeof(T), "This is no event type. Put WEFT_DECLARE(Name) after the struct, "
                              "inside its namespace, and WEFT_DEFINE(Name) in one source file.");
};

template <class T>
constexpr size_t size_of = Declared<T>::value;

} // namespace detail

/// The descriptor of a type that has been declared with WEFT_DECLARE.
template <class T>
weft_type *type_of() noexcept {
    static_assert(std::is_trivially_copyable_v<T>, WEFT_NOT_PLAIN_);
    static_assert(detail::size_of<T> <= sizeof(T));
    return weft_type_of_(static_cast<const T *>(nullptr));
}

/// The options of WEFT_DEFINE, which in C++ are chained: `WEFT_DEFINE(Spark,
/// .batched().critical())`.
class Options {
  public:
    constexpr Options(const char *name, size_t size, size_t alignment) noexcept {
        type_.abi_ = WEFT_ABI_;
        type_.name = name;
        type_.size = size;
        type_.alignment = alignment;
    }
    constexpr Options name(const char *text) const noexcept { return with(&weft_type::name, text); }
    constexpr Options batched() const noexcept { return with(&weft_type::batched, true); }
    constexpr Options critical() const noexcept { return with(&weft_type::critical, true); }
    constexpr Options command() const noexcept { return with(&weft_type::command, true); }
    constexpr Options keep_last(uint32_t count) const noexcept {
        return with(&weft_type::keep_last, count);
    }
    constexpr Options categories(uint64_t bits) const noexcept {
        return with(&weft_type::categories, bits);
    }
    constexpr Options fields(const weft_field *list) const noexcept {
        return with(&weft_type::fields, list);
    }
    constexpr Options key(weft_key field) const noexcept { return with(&weft_type::key, field); }
    constexpr operator weft_type() const noexcept { return type_; }

  private:
    template <class Member>
    constexpr Options with(Member weft_type::*member, Member value) const noexcept {
        Options changed = *this;
        changed.type_.*member = value;
        return changed;
    }

    weft_type type_{};
};

namespace detail {

// A type's name with its named namespaces, cut from that of its `_weft_tag`.
template <class Tag>
struct Name {
    static constexpr std::string_view find() {
#if defined(_MSC_VER) && !defined(__clang__)
        std::string_view text = __FUNCSIG__;
#else
        std::string_view text = __PRETTY_FUNCTION__;
#endif
        text = text.substr(0, text.rfind("_weft_tag"));
        text = text.substr(text.find_last_of(" <)}'") + 1);
        return text.substr(text.find_first_not_of(':'));
    }
    constexpr Name() noexcept {
        for (size_t i = 0; i < find().size(); i++) letters[i] = find()[i];
    }
    char letters[2 * WEFT_MAX_NAME_BYTES] = {};
};

template <class Tag>
inline constexpr Name<Tag> name{};

template <class Member>
constexpr weft_kind kind_of() noexcept {
    using T = std::remove_cv_t<std::remove_all_extents_t<Member>>;
    static_assert(
        std::is_arithmetic_v<T> || std::is_enum_v<T>,
        "A field is a number, a bool or an array of them. List a struct's members one by one.");
    constexpr int width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    if constexpr (std::is_enum_v<T>) return kind_of<std::underlying_type_t<T>>();
    return std::is_same_v<T, bool>   ? WEFT_BOOL
           : std::is_same_v<T, char> ? WEFT_TEXT
           : std::is_floating_point_v<T>
               ? weft_kind(WEFT_F32 + width - 2)
               : weft_kind((std::is_signed_v<T> ? WEFT_I8 : WEFT_U8) + width);
}

} // namespace detail

template <class... T>
weft_result register_types(weft_bus *bus) noexcept {
    weft_result result = WEFT_OK;
    (void)((result = weft_bus_register(bus, type_of<T>(), detail::size_of<T>, alignof(T))) || ...);
    return result;
}

template <class T>
WEFT_ALWAYS_INLINE_ weft_result publish(weft_writer *writer, const T &payload) noexcept {
    if (!weft_enter_(writer, WEFT_CALL_PUBLISH_)) return WEFT_BUSY;
    weft_room_ room;
    bool ok = weft_reserve_(writer, type_of<T>(), detail::size_of<T>, alignof(T), &room);
    if (ok && detail::size_of<T> != 0) new (room.payload) T(payload);
    writer->cursor_ = room.cursor;
    weft_leave_(writer);
    return ok ? WEFT_OK : writer->failure_;
}

template <class T>
weft_result publish_at(const weft_fork &fork, uint64_t key, const T &payload) noexcept {
    return weft_fork_publish(fork, key, type_of<T>(), &payload, detail::size_of<T>);
}

template <class T>
weft_result post(weft_bus *bus, const T &payload) noexcept {
    return weft_bus_post(bus, type_of<T>(), &payload, detail::size_of<T>);
}

template <class T>
weft_sent send(weft_bus *bus, const T &payload) noexcept {
    return weft_bus_send(bus, type_of<T>(), &payload, detail::size_of<T>);
}

template <class T>
weft_result delay(weft_writer *writer, weft_when when, const T &payload) noexcept {
    return weft_writer_delay(writer, when, type_of<T>(), &payload, detail::size_of<T>);
}

/// The payload, or null if the event has another type.
template <class T>
const T *payload(const weft_event *event) noexcept {
    return static_cast<const T *>(weft_payload_checked_(event, type_of<T>(), alignof(T)));
}

/// weft_payload_text for a declared type.
template <class T>
size_t text(const T &payload, char *buffer, size_t capacity) noexcept {
    return weft_payload_text(type_of<T>(), &payload, detail::size_of<T>, buffer, capacity);
}

/// Owns a bus, which is null if it could not be created. Its subscriptions must end first.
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

/// Payloads that lie side by side.
template <class T>
struct Span {
    const T *data;
    size_t size;
    size_t first; ///< How many events the earlier spans of the batch hold.
    const T *begin() const noexcept { return data; }
    const T *end() const noexcept { return data + size; }
};

/// A wave's events of one batched type, as a range of spans.
template <class T>
class Batch {
  public:
    struct Iterator {
        const weft_span *at;
        Span<T> operator*() const noexcept {
            return {static_cast<const T *>(at->payloads), at->count, at->first};
        }
        void operator++() noexcept { at++; }
        bool operator!=(Iterator other) const noexcept { return at != other.at; }
    };
    explicit Batch(const weft_batch *batch) noexcept : batch_(batch) {}
    Iterator begin() const noexcept { return {batch_->spans}; }
    Iterator end() const noexcept { return {batch_->spans + batch_->span_count}; }
    size_t event_count() const noexcept { return batch_->event_count; }

  private:
    const weft_batch *batch_;
};

namespace detail {

struct Closure {
    weft_bus *bus;
    void (*destroy)(Closure *);
    unsigned users; // The subscription, and each call under way.

    void release() noexcept {
        if (--users == 0) destroy(this);
    }
};

template <class F, class Argument>
weft_verdict invoke(F &function, Argument &&argument, weft_writer *writer) {
    static_assert(std::is_invocable_v<F &, Argument> ||
                      std::is_invocable_v<F &, Argument, weft_writer *>,
                  "A handler takes `const T &`, or a Batch<T> if it is for spans, and may take a "
                  "`weft_writer *` after that.");
    auto call = [&]() -> decltype(auto) {
        if constexpr (std::is_invocable_v<F &, Argument, weft_writer *>)
            return function(std::forward<Argument>(argument), writer);
        else
            return function(std::forward<Argument>(argument));
    };
    if constexpr (std::is_void_v<decltype(call())>)
        return call(), WEFT_HANDLED;
    else
        return call();
}

template <class T, class F>
struct ClosureOf : Closure {
    F function;

    static void free(Closure *closure) noexcept {
        const weft_allocator *allocator = weft_bus_allocator(closure->bus);
        static_cast<ClosureOf *>(closure)->~ClosureOf();
        weft_free(allocator, closure, sizeof(ClosureOf));
    }

    // A handler may end its own subscription, so `use` gets a copy, or else it is kept alive.
    template <class Argument, class Use>
    static weft_verdict with_function(void *user, Use use) noexcept {
        auto *self = static_cast<ClosureOf *>(user);
        if constexpr (std::is_trivially_copyable_v<F> && sizeof(F) <= 2 * sizeof(void *) &&
                      (std::is_invocable_v<const F &, Argument> ||
                       std::is_invocable_v<const F &, Argument, weft_writer *>)) {
            const F copy = self->function;
            return use(copy);
        } else {
            self->users++;
            weft_verdict verdict = use(self->function);
            self->release();
            return verdict;
        }
    }

    static T &payload_of(const weft_event *event) noexcept {
        return *static_cast<T *>(const_cast<void *>(weft_payload_(event, alignof(T))));
    }

    static weft_verdict on_event(const weft_event *event, weft_writer *writer,
                                 void *user) noexcept {
        return with_function<T &>(
            user, [&](auto &call) { return invoke(call, payload_of(event), writer); });
    }

    static weft_verdict on_run(const weft_event *event, weft_writer *writer, void *user) noexcept {
        weft_run_ run = weft_run_begin_(event, writer);
        if (WEFT_LIKELY_(!weft_run_goes_on_(&run))) return on_event(event, writer, user);
        return with_function<T &>(user, [&](auto &call) {
            do run.verdict = invoke(call, payload_of(run.event), writer);
            while (weft_run_next_(&run));
            return weft_run_end_(&run);
        });
    }

    static weft_verdict on_batch(const weft_batch *batch, weft_writer *writer,
                                 void *user) noexcept {
        return with_function<Batch<T>>(
            user, [&](auto &call) { return invoke(call, Batch<T>(batch), writer); });
    }
};

} // namespace detail

/// Owns a subscription and its handler. Keep it for as long as the handler should run.
class [[nodiscard]] Subscription {
  public:
    Subscription() noexcept = default;
    Subscription(Subscription &&other) noexcept
        : closure_(std::exchange(other.closure_, nullptr)), result_(other.result_) {}
    Subscription &operator=(Subscription other) noexcept {
        std::swap(closure_, other.closure_);
        result_ = other.result_;
        return *this;
    }
    ~Subscription() {
        if (!closure_) return;
        weft_unsubscribe_owner(closure_->bus, closure_);
        closure_->release();
    }

    /// What weft_bus_subscribe said.
    weft_result result() const noexcept { return result_; }

    template <class T, bool spans, class F>
    static Subscription make_(weft_bus *bus, F function, weft_subscription_desc desc) noexcept {
        using Closure = detail::ClosureOf<T, F>;
        Subscription made;
        void *memory = weft_allocate(weft_bus_allocator(bus), sizeof(Closure), alignof(Closure));
        if (!memory) {
            made.result_ = weft_bus_fail(bus, WEFT_NO_MEMORY, "weft_subscribe",
                                         weft_type_name(type_of<T>()), "the allocator failed");
            return made;
        }
        auto *closure = new (memory) Closure{{bus, Closure::free, 1}, std::move(function)};
        weft_handler *run_handler = nullptr;
        if constexpr (spans) {
            desc.span_handler = Closure::on_batch;
        } else {
            desc.handler = Closure::on_event;
            run_handler = Closure::on_run;
        }
        desc.user = closure;
        desc.owner = made.closure_ = closure;
        made.result_ = weft_bus_listen_(bus, type_of<T>(), run_handler, &desc);
        return made;
    }

  private:
    detail::Closure *closure_ = nullptr;
    weft_result result_ = WEFT_OK;
};

/// `handler` takes `const T &`, or `T &` to amend it, and may take a `weft_writer *` after that. It
/// returns a verdict, or nothing for WEFT_HANDLED. `desc` gives the priority, key and name.
template <class T, class F>
Subscription subscribe(weft_bus *bus, F handler, const weft_subscription_desc &desc = {}) noexcept {
    return Subscription::make_<T, false>(bus, std::move(handler), desc);
}

/// The same for a member function. The object must outlive the subscription.
template <class T, auto Method, class Object>
Subscription subscribe(weft_bus *bus, Object *object,
                       const weft_subscription_desc &desc = {}) noexcept {
    return subscribe<T>(
        bus,
        [object](T &event, auto... rest) -> decltype((object->*Method)(event, rest...)) {
            return (object->*Method)(event, rest...);
        },
        desc);
}

/// The same for a span handler, which takes a Batch<T>.
template <class T, class F>
Subscription subscribe_spans(weft_bus *bus, F handler,
                             const weft_subscription_desc &desc = {}) noexcept {
    return Subscription::make_<T, true>(bus, std::move(handler), desc);
}

} // namespace weft

// C++17 has no designators, _Generic or compound literals, so these take the place of the C forms.
#undef WEFT_DEFINE_
#undef WEFT_DEFINE
#undef WEFT_KIND_
#undef WEFT_FIELDS
#define WEFT_DEFINE(...) WEFT_DEFINE_(__VA_ARGS__, , )
#define WEFT_DEFINE_(T, options, ...)                                                     \
    weft_type T##_weft_type = ::weft::Options(::weft::detail::name<T##_weft_tag>.letters, \
                                              T##_weft_size, alignof(T)) options
#define WEFT_KIND_(T, member) ::weft::detail::kind_of<decltype(std::declval<T>().member)>()
#define WEFT_FIELDS(T, ...)                                                          \
    []() noexcept {                                                                  \
        static const weft_field weft_list_[] = {WEFT_EACH_FIELD_(T, __VA_ARGS__){}}; \
        return &weft_list_[0];                                                       \
    }()

#endif
