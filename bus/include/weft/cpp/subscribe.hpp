// Lambdas and member functions as handlers. Include <weft/weft.hpp> rather than this file.
#ifndef WEFT_CPP_SUBSCRIBE_HPP
#define WEFT_CPP_SUBSCRIBE_HPP

#include "range.hpp"

#include <functional>

WEFT_BEGIN_CPP_

class Subscription;

namespace detail {

// The memory behind a Subscription. It is tied to its bus for as long as that holds it.
struct Closure : weft_tether_ {
    weft_bus *bus;
    Closure **holder;
    void (*destroy)(Closure *);
    unsigned users; // The Subscription, each call under way, and an `on_end` still to come.
    weft_subscription id;
    void (*on_end)(void *user);
    void *user;

    void release() noexcept {
        if (--users == 0) destroy(this);
    }

    static void end(weft_tether_ *tether) noexcept {
        auto *self = static_cast<Closure *>(tether);
        *self->holder = nullptr;
        weft_tether_untie_(self);
        if (weft_subscription_alive(self->bus, self->id)) weft_unsubscribe(self->bus, self->id);
        self->release();
    }

    static void ended(void *closure) noexcept {
        auto *self = static_cast<Closure *>(closure);
        self->on_end(self->user);
        self->release();
    }
};

template <class F, class Argument>
inline constexpr bool takes_writer = std::is_invocable_v<F &, Argument, weft_writer *>;

template <auto Method, class Self, class T>
inline constexpr bool fits = std::is_invocable_v<decltype(Method), Self, T &> ||
                             std::is_invocable_v<decltype(Method), Self, T &, weft_writer *>;

template <class F, class Argument>
decltype(auto) call_with(F &function, Argument &&argument, [[maybe_unused]] weft_writer *writer) {
    if constexpr (takes_writer<F, Argument>)
        return std::invoke(function, std::forward<Argument>(argument), writer);
    else if constexpr (std::is_invocable_v<F &, Argument>)
        return std::invoke(function, std::forward<Argument>(argument));
}

template <class F, class Argument>
struct Handler {
    using Result = decltype(call_with(std::declval<F &>(), std::declval<Argument>(), nullptr));
    static_assert(takes_writer<F, Argument> || std::is_invocable_v<F &, Argument>,
                  "A handler takes `const T &`, or a Batch<T> if it is for spans, and may take a "
                  "`weft_writer *` after that.");
    static_assert(std::is_void_v<Result> || std::is_convertible_v<Result, weft_verdict>,
                  "Return nothing from a handler, or a verdict such as WEFT_CONSUMED.");

    static weft_verdict call(F &function, Argument argument, weft_writer *writer) noexcept {
        if constexpr (std::is_convertible_v<Result, weft_verdict>)
            return call_with(function, std::forward<Argument>(argument), writer);
        else
            return call_with(function, std::forward<Argument>(argument), writer), WEFT_HANDLED;
    }
};

template <class F>
struct ClosureOf : Closure {
    F function;

    static void dispose(Closure *closure) noexcept {
        const weft_allocator *allocator = weft_bus_allocator(closure->bus);
        static_cast<ClosureOf *>(closure)->~ClosureOf();
        weft_free(allocator, closure, sizeof(ClosureOf));
    }

    // A handler may end its own subscription, so it is kept alive, unless there is nothing to keep.
    template <class Use>
    static weft_verdict with_function(void *user, Use use) noexcept {
        auto *self = static_cast<ClosureOf *>(static_cast<Closure *>(user));
        if constexpr (std::is_empty_v<F> && std::is_trivially_copy_constructible_v<F> &&
                      std::is_trivially_destructible_v<F>) {
            F copy = self->function;
            return use(copy);
        } else {
            self->users++;
            weft_verdict verdict = use(self->function);
            self->release();
            return verdict;
        }
    }

    template <class T>
    static weft_verdict call(F &function, const weft_event *event, weft_writer *writer) noexcept {
        void *payload = const_cast<void *>(weft_payload_(event, alignof(Payload<T>)));
        return Handler<F, T &>::call(function, *static_cast<T *>(payload), writer);
    }

