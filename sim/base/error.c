#include "base/error.h"

void cs_error_set(cs_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    memcpy(error->message, cs_string_vof(format, arguments).text, sizeof error->message);
    va_end(arguments);
    error->code = CACHESIM_BAD_INPUT;
}

void cs_error_reword(cs_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    memcpy(error->message, cs_string_vof(format, arguments).text, sizeof error->message);
    va_end(arguments);
}

void cs_error_set_no_memory(cs_error *error) {
    *error = (cs_error){"out of memory", CACHESIM_NO_MEMORY};
}

bool cs_fail_errno(cs_error *error, const char *subject, int number) {
    char meaning[128] = "unknown error";
    (void)strerror_r(number, meaning, sizeof meaning);
    cs_error_set(error, "%s: %s", subject, meaning);
    error->code = CACHESIM_SYSTEM_ERROR;
    return false;
}
