#include "base/csv.h"

static cs_span unquote(cs_span field) {
    field = cs_span_trim(field);
    bool is_quoted = cs_span_length(field) >= 2 && *field.at == '"' && field.end[-1] == '"';
    return is_quoted ? cs_span_trim((cs_span){field.at + 1, field.end - 1}) : field;
}

int cs_csv_row(cs_span *text, char separator, bool has_comments, cs_span *fields, int room) {
    int count = 0;
    bool is_open = false;
    for (const char *start = text->at, *at = start;; at++) {
        bool is_last = at == text->end || (has_comments && !is_open && *at == '#' && at > start &&
                                           (at[-1] == ' ' || at[-1] == '\t'));
        if (is_last || (!is_open && (*at == separator || *at == '\n'))) {
            if (count++ < room) {
                fields[count - 1] = unquote((cs_span){start, at});
            }
            text->at = start = is_last ? text->end : at + 1;
            if (is_last || *at == '\n') {
                return is_open ? -1 : count;
            }
        } else if (*at == '"') {
            cs_span field = {start, at + 1};
            cs_skip_blanks(&field);
            is_open ^= *field.at == '"'; /* a quote within a bare field is only a character */
        }
    }
}

cs_string cs_csv_string(cs_span field) {
    cs_string string = {""};
    for (size_t length = 0; field.at < field.end && length + 1 < sizeof string.text; field.at++) {
        field.at += *field.at == '"' && field.at + 1 < field.end && field.at[1] == '"';
        string.text[length++] = (char)(*field.at == '\n' ? ' ' : *field.at);
    }
    return string;
}
