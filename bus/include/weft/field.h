// Describing a payload's fields and key. Include <weft/weft.h> rather than this file.
#ifndef WEFT_FIELD_H
#define WEFT_FIELD_H

#include "base.h"
#include "each.h"

WEFT_BEGIN_C

/// What a field holds: one value, or an array if it is large enough for more.
typedef enum weft_kind {
    WEFT_BOOL = 1,
    WEFT_TEXT, ///< UTF-8 in a char array, up to its first zero or its end.
    WEFT_I8,
    WEFT_I16,
    WEFT_I32,
    WEFT_I64,
    WEFT_U8,
    WEFT_U16,
    WEFT_U32,
    WEFT_U64,
    WEFT_F32,
    WEFT_F64,
    WEFT_SKIPPED, ///< No value: a member that is saved as bytes, but never hashed or recorded.
} weft_kind;

typedef struct weft_field {
    const char *name; ///< NULL ends a list of fields.
    weft_kind kind;
    uint32_t offset;
    uint32_t size; ///< In bytes. Zero: up to the end of the payload, however large it was emplaced.
} weft_field;

/// The bytes of a payload that say whom it is for, read as an unsigned number.
typedef struct weft_key {
    const char *space; ///< What the number counts, such as "entity". NULL: the type has no key.
    uint32_t offset;
    uint32_t size; ///< 1, 2, 4 or 8.
} weft_key;

/// The size of one value, or zero if the kind has none. Thread: any.
WEFT_API size_t weft_kind_size(weft_kind kind);

/// How many bytes of a payload of `payload_size` hold the field's values, or its text without the
/// zero. Thread: any.
WEFT_API size_t weft_field_bytes(const weft_field *field, const void *payload, size_t payload_size);

// Two macros differ between the languages, and are defined further down.
//
// WEFT_FIELDS(T, members...) is a value for weft_type's `fields`, with up to 64 members. For more,
// end an array of WEFT_FIELD with `{0}`. A member may be a path, as in `position.x`. A type whose
// fields account for every member is described, and only then can it be hashed, recorded or saved.
//
// WEFT_DESCRIBE(Struct, members...) lists the members of a struct once, in a header, so that it can
// be a field. C++ then finds that by itself. In C, list such a member as `(Struct, member)`. A bus
// sees its members as fields of their own, named `position.x`, or in an array `corners[0].x`.

/// In such a list: a member that means nothing in another process, such as a pointer.
#define WEFT_SKIP(member) (WEFT_FIELD_SKIP, member, ~)

/// In such a list: a member of which every byte counts, such as a union or a struct of bit-fields.
/// Zero it before you fill it in.
#define WEFT_BYTES(member) (WEFT_FIELD_BYTES, member, ~)

/// In such a list: the array at the end of the struct, which grows with weft_emplace.
#define WEFT_REST(member) (WEFT_FIELD_REST, member, ())

