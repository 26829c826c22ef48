// How a struct describes itself in C++. Include <weft/weft.hpp> rather than this file.
//
// An aggregate has as many members as it takes `{}` in its braces, and a structured binding then
// reaches each. A binding that does not fit is an error, so whatever could make it so is ruled out
// first. Only addresses tell offsets, so a list is made when it is first needed.
#include "../field.h" // Which includes this file at its place, so it comes before the guard.

#ifndef WEFT_CPP_AGGREGATE_HPP
#define WEFT_CPP_AGGREGATE_HPP

extern "C++" {
#include <stdio.h>
#include <string.h>
#include <utility>

namespace weft::detail {

enum { MOST_MEMBERS = 32 };

template <int count>
using Count = std::integral_constant<int, count>;

// Whether a class has no name, as an anonymous struct has none.
template <class T>
constexpr bool is_unnamed() noexcept {
#if defined(__GNUC__) || defined(__clang__)
    const char *text = __PRETTY_FUNCTION__;
    char last = text[sizeof __PRETTY_FUNCTION__ - 3];
    if (last == ')') return true;
    const char *ending = "<unnamed struct>]";
    for (size_t i = 0; ending[i]; i++)
        if (text[sizeof __PRETTY_FUNCTION__ - 18 + i] != ending[i]) return false;
    return true;
#else
    return false;
#endif
}

// These convert to any member; to one that may be anonymous; and to a base class.
struct ToAny {
    template <class M>
    operator M() const noexcept;
};
struct ToAnonymous {
    template <class M, std::enable_if_t<
                           std::is_union_v<M> || (std::is_class_v<M> && is_unnamed<M>()), int> = 0>
    operator M() const noexcept;
};
template <class T>
struct ToBase {
    template <class M, std::enable_if_t<std::is_base_of_v<M, T> && !std::is_same_v<M, T>, int> = 0>
    operator M() const noexcept;
};

template <class M>
constexpr const M *address_of(const M &member) noexcept {
    return __builtin_addressof(member);
}

// `takes<T, More...>(Count<n>)` says whether braces with n `{}` and then `More` make a T.
// `visit_members(Count<n>, value, use)` calls `use` with the address of each member.
template <class T, class... More>
std::false_type takes(...);

// clang-format off
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
template <class T, class... More>
auto takes(Count<0>) -> decltype(void(T{More{}...}), std::true_type{});
#define WEFT_BRACES_(T, m) {},
#define WEFT_ADDRESS_(T, m) , detail::address_of<decltype(m)>(m)
#define WEFT_FOR_COUNT_(...) \
    template <class T, class... More> \
    auto takes(Count<WEFT_COUNT_(__VA_ARGS__)>) \
        -> decltype(void(T{WEFT_EACH_(WEFT_BRACES_, T, __VA_ARGS__) More{}...}), std::true_type{}); \
    template <class T, class Use> \
    constexpr auto visit_members(Count<WEFT_COUNT_(__VA_ARGS__)>, const T &value, Use use) noexcept { \
        auto &[__VA_ARGS__] = value; \
        return use(0 WEFT_EACH_(WEFT_ADDRESS_, T, __VA_ARGS__)); \
    }
WEFT_FOR_COUNT_(a) WEFT_FOR_COUNT_(a,b) WEFT_FOR_COUNT_(a,b,c) WEFT_FOR_COUNT_(a,b,c,d)
WEFT_FOR_COUNT_(a,b,c,d,e) WEFT_FOR_COUNT_(a,b,c,d,e,f) WEFT_FOR_COUNT_(a,b,c,d,e,f,g)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h) WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j) WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l) WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n) WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p) WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D,E)
WEFT_FOR_COUNT_(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D,E,F)
#pragma GCC diagnostic pop
    // clang-format on

    template <class T, int count, class... More>
    inline constexpr bool takes_after = decltype(takes<T, More...>(Count<count>{}))::value;

// How many members and bases it has at least, or -1 if it is no aggregate that `{}` makes.
template <class T, int count = 0>
constexpr int count_from() noexcept {
    if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T>)
        return -1;
    else if constexpr (!takes_after<T, count>)
        return count - 1;
    else
        return count_from<T, count + 1>();
}

template <class T>
constexpr int member_count() noexcept {
    if constexpr (count_from<T>() <= 0)
        return count_from<T>();
    else
        return takes_after<T, 0, ToBase<T>> ? -1 : count_from<T>();
}

template <class T, class = void>
inline constexpr bool is_tuple = false;
template <class T>
inline constexpr bool is_tuple<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;
template <class T>
inline constexpr bool is_pair = false;
template <class A, class B>
inline constexpr bool is_pair<std::pair<A, B>> = true;

template <class T, int... nth>
constexpr bool has_anonymous(std::integer_sequence<int, nth...>) noexcept {
    return (takes_after<T, nth, ToAnonymous> || ...);
}

// How many members a binding has, or -1 if none is sure to fit.
template <class T>
constexpr int bound_count() noexcept {
    constexpr int count = member_count<T>();
    if constexpr (is_pair<T>)
        return 2;
    else if constexpr (count < 0 || is_tuple<T> || sizeof(T) > 1 << 15)
        return -1;
    else if constexpr (count == 0)
        return std::is_empty_v<T> ? 0 : -1;
    else
        return takes_after<T, count, ToAny> ||
                       has_anonymous<T>(std::make_integer_sequence<int, count>{})
                   ? -1
                   : count;
}

// Whether it is an aggregate that adds nothing to its one base.
template <class T>
constexpr bool is_only_a_base() noexcept {
    if constexpr (count_from<T>() != 1)
        return false;
    else
        return takes_after<T, 0, ToBase<T>> && !takes_after<T, 1, ToAny>;
}

