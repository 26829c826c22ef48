// The frame's report, and the failures that go into it. Each is logged once in a frame, so that a
// mistake in a loop does not flood the log.
#pragma once

#include "../../seams/library.h"

#include <stdarg.h>

enum { MOST_LOGGED = 256 };

/// Belongs to the bus thread.
typedef struct Reporter {
    weft_report *frame; // So far.
    weft_logger logger;
    uint32_t logged_count;
    uint64_t logged[MOST_LOGGED]; // The keys of this frame's failures.
} Reporter;

/// Never zero, and equal for failures that count as the same.
uint64_t weft_failure_key(weft_result code, const char *call, const char *type);

/// Reports a failure, and returns `code`. `type` may be NULL; `format` is printf's.
weft_result weft_fail(Reporter *reporter, weft_result code, const char *call, const char *type,
                      const char *format, ...);
weft_result weft_fail_list(Reporter *reporter, weft_result code, const char *call, const char *type,
                           const char *format, va_list arguments);

/// weft_fail with the code's usual words.
weft_result weft_fail_plainly(Reporter *reporter, weft_result code, const char *call,
                              const char *type);

/// Returns the frame's report, and starts the next one.
weft_report weft_reporter_end_frame(Reporter *reporter);