    template <class T>
    static weft_verdict on_event(const weft_event *event, weft_writer *writer,
                                 void *user) noexcept {
        return with_function(user, [&](F &kept) { return call<T>(kept, event, writer); });
    }

    template <class T>
    static weft_verdict on_run(const weft_event *event, weft_writer *writer, void *user) noexcept {
        weft_run_ run = weft_run_begin_(event, writer);
        if (WEFT_LIKELY_(!weft_run_goes_on_(&run))) return on_event<T>(event, writer, user);
        return with_function(user, [&](F &kept) {
            do run.verdict = call<T>(kept, run.event, writer);
            while (weft_run_next_(&run));
            return weft_run_end_(&run);
        });
    }

    template <class T>
    static weft_verdict on_team(const weft_event *event, weft_writer *writer, void *user) noexcept {
        const auto *team = static_cast<const weft_team_ *>(user);
        weft_run_ run = weft_team_begin_(team, event, writer);
        return with_function(team->members[0].user, [&](F &kept) {
            do {
                weft_team_first_(team, &run);
                run.verdict = weft_team_others_(team, &run, call<T>(kept, run.event, writer));
            } while (weft_run_next_(&run));
            return weft_run_end_(&run);
        });
    }

    template <class T>
    static size_t on_packed(const void *payloads, size_t count, weft_writer *writer,
                            void *user) noexcept {
        void *place = weft_packed_place_(writer, alignof(Payload<T>));
        size_t done = 0;
        if constexpr (!is_owning<T> && std::is_copy_constructible_v<T>)
            with_function(user, [&](F &kept) {
                T *event;
                do event = ::new (place) T(static_cast<const T *>(payloads)[done++]);
                while (weft_packed_next_(writer, Handler<F, T &>::call(kept, *event, writer),
                                         done != count));
                return WEFT_HANDLED;
            });
        return done;
    }

    // For a handler that takes a Batch<T> or a `const weft_event *`.
    template <class Argument, class From>
    static weft_verdict on_other(const From *from, weft_writer *writer, void *user) noexcept {
        return with_function(user, [&](F &kept) {
            return Handler<F, Argument>::call(kept, Argument(from), writer);
        });
    }
};

} // namespace detail

/// Owns a subscription and its handler. Keep it for as long as the handler should run. If the bus
/// goes first, it ends then.
class [[nodiscard]] Subscription {
  public:
    Subscription() noexcept = default;
    Subscription(Subscription &&other) noexcept { swap(other); }
    Subscription &operator=(Subscription other) noexcept {
        swap(other);
        return *this;
    }
    ~Subscription() {
        if (closure_) detail::Closure::end(closure_);
    }

    /// What weft_bus_subscribe said.
    weft_result result() const noexcept { return result_; }

    /// Whether it has begun and not ended, also by its owner or its key.
    bool alive() const noexcept {
        return closure_ && weft_subscription_alive(closure_->bus, closure_->id);
    }

    // `begin` gets the closure, and subscribes with it as `user`.
    template <class F, class Begin>
    static Subscription make_(weft_bus *bus, const weft_type *type, F function,
                              Begin begin) noexcept {
        using Closure = detail::ClosureOf<F>;
        Subscription made;
        void *memory = weft_allocate(weft_bus_allocator(bus), sizeof(Closure), alignof(Closure));
        if (!memory) {
            made.result_ = weft_bus_fail(bus, WEFT_NO_MEMORY, "weft_subscribe",
                                         weft_type_name(type), "the allocator failed");
            return made;
        }
        made.closure_ = ::new (memory) Closure{{{nullptr, nullptr, Closure::end},
                                                bus,
                                                &made.closure_,
                                                Closure::dispose,
                                                1,
                                                {},
                                                nullptr,
                                                nullptr},
                                               std::move(function)};
        weft_bus_tie_(bus, made.closure_);
        made.result_ = begin(made.closure_);
        return made;
    }

