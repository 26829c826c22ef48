// Typed forms of the calls that set a hook. Include <weft/weft.hpp> rather than this file.
//
// These borrow what they are given: keep it in a variable for as long as it may be called. Only a
// lambda with no captures may be a temporary.
#ifndef WEFT_CPP_HOOKS_HPP
#define WEFT_CPP_HOOKS_HPP

#include "owner.hpp"
#include "subscribe.hpp"

WEFT_BEGIN_CPP_

/// `fallback` is a handler that takes a `const weft_event *`.
template <class F>
void set_fallback(weft_bus *bus, F &&fallback) noexcept {
    auto call = [](const weft_event *event, weft_writer *writer, void *user) noexcept {
        return detail::Handler<std::remove_reference_t<F>, const weft_event *>::call(
            detail::borrowed<F>(user), event, writer);
    };
    weft_bus_set_fallback(bus, call, detail::borrow(std::forward<F>(fallback)));
}

/// `admits` takes a `const weft_type &`.
template <class F>
void set_gate(weft_bus *bus, F &&admits) noexcept {
    auto call = [](const weft_type *type, void *user) noexcept -> bool {
        return std::invoke(detail::borrowed<F>(user), *type);
    };
    weft_bus_set_gate(bus, call, detail::borrow(std::forward<F>(admits)));
}

/// `trim` takes nothing.
template <class F>
weft_result on_trim(weft_bus *bus, F &&trim, const void *owner = nullptr) noexcept {
    auto call = [](void *user) noexcept { detail::borrowed<F>(user)(); };
    return weft_bus_on_trim(bus, call, detail::borrow(std::forward<F>(trim)), owner);
}

/// `release` takes a `T &`. It is for a plain struct: a destructor needs no hook of yours.
template <class T, class F>
weft_result on_release(weft_bus *bus, F &&release, const void *owner = nullptr) noexcept {
    auto call = [](void *payload, void *user) noexcept {
        std::invoke(detail::borrowed<F>(user), *static_cast<T *>(payload));
    };
    return weft_bus_on_release(bus, detail::WholeEvent<T>::type(), call,
                               detail::borrow(std::forward<F>(release)), owner);
}

/// `zones` has `begin(const char *name)` and `end()`.
template <class Zones>
weft_result profile(weft_bus *bus, Zones &zones, weft_profile_desc desc = {}) noexcept {
    desc.begin = [](const char *name, void *user) noexcept {
        detail::borrowed<Zones>(user).begin(name);
    };
    desc.end = [](void *user) noexcept { detail::borrowed<Zones>(user).end(); };
    desc.user = detail::borrow(zones);
    return weft_bus_profile(bus, &desc);
}

/// For a descriptor's `logger`. `log` takes a `const weft_diagnostic &`.
template <class F>
weft_logger logger(F &&log) noexcept {
    auto call = [](const weft_diagnostic *diagnostic, void *user) noexcept {
        detail::borrowed<F>(user)(*diagnostic);
    };
    return {call, detail::borrow(std::forward<F>(log))};
}

/// For weft_bus_arm_waker. `wake` takes nothing.
template <class F>
weft_waker waker(F &&wake) noexcept {
    return {[](void *user) noexcept { detail::borrowed<F>(user)(); },
            detail::borrow(std::forward<F>(wake))};
}

namespace detail {

#define WEFT_OBSERVES_(callback) \
    template <class T>           \
    using observes_##callback = decltype(&T::callback)
WEFT_OBSERVES_(event);
WEFT_OBSERVES_(verdict);
WEFT_OBSERVES_(dispatch);
WEFT_OBSERVES_(frame);
WEFT_OBSERVES_(outside_delay);
WEFT_OBSERVES_(rewind);
#undef WEFT_OBSERVES_

template <class T>
T &observer_in(void *closure) noexcept {
    return *static_cast<ClosureOf<T *> *>(static_cast<Closure *>(closure))->function;
}

} // namespace detail

/// `observer` has any of weft_observer_desc's callbacks as member functions, with no `user`, and
/// with references to the observation and the report.
template <class T>
Subscription observe(weft_bus *bus, T &observer, const void *owner = nullptr) noexcept {
    using namespace detail;
    weft_observer_desc desc{};
    if constexpr (has<observes_event, T>)
        desc.event = [](const weft_observation *seen, void *user) noexcept {
            observer_in<T>(user).event(*seen);
        };
    if constexpr (has<observes_verdict, T>)
        desc.verdict = [](const weft_observation *seen, void *user) noexcept {
            observer_in<T>(user).verdict(*seen);
        };
    if constexpr (has<observes_dispatch, T>)
        desc.dispatch = [](uint32_t number, void *user) noexcept {
            observer_in<T>(user).dispatch(number);
        };
    if constexpr (has<observes_frame, T>)
        desc.frame = [](uint64_t frame, double dt, const weft_report *report, void *user) noexcept {
            observer_in<T>(user).frame(frame, dt, *report);
        };
    if constexpr (has<observes_outside_delay, T>)
        desc.outside_delay = [](weft_when when, bool repeats, const weft_event *event,
                                void *user) noexcept {
            observer_in<T>(user).outside_delay(when, repeats, event);
        };
    if constexpr (has<observes_rewind, T>)
        desc.rewind = [](uint64_t frame, void *user) noexcept {
            observer_in<T>(user).rewind(frame);
        };
    return Subscription::make_(bus, nullptr, &observer, [&](Closure *closure) {
        desc.user = closure;
        desc.owner = owner;
        desc.id = &closure->id;
        return weft_bus_observe(bus, &desc);
    });
}

WEFT_END_CPP_

#endif
