// <weft/trace.h> for C++. If the bus goes first, each of these is destroyed then.
#ifndef WEFT_TRACE_HPP
#define WEFT_TRACE_HPP

#include "trace.h"

#include <weft/weft.hpp>

WEFT_BEGIN_CPP_

/// Owns a hasher.
class Hasher : public detail::Owner<weft_hasher, weft_hasher_destroy> {
  public:
    Hasher() noexcept = default;
    explicit Hasher(weft_bus *bus) noexcept { create(bus, weft_hasher_create, bus); }
};

/// Owns a recorder. `reset()` ends the file, and says whether it is whole.
class Recorder : public detail::Owner<weft_recorder, weft_recorder_destroy> {
  public:
    Recorder() noexcept = default;
    Recorder(weft_bus *bus, const weft_recorder_desc &desc) noexcept {
        create(bus, weft_recorder_create, bus, &desc);
    }
    Recorder(weft_bus *bus, const char *path) noexcept : Recorder(bus, to_file(path)) {}

    /// `filter` takes a `const weft_type &`. It is borrowed, as the hooks of a bus are.
    template <class F>
    Recorder(weft_bus *bus, weft_recorder_desc desc, F &&filter) noexcept {
        desc.filter = [](const weft_type *type, void *user) noexcept -> bool {
            return detail::borrowed<F>(user)(*type);
        };
        desc.user = detail::borrow(std::forward<F>(filter));
        create(bus, weft_recorder_create, bus, &desc);
    }

  private:
    static weft_recorder_desc to_file(const char *path) noexcept {
        weft_recorder_desc desc{};
        desc.path = path;
        return desc;
    }
};

/// Owns a replay.
class Replay : public detail::Owner<weft_replay, weft_replay_destroy> {
  public:
    Replay() noexcept = default;
    Replay(weft_bus *bus, const char *path) noexcept { create(bus, weft_replay_create, bus, path); }
};

WEFT_END_CPP_

#endif
