// Checks descriptors, and hashes and compares their layouts.
#include "layout.h"

#include "../base/hash.h"
#include "../base/os.h"
#include "type.h"

#include <stdio.h>

static uint64_t hash_number(uint64_t hash, uint64_t number) {
    for (int i = 0; i < 8; i++)
        hash = hash_bytes(hash, &(unsigned char){(unsigned char)(number >> 8 * i)}, 1);
    return hash;
}

static uint64_t hash_field(uint64_t hash, const weft_field *field, bool named) {
    hash = hash_number(hash_text(hash, named ? field->name : NULL), field->kind);
    return hash_number(hash_number(hash, field->offset), field->size);
}

// Differs from one process to the next, so that bytes with no description stay in theirs.
static uint64_t process_mark(void) {
    static _Atomic(uint64_t) mark; // Relaxed: it publishes nothing.
    while (!load_relaxed(&mark))
        cas_relaxed(&mark, &(uint64_t){0}, scatter(weft_os_now_ns()) + (uintptr_t)&mark);
    return load_relaxed(&mark);
}

static uint64_t hash_fields(const weft_type *type, bool with_skipped) {
    uint64_t hash = hash_number(HASH_START, type->size);
    weft_field_walk_ walk;
    WEFT_FOR_FIELDS_ (field, &walk, type)
        if (with_skipped || field->kind != WEFT_SKIPPED)
            hash = hash_field(hash, field, !type->found_names_);
    return hash;
}

// Saves hold it, so it must never change.
uint64_t weft_type_fingerprint_(const weft_type *type) {
    uint64_t hash = hash_fields(type, false);
    return ((const Type *)type)->described ? hash : hash ^ process_mark();
}

// A fingerprint does not say which fields it was made of, so this tries out lists that leave some
// out: first those with few gaps. With up to 18 fields it tries them all.
typedef struct ListSearch {
    uint64_t wanted;
    uint32_t steps_left;
    bool named;
} ListSearch;

static bool finds_list(ListSearch *search, const weft_field *field, uint64_t hash, int gaps) {
    for (; hash != search->wanted; hash = hash_field(hash, field++, search->named)) {
        if (!field || !field->name || !search->steps_left) return false;
        search->steps_left--;
        for (const weft_field *next = field + 1; gaps && next->name; next++)
            if (finds_list(search, next + 1, hash_field(hash, next, search->named), gaps - 1))
                return true;
    }
    return true;
}

bool weft_type_matches_(const weft_type *type, uint64_t fingerprint) {
    if (weft_type_fingerprint_(type) == fingerprint) return true;
    ListSearch named = {fingerprint, 1 << 20, true}, unnamed = {fingerprint, 1 << 20, false};
    uint64_t start = hash_number(HASH_START, type->size);
    for (int gaps = 0; gaps <= 9; gaps++)
        if (finds_list(&named, type->fields, start, gaps) ||
            finds_list(&unnamed, type->fields, start, gaps))
            return true;
    return false;
}

uint64_t weft_layout_hash(const weft_type *type) {
    uint64_t numbers[] = {type->alignment, type->batched,    type->critical,   type->command,
                          type->keep_last, type->categories, type->key.offset, type->key.size,
                          type->owning_,   type->twin_};
    uint64_t hash = hash_fields(type, true);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        hash = hash_number(hash, numbers[i]);
    return hash_text(hash_text(hash, type->name), type->key.space);
}

size_t weft_layout_alignment(size_t size, size_t alignment) {
    if (alignment) return alignment;
    for (alignment = size ? 8 : 1; size % alignment;) alignment /= 2;
    return alignment;
}

const char *weft_type_name(const weft_type *type) {
    const char *name = !type ? NULL : type->name ? type->name : type->symbol_;
    return name ? name : "";
}

static bool is_name(const char *name) {
    return name && name[0] && strlen(name) <= WEFT_MAX_NAME_BYTES;
}

static bool lies_within(const weft_type *type, size_t offset, size_t size) {
    return offset <= type->size && size <= type->size - offset;
}

