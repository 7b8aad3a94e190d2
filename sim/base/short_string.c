#include "base/short_string.h"

#include <stdio.h>

cs_string cs_string_vof(const char *format, va_list arguments) {
    cs_string string;
    (void)vsnprintf(string.text, sizeof string.text, format, arguments);
    return string;
}

cs_string cs_string_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cs_string string = cs_string_vof(format, arguments);
    va_end(arguments);
    return string;
}

void cs_string_add(cs_string *string, const char *format, ...) {
    size_t used = strlen(string->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(string->text + used, sizeof string->text - used, format, arguments);
    va_end(arguments);
}

cs_string cs_excerpt_of(const char *bytes, size_t length) {
    enum { SHOWN = 60, LONGEST_CHARACTER = 4 };
    cs_string excerpt;
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        bool mid_character = (byte & 0xC0) == 0x80 && used < SHOWN + LONGEST_CHARACTER;
        if (used >= SHOWN && !mid_character) {
            memcpy(excerpt.text + used, "...", 4);
            return excerpt;
        }
        if ((byte < ' ' && byte != '\t') || byte == 0x7F) {
            used += (size_t)snprintf(excerpt.text + used, 5, "\\x%02x", byte);
        } else {
            excerpt.text[used++] = (char)byte;
        }
    }
    excerpt.text[used] = '\0';
    return excerpt;
}

cs_string cs_excerpt_string(const char *string) {
    return cs_excerpt_of(string, strlen(string));
}

bool cs_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

const char *cs_line_numbered(const char *text, uint64_t line) {
    for (; text && line > 1; line--) {
        text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
    }
    return line ? text : NULL;
}
