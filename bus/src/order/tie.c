// An event reads as a row of 64-bit digits, which order as its contents do. The events are sorted
// by their first digit, those that are still equal by the next, and so on. So a large tie costs a
// few sorts, and no event is read further than it takes to tell it from the others.
#include "tie.h"

#include "../types/described.h"

// Which digit comes next. All events of a tie have had the same ones so far.
typedef struct Digit {
    const Type *type;        // NULL for the first, which is the type itself.
    const weft_field *field; // With no name once they are used up.
    size_t offset;           // Within the field.
    bool counted;            // In an array of any length: it is known to go on to here.
} Digit;

typedef struct TieSort {
    Ties *ties;
    const Inbox *inbox;
    void *scratch;
    uint64_t key;
} TieSort;

// Floats go by IEEE 754's total order, in which every two bit patterns differ.
static uint64_t number_digit(weft_kind kind, const unsigned char *bytes) {
    size_t size = weft_kind_size(kind);
    uint64_t bits = read_unsigned(bytes, size), sign = UINT64_C(1) << (8 * size - 1);
    if (kind == WEFT_F32 || kind == WEFT_F64) return bits & sign ? ~bits & (sign - 1) : bits | sign;
    return kind >= WEFT_I8 && kind <= WEFT_I64 ? bits ^ sign : bits;
}

// The next eight bytes, with zeros from the text's end on.
static uint64_t text_digit(const unsigned char *bytes, size_t left) {
    uint64_t digit = 0;
    for (size_t i = 0; i < 8 && i < left && bytes[i]; i++)
        digit |= (uint64_t)bytes[i] << (56 - 8 * i);
    return digit;
}

static Events event_of(const TieSort *sort, const SortItem *item) {
    return events_to_release(sort->ties->types, item_record(sort->inbox, item));
}

static uint64_t digit_of(Events event, const Digit *at) {
    if (!at->type) return event.type ? event.type->rank : TYPE_IDS; // It has been discarded.
    const weft_field *field = at->field;
    assert(field && event.payloads);
    if (field->kind == WEFT_SKIPPED) return 0;
    const unsigned char *bytes = event.payloads + field->offset + at->offset;
    size_t left = (field->size ? field->size : event.size - field->offset) - at->offset;
    if (field->kind == WEFT_TEXT) return text_digit(bytes, left);
    if (!field->size && !at->counted) return left >= weft_kind_size(field->kind);
    return number_digit(field->kind, bytes);
}

// The digit after `at`, for events of this type whose digit there was `value`.
static Digit next_digit(const Type *type, Digit at, uint64_t value) {
    static const weft_field none = {0};
    if (!at.type)
        return (Digit){type, type && type->desc.fields ? type->desc.fields : &none, 0, false};
    bool text = at.field->kind == WEFT_TEXT, counting = !text && !at.field->size && !at.counted;
    at.counted = counting;
    at.offset += counting ? 0 : text ? 8 : weft_kind_size(at.field->kind);
    bool ended = at.field->kind == WEFT_SKIPPED || (counting && !value) ||
                 (text && !(value & 0xff)) || (at.field->size && at.offset >= at.field->size);
    return ended ? (Digit){at.type, at.field + 1, 0, false} : at;
}

// Whether two events with equal fields are the same in all else.
static bool are_alike(Events a, Events b) {
    assert(a.type && a.payloads && b.payloads);
    if (a.size != b.size || !describes(a.type, a.size)) return false;
    for (const weft_field *field = a.type->desc.fields; a.type->has_skipped && field->name; field++)
        if (field->kind == WEFT_SKIPPED &&
            memcmp(a.payloads + field->offset, b.payloads + field->offset,
                   field->size ? field->size : a.size - field->offset) != 0)
            return false;
    return true;
}

static void count_unsettled(const TieSort *sort, const SortItem *items, size_t count,
                            const Type *type) {
    size_t alike = 1;
    while (alike < count && are_alike(event_of(sort, items), event_of(sort, &items[alike])))
        alike++;
    if (alike == count) return;
    sort->ties->unsettled += count - 1;
    sort->ties->unsettled_key = sort->key;
    sort->ties->unsettled_type = type;
}

// It recurses only into groups of at most half, and loops on with the one that may be larger.
static void sort_from_digit(const TieSort *sort, SortItem *items, size_t count, Digit at) {
    while (count > 1) {
        if (at.field && !at.field->name) {
            if (at.type) count_unsettled(sort, items, count, at.type);
            return;
        }
        for (size_t i = 0; i < count; i++) items[i].key = digit_of(event_of(sort, &items[i]), &at);
        weft_sort(items, count, sort->scratch);

        SortItem *large = NULL;
        size_t large_count = 0;
        Digit large_at = at;
        for (size_t first = 0, end = 1; first < count; first = end++) {
            while (end < count && items[end].key == items[first].key) end++;
            if (end - first == 1) continue;
            Digit next = next_digit(event_of(sort, &items[first]).type, at, items[first].key);
            if (end - first <= count / 2)
                sort_from_digit(sort, items + first, end - first, next);
            else
                large = items + first, large_count = end - first, large_at = next;
        }
        items = large, count = large_count, at = large_at;
    }
}

void weft_ties_break(Ties *ties, const Inbox *inbox, SortItem *items, size_t count, void *scratch) {
    weft_types_number(ties->types);
    sort_from_digit(&(TieSort){ties, inbox, scratch, items->key}, items, count, (Digit){0});
}
