// What the owning classes share. Include <weft/weft.hpp> rather than this file.
#ifndef WEFT_CPP_OWNER_HPP
#define WEFT_CPP_OWNER_HPP

#include "../weft.h"

#include <type_traits>
#include <utility>

WEFT_BEGIN_CPP_
namespace detail {

// Owns an object of the C API, and converts to it. That is null if it could not be created, and
// once its bus has been destroyed, which destroys it first. It moves on the bus thread.
template <class Object, auto destroy>
class Owner : weft_tether_ {
  public:
    Owner() noexcept { next = previous = nullptr, cut = on_cut; }
    Owner(Owner &&other) noexcept : Owner() { take(other); }
    Owner &operator=(Owner &&other) noexcept {
        if (this != &other) reset(), take(other);
        return *this;
    }
    ~Owner() { reset(); }

    operator Object *() const noexcept { return object_; }

    /// What creating it said.
    weft_result result() const noexcept { return result_; }

    /// Destroys the object now, and returns what the C function does.
    auto reset() noexcept {
        weft_tether_untie_(this);
        return destroy(std::exchange(object_, nullptr));
    }

  protected:
    template <class Create, class... Arguments>
    void create(weft_bus *bus, Create call, Arguments... arguments) noexcept {
        result_ = call(arguments..., &object_);
        if (object_ && bus) weft_bus_tie_(bus, this);
    }

    Object *object() const noexcept { return object_; }

  private:
    static void on_cut(weft_tether_ *tether) noexcept { static_cast<Owner *>(tether)->reset(); }

    void take(Owner &other) noexcept {
        object_ = std::exchange(other.object_, nullptr);
        result_ = other.result_;
        next = std::exchange(other.next, nullptr);
        previous = std::exchange(other.previous, nullptr);
        if (next) next->previous = previous->next = this;
    }

    Object *object_ = nullptr;
    weft_result result_ = WEFT_OK;
};

// A callback that the C API keeps a pointer to. One with no state may be a temporary.
template <class F>
void *borrow(F &&callback) noexcept {
    using Bare = std::remove_reference_t<F>;
    static_assert(!std::is_function_v<Bare>, "Wrap this function in a lambda.");
    static_assert(std::is_lvalue_reference_v<F> || std::is_empty_v<Bare>,
                  "Keep this callback in a variable that lives for as long as it may be called.");
    if constexpr (std::is_empty_v<Bare> && !std::is_lvalue_reference_v<F>) {
        static std::remove_const_t<Bare> kept = callback;
        return &kept;
    } else {
        return const_cast<std::remove_const_t<Bare> *>(&callback);
    }
}

template <class F>
std::remove_reference_t<F> &borrowed(void *user) noexcept {
    return *static_cast<std::remove_reference_t<F> *>(user);
}

// Whether `Use<T>` is a type, as it is if T has some optional member.
template <template <class> class Use, class T, class = void>
inline constexpr bool has = false;
template <template <class> class Use, class T>
inline constexpr bool has<Use, T, std::void_t<Use<T>>> = true;

} // namespace detail
WEFT_END_CPP_

#endif
