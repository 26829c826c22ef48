// Sending a diagnostic to a logger.
#pragma once

#include "../../include/weft/base.h"

#include <stdarg.h>

/// weft_log with its arguments in a list.
void weft_log_list(const weft_logger *logger, weft_result code, const char *call, const char *type,
                   const char *format, va_list arguments);
