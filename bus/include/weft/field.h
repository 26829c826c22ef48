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

/// The size of one value, or zero for an unknown kind. Thread: any.
WEFT_API size_t weft_kind_size(weft_kind kind);

/// How many bytes of a payload of `payload_size` hold the field's values, or its text without the
/// zero. Thread: any.
WEFT_API size_t weft_field_bytes(const weft_field *field, const void *payload, size_t payload_size);

// Two macros differ between the languages, and are defined further down.
//
// WEFT_FIELDS(T, members...) is a value for weft_type's `fields`, with up to 64 members. For more,
// end an array of WEFT_FIELD with `{0}`. A member may be a path, as in `position.x`.
//
// WEFT_DESCRIBE(Struct, members...) lists the members of a struct once, in a header, so that it can
// be a field. C++ then finds that by itself. In C, list such a member as `(Struct, member)`. A bus
// sees its members as fields of their own, named `position.x`, or in an array `corners[0].x`.

#define WEFT_FIELD(T, member) \
    { #member, WEFT_KIND_(T, member), offsetof(T, member), sizeof(((T *)0)->member) }

/// WEFT_FIELD for an array at the end of the struct, which grows with weft_emplace.
#define WEFT_FIELD_REST(T, member) \
    { #member, WEFT_KIND_(T, member), offsetof(T, member), 0 }

/// WEFT_FIELD for a member that is a described `Struct`, or an array of them. It is two entries.
#define WEFT_FIELD_STRUCT(T, Struct, member)                                  \
    {#member, WEFT_STRUCT_, offsetof(T, member), sizeof(((T *)0)->member)}, { \
        WEFT_MEMBERS_OF_(T, Struct, member), WEFT_MEMBERS_, 0, sizeof(Struct) \
    }

/// A value for weft_type's `key`.
#ifdef __cplusplus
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
} weft_members_;

enum { WEFT_MAX_NESTING_ = 8 };

// A walk over a list's fields, with the members of its structs in their place.
typedef struct weft_field_walk_ {
    struct {
        const weft_field *at;
        uint32_t offset, item, name_bytes;
    } levels[WEFT_MAX_NESTING_ + 1];
    uint32_t depth;
    weft_field field;
    char name[160];
} weft_field_walk_;

// Each gives a field that lives until the next, or NULL at the end. What is nested too deep or
// malformed comes with an unknown kind, and a name that is too long is cut, but stays too long.
WEFT_API const weft_field *weft_fields_first_(weft_field_walk_ *walk, const weft_field *list);
WEFT_API const weft_field *weft_fields_next_(weft_field_walk_ *walk);

#define WEFT_FOR_FIELDS_(field, walk, list)                               \
    for (const weft_field *field = weft_fields_first_(walk, list); field; \
         (field) = weft_fields_next_(walk))

// Whether a list with no structs leaves out more of a payload than could be padding.
WEFT_API bool weft_fields_leave_out_(const weft_field *list, size_t size, size_t alignment);

// WEFT_IF_WRAPPED_(x, a, b) is `a` if x is in parentheses, and else `b`.
#define WEFT_IF_WRAPPED_(x, a, b) WEFT_THIRD_(WEFT_TWO_ x, a, b, ~)
#define WEFT_THIRD_(...) WEFT_PICK_THIRD_(__VA_ARGS__)
#define WEFT_PICK_THIRD_(first, second, third, ...) third
#define WEFT_TWO_(...) ~, ~
#define WEFT_ALL_(...) __VA_ARGS__
#define WEFT_APPLY_(macro, ...) macro(__VA_ARGS__)

#define WEFT_BARE_(T) WEFT_IF_WRAPPED_(T, WEFT_ALL_, ) T
#define WEFT_LIST_(T, m) WEFT_IF_WRAPPED_(m, WEFT_LIST_PAIR_, WEFT_LIST_NUMBER_)(T, m)
#define WEFT_LIST_PAIR_(T, pair) WEFT_APPLY_(WEFT_LIST_STRUCT_, T, WEFT_ALL_ pair)

WEFT_END_C

#ifdef __cplusplus
#include "cpp/field.hpp"
#else

#define WEFT_FIELDS(T, ...) ((const weft_field[]){WEFT_EACH_FIELD_(T, __VA_ARGS__){0}})

#define WEFT_DESCRIBE(T, ...)                                                          \
    static const weft_field T##_weft_fields[] = {WEFT_EACH_FIELD_(T, __VA_ARGS__){0}}; \
    static WEFT_UNUSED_ const weft_members_ T##_weft_members = {"", T##_weft_fields}

#define WEFT_LIST_NUMBER_ WEFT_FIELD
#define WEFT_LIST_STRUCT_ WEFT_FIELD_STRUCT

// clang-format off
#define WEFT_MEMBERS_OF_(T, Struct, member) _Generic(&((T *)0)->member, \
    Struct *: Struct##_weft_members.link, Struct (*)[]: Struct##_weft_members.link)
#define WEFT_EACH_KIND_(X) \
    X(bool, WEFT_BOOL) X(char, WEFT_TEXT) X(float, WEFT_F32) X(double, WEFT_F64) \
    X(signed char, WEFT_I8) X(short, WEFT_I16) X(int, WEFT_I32) X(long long, WEFT_I64) \
    X(unsigned char, WEFT_U8) X(unsigned short, WEFT_U16) X(unsigned, WEFT_U32) \
    X(unsigned long long, WEFT_U64) X(long, sizeof(long) == 8 ? WEFT_I64 : WEFT_I32) \
    X(unsigned long, sizeof(long) == 8 ? WEFT_U64 : WEFT_U32)
#define WEFT_KIND_CASE_(C, kind) , C *: (kind), C (*)[]: (kind)
#define WEFT_KIND_(T, member) _Generic(&((T *)0)->member WEFT_EACH_KIND_(WEFT_KIND_CASE_))
// clang-format on

#endif
#endif
