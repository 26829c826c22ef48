// <weft/rollback.h> for C++.
#ifndef WEFT_ROLLBACK_HPP
#define WEFT_ROLLBACK_HPP

#include "rollback.h"

#include <weft/weft.hpp>

WEFT_BEGIN_CPP_

/// Owns a match whose players each give an `Input`. It converts to what the C functions take.
template <class Input>
class Rollback : public detail::Owner<weft_rollback, weft_rollback_destroy> {
  public:
    Rollback() noexcept = default;

    /// `game` has a `step(const Input *inputs)`, and must outlast the match. It becomes the `user`
    /// of the descriptor's other callbacks.
    template <class Game>
    Rollback(weft_bus *bus, weft_rollback_desc desc, Game &game) noexcept {
        desc.input = type_of<Input>();
        desc.user = &game;
        desc.step = [](weft_bus *, const void *inputs, void *user) noexcept {
            static_cast<Game *>(user)->step(static_cast<const Input *>(inputs));
        };
        create(bus, weft_rollback_create, bus, &desc);
    }

    weft_result input(uint32_t player, uint64_t frame, const Input &value) noexcept {
        return weft_rollback_input(*this, player, frame, &value);
    }
    weft_result advance() noexcept { return weft_rollback_advance(*this); }
    weft_progress progress() const noexcept { return weft_rollback_progress(*this); }
};

WEFT_END_CPP_

#endif
