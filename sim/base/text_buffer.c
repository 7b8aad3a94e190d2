#include "base/text_buffer.h"

#include <errno.h>
#include <stdio.h>

/* Lengthens the text, and returns where the new bytes go. */
static char *extend(cs_text *text, size_t length) {
    size_t needed = text->length + length + 1;
    if (!text->failed && (!text->bytes || needed > text->capacity)) {
        char *bytes = realloc(text->bytes, 2 * needed);
        text->failed = !bytes;
        if (bytes) {
            text->bytes = bytes;
            text->capacity = 2 * needed;
        }
    }
    if (text->failed) {
        return NULL;
    }
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

void cs_text_append(cs_text *text, const char *bytes, size_t length) {
    char *room = extend(text, length);
    if (room) {
        memcpy(room, bytes, length);
    }
}

void cs_text_add(cs_text *text, const char *string) {
    cs_text_append(text, string, strlen(string));
}

void cs_text_repeat(cs_text *text, char byte, size_t count) {
    char *room = extend(text, count);
    if (room) {
        memset(room, byte, count);
    }
}

void cs_text_vprintf(cs_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *room = length < 0 ? NULL : extend(text, (size_t)length);
    if (room) {
        (void)vsnprintf(room, (size_t)length + 1, format, arguments);
    }
}

void cs_text_printf(cs_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cs_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void cs_text_truncate(cs_text *text, size_t length) {
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

void cs_text_free(cs_text *text) {
    free(text->bytes);
    *text = (cs_text){0};
}

bool cs_text_read_file(cs_text *text, const char *path, size_t limit, cs_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return cs_fail_errno(error, path, errno);
    }
    char block[4096];
    size_t total = 0;
    size_t got = sizeof block;
    while (got == sizeof block && total <= limit) {
        got = fread(block, 1, sizeof block, file);
        cs_text_append(text, block, got);
        total += got;
    }
    int failure = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (failure) {
        return cs_fail_errno(error, path, failure);
    }
    if (total > limit) {
        return CS_FAIL(error, "%s: the file is larger than the limit of %zu bytes", path, limit);
    }
    return !text->failed || CS_OUT_OF_MEMORY(error);
}

/* The length of the UTF-8 character that starts here, or 0. */
static size_t character_length(const unsigned char *bytes, size_t left) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t length = 0;
    while (length < 5 && (bytes[0] << length & 0x80)) {
        length++;
    }
    if (length < 2 || length > 4 || length > left) {
        return 0;
    }
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void cs_text_append_utf8(cs_text *text, const char *bytes, size_t length) {
    for (size_t at = 0; at < length;) {
        size_t step = character_length((const unsigned char *)bytes + at, length - at);
        cs_text_append(text, step ? bytes + at : "?", step ? step : 1);
        at += step ? step : 1;
    }
}
