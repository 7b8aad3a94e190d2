/* A short string that is passed by value, so that a call can be an argument of printf. What does
 * not fit is cut off; for text of any length, see text_buffer.h. */
#pragma once

#include "base/bits.h"

#include <stdarg.h>

#define CS_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef struct {
    char text[1024];
} cs_string;

cs_string cs_string_of(const char *format, ...) CS_PRINTF(1, 2);
cs_string cs_string_vof(const char *format, va_list arguments) CS_PRINTF(1, 0);
void cs_string_add(cs_string *string, const char *format, ...) CS_PRINTF(2, 3);

/* A user's words, made safe to show: shortened, with control bytes escaped. */
cs_string cs_excerpt_of(const char *bytes, size_t length);
cs_string cs_excerpt_string(const char *string);

static inline bool cs_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool cs_ends_with(const char *string, const char *suffix);

/* Where a line starts, counting from 1. NULL if the text is NULL, or has no such line. */
const char *cs_line_numbered(const char *text, uint64_t line);

/* What follows a path's last slash. */
static inline const char *cs_base_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}
