// Keeps a frame's first failure, and logs each distinct one once.
#include "report.h"

#include "hash.h"
#include "log.h"

uint64_t weft_failure_key(weft_result code, const char *call, const char *type) {
    return hash_text(hash_text(HASH_START + code, call), type ? type : "") | 1;
}

static bool first_in_frame(Reporter *reporter, uint64_t key) {
    if (reporter->logged_count == MOST_LOGGED) return false;
    for (uint32_t i = 0; i < reporter->logged_count; i++)
        if (reporter->logged[i] == key) return false;
    reporter->logged[reporter->logged_count++] = key;
    return true;
}

weft_result weft_fail_list(Reporter *reporter, weft_result code, const char *call, const char *type,
                           const char *format, va_list arguments) {
    if (reporter->frame->result == WEFT_OK) reporter->frame->result = code;
    if (first_in_frame(reporter, weft_failure_key(code, call, type)))
        weft_log_list(&reporter->logger, code, call, type, format, arguments);
    return code;
}

weft_result weft_fail(Reporter *reporter, weft_result code, const char *call, const char *type,
                      const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    weft_fail_list(reporter, code, call, type, format, arguments);
    va_end(arguments);
    return code;
}

static const char *usual_words(weft_result code) {
    switch (code) {
    case WEFT_FULL: return "the memory budget is spent";
    case WEFT_NO_MEMORY: return "the allocator failed";
    case WEFT_UNREGISTERED: return "the type is not registered with this bus";
    case WEFT_TOO_LARGE: return "the payload is past the limit of 32768 bytes";
    case WEFT_ENDED: return "the writer has ended, or never began";
    default: return "the payload is missing or smaller than the type, or an option is invalid";
    }
}

weft_result weft_fail_plainly(Reporter *reporter, weft_result code, const char *call,
                              const char *type) {
    return weft_fail(reporter, code, call, type, "%s", usual_words(code));
}

weft_report weft_reporter_end_frame(Reporter *reporter) {
    weft_report report = *reporter->frame;
    *reporter->frame = (weft_report){0};
    reporter->logged_count = 0;
    return report;
}
