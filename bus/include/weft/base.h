// What every Weft library shares: results, the allocator hook and the log hook.
//
// A name that ends in an underscore serves a macro or an inline function. Do not use it directly.
#ifndef WEFT_BASE_H
#define WEFT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_VERSION_MAJOR 2
#define WEFT_VERSION_MINOR 0
#define WEFT_VERSION_PATCH 0
#define WEFT_VERSION (WEFT_VERSION_MAJOR * 10000 + WEFT_VERSION_MINOR * 100 + WEFT_VERSION_PATCH)

// Rises, as the SOVERSION, when a struct that programs compile in changes its layout.
#define WEFT_ABI_ 3

#if defined(_MSC_VER) && !defined(__clang__) && (!defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL)
#error "Weft's macros need the standard preprocessor: compile with /Zc:preprocessor"
#endif
#if !defined(__cplusplus) && (!defined(__STDC_VERSION__) || __STDC_VERSION__ < 201112L) && \
    defined(_MSC_VER)
#error "Weft needs C11: compile with /std:c11 or later"
#endif

// On Windows, the build defines WEFT_BUILDING_DLL_ while it compiles one of Weft's DLLs, and
// WEFT_DLL for all that uses them. A function needs no mark to be imported, but data does.
#if defined(_WIN32)
#define WEFT_HIDDEN_
#if defined(WEFT_BUILDING_DLL_)
#define WEFT_API __declspec(dllexport)
#else
#define WEFT_API
#endif
#else
#define WEFT_HIDDEN_ __attribute__((visibility("hidden")))
#define WEFT_API __attribute__((visibility("default")))
#endif
#if defined(_WIN32) && defined(WEFT_DLL)
#define WEFT_IMPORT_ __declspec(dllimport)
#else
#define WEFT_IMPORT_ WEFT_API
#endif

#if defined(__GNUC__) || defined(__clang__)
#define WEFT_ALWAYS_INLINE_ inline __attribute__((unused, always_inline))
#define WEFT_UNUSED_ __attribute__((unused))
#define WEFT_PREFETCH_(address) __builtin_prefetch(address)
#define WEFT_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#else
#define WEFT_ALWAYS_INLINE_ __forceinline
#define WEFT_UNUSED_
#define WEFT_LIKELY_(condition) (condition)
#include <intrin.h>
#if defined(_M_ARM64) || defined(_M_ARM64EC)
#define WEFT_PREFETCH_(address) __prefetch(address)
#else
#define WEFT_PREFETCH_(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#endif
#endif

// On x86 the builtin fetches only to read, unless the whole program targets a newer processor. The
// instruction is safe on every x86-64.
#if (defined(__GNUC__) || defined(__clang__)) && defined(__x86_64__)
#define WEFT_PREFETCH_TO_WRITE_(address) __asm__("prefetchw %0" : : "m"(*(address)))
#elif defined(__GNUC__) || defined(__clang__)
#define WEFT_PREFETCH_TO_WRITE_(address) __builtin_prefetch(address, 1)
#elif defined(_M_X64) && !defined(_M_ARM64EC)
#define WEFT_PREFETCH_TO_WRITE_(address) _m_prefetchw(address)
#else
#define WEFT_PREFETCH_TO_WRITE_(address) WEFT_PREFETCH_(address)
#endif

// Opens namespace weft. gcc would say that a template's parameters shadow a program's globals.
#if defined(__GNUC__)
#define WEFT_BEGIN_CPP_ \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") namespace weft {
#define WEFT_END_CPP_ \
    }                 \
    _Pragma("GCC diagnostic pop")
#else
#define WEFT_BEGIN_CPP_ namespace weft {
#define WEFT_END_CPP_ }
#endif

// An older C++ gets the C functions, and none of the templates.
#if defined(__cplusplus) && \
    (__cplusplus >= 201703L || (defined(_MSVC_LANG) && _MSVC_LANG >= 201703L))
#define WEFT_CPP17_
#endif

#define WEFT_INLINE_ static WEFT_ALWAYS_INLINE_

#ifdef __cplusplus
#define WEFT_BEGIN_C extern "C" {
#define WEFT_END_C }
#define WEFT_ALIGNOF_(T) alignof(T)
#else
#define WEFT_BEGIN_C
#define WEFT_END_C
#define WEFT_ALIGNOF_(T) _Alignof(T)
#endif

WEFT_BEGIN_C

/// WEFT_VERSION as the library was built. Thread: any.
WEFT_API uint32_t weft_version(void);

