#include "grade/placeholders.h"

bool grade_expand(const char *form, grade_filler *fill, const void *context, cs_text *out,
                  cs_error *error) {
    cs_text_add(out, "");
    for (const char *at = form; *at; at++) {
        size_t length = *at == '{' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_-") : 0;
        if (!length || at[length + 1] != '}') {
            cs_text_append(out, at, 1);
            continue;
        }
        cs_string name = cs_excerpt_of(at + 1, length);
        if (!fill(context, name.text, out)) {
            return CS_FAIL(error, "{%s} has no value here", name.text);
        }
        at += length + 1;
    }
    return !out->failed || CS_OUT_OF_MEMORY(error);
}