static const char *objection_to_fields(const weft_type *type) {
    uint64_t names[WEFT_MAX_FIELDS];
    size_t count = 0;
    weft_field_walk_ walk;
    WEFT_FOR_FIELDS_ (field, &walk, type) {
        size_t each = field->kind == WEFT_SKIPPED ? 1 : weft_kind_size(field->kind);
        if (count == WEFT_MAX_FIELDS)
            return "it lists more than 255 fields, with those of its structs";
        if (field->kind == WEFT_STRUCT_) return "its structs nest more than 8 deep";
        if (!is_name(field->name)) return "a field's name must have 1 to 127 bytes";
        if (!each || field->size % each)
            return "a field's kind is unknown, or does not fit its size";
        if (!lies_within(type, field->offset, field->size))
            return "a field lies outside the payload";
        names[count] = hash_text(HASH_START, field->name);
        for (size_t i = 0; i < count; i++)
            if (names[i] == names[count]) return "two fields have one name";
        count++;
    }
    return NULL;
}

// A type that is too large to describe itself is left without fields.
weft_type weft_layout_complete(const weft_type *type) {
    weft_type desc = {0};
    // All but the id, which another bus's thread may be setting.
    memcpy(&desc.abi_, &type->abi_, sizeof desc - offsetof(weft_type, abi_));
    desc.name = weft_type_name(type);
    desc.alignment = weft_layout_alignment(desc.size, desc.alignment);
    if (desc.fields || !desc.find_fields_) return desc;
    desc.found_names_ = !objection_to_fields(&desc);
    if (!desc.found_names_) desc.find_fields_ = NULL;
    return desc;
}

static bool is_key(const weft_type *type) {
    weft_key key = type->key;
    if (!key.space) return !key.offset && !key.size;
    return is_name(key.space) && key.size && key.size <= 8 && !(key.size & (key.size - 1)) &&
           lies_within(type, key.offset, key.size);
}

const char *weft_layout_objection(const weft_type *type) {
    size_t alignment = type->alignment;
    if (!is_name(type->name)) return "the name must have 1 to 127 bytes";
    if (alignment > WEFT_MAX_ALIGNMENT || (alignment & (alignment - 1)))
        return "the alignment must be a power of two, at most 64";
    if (type->size % alignment) return "the size must be a multiple of the alignment";
    if (!is_key(type)) return "a key needs a space, and 1, 2, 4 or 8 bytes within the payload";
    if (type->batched && type->keep_last) return "a batched type cannot have keep_last";
    if (type->batched && type->owning_) return "a batched type cannot own memory";
    return objection_to_fields(type);
}

static const char *differing_option(const weft_type *a, const weft_type *b) {
    if (a->alignment != b->alignment) return "alignment";
    if (a->batched != b->batched) return "batched";
    if (a->critical != b->critical) return "critical";
    if (a->command != b->command) return "command";
    if (a->owning_ != b->owning_) return "destructor";
    if (a->found_names_ != b->found_names_) return "fields";
    if (a->keep_last != b->keep_last) return "keep_last";
    return a->categories != b->categories ? "categories" : "key";
}

static const char *differing_part(const weft_field *a, const weft_field *b) {
    if (a->kind != b->kind) return "kind";
    if (a->offset != b->offset) return "offset";
    return a->size != b->size ? "size" : NULL;
}

static bool describe_fields(const weft_field *was, const weft_type *type, char *text,
                            size_t capacity) {
    weft_field_walk_ walk;
    const weft_field *now = weft_fields_first_(&walk, type);
    for (; was->name && now; was++, now = weft_fields_next_(&walk)) {
        const char *part = differing_part(was, now);
        if (!type->found_names_ && strcmp(was->name, now->name) != 0)
            return snprintf(text, capacity, "the field `%s` stands where `%s` did", now->name,
                            was->name);
        if (part) return snprintf(text, capacity, "the field `%s` has another %s", now->name, part);
    }
    if (now) return snprintf(text, capacity, "the field `%s` is new", now->name);
    return was->name && snprintf(text, capacity, "the field `%s` is missing", was->name);
}

void weft_layout_describe_change(const weft_type *was, const weft_type *now, char *text,
                                 size_t capacity) {
    static const weft_field none = {0};
    if (describe_fields(was->fields ? was->fields : &none, now, text, capacity)) return;
    if (was->size != now->size)
        snprintf(text, capacity, "its size is %zu bytes, not %zu", now->size, was->size);
    else if (was->twin_ != now->twin_)
        snprintf(text, capacity, "it is another C++ type of that spelling; give one a .name()");
    else
        snprintf(text, capacity, "its `%s` differs", differing_option(was, now));
}
