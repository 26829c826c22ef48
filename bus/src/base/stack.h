// A lock-free stack of numbers, for pools of things that any thread takes and gives back.
//
// The top is one word: a number, and a tag that changes with every push, so that a taker who slept
// through a pop and a push cannot succeed. The pool keeps the links, one for each of its numbers.
#pragma once

#include "atomics.h"

#include <stdint.h>

#define STACK_EMPTY UINT32_MAX
#define STACK_ONE_TAG (UINT64_C(1) << 32)

typedef struct Stack {
    _Atomic(uint64_t) top;
    _Atomic(uint32_t) *below; // For each number in the stack, the next one.
} Stack;

/// Fills a stack that no other thread has yet with the numbers from `first` up to `end`.
static inline void stack_init(Stack *stack, _Atomic(uint32_t) *below, uint32_t first,
                              uint32_t end) {
    stack->below = below;
    atomic_init(&stack->top, first < end ? first : STACK_EMPTY);
    for (uint32_t i = first; i < end; i++)
        atomic_init(&below[i], i + 1 < end ? i + 1 : STACK_EMPTY);
}

static inline uint64_t stack_word(uint64_t tagged, uint32_t number) {
    return (tagged & ~(STACK_ONE_TAG - 1)) | number;
}

/// A number, or STACK_EMPTY.
static inline uint32_t stack_pop(Stack *stack) {
    for (;;) {
        // Pairs with the release in stack_push: the last user is done, and its link is visible.
        uint64_t top = load_acquire(&stack->top);
        uint32_t number = (uint32_t)top;
        if (number == STACK_EMPTY) return number;
        uint32_t below = load_relaxed(&stack->below[number]); // If it is stale, so is the tag.
        // Relaxed: it succeeds only on the very value that was acquired above.
        if (cas_relaxed(&stack->top, &top, stack_word(top, below))) return number;
    }
}

static inline void stack_push(Stack *stack, uint32_t number) {
    uint64_t top = load_relaxed(&stack->top); // Only a guess for the swap below.
    do {
        store_relaxed(&stack->below[number], (uint32_t)top);
        // Pairs with the acquire in stack_pop.
    } while (!cas_release(&stack->top, &top, stack_word(top + STACK_ONE_TAG, number)));
}