/// The outcome of a call, and the code of a diagnostic.
typedef enum weft_result {
    WEFT_OK = 0,
    WEFT_FULL,         ///< The memory budget, or an outlet, has no room.
    WEFT_NO_MEMORY,    ///< The allocator failed.
    WEFT_INVALID,      ///< A descriptor or an argument makes no sense.
    WEFT_UNREGISTERED, ///< This bus does not know the type.
    WEFT_CONFLICT,     ///< The name has another layout, or the command has a handler already.
    WEFT_TOO_LARGE,    ///< The payload is past WEFT_MAX_PAYLOAD_BYTES.
    WEFT_LIMIT,        ///< Another stated limit was reached.
    WEFT_ENDED,        ///< The writer has ended, or never began.
    WEFT_STALE,        ///< What the id named is gone.
    WEFT_BUSY,         ///< Not now: a dispatch is running, or work is unjoined.
    WEFT_DUPLICATE,    ///< Two writers began on one fork with one index.
    WEFT_CARRIED,      ///< A dispatch stopped at `max_waves`.
    WEFT_UNAVAILABLE,  ///< The system has no thread, display, context or file to give.
    WEFT_UNHANDLED,    ///< Nobody handled the event.
    WEFT_SLOW,         ///< A handler took longer than the threshold.
    WEFT_DAMAGED,      ///< Saved bytes are cut short, changed, or of another kind.
    WEFT_NEWER,        ///< Saved bytes have a format from a later release.
    WEFT_DIVERGED,     ///< A replay differs from its recording.
    WEFT_UNDESCRIBED,  ///< A type's fields do not account for every member; see WEFT_FIELDS.
    WEFT_LATE,         ///< Work was not joined in time, so its events lost their place.
} weft_result;

/// The enumerator's name, such as "WEFT_FULL". Thread: any. The text is static.
WEFT_API const char *weft_result_name(weft_result result);

/// Where a library gets its memory. Set both functions, or neither for the C library's.
typedef struct weft_allocator {
    /// Returns NULL on failure. `alignment` is a power of two, at most 64.
    void *(*allocate)(size_t size, size_t alignment, void *user);
    /// `size` is what was allocated. Never gets NULL.
    void (*free)(void *memory, size_t size, void *user);
    void *user;
} weft_allocator;

/// Takes memory from an allocator, or returns NULL. It lives until weft_free.
/// Thread: any that the allocator allows.
WEFT_API void *weft_allocate(const weft_allocator *allocator, size_t size, size_t alignment);

/// Returns memory to the allocator that gave it. Ignores NULL. Thread: as weft_allocate.
WEFT_API void weft_free(const weft_allocator *allocator, void *memory, size_t size);

/// One thing that went wrong. Its strings live until the log hook returns.
typedef struct weft_diagnostic {
    weft_result code;
    const char *call;    ///< The function or macro concerned, such as "weft_publish".
    const char *type;    ///< The event type's name, or "" if none is concerned.
    const char *message; ///< A whole sentence that names both.
} weft_diagnostic;

/// Where diagnostics go. Without `log` they go to standard error. `log` must not call Weft.
typedef struct weft_logger {
    void (*log)(const weft_diagnostic *diagnostic, void *user);
    void *user;
} weft_logger;

/// Sends a diagnostic to a logger and returns `code`. `type` may be NULL; `format` is printf's.
/// Thread: any that the logger allows.
WEFT_API weft_result weft_log(const weft_logger *logger, weft_result code, const char *call,
                              const char *type, const char *format, ...);

/// Run on each thread that Weft starts, first and last, as to pin it or to tell a profiler. Either
/// may be NULL. `name` is the thread's, and lives until `end` returns. `worker` counts a job
/// system's workers from 1, and is zero for any other thread.
typedef struct weft_thread_hooks {
    void (*start)(const char *name, uint32_t worker, void *user);
    void (*end)(const char *name, uint32_t worker, void *user);
    void *user;
} weft_thread_hooks;

typedef struct weft_bus weft_bus;

/// A timeout that never runs out.
WEFT_UNUSED_ static const uint64_t WEFT_FOREVER = 0xFFFFFFFFFFFFFFFF; // As bindgen can read it.
#define WEFT_FOREVER ((uint64_t)UINT64_MAX)

// Macros take the type and its designators as one list, because C11 wants an argument for `...`.
#define WEFT_FIRST_(...) WEFT_PICK_FIRST_(__VA_ARGS__, ~)
#define WEFT_PICK_FIRST_(first, ...) first
#define WEFT_SECOND_(...) WEFT_PICK_SECOND_(__VA_ARGS__, ~)
#define WEFT_PICK_SECOND_(first, second, ...) second
#define WEFT_JOIN_(a, b) WEFT_PASTE_(a, b)
#define WEFT_PASTE_(a, b) a##b

WEFT_END_C
#endif
