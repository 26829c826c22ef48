// Keeps a list and its treap in step. Adding at either end and removing take constant time on
// average, and adding in the middle takes logarithmic time.
#include "list.h"

enum { EARLIER, LATER };

static uint64_t weight_of(const Subscriber *subscriber) {
    return scatter(scatter(subscriber->serial + 1));
}

static void adopt(Subscriber *parent, int side, Subscriber *child) {
    if (parent) parent->children[side] = child;
    if (child) child->parent = parent;
}

static int side_of(const Subscriber *child) {
    return child->parent && child->parent->children[LATER] == child;
}

// Makes a node its parent's parent, and keeps the order.
static void rotate_up(Subscriber *node) {
    Subscriber *parent = node->parent;
    int side = side_of(node);
    adopt(parent->parent, side_of(parent), node);
    adopt(parent, side, node->children[!side]);
    adopt(node, !side, parent);
}

static bool precedes(const Subscriber *a, const Subscriber *b) {
    return a->rank != b->rank ? a->rank > b->rank : a->serial < b->serial;
}

static Subscriber *last_before(Subscriber *first, const Subscriber *added) {
    if (!precedes(first, added)) return NULL;
    Subscriber *at = first->previous, *found = first;
    if (precedes(at, added)) return at;
    while (at->parent) at = at->parent;
    for (; at; at = at->children[precedes(at, added)])
        if (precedes(at, added)) found = at;
    return found;
}

Subscriber *weft_list_add(Subscriber *first, Subscriber *added) {
    added->parent = added->children[EARLIER] = added->children[LATER] = added->next = NULL;
    if (!first) return added->previous = added;
    Subscriber *previous = last_before(first, added);
    Subscriber *next = added->next = previous ? previous->next : first;
    added->previous = previous ? previous : first->previous;
    (next ? next : first)->previous = added;
    if (previous) previous->next = added;

    // Of two neighbours in a search tree, one always has no child on the other's side.
    if (previous && !previous->children[LATER]) {
        adopt(previous, LATER, added);
    } else {
        assert(next && !next->children[EARLIER]);
        adopt(next, EARLIER, added);
    }
    while (added->parent && weight_of(added) > weight_of(added->parent)) rotate_up(added);
    return previous ? first : added;
}

Subscriber *weft_list_remove(Subscriber *first, Subscriber *removed) {
    Subscriber **children = removed->children;
    while (children[EARLIER] && children[LATER])
        rotate_up(children[weight_of(children[LATER]) > weight_of(children[EARLIER])]);
    adopt(removed->parent, side_of(removed), children[children[LATER] != NULL]);

    (removed->next ? removed->next : first)->previous = removed->previous;
    if (removed == first) return removed->next;
    removed->previous->next = removed->next;
    return first;
}
