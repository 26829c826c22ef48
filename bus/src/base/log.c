// Turns a failure into a sentence, and hands it to a logger.
#include "log.h"

#include <stdio.h>

const char *weft_result_name(weft_result result) {
    static const char *const names[] = {"WEFT_OK",        "WEFT_FULL",         "WEFT_NO_MEMORY",
                                        "WEFT_INVALID",   "WEFT_UNREGISTERED", "WEFT_CONFLICT",
                                        "WEFT_TOO_LARGE", "WEFT_LIMIT",        "WEFT_ENDED",
                                        "WEFT_STALE",     "WEFT_BUSY",         "WEFT_DUPLICATE",
                                        "WEFT_CARRIED",   "WEFT_UNAVAILABLE",  "WEFT_UNHANDLED",
                                        "WEFT_SLOW",      "WEFT_DAMAGED",      "WEFT_NEWER",
                                        "WEFT_DIVERGED",  "WEFT_UNDESCRIBED",  "WEFT_LATE"};
    return (size_t)result < sizeof names / sizeof *names ? names[result] : "an unknown result";
}

void weft_log_list(const weft_logger *logger, weft_result code, const char *call, const char *type,
                   const char *format, va_list arguments) {
    char message[1024];
    if (!type) type = "";
    int used =
        snprintf(message, sizeof message, type[0] ? "%.128s(%.128s): " : "%.128s%s: ", call, type);
    vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
    if (logger && logger->log)
        logger->log(&(weft_diagnostic){code, call, type, message}, logger->user);
    else
        fprintf(stderr, "%s [%s]\n", message, weft_result_name(code));
}

weft_result weft_log(const weft_logger *logger, weft_result code, const char *call,
                     const char *type, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    weft_log_list(logger, code, call, type, format, arguments);
    va_end(arguments);
    return code;
}
