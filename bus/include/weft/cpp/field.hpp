// What <weft/field.h>'s macros are in C++, which finds a member's kind from its type. All of it is
// worked out at compile time, so a descriptor is complete before any static constructor runs.
#ifndef WEFT_CPP_FIELD_HPP
#define WEFT_CPP_FIELD_HPP

#include "../field.h"

extern "C++" {
#include <type_traits>

// Stands for a type in a lookup that searches both its namespace and the global one.
template <class T>
struct weft_tag_ {};

namespace weft::detail {

template <class T>
T any() noexcept;

// Whether a payload can be moved as bytes. std::pair can, though it is not trivial to assign.
template <class T>
inline constexpr bool is_plain = std::is_trivially_copyable_v<T> ||
                                 (std::is_trivially_copy_constructible_v<T> &&
                                  std::is_trivially_destructible_v<T>);

template <class T, class = void>
inline constexpr bool is_described = false;
template <class T>
inline constexpr bool is_described<T, std::void_t<decltype(weft_fields_of_(weft_tag_<T>{}))>> =
    true;

// What a member holds one or more of.
template <class T, class = void>
struct Item {
    using type = T;
};
template <class T, size_t count>
struct Item<T[count]> : Item<std::remove_cv_t<T>> {};
template <class T>
struct Item<T[]> : Item<std::remove_cv_t<T>> {};
template <template <class, size_t> class Array, class T, size_t count>
struct Item<Array<T, count>, std::enable_if_t<sizeof(Array<T, count>) == count * sizeof(T) &&
                                              !is_described<Array<T, count>>>>
    : Item<std::remove_cv_t<T>> {};

template <class Member>
using ItemOf = typename Item<std::remove_cv_t<Member>>::type;

template <class T>
constexpr weft_kind number_kind() noexcept {
    constexpr int width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    if constexpr (std::is_enum_v<T>) return number_kind<std::underlying_type_t<T>>();
    return std::is_same_v<T, bool>   ? WEFT_BOOL
           : std::is_same_v<T, char> ? WEFT_TEXT
           : std::is_floating_point_v<T>
               ? weft_kind(WEFT_F32 + width - 2)
               : weft_kind((std::is_signed_v<T> ? WEFT_I8 : WEFT_U8) + width);
}

template <class T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class Member>
struct Kind {
    static_assert(is_number<ItemOf<Member>>,
                  "Use WEFT_FIELD_STRUCT for a member that is a struct.");
    static constexpr weft_kind value = number_kind<ItemOf<Member>>();
};

template <class Member>
inline constexpr weft_kind rest_kind = [] {
    if constexpr (is_number<ItemOf<Member>>) return number_kind<ItemOf<Member>>();
    return WEFT_U8;
}();

// In aggregate.hpp.
template <class T>
constexpr int member_count() noexcept;
template <class T>
constexpr bool describes_itself() noexcept;
template <class T>
WEFT_HIDDEN_ const weft_field *find_fields() noexcept;

template <class T>
WEFT_HIDDEN_ inline constexpr weft_members_ members = [] {
    if constexpr (is_described<T>)
        return weft_members_{"", weft_fields_of_(weft_tag_<T>{}), nullptr};
    else
        return weft_members_{"", nullptr, find_fields<T>};
}();

// A member's entries in a list: one, or for a struct two.
struct Entries {
    weft_field own, members;
};

template <class Member, class T = ItemOf<Member>>
struct Listed {
    static_assert(is_number<T> || is_described<T> || describes_itself<T>(),
                  "Describe this member's type with WEFT_DESCRIBE(Type, members...), or list it as "
                  "WEFT_SKIP(member).");

    static constexpr Entries at(const char *name, size_t offset) noexcept {
        if constexpr (is_number<T>)
            return {{name, number_kind<T>(), uint32_t(offset), sizeof(Member)}, {}};
        else
            return {{name, WEFT_STRUCT_, uint32_t(offset), sizeof(Member)},
                    {members<T>.link, WEFT_MEMBERS_, 0, sizeof(T)}};
    }
};

template <size_t count>
struct FieldList {
    weft_field at[2 * count + 1] = {};
    size_t used = 0;

    constexpr FieldList() noexcept = default;
    constexpr FieldList(const Entries (&all)[count], int member_count) noexcept {
        for (const Entries &entries : all) add(entries);
        if (member_count > int(count)) forget();
    }
    constexpr void add(const Entries &entries) noexcept {
        at[used++] = entries.own;
        if (entries.own.kind == WEFT_STRUCT_) at[used++] = entries.members;
    }
    constexpr void forget() noexcept { at[used].size = WEFT_FORGETS_; }
};

template <class Maker>
WEFT_HIDDEN_ inline constexpr auto field_list = Maker::make();

} // namespace weft::detail
}

#include "aggregate.hpp"

#define WEFT_KIND_(T, member) ::weft::detail::Kind<decltype(((T *)0)->member)>::value
#define WEFT_REST_KIND_(T, member) ::weft::detail::rest_kind<decltype(((T *)0)->member)>

#define WEFT_MEMBERS_OF_(T, Struct, member) ::weft::detail::members<Struct>.link

#define WEFT_LIST_NUMBER_(T, member) \
    ::weft::detail::Listed<decltype(((T *)0)->member)>::at(#member, offsetof(T, member))
#define WEFT_LIST_STRUCT_(T, Struct, member) WEFT_LIST_NUMBER_(T, member)
#define WEFT_LIST_BY_MACRO_(T, macro, member, mark) \
    {                                               \
        macro(T, member), {                         \
        }                                           \
    }

// A local class is the one way for an expression to have constant data of its own.
#define WEFT_FIELDS(T, ...)                                                             \
    []() noexcept {                                                                     \
        using weft_owner_ = WEFT_BARE_(T);                                              \
        struct weft_maker_ {                                                            \
            static constexpr auto make() noexcept {                                     \
                const ::weft::detail::Entries weft_all_[] = {                           \
                    WEFT_EACH_(WEFT_LIST_, weft_owner_, __VA_ARGS__)};                  \
                return ::weft::detail::FieldList<sizeof weft_all_ / sizeof *weft_all_>( \
                    weft_all_, ::weft::detail::member_count<weft_owner_>());            \
            }                                                                           \
        };                                                                              \
        return &::weft::detail::field_list<weft_maker_>.at[0];                          \
    }()

#define WEFT_DESCRIBE(T, ...)                                                  \
    extern "C++" [[maybe_unused]] constexpr const weft_field *weft_fields_of_( \
        weft_tag_<WEFT_BARE_(T)>) noexcept {                                   \
        return WEFT_FIELDS(T, __VA_ARGS__);                                    \
    }                                                                          \
    static_assert(true)

#endif
