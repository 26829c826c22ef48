// What Weft asks of the compiler beyond C11, and the switches of checked builds.
//
// An `assert` states what Weft itself guarantees; what a user can get wrong gets a diagnostic.
// With WEFT_VALIDATE, as in the sanitizer builds, the whole bus is also checked after every wave.
#pragma once

#include <assert.h>
#include <stdint.h>

#if defined(WEFT_VALIDATE) && defined(NDEBUG)
#error "WEFT_VALIDATE reports through assert, so it needs a build without NDEBUG"
#endif

#if defined(__GNUC__)
#define NOINLINE __attribute__((noinline))
#define FLATTEN __attribute__((flatten))
#define HOT_LOOP __attribute__((noinline, aligned(64)))
#define prefetch(address) __builtin_prefetch(address)
#define stack_address() ((uintptr_t)__builtin_frame_address(0))
#define lowest_bit(word) ((unsigned)__builtin_ctzll(word))
#else
#define NOINLINE __declspec(noinline)
#define FLATTEN
#define HOT_LOOP __declspec(noinline)
#define prefetch(address) ((void)(address))
#define stack_address() ((uintptr_t) & (char){0})
static inline unsigned lowest_bit(uint64_t word) {
    unsigned bit = 0;
    while (!(word >> bit & 1)) bit++;
    return bit;
}
#endif

// Only an initial-exec thread-local is reached with no call, and never allocates.
#if defined(__ELF__)
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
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
