/* A growing string. Running out of memory sets `failed`, so a writer checks once, at the end. */
#pragma once

#include "base/error.h"

typedef struct {
    char *bytes;
    size_t length, capacity;
    bool failed;
} cs_text;

void cs_text_append(cs_text *text, const char *bytes, size_t length);
void cs_text_add(cs_text *text, const char *string);
/* With '?' for each byte that is not part of a UTF-8 character. */
void cs_text_append_utf8(cs_text *text, const char *bytes, size_t length);
void cs_text_repeat(cs_text *text, char byte, size_t count);
void cs_text_printf(cs_text *text, const char *format, ...) CS_PRINTF(2, 3);
void cs_text_vprintf(cs_text *text, const char *format, va_list arguments) CS_PRINTF(2, 0);
void cs_text_truncate(cs_text *text, size_t length);
void cs_text_free(cs_text *text);

/* A local that is freed as it goes out of scope, like Jansson's json_auto_t. */
#define cs_auto_text __attribute__((cleanup(cs_text_free))) cs_text

static inline const char *cs_text_string(const cs_text *text) {
    return text->bytes ? text->bytes : "";
}

/* Appends a whole file, refusing one of more than `limit` bytes. */
bool cs_text_read_file(cs_text *text, const char *path, size_t limit, cs_error *error);
