#include "grade/text_cleanup.h"

enum { QUOTED_BYTES = 1500, QUOTED_LINES = 25 };

char *grade_trim(char *text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end && strchr(" \t", text[end - 1]);) {
        text[--end] = '\0';
    }
    return text;
}

void grade_add_clean(cs_text *out, const char *bytes, size_t length, size_t room) {
    size_t start = out->length;
    cs_text_append_utf8(out, bytes, cs_min(length, room));
    for (size_t i = start; i < out->length; i++) {
        unsigned char byte = (unsigned char)out->bytes[i];
        if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F) {
            out->bytes[i] = byte == '\r' ? ' ' : '?';
        }
    }
}

void grade_quote(cs_text *out, const cs_text *output) {
    cs_auto_text clean = {0};
    grade_add_clean(&clean, cs_text_string(output), output->length, QUOTED_BYTES);
    char *rest = clean.bytes;
    for (unsigned line = 0; rest && *rest && line < QUOTED_LINES; line++) {
        cs_text_printf(out, "| %s\n", strsep(&rest, "\n"));
    }
    cs_text_add(out, (rest && *rest) || output->length > QUOTED_BYTES ? "| ...\n" : "");
}
