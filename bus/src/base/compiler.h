// What Weft asks of the compiler beyond C11, and the switches of checked builds.
//
// An `assert` states what Weft itself guarantees; what a user can get wrong gets a diagnostic.
// With WEFT_VALIDATE, as in the sanitizer builds, the whole bus is also checked after every wave.
#pragma once

#include "../../include/weft/base.h"

#include <assert.h>
#include <stdint.h>

#if defined(WEFT_VALIDATE) && defined(NDEBUG)
#error "WEFT_VALIDATE reports through assert, so it needs a build without NDEBUG"
#endif

#define prefetch(address) WEFT_PREFETCH_(address)

#if defined(__GNUC__) || defined(__clang__)
#define NOINLINE __attribute__((noinline))
#define FLATTEN __attribute__((flatten))
#define HOT_LOOP __attribute__((noinline, aligned(64)))
#define stack_address() ((uintptr_t)__builtin_frame_address(0))
#define lowest_bit(word) ((unsigned)__builtin_ctzll(word))
#else
#define NOINLINE __declspec(noinline)
#define FLATTEN
#define HOT_LOOP __declspec(noinline)
#define stack_address() ((uintptr_t)_AddressOfReturnAddress())
static inline unsigned lowest_bit(uint64_t word) {
    unsigned long bit;
    if (_BitScanForward(&bit, (unsigned long)word)) return bit;
    _BitScanForward(&bit, (unsigned long)(word >> 32));
    return bit + 32;
}
#endif

// Under AddressSanitizer, events that were delivered are poisoned.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WEFT_ASAN
#endif
#endif
#if defined(WEFT_ASAN) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define poison(memory, size) __asan_poison_memory_region(memory, size)
#define unpoison(memory, size) __asan_unpoison_memory_region(memory, size)
#else
#define poison(memory, size) ((void)(memory), (void)(size))
#define unpoison(memory, size) ((void)(memory), (void)(size))
#endif
