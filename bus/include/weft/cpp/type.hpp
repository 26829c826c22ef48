// Event types in C++. Include <weft/weft.hpp> rather than this file.
#ifndef WEFT_CPP_TYPE_HPP
#define WEFT_CPP_TYPE_HPP

#include "../weft.h"

#include <string_view>
#include <type_traits>

/// WEFT_EVENT(T, options) makes any type an event, from a header and with nothing in a source file.
/// It stands at global scope. The options are those of WEFT_DEFINE, and may be left out. A type
/// with a comma in it goes in parentheses, here and in WEFT_FIELDS, WEFT_KEY and WEFT_DESCRIBE.
///
/// The type's name is `T` as it is written here, without needless spaces.
#define WEFT_EVENT(...) WEFT_EVENT_OF_(__VA_ARGS__, , )

// WEFT_EVENT specialises both. They are global, so that no name of Weft's hides the program's.
template <class T>
struct weft_outside_ {};
template <class T>
WEFT_HIDDEN_ inline const bool weft_identified_ = false;

WEFT_BEGIN_CPP_

namespace detail {

// `Unlisted` is the payload, until it is given a list of fields.
template <bool owning, class Unlisted = void>
class BasicOptions {
  public:
    constexpr explicit BasicOptions(const weft_type &type) noexcept : type_(type) {}
    constexpr BasicOptions(const char *name, size_t size, size_t alignment) noexcept {
        type_.abi_ = WEFT_ABI_;
        type_.name = name;
        type_.size = size;
        type_.alignment = alignment;
        type_.owning_ = owning;
    }
    constexpr auto name(const char *text) const noexcept { return with(&weft_type::name, text); }
    constexpr auto batched() const noexcept {
        static_assert(!owning,
                      "Leave out batched(), or use plain data: a batch moves payloads as bytes.");
        return with(&weft_type::batched, true);
    }
    constexpr auto critical() const noexcept { return with(&weft_type::critical, true); }
    constexpr auto command() const noexcept { return with(&weft_type::command, true); }
    constexpr auto keep_last(uint32_t count) const noexcept {
        return with(&weft_type::keep_last, count);
    }
    constexpr auto categories(uint64_t bits) const noexcept {
        return with(&weft_type::categories, bits);
    }
    constexpr auto fields(const weft_field *list) const noexcept {
        return BasicOptions<owning>(type_).with(&weft_type::fields, list);
    }
    /// Says what the tail holds: numbers, or structs with no padding, which count as bytes.
    template <class Item>
    constexpr auto tail() const noexcept {
        return with(&weft_type::tail_, rest_kind<Item>);
    }
    constexpr auto key(weft_key field) const noexcept { return with(&weft_type::key, field); }
    constexpr operator weft_type() const noexcept {
        weft_type type = type_;
        if constexpr (is_described<Unlisted>)
            type.fields = members<Unlisted>.fields;
        else if constexpr (!std::is_void_v<Unlisted>)
            type.find_fields_ = type.size ? find_fields<Unlisted> : nullptr;
        return type;
    }

  private:
    template <bool, class>
    friend class BasicOptions;

    template <class Member>
    constexpr BasicOptions with(Member weft_type::*member, Member value) const noexcept {
        BasicOptions changed = *this;
        changed.type_.*member = value;
        return changed;
    }

    weft_type type_{};
};

template <class T>
using OptionsFor = BasicOptions<!is_plain<T>, T>;

// A type's name with its named namespaces, cut from that of its `_weft_tag`.
template <class Tag>
struct Name {
    static constexpr std::string_view find() {
#if defined(_MSC_VER) && !defined(__clang__)
        std::string_view text = __FUNCSIG__;
#else
        std::string_view text = __PRETTY_FUNCTION__;
#endif
        text = text.substr(0, text.rfind("_weft_tag"));
        text = text.substr(text.find_last_of(" <)}'") + 1);
        return text.substr(text.find_first_not_of(':'));
    }
    constexpr Name() noexcept {
        for (size_t i = 0; i < find().size(); i++) letters[i] = find()[i];
    }
    char letters[2 * WEFT_MAX_NAME_BYTES] = {};
};

template <class Tag>
WEFT_HIDDEN_ inline constexpr Name<Tag> name{};

// A name as it was written. Compilers spell types differently, so they are not asked. A space stays
// only between two words, and a leading `::` goes.
template <size_t size>
struct Spelling {
    constexpr explicit Spelling(const char (&text)[size]) noexcept {
        size_t wrapped = text[0] == '(', used = 0;
        for (size_t i = wrapped; i + wrapped + 1 < size; i++) {
            bool needed = text[i] == ' '
                              ? used && in_word(letters[used - 1]) && in_word(text[i + 1])
                              : used || text[i] != ':';
            if (needed) letters[used++] = text[i];
        }
    }
    static constexpr bool in_word(char c) noexcept {
        return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') ||
               c & 128;
    }
    char letters[size] = {};
};

// Each shared library has its own descriptor, and
// finds its id as it is loaded. One that they shared would keep a plugin from being unloaded.
template <class T>
using Outside = weft_outside_<T>;
template <class T>
WEFT_HIDDEN_ inline constexpr auto spelling = Outside<T>::spell();
template <class T>
WEFT_HIDDEN_ inline weft_type descriptor = Outside<T>::describe(spelling<T>.letters);

// Two types of one library that get the same id are only spelled alike, as a `Done` in each of two
// files is. Each after the first becomes another layout.
WEFT_HIDDEN_ inline bool identify(weft_type *type) noexcept {
    static bool taken[WEFT_MAX_TYPES + 1];
    for (; weft_type_identify_(type); type->twin_++)
        if (!taken[type->id_]) return taken[type->id_] = true;
    return false;
}

template <class T, class = void>
inline constexpr bool is_outside = false;
template <class T>
inline constexpr bool is_outside<T, std::void_t<decltype(Outside<T>::spell())>> = true;

// The declared type that `T` is or derives from, with its size.
template <class T>
auto find_size(const T *payload) -> decltype(weft_size_of_(payload));
weft_size_<0, void> find_size(...);

template <class T>
using Declared = decltype(find_size(static_cast<const T *>(nullptr)));

template <class T>
inline constexpr bool is_declared = !is_outside<T> && !std::is_void_v<typename Declared<T>::type>;

// What is stored of a `T`, and its size. For what is no event they let the rest compile.
template <class T>
using Payload = std::conditional_t<is_declared<T>, typename Declared<T>::type, T>;
template <class T>
inline constexpr size_t size_of = is_declared<T> ? Declared<T>::value : sizeof(T);

template <class T>
inline constexpr bool is_owning = !is_plain<Payload<T>>;

// A call checks its type by naming one of these, so that a mistake gives one short error.

template <class T>
struct AnyEvent {
    static_assert(!std::is_pointer_v<T>, "Pass the event itself, and not a pointer to it.");
    static_assert(std::is_pointer_v<T> || is_declared<T> || is_outside<T>,
                  "Put WEFT_DECLARE(Name) after the struct, or WEFT_EVENT(Name) at global scope, "
                  "since this is no event type yet.");
    static_assert(
        size_of<T> <= WEFT_MAX_PAYLOAD_BYTES,
        "Send a handle or a std::unique_ptr to the data, since a payload has at most 32 KiB.");

