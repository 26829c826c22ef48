// Lists of subscribers, by descending rank and then by age. The first's `previous` is the last.
//
// A walk only follows `next`. To find a new subscriber's place among any number of priorities, the
// same nodes also form a treap: a search tree that random weights keep shallow.
#pragma once

#include "subscriber.h"

// Both return the list's new first.
Subscriber *weft_list_add(Subscriber *first, Subscriber *added);
Subscriber *weft_list_remove(Subscriber *first, Subscriber *removed);
