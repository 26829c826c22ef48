// An event's name goes into recordings, so every compiler must give the same. This only has to
// compile.
#include <weft/weft.hpp>

namespace game {
struct Hit {
    int amount;
};
WEFT_DECLARE(Hit);

template <class T, int slot>
struct Changed {
    T value;
};
} // namespace game
WEFT_EVENT((game::Changed<unsigned int, 1>));

namespace {
struct Local {
    int amount;
};
WEFT_DECLARE(Local);
WEFT_DEFINE(Local);
} // namespace

static_assert(std::string_view(weft::detail::name<game::Hit_weft_tag>.letters) == "game::Hit");
static_assert(std::string_view(weft::detail::name<Local_weft_tag>.letters) == "Local");
static_assert(std::string_view(weft::detail::spelling<game::Changed<unsigned, 1>>.letters) ==
              "game::Changed<unsigned int,1>");
