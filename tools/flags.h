// What Weft's programs share: numbers in flags, and output that must not be lost in silence.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Reads a whole flag as a decimal number, or after `0x` a hexadecimal one. With NULL, `*number`
/// stays as it is. popt would take 010 for eight, and nothing for zero.
static inline bool read_flag_number(const char *text, long long least, long long most,
                                    long long *number) {
    if (!text) return true;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
    return end != text && !*end && !errno && *number >= least && *number <= most;
}

/// Call it from an `atexit` function, so that it covers `--help` too.
static inline void check_output(const char *program, int status) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return;
    fprintf(stderr, "%s: cannot write the output: %s\n", program, strerror(errno));
    _Exit(status);
}