#define WEFT_FIELD(T, member) \
    { #member, WEFT_KIND_(T, member), offsetof(T, member), sizeof(((T *)0)->member) }

/// WEFT_SKIP, WEFT_BYTES and WEFT_REST for an array of WEFT_FIELD. A rest that is made of structs
/// counts as bytes, so those must have no padding.
#define WEFT_FIELD_SKIP(T, member) \
    { #member, WEFT_SKIPPED, offsetof(T, member), sizeof(((T *)0)->member) }
#define WEFT_FIELD_BYTES(T, member) \
    { #member, WEFT_U8, offsetof(T, member), sizeof(((T *)0)->member) }
#define WEFT_FIELD_REST(T, member) \
    { #member, WEFT_REST_KIND_(T, member), offsetof(T, member), 0 }

/// WEFT_FIELD for a member that is a described `Struct`, or an array of them. It is two entries.
#define WEFT_FIELD_STRUCT(T, Struct, member)                                  \
    {#member, WEFT_STRUCT_, offsetof(T, member), sizeof(((T *)0)->member)}, { \
        WEFT_MEMBERS_OF_(T, Struct, member), WEFT_MEMBERS_, 0, sizeof(Struct) \
    }

/// A value for weft_type's `key`.
#ifdef WEFT_CPP17_
#define WEFT_KEY(T, member, space) WEFT_KEY_(WEFT_NAMED_(T), member, space)
#define WEFT_NAMED_(T) decltype(::weft::detail::any<WEFT_BARE_(T)>())
#else
#define WEFT_KEY(T, member, space) WEFT_KEY_(T, member, space)
#endif

// The rest of this file is how that is done.

#define WEFT_KEY_(T, member, space) \
    { space, offsetof(T, member), sizeof(((T *)0)->member) }

// The kinds of a struct's two entries. The second has the size of one struct, and its name is the
// `link` of a weft_members_. They are no enumerators, so that a switch need not know of them.
#define WEFT_STRUCT_ ((weft_kind)14)
#define WEFT_MEMBERS_ ((weft_kind)15)

typedef struct weft_members_ {
    char link[1];
    const weft_field *fields;
    const weft_field *(*find)(void); // In place of `fields`, for a struct that describes itself.
} weft_members_;

// The entry that ends a list has the second as its size if the list is known to forget a member.
enum { WEFT_MAX_NESTING_ = 8, WEFT_FORGETS_ = 0x7ffffff0 };

// Whether a struct's list accounts for every member, as far as its size tells.
WEFT_API bool weft_struct_is_described_(const weft_field *list, size_t size, size_t alignment);

// WEFT_IF_WRAPPED_(x, a, b) is `a` if x is in parentheses, and else `b`.
#define WEFT_IF_WRAPPED_(x, a, b) WEFT_THIRD_(WEFT_TWO_ x, a, b, ~)
#define WEFT_THIRD_(...) WEFT_PICK_THIRD_(__VA_ARGS__)
#define WEFT_PICK_THIRD_(first, second, third, ...) third
#define WEFT_TWO_(...) ~, ~
#define WEFT_ALL_(...) __VA_ARGS__
#define WEFT_APPLY_(macro, ...) macro(__VA_ARGS__)

#define WEFT_BARE_(T) WEFT_IF_WRAPPED_(T, WEFT_ALL_, ) T

// An item of a list is a member, `(Struct, member)` or `(macro, member, mark)`.
#define WEFT_BY_FORM_(m, plain, pair, other) \
    WEFT_IF_WRAPPED_(m, WEFT_BY_COUNT_, WEFT_PLAIN_FORM_)(m, plain, pair, other)
#define WEFT_PLAIN_FORM_(m, plain, pair, other) plain
#define WEFT_BY_COUNT_(m, plain, pair, other) WEFT_FOURTH_(WEFT_ALL_ m, other, pair, ~)
#define WEFT_FOURTH_(...) WEFT_PICK_FOURTH_(__VA_ARGS__)
#define WEFT_PICK_FOURTH_(first, second, third, fourth, ...) fourth
#define WEFT_LIST_(T, m) \
    WEFT_BY_FORM_(m, WEFT_LIST_NUMBER_, WEFT_LIST_PAIR_, WEFT_LIST_OTHER_)(T, m),
#define WEFT_LIST_PAIR_(T, m) WEFT_APPLY_(WEFT_LIST_STRUCT_, T, WEFT_ALL_ m)
#define WEFT_LIST_OTHER_(T, m) WEFT_APPLY_(WEFT_LIST_BY_MACRO_, T, WEFT_ALL_ m)

WEFT_END_C

#if defined(WEFT_CPP17_)
#include "cpp/field.hpp"
#elif defined(__cplusplus)
#define WEFT_FIELDS(...) a_list_of_fields_needs_c_or_cpp17
#define WEFT_DESCRIBE(...) static_assert(true, "")
#else

#define WEFT_FIELDS(T, ...) ((const weft_field[])WEFT_WHOLE_LIST_(T, __VA_ARGS__))

#define WEFT_DESCRIBE(T, ...)                                                     \
    static const weft_field T##_weft_fields[] = WEFT_WHOLE_LIST_(T, __VA_ARGS__); \
    static WEFT_UNUSED_ const weft_members_ T##_weft_members = {"", T##_weft_fields, NULL}

#define WEFT_WHOLE_LIST_(T, ...)                      \
    {                                                 \
        WEFT_EACH_(WEFT_LIST_, T, __VA_ARGS__) {      \
            NULL, 0, 0, WEFT_VERDICT_(T, __VA_ARGS__) \
        }                                             \
    }
#define WEFT_LIST_NUMBER_ WEFT_FIELD
#define WEFT_LIST_STRUCT_ WEFT_FIELD_STRUCT
#define WEFT_LIST_BY_MACRO_(T, macro, member, mark) macro(T, member)

// Two ways to notice a forgotten member, even one that lies where padding could.
//
// clang gets a value for each item of the list, and one more. That spills into a second struct
// unless a member is left. A flexible array takes no value, so a list with a rest is not asked.
//
// gcc fills the members of a variable with a pattern, and its padding with zeros.
// clang-format off
#if defined(__clang__)
#define WEFT_VERDICT_(T, ...) WEFT_IF_WRAPPED_(WEFT_EACH_(WEFT_MARK_, T, __VA_ARGS__) ~, WEFT_NO_VERDICT_, \
    WEFT_SPILL_)(T, __VA_ARGS__)
#define WEFT_MARK_(T, m) WEFT_BY_FORM_(m, WEFT_NOTHING_, WEFT_NOTHING_, WEFT_MARK_OF_)(m)
#define WEFT_MARK_OF_(m) WEFT_IF_WRAPPED_(WEFT_PICK_MARK_ m, (), )
#define WEFT_PICK_MARK_(macro, member, mark) mark
#define WEFT_NOTHING_(...)
#define WEFT_NO_VERDICT_(...) 0
#define WEFT_SPILL_(T, ...) _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"") \
    sizeof((T[]){[0].WEFT_MEMBER_(WEFT_FIRST_(__VA_ARGS__)) = {0}, WEFT_EACH_(WEFT_ZERO_, T, __VA_ARGS__)}) \
    > sizeof(T) ? 0 : WEFT_FORGETS_ _Pragma("clang diagnostic pop")
#define WEFT_MEMBER_(m) WEFT_IF_WRAPPED_(m, WEFT_SECOND_, ) m
#define WEFT_ZERO_(T, m) {0},
#else
#define WEFT_VERDICT_(T, ...) 0
#endif
#if !defined(__clang__) && defined(__GNUC__) && __GNUC__ >= 12
#define WEFT_MARKER_(T) T##_weft_mark
#define WEFT_DEFINE_MARKER_(T) \
    static inline __attribute__((unused, optimize("trivial-auto-var-init=pattern"))) \
    bool T##_weft_mark(void *weft_bytes_, size_t weft_size_) { \
        T weft_filled_; \
        __asm__ volatile("" : : "r"(&weft_filled_) : "memory"); \
        return weft_size_ == sizeof(T) && memcpy(weft_bytes_, (const void *)&weft_filled_, sizeof(T)); \
    }
#else
#define WEFT_MARKER_(T) NULL
#define WEFT_DEFINE_MARKER_(T)
#endif

#define WEFT_MEMBERS_OF_(T, Struct, member) _Generic(&((T *)0)->member, \
    Struct *: Struct##_weft_members.link, Struct (*)[]: Struct##_weft_members.link)
#define WEFT_EACH_KIND_(X) \
    X(bool, WEFT_BOOL) X(float, WEFT_F32) X(double, WEFT_F64) \
    X(signed char, WEFT_I8) X(short, WEFT_I16) X(int, WEFT_I32) X(long long, WEFT_I64) \
    X(unsigned char, WEFT_U8) X(unsigned short, WEFT_U16) X(unsigned, WEFT_U32) \
    X(unsigned long long, WEFT_U64) X(long, sizeof(long) == 8 ? WEFT_I64 : WEFT_I32) \
    X(unsigned long, sizeof(long) == 8 ? WEFT_U64 : WEFT_U32)
#define WEFT_KIND_CASE_(C, kind) , C *: (kind), C (*)[]: (kind)
#define WEFT_KIND_OR_(T, member, other) _Generic(&((T *)0)->member WEFT_KIND_CASE_(char, WEFT_TEXT), \
    default: _Generic(&((T *)0)->member WEFT_EACH_KIND_(WEFT_KIND_CASE_), default: (other)))
#define WEFT_REST_KIND_(T, member) WEFT_KIND_OR_(T, member, WEFT_U8)
#if defined(_MSC_VER) // Before 17.14, it refuses `char` and `signed char` in one list.
#define WEFT_KIND_(T, member) WEFT_KIND_OR_(T, member, (weft_kind)0)
#else
#define WEFT_KIND_(T, member) \
    _Generic(&((T *)0)->member WEFT_KIND_CASE_(char, WEFT_TEXT) WEFT_EACH_KIND_(WEFT_KIND_CASE_))
#endif
// clang-format on

#endif
#endif
