// <weft/render.h> for C++.
#ifndef WEFT_RENDER_HPP
#define WEFT_RENDER_HPP

#include "render.h"

#include <weft/weft.hpp>

// A debug heap may have made a macro of it.
#pragma push_macro("new")
#undef new

WEFT_BEGIN_CPP_

namespace detail {

// Each of the window's three buffers holds a pointer to one of these frames.
template <class Data>
struct WindowState {
    const weft_allocator *allocator;
    void *renderer;
    weft_window *window;
    size_t used;
    Data frames[3];

    static void destroy(WindowState *state) noexcept {
        if (!state) return;
        weft_window_destroy(state->window);
        const weft_allocator *from = state->allocator;
        state->~WindowState();
        weft_free(from, state, sizeof *state);
    }

    static weft_result create(weft_bus *bus, void *renderer, weft_window_desc desc,
                              WindowState **made) noexcept {
        const weft_allocator *from = weft_bus_allocator(bus);
        void *memory = weft_allocate(from, sizeof(WindowState), alignof(WindowState));
        if (!memory)
            return weft_bus_fail(bus, WEFT_NO_MEMORY, "weft_window_create", nullptr,
                                 "the allocator failed");
        desc.user = *made = ::new (memory) WindowState{from, renderer, nullptr, 0, {}};
        desc.data_bytes = sizeof(Data *);
        weft_result result = weft_window_create(bus, &desc, &(*made)->window);
        if (result != WEFT_OK) destroy(std::exchange(*made, nullptr));
        return result;
    }

    template <class Renderer>
    static Renderer &renderer_in(void *state) noexcept {
        return *static_cast<Renderer *>(static_cast<WindowState *>(state)->renderer);
    }
};

template <class T>
using starts = decltype(&T::start);
template <class T>
using stops = decltype(&T::stop);

} // namespace detail

/// Owns a window whose draw data is a `Data`, which may own memory: there are three, and each keeps
/// what an earlier frame left in it. If the bus goes first, the window is destroyed then.
template <class Data>
class Window : detail::Owner<detail::WindowState<Data>, detail::WindowState<Data>::destroy> {
    using State = detail::WindowState<Data>;
    using Base = detail::Owner<State, State::destroy>;

  public:
    Window() noexcept = default;

    /// `renderer` has `draw(const Data &, weft_size)`, and may have `start()` and `stop()`.
    /// `start` may return false, to fail. They run on the render thread. It must outlive the
    /// window.
    template <class Renderer>
    Window(weft_bus *bus, Renderer &renderer, weft_window_desc desc = {}) noexcept {
        desc.draw = [](const void *buffer, weft_size size, void *state) noexcept {
            if (const Data *frame = *static_cast<Data *const *>(buffer))
                State::template renderer_in<Renderer>(state).draw(*frame, size);
        };
        if constexpr (detail::has<detail::starts, Renderer>)
            desc.start = [](void *state) noexcept -> bool {
                Renderer &own = State::template renderer_in<Renderer>(state);
                if constexpr (std::is_void_v<decltype(own.start())>)
                    return own.start(), true;
                else
                    return own.start();
            };
        if constexpr (detail::has<detail::stops, Renderer>)
            desc.stop = [](void *state) noexcept {
                State::template renderer_in<Renderer>(state).stop();
            };
        this->create(bus, State::create, bus, &renderer, desc);
    }

    using Base::reset;
    using Base::result;
    explicit operator bool() const noexcept { return this->object(); }
    operator weft_window *() const noexcept {
        return this->object() ? this->object()->window : nullptr;
    }

    /// The data to fill for the next weft_window_present.
    Data &data() noexcept {
        State &state = *this->object();
        Data *&frame = *static_cast<Data **>(weft_window_data(state.window));
        if (!frame) frame = &state.frames[state.used++];
        return *frame;
    }
};

WEFT_END_CPP_

#pragma pop_macro("new")

#endif
