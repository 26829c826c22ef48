// The calling thread's floating-point mode: its rounding, its flushing to zero and its traps.
// <fenv.h> would cost more than an empty job does, and leaves out the flushing.
#pragma once

#include <stdint.h>

#if defined(__x86_64__) && defined(__GNUC__) || defined(__i386__)

// The control word of the x87 unit, above the control bits of SSE.
static inline uint32_t float_mode(void) {
    uint16_t x87;
    uint32_t sse = 0;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
#if defined(__SSE__)
    __asm__ volatile("stmxcsr %0" : "=m"(sse));
#endif
    return (uint32_t)x87 << 16 | (sse & 0xffc0);
}

static inline void set_float_mode(uint32_t mode) {
    __asm__ volatile("fnclex; fldcw %0" : : "m"((uint16_t){(uint16_t)(mode >> 16)}) : "memory");
#if defined(__SSE__)
    __asm__ volatile("ldmxcsr %0" : : "m"((uint32_t){mode & 0xffff}) : "memory");
#endif
}

#elif defined(__aarch64__)

static inline uint32_t float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return (uint32_t)mode;
}

static inline void set_float_mode(uint32_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

#elif defined(_MSC_VER)

#include <float.h>

static inline uint32_t float_mode(void) {
    unsigned mode;
    _controlfp_s(&mode, 0, 0);
    return mode;
}

static inline void set_float_mode(uint32_t mode) {
    unsigned now;
    _controlfp_s(&now, mode, _MCW_DN | _MCW_EM | _MCW_RC);
}

#else

#include <fenv.h>

static inline uint32_t float_mode(void) {
    return (uint32_t)fegetround();
}

static inline void set_float_mode(uint32_t mode) {
    fesetround((int)mode);
}

#endif

/// Setting is slow, and seldom needed. Returns the mode before.
static inline uint32_t use_float_mode(uint32_t mode) {
    uint32_t before = float_mode();
    if (before != mode) set_float_mode(mode);
    return before;
}