    template <class F>
    static Subscription listen_(weft_bus *bus, const weft_type *type, F function,
                                const weft_loops_ *loops, weft_subscription_desc desc) noexcept {
        return make_(bus, type, std::move(function), [&](detail::Closure *closure) {
            weft_subscription *id = std::exchange(desc.id, &closure->id);
            closure->user = std::exchange(desc.user, closure);
            closure->on_end = desc.on_end;
            if (desc.on_end) desc.on_end = detail::Closure::ended;
            weft_result result = weft_bus_listen_(bus, type, loops, &desc);
            closure->users += result == WEFT_OK && desc.on_end;
            if (id) *id = closure->id;
            return result;
        });
    }

  private:
    void swap(Subscription &other) noexcept {
        std::swap(closure_, other.closure_);
        std::swap(result_, other.result_);
        if (closure_) closure_->holder = &closure_;
        if (other.closure_) other.closure_->holder = &other.closure_;
    }

    detail::Closure *closure_ = nullptr;
    weft_result result_ = WEFT_OK;
};

/// `desc` for the events with one key, which may be zero: `subscribe<Hit>(bus, f, for_key(id))`.
inline weft_subscription_desc for_key(uint64_t key, weft_subscription_desc desc = {}) noexcept {
    desc.key = key;
    desc.keyed = true;
    return desc;
}

/// `handler` takes `const T &`, or `T &` to amend it, and may take a `weft_writer *` after that. It
/// returns a verdict, or nothing for WEFT_HANDLED. `desc` gives the priority, key, owner and the
/// rest.
template <class T, class F>
Subscription subscribe(weft_bus *bus, F handler, const weft_subscription_desc &desc = {}) noexcept {
    static_assert(sizeof(detail::Handler<F, T &>) != 0);
    weft_subscription_desc full = desc;
    using Closure = detail::ClosureOf<F>;
    constexpr bool packs = !detail::is_owning<T> && std::is_copy_constructible_v<T>;
    const weft_loops_ loops = {Closure::template on_run<T>, Closure::template on_team<T>,
                               packs ? Closure::template on_packed<T> : nullptr};
    full.handler = Closure::template on_event<T>;
    return Subscription::listen_(bus, detail::WholeEvent<T>::type(), std::move(handler), &loops,
                                 full);
}

/// The same for a member function, or a function that takes the object first, by pointer or by
/// reference. The object must outlive the subscription.
template <class T, auto Method, class Object>
Subscription subscribe(weft_bus *bus, Object *object,
                       const weft_subscription_desc &desc = {}) noexcept {
    using Self = std::conditional_t<detail::fits<Method, Object *, T>, Object *, Object &>;
    static_assert(detail::fits<Method, Self, T>,
                  "Name a member function of this object that takes `const T &`, and perhaps "
                  "a `weft_writer *` after that.");
    auto call = [object](T &event, auto... rest)
        -> std::invoke_result_t<decltype(Method), Self, T &, decltype(rest)...> {
        if constexpr (std::is_pointer_v<Self>)
            return std::invoke(Method, object, event, rest...);
        else
            return std::invoke(Method, *object, event, rest...);
    };
    if constexpr (detail::fits<Method, Self, T>)
        return subscribe<T>(bus, call, desc);
    else
        return {};
}

/// The same for a span handler, which takes a Batch<T>.
template <class T, class F>
Subscription subscribe_spans(weft_bus *bus, F handler,
                             const weft_subscription_desc &desc = {}) noexcept {
    static_assert(sizeof(detail::Handler<F, Batch<T>>) && sizeof(detail::PlainEvent<T>));
    weft_subscription_desc full = desc;
    full.span_handler = detail::ClosureOf<F>::template on_other<Batch<T>, weft_batch>;
    return Subscription::listen_(bus, detail::WholeEvent<T>::type(), std::move(handler), nullptr,
                                 full);
}

/// The same for all types with any of these categories. The handler takes a `const weft_event *`.
template <class F>
Subscription subscribe_categories(weft_bus *bus, uint64_t categories, F handler,
                                  const weft_subscription_desc &desc = {}) noexcept {
    weft_subscription_desc full = desc;
    full.categories = categories;
    full.handler = detail::ClosureOf<F>::template on_other<const weft_event *, weft_event>;
    return Subscription::listen_(bus, nullptr, std::move(handler), nullptr, full);
}

WEFT_END_CPP_

#endif
