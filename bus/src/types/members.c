// Finds out whether a list of fields forgets a member, from what the compiler could tell or else by
// size; see <weft/field.h>.
#include "../../seams/library.h"

#include "../base/memory.h"

// The most that padding in front of a field can be aligned to. A number has its own size, unless it
// begins a struct, and bytes may stand for anything.
static size_t alignment_of(const weft_field *field, const weft_type *type) {
    size_t each = weft_kind_size(field->kind), bits = field->size | type->alignment;
    if (strpbrk(field->name, ".[")) return type->alignment;
    return field->kind == WEFT_U8 || !each ? bits & (0 - bits) : each;
}

// Whether all that lies between the fields could be padding. `taken` has a mark for each byte.
static bool gaps_are_padding(const weft_type *type, unsigned char *taken) {
    size_t widest = 1;
    weft_field_walk_ walk;
    WEFT_FOR_FIELDS_ (field, &walk, type) widest = larger_of(widest, alignment_of(field, type));
    bool strict = widest >= type->alignment || type->alignment <= 8; // Else a member asks for more.
    size_t before = 1;
    WEFT_FOR_FIELDS_ (field, &walk, type) {
        size_t start = field->offset, own = alignment_of(field, type);
        while (start && !taken[start - 1]) start--;
        if (field->offset <= round_up(start, strict ? larger_of(own, before) : type->alignment))
            memset(taken + start, start != 0, field->offset - start);
        before = strpbrk(field->name, ".[") ? own : 1;
    }
    size_t end = type->size;
    while (end && !taken[end - 1]) end--;
    return !memchr(taken, 0, end) && round_up(end, strict ? widest : type->alignment) >= type->size;
}

bool weft_type_is_described_(const weft_type *type) {
    if (type->size > WEFT_MAX_PAYLOAD_BYTES) return false;
    unsigned char bytes[WEFT_MAX_PAYLOAD_BYTES];
    bool marked = type->mark_members_ && type->mark_members_(bytes, type->size);
    if (!marked) memset(bytes, 0, type->size);
    weft_field_walk_ walk;
    WEFT_FOR_FIELDS_ (field, &walk, type)
        memset(bytes + field->offset, !marked,
               field->size ? field->size : type->size - field->offset);
    if (walk.forgets) return false;
    if (!marked) return type->found_names_ || gaps_are_padding(type, bytes);
    for (size_t i = 0; i < type->size; i++)
        if (bytes[i]) return false;
    return true;
}

bool weft_struct_is_described_(const weft_field *list, size_t size, size_t alignment) {
    return weft_type_is_described_(
        &(weft_type){.fields = list, .size = size, .alignment = alignment});
}
