// The contestants of game.h that are written in C++.
#pragma once

#include "game.h"

#include <utility>

extern const Contestant game_weft_cpp, game_entt;

template <class T>
void *create_game(const Workload *load) {
    return new T(*load);
}

template <class T>
constexpr Contestant game_contestant(const char *name, const char *order, Role role) noexcept {
    return {name,
            order,
            role,
            false,
            create_game<T>,
            nullptr,
            [](void *self, const Job *job) { static_cast<T *>(self)->publish(*job); },
            [](void *self) { static_cast<T *>(self)->deliver(); },
            [](void *self) { delete static_cast<T *>(self); },
            IGNORES_KEYS};
}