    static weft_type *type() noexcept {
        if constexpr (is_outside<T>)
            return &descriptor<T>;
        else if constexpr (is_declared<T>)
            return weft_type_of_(static_cast<const T *>(nullptr));
        else
            return nullptr;
    }
};

template <class T>
struct WholeEvent : AnyEvent<T> {
    static_assert(sizeof(T) == sizeof(Payload<T>),
                  "Declare this struct as an event of its own, or receive its base, since only "
                  "that part is stored.");
};

template <class T>
struct PlainEvent : AnyEvent<T> {
    static_assert(!is_owning<T>, WEFT_NOT_PLAIN_);
};

template <class T>
void destroy_payload(void *payload, void *) noexcept {
    static_cast<T *>(payload)->~T();
}

template <class T>
weft_result register_type(weft_bus *bus, weft_type *type, const void *owner) noexcept {
    weft_result result = weft_bus_register(bus, type, size_of<T>, alignof(Payload<T>));
    if constexpr (is_owning<T>)
        if (result == WEFT_OK)
            result = weft_bus_offer_release_(bus, type, destroy_payload<Payload<T>>, owner);
    return result;
}

} // namespace detail

/// The options of WEFT_DEFINE, which in C++ are chained: `WEFT_DEFINE(Spark,
/// .batched().critical())`.
using Options = detail::BasicOptions<false>;

/// The descriptor of an event type.
template <class T>
weft_type *type_of() noexcept {
    return detail::AnyEvent<T>::type();
}

/// Registers types, up to the first that fails. One with a destructor gets that as its release
/// hook, unless it has a hook. A plugin passes the `owner` that it unsubscribes before it is
/// unloaded.
template <class... T>
weft_result register_types(weft_bus *bus, [[maybe_unused]] const void *owner = nullptr) noexcept {
    weft_result result = WEFT_OK;
    (void)((result = detail::register_type<T>(bus, detail::AnyEvent<T>::type(), owner)) || ...);
    return result;
}

/// The payload, or null if the event has another type.
template <class T>
const T *payload(const weft_event *event) noexcept {
    return static_cast<const T *>(
        weft_payload_checked_(event, detail::WholeEvent<T>::type(), alignof(detail::Payload<T>)));
}

/// weft_payload_text for an event type.
template <class T>
size_t text(const T &payload, char *buffer, size_t capacity) noexcept {
    const detail::Payload<T> &stored = payload;
    return weft_payload_text(detail::AnyEvent<T>::type(), &stored, detail::size_of<T>, buffer,
                             capacity);
}

WEFT_END_CPP_

#define WEFT_EVENT_OF_(T, options, ...)                                                         \
    template <>                                                                                 \
    struct weft_outside_<WEFT_BARE_(T)> {                                                       \
        static constexpr auto spell() noexcept {                                                \
            return ::weft::detail::Spelling<sizeof(#T)>(#T);                                    \
        }                                                                                       \
        static constexpr weft_type describe(const char *weft_name_) noexcept {                  \
            return ::weft::detail::OptionsFor<WEFT_BARE_(T)>(weft_name_, sizeof(WEFT_BARE_(T)), \
                                                             alignof(WEFT_BARE_(T))) options;   \
        }                                                                                       \
    };                                                                                          \
    template <>                                                                                 \
    WEFT_HIDDEN_ inline const bool weft_identified_<WEFT_BARE_(T)> =                            \
        ::weft::detail::identify(&::weft::detail::descriptor<WEFT_BARE_(T)>)

// C++17 has no designators, so this takes the place of the C form.
#undef WEFT_DEFINE_
#undef WEFT_DEFINE
#define WEFT_DEFINE(...) WEFT_DEFINE_(__VA_ARGS__, , )
#define WEFT_DEFINE_(T, options, ...)                        \
    weft_type T##_weft_type = ::weft::detail::OptionsFor<T>( \
        ::weft::detail::name<T##_weft_tag>.letters, T##_weft_size, alignof(T)) options

#endif
