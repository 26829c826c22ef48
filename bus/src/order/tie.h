// Orders events that were published at one key, by nothing but what they hold: their type's name,
// and then its listed fields. So which thread came first never matters, and neither does padding.
#pragma once

#include "item.h"

/// Belongs to the bus thread.
typedef struct Ties {
    Types *types;
    uint64_t unsettled; // Events whose place the fields could not decide, since the plan,
    uint64_t unsettled_key;
    const Type *unsettled_type; // and the last of them.
} Ties;

/// Sorts the marked items of one key, and overwrites their keys. `scratch` is as for weft_sort.
void weft_ties_break(Ties *ties, const Inbox *inbox, SortItem *items, size_t count, void *scratch);