// A vector, matrix or quaternion of glm, which has `length()` items.
template <class T, class = void>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool
    is_vector<T, std::void_t<typename T::value_type, typename T::length_type, decltype(T::length()),
                             decltype(std::declval<T &>()[0])>> = is_plain<T>;

template <class T>
constexpr bool describes_itself() noexcept {
    return bound_count<T>() >= 0 || is_only_a_base<T>() || is_vector<T>;
}

// C++20 prints a member's name where its address is an argument of a template.
#if __cplusplus >= 202002L && (defined(__GNUC__) || defined(__clang__))
template <class T>
union Unborn {
    constexpr Unborn() noexcept : nothing() {}
    constexpr ~Unborn() {}
    char nothing;
    T value;
};
template <class T>
WEFT_HIDDEN_ inline constexpr Unborn<T> unborn{};

template <class Pointer>
struct Address {
    Pointer pointer;
};

template <int nth>
struct Pick {
    template <class First, class... Rest>
    constexpr auto operator()(int, First first, Rest... rest) const noexcept {
        if constexpr (nth == 0)
            return Address<First>{first};
        else
            return Pick<nth - 1>{}(0, rest...);
    }
};

template <auto address>
const char *printed() noexcept {
    return __PRETTY_FUNCTION__;
}

// Clang allows no constant of such a union unless the member is of a literal type.
#ifdef __clang__
template <class T>
constexpr bool can_be_unborn = __is_literal_type(T);
#else
template <class T>
constexpr bool can_be_unborn = true;
#endif

template <class T, int nth, class = std::enable_if_t<can_be_unborn<T>>,
          auto address = visit_members(Count<bound_count<T>()>{}, unborn<T>.value, Pick<nth>{})>
const char *printed_member(int) noexcept {
    return printed<address>();
}
#endif

template <class T, int nth>
const char *printed_member(long) noexcept {
    return "";
}

// The fields that a type has found in itself.
template <class T>
class WEFT_HIDDEN_ Found : public FieldList<size_t(bound_count<T>() > 1 ? bound_count<T>() : 1)> {
    static constexpr int count = bound_count<T>();

  public:
    Found() noexcept {
        if constexpr (is_number<ItemOf<T>> || !std::is_same_v<ItemOf<T>, T>) {
            add_member<T>("value", 0);
        } else if constexpr (is_vector<T>) {
            using Each = std::decay_t<decltype(std::declval<T &>()[0])>;
            add_member<Each>("value", 0);
            this->at[0].size *= uint32_t(T::length());
        } else if constexpr (count > 0) {
            add_members(std::make_integer_sequence<int, count>{});
        } else {
            forgets_ = count < 0;
        }
        if (forgets_) this->forget();
    }

  private:
    template <int... nth>
    void add_members(std::integer_sequence<int, nth...>) noexcept {
        alignas(T) unsigned char bytes[sizeof(T)] = {};
        const void *place = bytes;
        visit_members(Count<count>{}, *static_cast<const T *>(place), [&](int, auto *...members) {
            (add_member<std::remove_pointer_t<decltype(members)>>(
                 name(nth, printed_member<T, nth>(0)), uintptr_t(members) - uintptr_t(bytes)),
             ...);
        });
    }

    // The last word of the text, or else the member's number.
    const char *name(int nth, const char *text) noexcept {
        const char *end = text + strlen(text), *start;
        while (end != text && strchr(")}]> ", end[-1])) end--;
        for (start = end; start != text && !strchr(".:", start[-1]);) start--;
        if (start != end && size_t(end - start) < sizeof *names_)
            memcpy(names_[nth], start, size_t(end - start));
        else
            snprintf(names_[nth], sizeof *names_, "%d", nth);
        return names_[nth];
    }

    // A bit-field has no address, so it comes as a copy that lies elsewhere.
    template <class Member, class Each = ItemOf<Member>>
    void add_member(const char *text, size_t offset) noexcept {
        constexpr bool listable =
            (!std::is_array_v<Member> || std::extent_v<Member> != 0) && is_listable<Each>();
        forgets_ |= !listable || offset >= sizeof(T);
        if constexpr (listable) {
            if (offset >= sizeof(T)) return;
            Entries entries = Listed<Member>::at(text, offset);
            if (entries.own.kind == WEFT_TEXT && std::rank<Member>::value > 1)
                entries.own.kind = WEFT_U8;
            if constexpr (is_described<Each>) forgets_ |= !is_whole<Each>();
            this->add(entries);
        }
    }

    template <class Each>
    static constexpr bool is_listable() noexcept {
        if constexpr (is_number<Each>)
            return sizeof(Each) <= 8;
        else
            return is_described<Each> || describes_itself<Each>();
    }

    template <class Each>
    static bool is_whole() noexcept {
        return weft_struct_is_described_(members<Each>.fields, sizeof(Each), alignof(Each));
    }

    bool forgets_ = false;
    char names_[count > 1 ? count : 1][48] = {};
};

// Gives the fields of the base that it is converted to.
template <class T>
struct BaseFinder {
    const weft_field *&fields;
    template <class M, std::enable_if_t<std::is_base_of_v<M, T> && !std::is_same_v<M, T>, int> = 0>
    operator M() const noexcept {
        fields = find_fields<M>();
        return M{};
    }
};

template <class T>
WEFT_HIDDEN_ const weft_field *find_fields() noexcept {
    if constexpr (is_described<T>) {
        return members<T>.fields;
    } else if constexpr (is_only_a_base<T>() && is_plain<T>) {
        const weft_field *fields = nullptr;
        (void)T{BaseFinder<T>{fields}};
        return fields;
    } else {
        static const Found<T> found;
        return found.at;
    }
}

} // namespace weft::detail
}

#endif
